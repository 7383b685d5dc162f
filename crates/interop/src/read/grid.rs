//! Which texel each vertex fetches on each frame.

use glam::Vec4;

use super::Image;

/// A UV that is more texels than this from a centre has been changed, or was made for another texture.
const CENTRE_TOLERANCE: f64 = 0.05;

#[derive(Debug, Clone)]
pub(crate) struct Grid {
    pub uvs: Vec<[f32; 2]>,
    /// Per vertex, an index into an image's texels on the first frame.
    pub texels: Vec<usize>,
    /// This lists `texels` in order and without repeats.
    pub distinct: Vec<usize>,
    /// The part of the image that the UVs span; the rest is padding.
    pub active: [usize; 2],
    pub frames: usize,
    /// From a texel to the same point's on the next frame.
    pub stride: usize,
    /// The texels in a row of an image.
    pub width: usize,
    /// Frames run from the bottom of each file up, so its image is turned over when it is read.
    pub is_bottom_up: bool,
}

/// What an export's metadata says of a Labs grid. Any of it may be missing or wrong.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Declared {
    pub active: [Option<usize>; 2],
    pub frames: Option<usize>,
    pub rows_mod_100: Option<usize>,
    pub is_bottom_up: bool,
}

impl Grid {
    /// Labs keeps the rows of a frame together.
    pub fn labs(uvs: Vec<[f32; 2]>, size: [usize; 2], declared: Declared) -> Self {
        if !declared.is_bottom_up {
            return Self::top_down(uvs, size, declared);
        }
        // The first frame's UVs are near one edge. Some meshes have them at the bottom, and some leave that to the shader.
        let from_edge = |distance: fn(f32) -> f32| uvs.iter().map(|&[_, v]| distance(v)).fold(f32::INFINITY, f32::min);
        let is_at_bottom = from_edge(|v| 1.0 - v) < from_edge(|v| v) + 0.5 / size[1] as f32;
        let turned = uvs.iter().map(|&[u, v]| [u, if is_at_bottom { 1.0 - v } else { v }]).collect();
        Self { uvs, is_bottom_up: true, ..Self::top_down(turned, size, declared) }
    }

    fn top_down(uvs: Vec<[f32; 2]>, size: [usize; 2], declared: Declared) -> Self {
        let active = [0, 1].map(|axis| active_side(&uvs, axis, size[axis], declared.active[axis]));
        let (used, height) = (last_row(&uvs, active[1]) + 1, active[1]);
        let fills = |rows: &usize| *rows >= used && height.is_multiple_of(*rows);
        // A reduced mesh may not reach the last rows of a frame.
        let from_frames = declared.frames.and_then(|frames| height.checked_div(frames));
        let from_code = declared.rows_mod_100.map(|rest| used + (rest + 100 - used % 100) % 100);
        let rows = from_frames.filter(fills).or(from_code.filter(fills)).unwrap_or(used);
        Self::new(uvs, size[0], active, height / rows, rows)
    }

    /// OpenVAT keeps the frames of a row together. Gives nothing if they run off the image.
    pub fn banded(uvs: Vec<[f32; 2]>, size: [usize; 2], frames: usize) -> Option<Self> {
        (last_row(&uvs, size[1]) + frames <= size[1]).then(|| Self::new(uvs, size[0], size, frames, 1))
    }

