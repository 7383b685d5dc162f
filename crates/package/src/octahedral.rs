//! Unit vectors in 16 bits, for the position texture's alpha.

use glam::Vec3;

/// Steps from the centre to an edge. 127, not 127.5, so that the axes are exact.
const STEPS: f32 = 127.0;

pub fn decode(code: u16) -> Vec3 {
    let [x, y] = code.to_be_bytes().map(|level| f32::from(level) / STEPS - 1.0);
    let z = 1.0 - x.abs() - y.abs();
    let fold = (-z).max(0.0);
    let unfold = |value: f32| if value >= 0.0 { value - fold } else { value + fold };
    Vec3::new(unfold(x), unfold(y), z).normalize()
}

/// The code whose direction is nearest; plain rounding would be off by half as much again.
pub fn encode(normal: Vec3) -> u16 {
    let on_octahedron = normal / normal.abs().element_sum();
    let mut flat = [on_octahedron.x, on_octahedron.y];
    if on_octahedron.z < 0.0 {
        flat = [(1.0 - flat[1].abs()).copysign(flat[0]), (1.0 - flat[0].abs()).copysign(flat[1])];
    }
    let [x, y] = flat.map(|value| (((value + 1.0) * STEPS) as u8).min(253));
    let corners = [[x, y], [x + 1, y], [x, y + 1], [x + 1, y + 1]].map(u16::from_be_bytes);
    let distances = corners.map(|code| (decode(code).distance_squared(normal).to_bits(), code));
    distances.into_iter().min().map_or(0, |(_, code)| code)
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
        assert!(worst.to_degrees() < 0.66, "{}", worst.to_degrees());
    }
}
