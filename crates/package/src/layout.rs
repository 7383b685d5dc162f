//! Which texel belongs to which point and frame.

use serde::{Deserialize, Serialize};

/// The longest image side that is written or read.
pub const MAX_SIDE: u32 = 32768;

/// The most texels per axis whose index UVs survive every engine. A truncated half float finds the centres of up to 1024,
/// but Unreal welds vertices whose UVs differ by 1/1024 or less.
pub const SAFE_SIDE: u32 = 1023;

/// A frame is a block of `columns` by `rows_per_frame` texels, and blocks fill the image like text on a page.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Layout {
    pub points: u32,
    pub columns: u32,
    pub rows_per_frame: u32,
    pub frames_per_row: u32,
    pub width: u32,
    pub height: u32,
}

#[derive(Debug, Clone, Copy)]
pub struct LayoutLimits {
    /// Forces this many columns.
    pub columns: Option<u32>,
    pub max_size: u32,
    pub power_of_two: bool,
}

impl LayoutLimits {
    /// The longest side that can be filled: padding to a power of two must not pass `max_size`.
    fn side(&self) -> u32 {
        let side = self.max_size.clamp(1, MAX_SIDE);
        if self.power_of_two { 1 << side.ilog2() } else { side }
    }

    /// One frame's columns and rows.
    fn block(&self, points: u32) -> (u32, u32) {
        let (points, side) = (points.max(1), self.side());
        let columns = self.columns.unwrap_or_else(|| {
            let rows = points.div_ceil(SAFE_SIDE.min(side)).min(side);
            points.div_ceil(rows)
        });
        (columns.max(1), points.div_ceil(columns.max(1)))
    }

    /// How many frames of this many points fit.
    pub fn capacity(&self, points: u32) -> u64 {
        let (columns, rows) = self.block(points);
        u64::from(self.side() / columns) * u64::from(self.side() / rows)
    }

    /// Fits a run of entries that is not cut into frames, as some blocks side by side that each hold all of them.
    pub fn fit_run(&self, entries: u64, blocks: u32) -> Option<Layout> {
        let (side, points) = (self.side(), u32::try_from(entries).ok().filter(|&entries| entries > 0)?);
        let widest = (side / blocks).max(1);
        let columns = points.div_ceil(points.div_ceil(SAFE_SIDE.min(widest)).min(side));
        let pad = |side: u32| if self.power_of_two { side.next_power_of_two() } else { side };
        let rows = points.div_ceil(columns);
        (columns <= side / blocks).then(|| Layout {
            points,
            columns,
            rows_per_frame: rows,
            frames_per_row: blocks,
            width: pad(columns * blocks),
            height: pad(rows),
        })
    }

    /// Gives nothing when the frames do not fit.
    pub fn fit(&self, points: u32, frames: u64) -> Option<Layout> {
        let frames =
            u32::try_from(frames).ok().filter(|&frames| frames > 0 && u64::from(frames) <= self.capacity(points))?;
        let (columns, rows_per_frame) = self.block(points);
        let frames_per_row = frames.div_ceil(self.side() / rows_per_frame);
        let pad = |side: u32| if self.power_of_two { side.next_power_of_two() } else { side };
        let (width, height) = (pad(columns * frames_per_row), pad(rows_per_frame * frames.div_ceil(frames_per_row)));
        Some(Layout { points, columns, rows_per_frame, frames_per_row, width, height })
    }
}

impl Layout {
    /// The centre of a point's texel, as a share of the frame's block.
    pub fn index_uv(&self, point: u32) -> [f32; 2] {
        let centre = |texel: u32, count: u32| ((f64::from(texel) + 0.5) / f64::from(count)) as f32;
        [centre(point % self.columns, self.columns), centre(point / self.columns, self.rows_per_frame)]
    }

