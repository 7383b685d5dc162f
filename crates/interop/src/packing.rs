//! Two encodings that every version of Labs shares. The decoders are its shaders'; the encoders are their true
//! inverses, which its own are not.

use glam::{Vec2, Vec3};

/// What the second position texture counts for.
pub(crate) const FINE_WEIGHT: f32 = 0.01;

/// A value as a coarse part that 8 bits hold exactly, and the rest.
pub(crate) fn split(value: f32) -> [f32; 2] {
    let coarse = (255.0 * value).floor() / 255.0;
    [coarse, (value - coarse) / FINE_WEIGHT]
}

/// An equal-area projection about +Z, with a 5-bit X and Y in the remaining digits.
pub(crate) fn pack_normal(normal: Vec3) -> f32 {
    // The whole rim of the disc is -Z.
    let direction = normal.truncate().try_normalize().unwrap_or(Vec2::X);
    let radius = ((1.0 - normal.z).max(0.0) / 8.0).sqrt();
    let place = 31.5 * (direction * radius + 0.5);
    (32.0 * place.x.round().clamp(0.0, 31.0) + place.y.clamp(0.25, 31.5)) / 1024.0
}

pub(crate) fn unpack_normal(alpha: f32) -> Vec3 {
    let digits = 1024.0 * alpha;
    let high = (digits / 32.0).floor();
    let place = 4.0 * Vec2::new(high, digits - 32.0 * high) / 31.5 - 2.0;
    let squared = place.length_squared().min(4.0);
    (place * (1.0 - squared / 4.0).sqrt()).extend(1.0 - squared / 2.0).normalize_or(Vec3::Z)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_bytes_hold_a_position_to_one_part_in_fifty_thousand() {
        let byte = |value: f32| (255.0 * value).round() / 255.0;
        for step in 0..=10_000 {
            let value = step as f32 / 10_000.0;
            let [coarse, fine] = split(value).map(byte);
            assert!((coarse + 0.01 * fine - value).abs() < 2.1e-5, "{value}");
        }
    }

    #[test]
    fn packed_normals_are_within_three_degrees_on_average() {
        let spiral = (0..2000).map(|k| {
            let z = 1.0 - (k as f32 + 0.5) / 1000.0;
            (Vec2::from_angle(k as f32 * 2.399_963) * (1.0 - z * z).sqrt()).extend(z)
        });
        let total: f32 = spiral.map(|normal| unpack_normal(pack_normal(normal)).angle_between(normal)).sum();
        assert!((total / 2000.0).to_degrees() < 3.0);
    }

    #[test]
    fn the_far_pole_is_not_singular() {
        assert!(unpack_normal(pack_normal(Vec3::NEG_Z)).z < -0.85);
    }
}
