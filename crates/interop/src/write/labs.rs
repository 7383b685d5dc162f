//! What every version of Labs writes alike: the grid, and the position and colour textures.

use std::ops::Range;

use glam::{Vec3, Vec4};
use serde_json::json;
use vatforge_core::{Result, Rule};
use vatforge_package::StaticMesh;
use vatforge_package::texture::Format;

use super::frames::{Frame, Frames};
use super::image::{Output, Row};
use super::options::WriteOptions;
use crate::axes::{Axes, Bounds};
use crate::clip_list;
use crate::packing::{FINE_WEIGHT, pack_normal, split};

const USUAL_WIDTH: usize = 1024;
/// The most that the bounds of VAT 3 can state.
const MAX_ROWS: usize = 1980;

pub(crate) struct Grid {
    pub points: usize,
    pub columns: usize,
    pub rows: usize,
    pub frames: usize,
    /// With padding.
    pub size: [usize; 2],
}

/// How offsets or places become texels.
pub(crate) struct Encoding {
    pub axes: Axes,
    pub units: f32,
    /// In those axes and units.
    pub range: Bounds,
}

/// Which of a position's digits a texture holds.
#[derive(Clone, Copy)]
enum Digits {
    All,
    Coarse,
    Fine,
}

impl Digits {
    fn of(format: Format) -> &'static [Self] {
        if format == Format::Png8x2 { &[Self::Coarse, Self::Fine] } else { &[Self::All] }
    }

    fn suffix(self) -> &'static str {
        if let Self::Fine = self { "pos2" } else { "pos" }
    }
}

impl Encoding {
    /// How far a change of 1 in a texel moves a point. Eight bits hold the coarse digits exactly.
    fn metres(&self, digits: Digits) -> Vec3 {
        let weight = match digits {
            Digits::All => 1.0,
            Digits::Coarse => 0.0,
            Digits::Fine => FINE_WEIGHT,
        };
        weight * (self.range.extent() / self.units)
    }

    /// `vector` is in source axes and metres, and has the alpha with it.
    fn texel(&self, digits: Digits, vector: Vec4) -> Vec4 {
        let value = self.range.shares_of(self.axes.store(vector.truncate()) * self.units);
        match digits {
            Digits::All => value.extend(vector.w),
            Digits::Coarse => value.map(|value| split(value)[0]).extend(vector.w),
            Digits::Fine => value.map(|value| split(value)[1]).extend(1.0),
        }
    }
}

impl Grid {
    /// Widens the texture only when the frames would not fit otherwise.
    pub fn fit(points: usize, frames: usize, options: &WriteOptions) -> Result<Self> {
        let side = options.longest_side();
        let least = points.div_ceil((side / frames).clamp(1, MAX_ROWS));
        let target =
            options.limits.columns.map_or(USUAL_WIDTH.max(least.next_power_of_two()).min(side), |own| own as usize);
        let columns = target.clamp(1, points);
        let rows = points.div_ceil(columns);
        if columns.max(rows * frames) > side || rows > MAX_ROWS {
            return Err(options.too_large(points, frames));
        }
        Ok(Self { points, columns, rows, frames, size: options.padded([columns, rows * frames]) })
    }

    pub fn active(&self) -> [usize; 2] {
        [self.columns, self.rows * self.frames]
    }

    pub fn active_share(&self) -> [f64; 2] {
        [0, 1].map(|axis| self.active()[axis] as f64 / self.size[axis] as f64)
    }

    pub fn index_uv(&self, point: usize) -> [f32; 2] {
        let (texel, size) = ([point % self.columns, point / self.columns], self.active());
        [0, 1].map(|axis| ((texel[axis] as f64 + 0.5) / size[axis] as f64) as f32)
    }

    pub fn mesh(&self, played: &Frames, output: &mut Output) -> StaticMesh {
        let mesh = played.mesh(self.active(), |point| [point % self.columns, point / self.columns]);
        output.check_half_uvs(&mesh, self.active());
        mesh
    }

