use glam::Vec3;
use serde_json::json;
use vatforge_core::Result;
use vatforge_package::MeshFormat;
use vatforge_package::texture::Format;

use crate::axes::{Axes, Bounds};
use crate::write::labs::{Encoding, Grid, clip_file};
use crate::write::{Frames, Output};
use vatforge_package::fbx;

const AXES: Axes = Axes::Unreal;

pub(crate) fn write(played: &mut Frames, output: &mut Output) -> Result<()> {
    let options = output.options;
    let (name, units) = (&options.name, AXES.preset_units());
    let grid = Grid::fit(played.point_count(), played.frame_count(), options)?;
    // People type these two into a material, so they are whole centimetres.
    let offsets = played.reach()?.offsets;
    let (min, max) = ((offsets.min.min_element() * units).floor(), (offsets.max.max_element() * units).floor() + 1.0);

    let stem = format!("textures/{name}");
    grid.positions_and_colors(played, output, &stem, Encoding { axes: AXES, units, range: Bounds::cube(min, max) })?;
    if played.has_normals() && !options.packed_normals {
        // Version 2 itself stores them raw, but the shaders apply 2v - 1.
        grid.texture(played, output, &format!("{stem}_norm"), Vec3::ZERO, |frame, point| {
            (0.5 * AXES.store(frame.normals[point]) + 0.5).extend(1.0)
        })?;
    }
    let mesh = grid.mesh(played, output);
    output.mesh(&format!("meshes/{name}_mesh"), &mesh, MeshFormat::Fbx, fbx::Style::Centimetres)?;
    clip_file(played, output, &format!("materials/{name}"))?;
    let [padded_x, padded_y] = grid.active_share();
    let data = json!([{
        "Name": "Soft", "numOfFrames": grid.frames, "speed": played.fps() / grid.frames as f64,
        "posMin": min, "posMax": max, "pivMin": 0, "pivMax": 0, "scaleMin": 0, "scaleMax": 1,
        "packNorm": u8::from(options.packed_normals), "packPscale": 0, "normData": 1,
        "doubleTex": u8::from(options.format == Format::Png8x2),
        "width": 1, "height": 1, "paddedX": padded_x, "paddedY": padded_y,
    }]);
    output.metadata(&data)
}
