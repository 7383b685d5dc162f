//! The points and frames of a bake, and how work on them is shared out.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use vatforge_core::{Result, Workers};
use vatforge_deform::{Extents, Level, Model};
use vatforge_package::Kernels;
use vatforge_package::manifest::Box3;
use vatforge_package::texture::Format;
use vatforge_scene::{Part, Scene};

use super::parts::PartChoice;
use super::sections::Sections;
use super::stillness::Stillness;
use crate::attributes::Carrying;
use crate::clips::{PlannedClip, Timeline, chart};
use crate::settings::{Normals, Settings};

/// Points posed at a time, so that they stay in the CPU's first cache.
pub const SPAN: usize = 1024;
/// Points times frames in one job.
const JOB_TEXELS: usize = 1 << 18;

/// Cheap to clone, since a search keeps one for each way that it tries.
#[derive(Clone)]
pub struct Plan<'a> {
    pub settings: &'a Settings,
    pub parts: Arc<PartChoice>,
    pub sections: Arc<Sections>,
    pub model: Arc<Model<'a>>,
    pub timeline: Timeline,
    /// The highest rate that a search may give a clip. A caller whose files hold fewer frames may lower it.
    pub max_fps: f64,
    /// The format of the colour texture, if the model's colours change.
    pub color_format: Option<Format>,
    /// The attributes that its points carry to the material.
    pub carrying: Option<Carrying>,
    pub workers: Workers,
    /// The longest diagonal of any one frame's bounding box, once the frames have been surveyed.
    pub(super) size: Option<f64>,
    /// What never moves on these frames, once that has been asked.
    pub(super) stillness: Option<Arc<Stillness>>,
    extents: Arc<OnceLock<Extents>>,
}

impl<'a> Plan<'a> {
    pub fn new(scene: &'a Scene, settings: &'a Settings, workers: &Workers) -> Result<Self> {
        let timeline = Timeline::new(scene, &settings.clips);
        // A file that has neither a mesh nor a clip is told of the mesh.
        let parts = PartChoice::new(scene, &settings.parts, timeline.as_ref().map_or(&[], |timeline| &timeline.clips))?;
        parts.require_some(scene)?;
        Self::of_parts(scene, settings, parts, timeline?, workers)
    }

    pub(super) fn of_parts(
        scene: &'a Scene,
        settings: &'a Settings,
        parts: PartChoice,
        mut timeline: Timeline,
        workers: &Workers,
    ) -> Result<Self> {
        let sections = Sections::new(scene, &parts, &settings.sections)?;
        let model = Model::new(scene, &sections.drawings, model_settings(scene, &parts.baked, settings))?;
        let chart = |(): &mut (), clip: usize| chart(&model, &timeline.clips[clip], settings.search.between_limit);
        let courses = workers.run("finding jumps", timeline.clips.len(), || (), chart)?;
        timeline.clips.iter_mut().zip(courses).for_each(|(planned, course)| planned.course = course.into());
        let color_format = if model.colors_fit_bytes() { Format::Png8 } else { Format::Exr16 };
        let color_format = model.has_changing_colors().then_some(color_format);
        Ok(Self {
            settings,
            carrying: Carrying::of_model(&settings.attributes, &model, &timeline)?,
            parts: parts.into(),
            sections: sections.into(),
            model: model.into(),
            timeline: timeline.retimed(&timeline.counts(), None),
            max_fps: settings.clips.max_fps,
            color_format,
            workers: workers.clone(),
            size: None,
            stillness: None,
            extents: Arc::default(),
        })
    }

    pub(crate) fn extents(&self) -> &Extents {
        self.extents.get_or_init(|| Extents::new(&self.model))
    }

    /// The box around the model at rest.
    pub fn rest_bounds(&self) -> Box3 {
        Kernels(self.model.settings.level).bounds(self.model.rest(0..self.model.point_count()).positions)
    }

    /// How far a point may be from the source at any instant, in metres.
    pub fn between_limit(&self) -> f64 {
        self.settings.search.between_limit.metres(self.size())
    }

    /// The model's size in metres. It is zero until the frames have been surveyed.
    pub fn size(&self) -> f64 {
        self.size.unwrap_or_default()
    }

    /// How far a stored position may be from the source, in metres.
    pub fn error_limit(&self) -> f64 {
        self.settings.search.max_error.metres(self.size())
    }

    pub fn baked_parts(&self) -> impl Iterator<Item = &'a Part> {
        self.parts.baked.iter().map(|&part| &self.model.scene.parts[part])
    }

    /// Cuts the wanted clips into jobs of a few milliseconds: a clip's index, and some of its frames.
    pub(crate) fn frame_jobs(&self, is_wanted: impl Fn(&PlannedClip) -> bool) -> Vec<(usize, Range<u32>)> {
        let step = (JOB_TEXELS / self.model.point_count()).clamp(1, 64);
        let clips = self.timeline.clips.iter().enumerate().filter(|(_, planned)| is_wanted(planned));
        let jobs = clips.flat_map(|(index, PlannedClip { clip, .. })| {
            (0..clip.stored_frames())
                .step_by(step)
                .map(move |first| (index, first..clip.stored_frames().min(first + step as u32)))
        });
        jobs.collect()
    }

    pub(crate) fn for_each_clip<T: Send>(
        &self,
        stage: &'static str,
        work: impl Fn(&PlannedClip) -> T + Sync,
    ) -> Result<Vec<T>> {
        self.workers.run(stage, self.timeline.clips.len(), || (), |(), clip| Ok(work(&self.timeline.clips[clip])))
    }

    /// Every point, [`SPAN`] at a time.
    pub fn spans(&self) -> impl Iterator<Item = Range<usize>> + use<> {
        let count = self.model.point_count();
        (0..count).step_by(SPAN).map(move |first| first..count.min(first + SPAN))
    }
}

fn model_settings(scene: &Scene, parts: &[usize], settings: &Settings) -> vatforge_deform::Settings {
    let has_normal_map = |&part: &usize| {
        scene.parts[part].material.is_some_and(|index| scene.appearance.normal_map_uv_set(index).is_some())
    };
    let normals = settings.textures.normals != Normals::None;
    let tangents = settings.mesh.tangents.unwrap_or_else(|| normals && parts.iter().any(has_normal_map));
    let hard_edge_degrees = settings.mesh.hard_edge_degrees;
    vatforge_deform::Settings { normals, tangents, hard_edge_degrees, level: Level::new() }
}
