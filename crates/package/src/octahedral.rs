//! Unit vectors in 16 bits, for the position texture's alpha and for paired directions.

use glam::Vec3;

/// Steps from the centre to an edge. 127, not 127.5, so that the axes are exact.
const STEPS: f32 = 127.0;
/// No direction is farther than this from that of its code.
pub const WORST_DEGREES: f32 = 0.66;
/// No direction has this code. In a paired texture it stands for the mesh's own.
pub const AS_IN_MESH: u16 = u16::MAX;

pub fn decode(code: u16) -> Vec3 {
    unfold(code.to_be_bytes().map(f32::from)).normalize()
}

#[inline(always)]
fn unfold([x, y]: [f32; 2]) -> Vec3 {
    let (x, y) = (x / STEPS - 1.0, y / STEPS - 1.0);
    let z = 1.0 - x.abs() - y.abs();
    let fold = if z < 0.0 { -z } else { 0.0 };
    Vec3::new(x - fold.copysign(x), y - fold.copysign(y), z)
}

pub fn encode(normal: Vec3) -> u16 {
    u16::from_be_bytes(nearest(normal).0.map(|level| level as u8))
}

/// The two bytes of the code whose direction is nearest, and the squared sine of the angle to it. Plain rounding would be
/// off by half as much again. It has no branch, so that a loop around it vectorises.
#[inline(always)]
pub(crate) fn nearest(normal: Vec3) -> ([f32; 2], f32) {
    let Vec3 { x, y, z } = normal / (normal.abs().element_sum() + f32::MIN_POSITIVE);
    let level_below = |own: f32, other: f32| {
        let flat = if z < 0.0 { (1.0 - other.abs()).copysign(own) } else { own };
        let level = ((flat + 1.0) * STEPS).floor();
        if level < 2.0 * STEPS - 1.0 { level } else { 2.0 * STEPS - 1.0 }
    };
    let (left, top) = (level_below(x, y), level_below(y, x));
    let (mut levels, mut least) = ([left, top], f32::INFINITY);
    for corner in [[left, top], [left, top + 1.0], [left + 1.0, top], [left + 1.0, top + 1.0]] {
        let direction = unfold(corner);
        let miss = direction.cross(normal).length_squared() / direction.length_squared();
        (levels, least) = if miss < least { (corner, miss) } else { (levels, least) };
    }
    (levels, least)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_axes_are_exact() {
        assert_eq!(encode(Vec3::Z), 127 * 256 + 127);
        for axis in [Vec3::X, Vec3::Y, Vec3::Z, Vec3::NEG_X, Vec3::NEG_Y, Vec3::NEG_Z] {
            assert_eq!(decode(encode(axis)), axis);
        }
    }

    #[test]
    fn no_direction_is_off_by_more_than_two_thirds_of_a_degree() {
        let spiral = (0..50_000).map(|step| {
            let (z, turn) = (1.0 - (step as f32 + 0.5) / 25_000.0, step as f32 * 2.399_963);
            Vec3::new(turn.cos() * (1.0 - z * z).sqrt(), turn.sin() * (1.0 - z * z).sqrt(), z)
        });
        let worst = spiral.map(|normal| decode(encode(normal)).distance(normal)).fold(0.0, f32::max);
        assert!(worst.to_degrees() < WORST_DEGREES, "{}", worst.to_degrees());
    }
}
