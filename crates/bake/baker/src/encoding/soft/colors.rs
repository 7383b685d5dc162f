//! The textures of colours that change, and of attributes.

use std::cell::RefCell;
use std::collections::BTreeMap;

use glam::Vec4;
use vatforge_core::{Result, Staging};
use vatforge_package::play::Holds;
use vatforge_package::texture::{Format, TextureWriter};

use super::scheme::{Image, Scheme};
use crate::plan::Plan;

/// The format of one of the two textures, if the plan has it.
pub(super) fn format(plan: &Plan<'_>, holds: Holds) -> Option<Format> {
    match holds {
        Holds::Colors => plan.color_format,
        Holds::Attributes => plan.carrying.as_ref().map(|carrying| carrying.format),
        _ => None,
    }
}

/// Gives every texel on a frame of the texture, and black where there is no such frame.
pub(super) fn on_frame(plan: &Plan<'_>, scheme: &Scheme, holds: Holds, frame: u32) -> Result<Vec<Vec4>> {
    let texels = 0..scheme.layout.points as usize;
    let Some((planned, k)) = plan.timeline.locate(frame) else { return Ok(vec![Vec4::ZERO; texels.len()]) };
    let pose = planned.frame_pose(plan.model.scene, k);
    let values = match plan.carrying.as_ref().filter(|_| holds == Holds::Attributes) {
        Some(carrying) => carrying.in_pose(&plan.model, &pose),
        None => plan.model.colors(&pose),
    }?;
    Ok(texels.map(|texel| values[scheme.point_of(texel)]).collect())
}

pub(super) fn write(plan: &Plan<'_>, scheme: &Scheme, image: Image, name: &str, staging: &mut Staging) -> Result<()> {
    let layout = &scheme.layout;
    let spec = layout.spec(image.format, image.channels, plan.settings.textures.compression);
    let side_by_side = RefCell::new(BTreeMap::new());
    let failure = RefCell::new(None);
    // Rows are written from the top down, so only the frames that share the current row are kept.
    let texel = |point: usize, frame: u32| {
        let mut frames = side_by_side.borrow_mut();
        if !frames.contains_key(&frame) && frames.len() == layout.frames_per_row as usize {
            frames.clear();
        }
        let colors = frames.entry(frame).or_insert_with(|| {
            on_frame(plan, scheme, image.holds, frame).unwrap_or_else(|error| {
                failure.borrow_mut().get_or_insert(error);
                Vec::new()
            })
        });
        colors.get(point).map_or([0.0; 4], Vec4::to_array)
    };
    TextureWriter::write_blocks(staging, &format!("{name}_{}", image.suffix), spec, layout, &texel)?;
    failure.into_inner().map_or(Ok(()), Err)
}
