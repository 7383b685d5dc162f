//! The Soft mode: a texel is one point's offset from the mesh, and its tangent frame.

use glam::Vec3;
use vatforge_core::{Result, Rule};

use super::{Labs, Material, tangent_frame};
use crate::axes::{Axes, Bounds};
use crate::read::labs::INDEX_SET;
use crate::write::labs::clip_file;
use crate::write::{Frames, Output};

/// The GUID of its shader graph in the Labs package for Unity.
const UNITY_SHADER: &str = "987a09a96b5f17d46a88a7c429d130d2";

pub(super) fn write(played: &mut Frames, axes: Axes, output: &mut Output) -> Result<()> {
    let (options, name) = (output.options, &output.options.name);
    let grid = Labs::grid(played.point_count(), played.frame_count(), options)?;
    let labs = Labs::new(axes, Labs::codes(&grid, options), content(played)?);
    grid.positions_and_colors(played, output, &format!("tex/{name}"), labs.encoding())?;
    let has_rotation = played.has_normals() && !options.packed_normals;
    if has_rotation {
        grid.texture(played, output, &format!("tex/{name}_rot"), Vec3::ZERO, |frame, point| {
            labs.rotation(tangent_frame(frame.normals[point], frame.tangents.get(point).copied()))
        })?;
        note_mirrored_tangents(played.mirrored_tangents(), output);
    }
    clip_file(played, output, &format!("data/{name}"))?;
    let keywords = vec![("_B_LOAD_COL_TEX", played.has_colors()), ("_B_UNLOAD_ROT_TEX", !has_rotation)];
    let material =
        Material { shader: UNITY_SHADER, fps: played.fps(), frames: grid.frames, keywords, floats: Vec::new() };
    labs.finish(grid.mesh(played, output), INDEX_SET, material, output)
}

/// Engines cull by the box, and non-HDR offsets are normalized by it, so it must hold both.
fn content(played: &mut Frames) -> Result<Bounds> {
    let reach = played.reach()?;
    Ok(reach.positions.with(reach.offsets.min).with(reach.offsets.max))
}

fn note_mirrored_tangents(count: usize, output: &mut Output) {
    if count > 0 {
        let message =
            format!("Labs stores no tangent handedness, so a normal map is flipped on {count} mirrored vertices");
        output.note(
            Rule::LayoutLimit,
            count,
            message,
            "unmirror those UV islands, or flip green there in the material",
        );
    }
}
