//! The texture of colours that change.

use std::cell::RefCell;
use std::collections::BTreeMap;

use glam::Vec4;
use vatforge_core::{Result, Staging};
use vatforge_package::Layout;
use vatforge_package::texture::TextureWriter;

use crate::plan::Plan;

/// Gives every point's colour on a frame of the texture, and black where there is no such frame.
pub(super) fn on_frame(plan: &Plan<'_>, frame: u32) -> Result<Vec<Vec4>> {
    match plan.timeline.locate(frame) {
        Some((planned, k)) => plan.model.colors(&planned.frame_pose(plan.model.scene, k)),
        None => Ok(vec![Vec4::ZERO; plan.model.point_count()]),
    }
}

pub(super) fn write(plan: &Plan<'_>, layout: &Layout, name: &str, staging: &mut Staging) -> Result<()> {
    let Some(format) = plan.color_format else { return Ok(()) };
    let spec = layout.spec(format, 4, plan.settings.textures.compression);
    let side_by_side = RefCell::new(BTreeMap::new());
    let failure = RefCell::new(None);
    // Rows are written from the top down, so only the frames that share the current row are kept.
    let texel = |point: usize, frame: u32| {
        let mut frames = side_by_side.borrow_mut();
        if !frames.contains_key(&frame) && frames.len() == layout.frames_per_row as usize {
            frames.clear();
        }
        let colors = frames.entry(frame).or_insert_with(|| {
            on_frame(plan, frame).unwrap_or_else(|error| {
                failure.borrow_mut().get_or_insert(error);
                Vec::new()
            })
        });
        colors.get(point).map_or([0.0; 4], Vec4::to_array)
    };
    TextureWriter::write_blocks(staging, &format!("{name}_col"), spec, layout, &texel)?;
    failure.into_inner().map_or(Ok(()), Err)
}
