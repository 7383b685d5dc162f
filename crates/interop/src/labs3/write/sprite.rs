//! The Sprite mode: a card for each slot, which holds one particle after another.

use glam::Vec3;
use vatforge_core::{Error, Result};

use super::{Labs, Material, copies};
use crate::axes::{Axes, Bounds};
use crate::labs3::bounds::Codes;
use crate::read::labs::INDEX_SET;
use crate::write::{Output, Sampled};

/// The GUID of its shader graph in the Labs package for Unity.
const UNITY_SHADER: &str = "8bf13a6837d559049924774e12033384";
/// The code in the box cannot state a much larger scale.
const LARGEST_SIDE: f32 = 100.0;

pub(super) fn write(sampled: &Sampled, axes: Axes, output: &mut Output) -> Result<()> {
    let (options, frames, stem) = (output.options, &sampled.frames, format!("tex/{}", output.options.name));
    let slots = frames[0].positions.len();
    let grid = Labs::grid(slots, frames.len(), options)?;
    let largest = 2.0 * frames.iter().flat_map(|frame| &frame.scales).copied().fold(0.0, f32::max);
    if largest > LARGEST_SIDE {
        let cause = format!("a card is {largest} m wide, and Labs Sprite holds {LARGEST_SIDE} m");
        return Err(Error::new(cause, "check the particles' pscale, and the units"));
    }
    let centres = Bounds::around(frames.iter().flat_map(|frame| &frame.positions).copied());
    let labs = Labs::new(axes, Codes { max_scale: largest, ..Labs::codes(&grid, options) }, centres.grown(largest));

    let frame_of = |index: usize| &frames[(index / slots).min(frames.len() - 1)];
    grid.places(output, &stem, &labs.encoding(), |index| {
        let (frame, slot) = (frame_of(index), index % slots);
        frame.positions[slot].extend(2.0 * frame.scales[slot] / labs.codes.max_scale)
    })?;
    // A card's corner is 0.71 of its side from its centre, and a float's rounding shrinks with its value.
    let range = if labs.codes.is_hdr { 2.0 * largest } else { labs.codes.max_scale };
    output.written.max_error += 0.71 * f64::from(range) * options.plain_format().rounding_error();
    let has_colors = !frames[0].colors.is_empty();
    if has_colors {
        grid.table(output, &format!("{stem}_col"), Vec3::ZERO, |index| frame_of(index).colors[index % slots])?;
    }

    let square = [[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]];
    let mesh = copies(&options.name, &square, &[[0, 1, 2], [0, 2, 3]], slots, centres, |slot, _| grid.index_uv(slot));
    output.check_half_uvs(&mesh, grid.active());
    let sizes = ["_B_pscaleAreInPosA", "_globalPscaleMul", "_widthBaseScale", "_heightBaseScale"].map(|key| (key, 1.0));
    let floats = sizes.into_iter().chain([("_B_hideOverlappingOrigin", 0.0)]).collect();
    let keywords = vec![("_B_LOAD_COL_TEX", has_colors)];
    labs.finish(
        mesh,
        INDEX_SET,
        Material { shader: UNITY_SHADER, fps: sampled.fps, frames: grid.frames, keywords, floats },
        output,
    )
}
