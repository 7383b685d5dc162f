//! The frames of a simulation, and what it draws at any moment.

use glam::Vec3;
use vatforge_core::{Error, Result, Workers};
use vatforge_package::StaticMesh;
use vatforge_package::manifest::{Box3, Clip, Mode};
use vatforge_scene::Scene;
use vatforge_scene::simulation::{Kind, Simulation, Snapshot};

use super::mesh::particle_shape;
use super::pairing::pair;
use super::survey::Survey;
use super::timing::{Samples, plan_clips, require_affordable};
use crate::attributes::Carrying;
use crate::plan::{PartInfo, Place};
use crate::settings::Settings;

/// A clip loops when its ends are within this share of the simulation's size.
const LOOP_SHARE: f64 = 0.01;
/// A card that has no radius is this share of the particles' whole reach across.
const CARD_SHARE: f32 = 0.01;
/// Its radius in metres when they have no reach.
const LONE_CARD_RADIUS: f32 = 0.05;

pub struct SimulationPlan<'a> {
    pub settings: &'a Settings,
    /// Their ranges hold their points.
    pub clips: Vec<Clip>,
    pub workers: Workers,
    pub carrying: Option<Carrying>,
    pub(super) scene: &'a Scene,
    pub(super) simulation: &'a Simulation,
    pub(super) samples: Samples<'a>,
    /// For each frame, its clip and its number in that clip.
    pub(super) frames: Vec<(u32, u32)>,
    /// What each particle is drawn as, with its index UV set.
    pub(super) shape: Option<StaticMesh>,
    /// How far that is from its centre at most, at a scale of 1. It is 0 for a fluid.
    pub(super) reach: f32,
    /// Whether ids can be trusted to follow the particles.
    pub(super) has_lives: bool,
    pub(super) survey: Survey,
}

impl<'a> SimulationPlan<'a> {
    /// Gives nothing for a scene that is not a simulation.
    pub fn new(scene: &'a Scene, settings: &'a Settings, workers: &Workers) -> Result<Option<Self>> {
        let Some(simulation) = &scene.simulation else { return Ok(None) };
        let (clips, loops): (Vec<_>, Vec<_>) =
            plan_clips(scene, settings, Samples::new(&simulation.times))?.into_iter().unzip();
        let Some(mut plan) = Self::of_clips(scene, settings, clips, workers)? else { return Ok(None) };
        for (index, stated) in loops.into_iter().enumerate() {
            plan.clips[index].looping = stated.map_or_else(|| plan.ends_meet(index), Ok)?;
        }
        Ok(Some(plan))
    }

    /// The same for the frames that a package has.
    pub fn of_clips(
        scene: &'a Scene,
        settings: &'a Settings,
        clips: Vec<Clip>,
        workers: &Workers,
    ) -> Result<Option<Self>> {
        let Some(simulation) = &scene.simulation else { return Ok(None) };
        require_affordable(clips.iter())?;
        let frames =
            (0..).zip(&clips).flat_map(|(index, clip)| (0..clip.frame_count).map(move |k| (index, k))).collect();
        let shape =
            (simulation.kind == Kind::Particles).then(|| particle_shape(simulation, settings, workers)).transpose()?;
        let corners =
            shape.iter().flat_map(|shape| &shape.primitives).flat_map(|primitive| &primitive.vertices.positions);
        let mut plan = Self {
            settings,
            clips,
            workers: workers.clone(),
            carrying: None,
            scene,
            simulation,
            samples: Samples::new(&simulation.times),
            frames,
            reach: corners.map(|&corner| Vec3::from(corner).length()).fold(0.0, f32::max),
            shape,
            has_lives: true,
            survey: Survey::default(),
        };
        plan.survey = Survey::new(&plan)?;
        if plan.survey.loses_track() {
            plan.has_lives = false;
            plan.survey = Survey::new(&plan)?;
        }
        if plan.survey.counts.iter().all(|count| count.points == 0) {
            let remedy = "check the frames that were exported, and what --include and --exclude leave";
            return Err(Error::new("nothing is drawn on any frame", remedy));
        }
        plan.carrying = Carrying::new(&settings.attributes, &plan.survey.all.spreads)?;
        plan.settle_clips();
        Ok(Some(plan))
    }

    fn settle_clips(&mut self) {
        let all = self.survey.all.range;
        for (clip, &own) in self.clips.iter_mut().zip(&self.survey.ranges) {
            clip.range = if own == Box3::EMPTY { Box3 { min: all.min, max: all.min } } else { own };
            clip.interpolate = self.has_lives;
        }
    }

    pub fn mode(&self) -> Mode {
        if self.shape.is_some() { Mode::Sprite } else { Mode::Fluid }
    }

    pub(super) fn faces_camera(&self) -> bool {
        self.shape.is_some() && self.simulation.shape.is_none()
    }

    pub fn frame_count(&self) -> usize {
        self.frames.len()
    }

    /// The clip that has a frame, and the frame's number in it.
    pub fn locate(&self, frame: usize) -> (&Clip, u32) {
        let (clip, k) = self.frames[frame];
        (&self.clips[clip as usize], k)
    }

    /// Names a moment that is this share of the way from a frame to the next.
    pub fn place(&self, frame: usize, share: f32) -> Place {
        let (clip, k) = self.locate(frame);
        let time = (clip.frame_time(k) + f64::from(share) * clip.frame_time(1)).min(clip.duration);
        let mut chosen = self.simulation.objects.iter().filter(|(_, is_chosen)| *is_chosen);
        let only = chosen.next().filter(|_| chosen.next().is_none());
        Place { clip: clip.name.clone(), time, part: only.map_or(&clip.name, |(name, _)| name).clone(), joint: None }
    }