    /// The point that a shader fetches for an index UV, if the UV is inside the block.
    pub fn point_at(&self, [u, v]: [f32; 2]) -> Option<u32> {
        let texel = |share: f32, count: u32| {
            let texel = share * count as f32;
            (texel >= 0.0 && texel < count as f32).then_some(texel as u32)
        };
        Some(texel(v, self.rows_per_frame)? * self.columns + texel(u, self.columns)?)
    }

    /// The top-left texel of a frame's block.
    pub fn origin(&self, frame: u32) -> (u32, u32) {
        (frame % self.frames_per_row * self.columns, frame / self.frames_per_row * self.rows_per_frame)
    }

    /// The point and the frame that a texel belongs to. The frame may be past the last.
    pub fn owner(&self, x: u32, y: u32) -> Option<(u32, u32)> {
        let point = y % self.rows_per_frame * self.columns + x % self.columns;
        let is_used = point < self.points && x / self.columns < self.frames_per_row;
        is_used.then(|| (point, y / self.rows_per_frame * self.frames_per_row + x / self.columns))
    }

    /// The same image with each of its rows as a frame.
    pub(crate) fn by_rows(&self) -> Self {
        Self { points: self.width, columns: self.width, rows_per_frame: 1, frames_per_row: 1, ..*self }
    }

    /// The same blocks in an image that has two texels in each pixel.
    #[must_use]
    pub fn in_pairs(&self) -> Self {
        Self { width: self.width.div_ceil(2), ..*self }
    }

    pub fn texels(&self) -> u64 {
        u64::from(self.width) * u64::from(self.height)
    }

    /// Whether this many frames lie inside the image, and the points inside a block.
    pub fn holds(&self, frames: u32) -> bool {
        let product = |a: u32, b: u32| u64::from(a) * u64::from(b);
        [self.points, self.columns, self.rows_per_frame, self.frames_per_row].iter().all(|&count| count > 0)
            && self.width.max(self.height) <= MAX_SIDE
            && u64::from(self.points) <= product(self.columns, self.rows_per_frame)
            && product(self.columns, self.frames_per_row) <= self.width.into()
            && product(self.rows_per_frame, frames.div_ceil(self.frames_per_row).max(1)) <= self.height.into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const DEFAULT: LayoutLimits = LayoutLimits { columns: None, max_size: 8192, power_of_two: false };

    fn shape(limits: LayoutLimits, points: u32, frames: u64) -> Option<[u32; 5]> {
        limits.fit(points, frames).map(|l| [l.columns, l.rows_per_frame, l.frames_per_row, l.width, l.height])
    }

    #[test]
    fn rows_are_balanced_and_frames_go_sideways_only_when_they_must() {
        assert_eq!(shape(DEFAULT, 1728, 162), Some([864, 2, 1, 864, 324]));
        assert_eq!(shape(DEFAULT, 1024, 1), Some([512, 2, 1, 512, 2]));
        assert_eq!(shape(DEFAULT, 1023 * 1023, 1), Some([1023, 1023, 1, 1023, 1023]));
        assert_eq!(shape(DEFAULT, 20_000, 409), Some([1000, 20, 1, 1000, 8180]));
        assert_eq!(shape(DEFAULT, 20_000, 410), Some([1000, 20, 2, 2000, 4100]));
        assert_eq!(shape(DEFAULT, 20_000, 8 * 409 + 1), None);
    }

    #[test]
    fn padding_stays_within_the_largest_size() {
        let limits = LayoutLimits { max_size: 1000, power_of_two: true, ..DEFAULT };
        assert_eq!(shape(limits, 100, 600), Some([100, 1, 2, 256, 512]));
    }

    #[test]
    fn an_index_uv_finds_its_point() {
        let layout = LayoutLimits { columns: Some(4), ..DEFAULT }.fit(7, 1).unwrap();
        assert_eq!(layout.index_uv(5), [0.375, 0.75]);
        assert_eq!(layout.point_at([0.375, 0.75]), Some(5));
        assert_eq!([[1.0, 0.5], [0.5, -0.1], [f32::NAN, 0.5]].map(|uv| layout.point_at(uv)), [None; 3]);
    }
}
