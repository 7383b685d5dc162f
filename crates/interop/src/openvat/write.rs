use glam::{DVec3, Vec3};
use serde_json::json;
use vatforge_core::{Result, Rule};
use vatforge_package::MeshFormat;

use super::REMAP;
use crate::axes::{Axes, Bounds};
use crate::clip_list;
use crate::write::{Frames, Output, Row, WriteOptions};
use vatforge_package::fbx;

const AXES: Axes = Axes::Blender;

pub(crate) fn write(played: &mut Frames, output: &mut Output) -> Result<()> {
    let options = output.options;
    let (name, points, frames) = (&options.name, played.point_count(), played.frame_count());
    let halves = 1 + usize::from(played.has_normals());
    let [width, height] = texture_size(points, frames, halves, options)?;
    let offsets = played.reach()?.offsets.map(|corner| AXES.store(corner));
    let min = (10.0 * offsets.min.as_dvec3()).floor();
    let [min, max] = [min, (10.0 * offsets.max.as_dvec3()).ceil().max(min + 1.0)].map(|tenths: DVec3| tenths / 10.0);
    let range = Bounds { min: min.as_vec3(), max: max.as_vec3() };

    let stem = format!("{name}_vat/{name}");
    output.image(&format!("{stem}_vat"), options.format, [width, height, 3], |y| {
        let (is_normal, y) = (y >= height / halves, y % (height / halves));
        let first = y / frames * width;
        if first >= points {
            return Ok(Row::default());
        }
        let frame = played.frame(y % frames)?;
        let texel = |point: usize| match is_normal {
            true => 0.5 * AXES.store(frame.normals[point]) + 0.5,
            false => range.shares_of(AXES.store(frame.offsets[point])),
        };
        let texels = (first..points.min(first + width)).map(|point| texel(point).extend(1.0)).collect();
        Ok(Row { texels, metres: if is_normal { Vec3::ZERO } else { range.extent() } })
    })?;
    let mut mesh = played.mesh([width, height], |point| [point % width, point / width * frames]);
    played.freeze_colors(&mut mesh)?;
    output.check_half_uvs(&mesh, [width, height]);
    output.mesh(&stem, &mesh, MeshFormat::Glb, fbx::Style::Blender)?;
    if played.has_colors() {
        let message = "OpenVAT has no colour texture, so the colours stay as on the first frame".to_owned();
        output.note(Rule::LayoutLimit, 1, message, "use a Labs layout, or our own");
    }
    let remap = json!({"Min": min.to_array(), "Max": max.to_array(), "Frames": frames});
    let sidecar = json!({REMAP: remap, clip_list::KEY: clip_list::to_json(&played.spans)});
    output.metadata(&sidecar)
}

/// A frame is one row where that fits, since some players know no other way.
pub(crate) fn texture_size(points: usize, frames: usize, halves: usize, options: &WriteOptions) -> Result<[usize; 2]> {
    let side = options.longest_side();
    let columns =
        options.limits.columns.map_or(points.div_ceil(points.div_ceil(side)), |own| points.min(own.max(1) as usize));
    let [width, _] = options.padded([columns, 1]);
    let size = options.padded([width, halves * frames * points.div_ceil(width)]);
    if size[0].max(size[1]) > side { Err(options.too_large(points, frames)) } else { Ok(size) }
}
