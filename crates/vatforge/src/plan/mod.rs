//! Everything that a bake decides before it stores anything: which parts, which points, which frames.

mod clips;
mod fit;
mod parts;
mod ranges;
mod survey;

use std::sync::Arc;

use vatforge_deform::{Level, Model, Settings};
use vatforge_scene::Scene;

pub(crate) use self::clips::{PlannedClip, Timeline, frame_count};
pub(crate) use self::parts::PartChoice;
pub(crate) use self::ranges::farthest;
pub(crate) use self::survey::{SPAN, Survey};
use crate::{BakeOptions, Normals, Result, Tangents};
use vatforge_core::Workers;

/// Cheap to clone, since a search keeps one for each way that it tries.
#[derive(Debug, Clone)]
pub(crate) struct Plan<'a> {
    pub options: &'a BakeOptions,
    pub parts: Arc<PartChoice>,
    pub model: Arc<Model<'a>>,
    pub timeline: Timeline,
    pub workers: Workers,
}

impl<'a> Plan<'a> {
    pub fn new(scene: &'a Scene, options: &'a BakeOptions) -> Result<Self> {
        let parts = PartChoice::new(scene, options)?;
        parts.require_some(scene)?;
        let timeline = Timeline::new(scene, options)?;
        let model = Model::new(scene, &parts.baked, model_settings(scene, &parts.baked, options))?;
        Ok(Self {
            options,
            parts: parts.into(),
            model: model.into(),
            timeline,
            workers: Workers::new(options.threads, &options.monitor),
        })
    }
}

fn model_settings(scene: &Scene, parts: &[usize], options: &BakeOptions) -> Settings {
    let has_normal_map = |&part: &usize| {
        scene.parts[part].material.is_some_and(|index| scene.appearance.normal_map_uv_set(index).is_some())
    };
    let normals = options.normals != Normals::None;
    let tangents = match options.tangents {
        Tangents::Auto => normals && parts.iter().any(has_normal_map),
        Tangents::On => true,
        Tangents::Off => false,
    };
    Settings { normals, tangents, hard_edge_degrees: options.hard_edge_angle, level: Level::new() }
}