    /// The source's objects. Their counts are not kept, since they change from frame to frame.
    pub fn parts(&self) -> Vec<PartInfo> {
        let part = |(node, (name, baked)): (usize, &(String, bool))| {
            let reason = if *baked { self.mode().to_string() } else { "--include or --exclude leaves it out".into() };
            PartInfo { node, name: name.clone(), vertices: 0, triangles: 0, baked: *baked, reason }
        };
        self.simulation.objects.iter().enumerate().map(part).collect()
    }

    /// The longest diagonal of any one frame's bounding box.
    pub fn size(&self) -> f64 {
        self.survey.all.size + 2.0 * f64::from(self.max_scale() * self.reach)
    }

    /// The sides of the box around every frame.
    pub fn dimensions(&self) -> [f64; 3] {
        self.survey.all.range.grown(self.max_scale() * self.reach).extent().map(f64::from)
    }

    pub fn error_limit(&self) -> f64 {
        self.settings.search.max_error.metres(self.size())
    }

    pub fn between_limit(&self) -> f64 {
        self.settings.search.between_limit.metres(self.size())
    }

    /// The scale of a particle that the source gives none.
    pub(super) fn usual_radius(&self) -> f32 {
        let across = CARD_SHARE * self.survey.all.range.diagonal() as f32;
        match self.faces_camera() {
            true if across > 0.0 => across / 2.0,
            true => LONE_CARD_RADIUS,
            false => self.settings.particles.mesh_scale as f32,
        }
    }

    pub(super) fn max_scale(&self) -> f32 {
        let usual = if self.survey.all.lacks_radii { self.usual_radius() } else { 0.0 };
        self.survey.all.max_radius.max(usual) * self.settings.particles.scale as f32
    }

    /// The seconds from a frame to the next, which are 0 for a clip's last.
    pub(super) fn step(&self, frame: usize) -> f64 {
        let (clip, k) = self.locate(frame);
        if k + 1 < clip.frame_count { clip.frame_time(1) } else { 0.0 }
    }

    /// A frame's time in the source.
    pub(super) fn time(&self, frame: usize) -> f64 {
        let (clip, k) = self.locate(frame);
        clip.source.start + clip.frame_time(k)
    }

    pub(super) fn sample(&self, sample: usize) -> Result<Snapshot> {
        let mut snapshot = self.simulation.snapshot(self.scene, sample)?;
        if self.shape.is_some() && (snapshot.ids.is_empty() || !self.has_lives) {
            snapshot.doubts.lacks_ids |= snapshot.ids.is_empty() && !snapshot.positions.is_empty();
            snapshot.ids = (0..snapshot.positions.len() as i64).collect();
            snapshot.ages.truncate(if self.has_lives { usize::MAX } else { 0 });
        }
        Ok(snapshot)
    }

    /// Between two samples, a fluid follows its velocities, and particles go straight to where they are next.
    pub(super) fn at(&self, time: f64) -> Result<Snapshot> {
        let (sample, since) = self.samples.locate(time);
        let mut now = self.sample(sample)?;
        if since > 0.0 && self.shape.is_none() {
            now.positions
                .iter_mut()
                .zip(&now.velocities)
                .for_each(|(position, &velocity)| *position += velocity * since as f32);
        } else if since > 0.0 && self.has_lives {
            let share = since / (self.samples.times[sample + 1] - self.samples.times[sample]);
            blend(&mut now, &self.sample(sample + 1)?, share as f32);
        }
        Ok(now)
    }

    fn ends_meet(&self, index: usize) -> Result<bool> {
        let clip = &self.clips[index];
        let counts = &self.survey.counts[clip.first_frame as usize..][..clip.frame_count as usize];
        if counts[0].points == 0 || counts[0].points != counts[counts.len() - 1].points {
            return Ok(false);
        }
        let (first, last) = (self.at(clip.source.start)?, self.at(clip.source.start + clip.duration)?);
        let mut gaps = first.positions.iter().zip(&last.positions).map(|(from, &to)| f64::from(from.distance(to)));
        let mut radii = first.radii.iter().zip(&last.radii);
        let mut turns = first.orientations.iter().zip(&last.orientations);
        Ok(gaps.all(|gap| gap <= LOOP_SHARE * self.size())
            && radii.all(|(from, to)| f64::from((to - from).abs()) <= LOOP_SHARE * f64::from(from.abs()))
            && turns.all(|(from, &to)| self.faces_camera() || f64::from(from.angle_between(to)) <= LOOP_SHARE)
            && first.colors == last.colors
            && first.attributes == last.attributes)
    }
}

/// Takes the particles that live on a share of the way to the next sample.
fn blend(now: &mut Snapshot, next: &Snapshot, share: f32) {
    fn mix<T: Copy>(own: &mut [T], next: &[T], pairs: &[Option<u32>], toward: impl Fn(T, T) -> T) {
        for (&to, place) in next.iter().zip(pairs) {
            if let Some(own) = place.and_then(|place| own.get_mut(place as usize)) {
                *own = toward(*own, to);
            }
        }
    }
    let pairs = pair(now, next);
    mix(&mut now.positions, &next.positions, &pairs, |from, to| from.lerp(to, share));
    mix(&mut now.colors, &next.colors, &pairs, |from, to| from.lerp(to, share));
    mix(&mut now.radii, &next.radii, &pairs, |from, to| from + (to - from) * share);
    mix(&mut now.orientations, &next.orientations, &pairs, |from, to| from.lerp(to, share));
    for (own, next) in now.attributes.iter_mut().zip(&next.attributes) {
        mix(&mut own.values, &next.values, &pairs, |from, to| from.lerp(to, share));
    }
}