    /// One frame that has these texels of an image, which no UV addresses.
    pub fn of_texels<'a>(texels: impl Iterator<Item = &'a u32>, size: [usize; 2]) -> Self {
        let mut is_used = vec![false; size[0] * size[1]];
        texels.for_each(|&texel| is_used[texel as usize] = true);
        let distinct = (0..is_used.len()).filter(|&texel| is_used[texel]).collect();
        Self { distinct, ..Self::new(Vec::new(), size[0], size, 1, size[1]) }
    }

    fn new(uvs: Vec<[f32; 2]>, width: usize, active: [usize; 2], frames: usize, rows: usize) -> Self {
        let texels: Vec<_> = uvs.iter().map(|&[u, v]| cell(v, active[1]) * width + cell(u, active[0])).collect();
        let mut distinct = texels.clone();
        distinct.sort_unstable();
        distinct.dedup();
        Self { uvs, texels, distinct, active, frames, stride: rows * width, width, is_bottom_up: false }
    }

    /// Puts an image's rows in the order that the grid addresses them.
    pub fn orient(&self, image: &mut Image) {
        if self.is_bottom_up {
            image.texels.reverse();
            image.texels.chunks_mut(self.width).for_each(<[_]>::reverse);
        }
    }

    pub fn at(&self, vertex: usize, frame: usize) -> usize {
        self.texels[vertex] + frame * self.stride
    }

    /// Every texel that is ever fetched.
    pub fn addressed(&self) -> impl Iterator<Item = usize> {
        (0..self.frames).flat_map(move |frame| self.distinct.iter().map(move |texel| texel + frame * self.stride))
    }

    /// The least and greatest value of each channel.
    pub fn extremes(&self, image: &Image) -> [Vec4; 2] {
        let widen = |[low, high]: [Vec4; 2], value: Vec4| [low.min(value), high.max(value)];
        self.addressed().map(|texel| image.get(texel)).fold([Vec4::INFINITY, Vec4::NEG_INFINITY], widen)
    }

    /// Whether red, green or blue leaves 0..1, which proves that an image is not normalized.
    pub fn is_raw(&self, image: &Image) -> bool {
        let [low, high] = self.extremes(image).map(Vec4::truncate);
        low.min_element() < -0.01 || high.max_element() > 1.01
    }

    /// Whether no triangle joins two points, as with rigid pieces and sprites.
    pub fn moves_triangles_whole(&self, triangles: &[[usize; 3]]) -> bool {
        triangles.iter().all(|corners| corners.iter().all(|&corner| self.texels[corner] == self.texels[corners[0]]))
    }
}

/// How many of these UVs miss the centres of a grid.
pub(crate) fn count_off_centre(uvs: &[[f32; 2]], size: [usize; 2]) -> usize {
    uvs.iter().filter(|uv| (0..2).any(|axis| miss(uv[axis], size[axis]) > CENTRE_TOLERANCE)).count()
}

fn cell(share: f32, side: usize) -> usize {
    ((f64::from(share) * side as f64) as usize).min(side - 1)
}

fn last_row(uvs: &[[f32; 2]], height: usize) -> usize {
    uvs.iter().map(|uv| cell(uv[1], height)).max().unwrap_or(0)
}

fn miss(share: f32, side: usize) -> f64 {
    (f64::from(share) * side as f64 - 0.5 - cell(share, side) as f64).abs()
}

/// The size before padding. Labs pads to a power of two and leaves the UVs alone, so they show what it was.
fn active_side(uvs: &[[f32; 2]], axis: usize, side: usize, declared: Option<usize>) -> usize {
    let sample: Vec<f32> = uvs.iter().step_by(uvs.len() / 256 + 1).map(|uv| uv[axis]).collect();
    let worst = |side: usize| sample.iter().map(|&share| miss(share, side)).fold(0.0, f64::max);
    let is_exact = |side: usize| worst(side) < 1e-7 * side as f64 + 1e-5;
    let declared = declared.filter(|declared| (1..=side).contains(declared));
    if let Some(declared) = declared.filter(|&declared| worst(declared) <= CENTRE_TOLERANCE) {
        return declared;
    }
    if !side.is_power_of_two() || worst(side) == 0.0 {
        return side;
    }
    let best = (side / 2 + 1..=side).rev().min_by(|&a, &b| worst(a).total_cmp(&worst(b)));
    best.filter(|&best| is_exact(best)).unwrap_or(side)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Seven points, five across, for ten frames.
    fn uvs() -> Vec<[f32; 2]> {
        (0..7).map(|point| [((point % 5) as f32 + 0.5) / 5.0, ((point / 5) as f32 + 0.5) / 20.0]).collect()
    }

    #[test]
    fn padding_is_found_from_the_uvs_alone() {
        let grid = Grid::labs(uvs(), [8, 32], Declared::default());
        assert_eq!((grid.active, grid.frames, grid.at(6, 3)), ([5, 20], 10, 7 * 8 + 1));
    }

    #[test]
    fn a_bottom_up_grid_is_the_same_whichever_edge_its_uvs_are_at() {
        for uvs in [uvs(), uvs().into_iter().map(|[u, v]| [u, 1.0 - v]).collect()] {
            let grid = Grid::labs(uvs, [5, 20], Declared { is_bottom_up: true, ..Declared::default() });
            assert_eq!((grid.frames, grid.at(6, 3)), (10, 7 * 5 + 1));
        }
    }

    #[test]
    fn a_mesh_that_skips_the_last_row_needs_the_metadata() {
        let frames = |declared| Grid::labs(uvs()[..5].to_vec(), [5, 20], declared).frames;
        assert_eq!(frames(Declared { rows_mod_100: Some(2), ..Declared::default() }), 10);
        assert_eq!(frames(Declared { frames: Some(10), ..Declared::default() }), 10);
    }
}
