//! What happens to index UVs in an engine that stores them as half floats.

use half::f16;

use crate::{Layout, SAFE_SIDE};

/// How many of these index UVs fetch another texel as half floats, whether the engine rounds or truncates.
pub fn count_misses(layout: &Layout, uvs: impl IntoIterator<Item = [f32; 2]>) -> usize {
    let misses =
        |uv: [f32; 2]| [rounded, truncated].iter().any(|narrow| layout.point_at(uv.map(narrow)) != layout.point_at(uv));
    uvs.into_iter().filter(|&uv| misses(uv)).count()
}

/// A column count under which every index UV of this many points survives, if there is one.
pub fn safe_columns(points: u32) -> Option<u32> {
    (points <= SAFE_SIDE * SAFE_SIDE).then(|| points.min(SAFE_SIDE))
}

fn rounded(value: f32) -> f32 {
    f16::from_f32(value).to_f32()
}

fn truncated(value: f32) -> f32 {
    let nearest = f16::from_f32(value);
    let overshot = nearest.to_f32().abs() > value.abs();
    f16::from_bits(nearest.to_bits() - u16::from(overshot)).to_f32()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::LayoutLimits;

    fn misses(columns: u32) -> usize {
        let layout =
            LayoutLimits { columns: Some(columns), max_size: 8192, power_of_two: false }.fit(columns, 1).unwrap();
        count_misses(&layout, (0..columns).map(|point| layout.index_uv(point)))
    }

    #[test]
    fn every_width_up_to_1024_is_safe() {
        assert_eq!((1..=1024).map(misses).sum::<usize>(), 0);
    }

    #[test]
    fn at_2048_a_quarter_of_the_columns_miss() {
        // In the right half each centre is midway between two halves, and every other one rounds up into its neighbour.
        assert_eq!(misses(2048), 512);
    }
}