    /// Writes an RGBA texture in `format`, or in 8 bits if that is two files.
    pub fn texture(
        &self,
        played: &mut Frames,
        output: &mut Output,
        stem: &str,
        metres: Vec3,
        texel: impl Fn(&Frame, usize) -> Vec4,
    ) -> Result<()> {
        self.rows(output.options.plain_format(), output, stem, metres, |frame, points| {
            let frame = played.frame(frame)?;
            Ok(points.map(|point| texel(frame, point)).collect())
        })
    }

    /// The same for texels that are known by their number, counted frame by frame.
    pub fn table(&self, output: &mut Output, stem: &str, metres: Vec3, texel: impl Fn(usize) -> Vec4) -> Result<()> {
        self.table_in(output.options.plain_format(), output, stem, metres, texel)
    }

    pub fn table_in(
        &self,
        format: Format,
        output: &mut Output,
        stem: &str,
        metres: Vec3,
        texel: impl Fn(usize) -> Vec4,
    ) -> Result<()> {
        self.rows(format, output, stem, metres, |frame, points| {
            Ok(points.map(|point| texel(frame * self.points + point)).collect())
        })
    }

    /// `texels` gives some of one frame's points.
    fn rows(
        &self,
        format: Format,
        output: &mut Output,
        stem: &str,
        metres: Vec3,
        mut texels: impl FnMut(usize, Range<usize>) -> Result<Vec<Vec4>>,
    ) -> Result<()> {
        output.image(stem, format, [self.size[0], self.size[1], 4], |y| {
            if y >= self.rows * self.frames {
                return Ok(Row::default());
            }
            let first = y % self.rows * self.columns;
            Ok(Row { texels: texels(y / self.rows, first..self.points.min(first + self.columns))?, metres })
        })
    }

    /// Writes `_pos`, and `_pos2` if it is needed, from a table of places in source axes and metres, each with its alpha.
    pub fn places(
        &self,
        output: &mut Output,
        stem: &str,
        encoding: &Encoding,
        place: impl Fn(usize) -> Vec4,
    ) -> Result<()> {
        Digits::of(output.options.format).iter().try_for_each(|&file| {
            self.table(output, &format!("{stem}_{}", file.suffix()), encoding.metres(file), |index| {
                encoding.texel(file, place(index))
            })
        })
    }

    /// Writes `_pos`, and `_pos2` and `_col` where they are needed. The alpha always holds the normal: that costs a GPU
    /// nothing, and a material plays with either setting.
    pub fn positions_and_colors(
        &self,
        played: &mut Frames,
        output: &mut Output,
        stem: &str,
        encoding: Encoding,
    ) -> Result<()> {
        let alpha =
            |frame: &Frame, point: usize| frame.normals.get(point).map_or(1.0, |&n| pack_normal(Axes::Unreal.store(n)));
        for &file in Digits::of(output.options.format) {
            self.texture(
                played,
                output,
                &format!("{stem}_{}", file.suffix()),
                encoding.metres(file),
                |frame, point| encoding.texel(file, frame.offsets[point].extend(alpha(frame, point))),
            )?;
        }
        if played.has_colors() {
            self.texture(played, output, &format!("{stem}_col"), Vec3::ZERO, |frame, point| frame.colors[point])?;
        }
        Ok(())
    }
}

pub(crate) fn clip_file(played: &Frames, output: &mut Output, stem: &str) -> Result<()> {
    let name = format!("{stem}_clips.json");
    if played.spans.len() > 1 {
        let message = format!("Labs has no clips, so its shaders play all {} in a row", played.spans.len());
        let fix = format!("drive the frame from the ranges in {name}, or write one clip at a time with --clip");
        output.note(Rule::LayoutLimit, played.spans.len(), message, &fix);
    }
    output.json(&name, &json!({clip_list::KEY: clip_list::to_json(&played.spans)}))
}
