//! What every version of Labs writes alike: the grid, and the position and colour textures.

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
    pub columns: usize,
    pub rows: usize,
    pub frames: usize,
    /// With padding.
    pub size: [usize; 2],
}

/// How offsets become texels.
pub(crate) struct Encoding {
    pub axes: Axes,
    pub units: f32,
    /// In those axes and units.
    pub range: Bounds,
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
        Ok(Self { columns, rows, frames, size: options.padded([columns, rows * frames]) })
    }

    pub fn active(&self) -> [usize; 2] {
        [self.columns, self.rows * self.frames]
    }

    pub fn active_share(&self) -> [f64; 2] {
        [0, 1].map(|axis| self.active()[axis] as f64 / self.size[axis] as f64)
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
        let format = if output.options.format == Format::Png8x2 { Format::Png8 } else { output.options.format };
        output.image(stem, format, [self.size[0], self.size[1], 4], |y| {
            if y >= self.rows * self.frames {
                return Ok(Row::default());
            }
            let first = y % self.rows * self.columns;
            let points = first..played.point_count().min(first + self.columns);
            let frame = played.frame(y / self.rows)?;
            Ok(Row { texels: points.map(|point| texel(frame, point)).collect(), metres })
        })
    }

    /// Writes `_pos`, and `_pos2` and `_col` where they are needed. The alpha always holds the normal: that costs a GPU
    /// nothing, and a material plays with either setting.
    pub fn positions_and_colors(
        &self,
        played: &mut Frames,
        output: &mut Output,
        stem: &str,
        Encoding { axes, units, range }: Encoding,
    ) -> Result<()> {
        let value = |frame: &Frame, point: usize| range.shares_of(axes.store(frame.offsets[point]) * units);
        let alpha =
            |frame: &Frame, point: usize| frame.normals.get(point).map_or(1.0, |&n| pack_normal(Axes::Unreal.store(n)));
        let (metres, position) = (range.extent() / units, format!("{stem}_pos"));
        if output.options.format == Format::Png8x2 {
            let part = |frame: &Frame, point: usize, part: usize| value(frame, point).map(|value| split(value)[part]);
            self.texture(played, output, &position, Vec3::ZERO, |f, point| part(f, point, 0).extend(alpha(f, point)))?;
            let fine = format!("{stem}_pos2");
            self.texture(played, output, &fine, FINE_WEIGHT * metres, |f, point| part(f, point, 1).extend(1.0))?;
        } else {
            self.texture(played, output, &position, metres, |f, point| value(f, point).extend(alpha(f, point)))?;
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
