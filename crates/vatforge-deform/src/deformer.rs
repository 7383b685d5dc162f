//! One thread's means of posing a model.

use std::ops::Range;

use glam::Vec3;
use vatforge_input::{Error, Result, excerpt};
use vatforge_scene::limits::check_magnitude;
use vatforge_scene::{CacheFrame, Pose};

use crate::Model;
use crate::blocks::BLOCK;
use crate::planes::{Planes, Span};
use crate::rig::Palette;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Detail {
    Positions,
    /// Also the normals and tangents that the model has.
    Shading,
}

#[derive(Debug)]
pub struct Deformer<'a> {
    model: &'a Model<'a>,
    palette: Palette,
    planes: Planes,
    /// The points that `planes` holds in the current pose.
    posed: Range<usize>,
    cache_frames: Vec<CacheFrame>,
    face_normals: Vec<Vec3>,
}

impl<'a> Deformer<'a> {
    pub fn new(model: &'a Model<'a>, detail: Detail) -> Self {
        Self {
            model,
            palette: Palette::default(),
            planes: Planes::new(if detail == Detail::Positions { 1 } else { model.tables.unposed.kinds() }),
            posed: 0..0,
            cache_frames: vec![CacheFrame::default(); model.rig.caches.len()],
            face_normals: Vec::new(),
        }
    }

    /// Fails when a cache cannot be read, or the pose is too large for float32.
    pub fn set_pose(&mut self, pose: &Pose) -> Result<()> {
        let scene = self.model.scene;
        self.start_pose(pose).map_err(|error| match pose.animation {
            Some(index) => {
                error.at(format_args!("clip {} at {:.3} s", excerpt(&scene.animations[index].name), pose.time))
            }
            None => error,
        })
    }

    fn start_pose(&mut self, pose: &Pose) -> Result<()> {
        let model = self.model;
        self.palette = Palette::new(model.scene, &model.rig, pose)?;
        self.posed = 0..0;
        let follows_faces = self.planes.kinds() > 1 && !model.surface.is_empty();
        let is_cached = pose.animation.is_some() && !model.rig.caches.is_empty();
        if follows_faces || is_cached {
            self.load(0..model.point_count());
            if is_cached {
                self.replace_cached_points(pose)?;
            }
            self.deform();
        }
        if follows_faces {
            model.surface.apply(&self.palette, &mut self.planes, &mut self.face_normals);
        }
        Ok(())
    }

    /// Some points in the last pose that was set. Spans of a few thousand stay in the CPU's cache.
    pub fn span(&mut self, points: Range<usize>) -> Span<'_> {
        if points.start < self.posed.start || points.end > self.posed.end {
            self.load(points.clone());
            self.deform();
        }
        self.planes.span(points.start - self.posed.start..points.end - self.posed.start)
    }

    pub(crate) fn into_planes(mut self) -> Planes {
        self.span(0..self.model.point_count());
        self.planes
    }

    fn load(&mut self, points: Range<usize>) {
        self.posed = points.start / BLOCK * BLOCK..points.end.next_multiple_of(BLOCK);
        self.planes.copy_from(&self.model.tables.unposed, self.posed.clone());
    }

    fn deform(&mut self) {
        self.model.tables.deform(self.model.settings.level, &self.palette, self.posed.clone(), &mut self.planes);
    }

    fn replace_cached_points(&mut self, pose: &Pose) -> Result<()> {
        let mut lists = Vec::new();
        for (cache, frame) in self.model.rig.caches.iter().zip(&mut self.cache_frames) {
            cache.sample(pose, frame)?;
            let has_normals = cache.has_normals() && self.model.settings.hard_edge_degrees.is_none();
            let kinds = 1 + usize::from(has_normals) + usize::from(has_normals && cache.has_tangents());
            let mut own = vec![&frame.positions, &frame.normals, &frame.tangents];
            own.truncate(kinds.min(self.planes.kinds()));
            for values in &own {
                if values.len() != cache.point_count() {
                    return Err(Error::malformed("the cache's point count changes"));
                }
                check_magnitude(values.as_flattened().iter().map(|&value| value.into()), "the cache")?;
            }
            lists.push(own);
        }
        for &(point, cached) in &self.model.tables.cached {
            for (kind, values) in lists[cached.cache as usize].iter().enumerate() {
                self.planes.set(kind, point, values[cached.point as usize].into());
            }
        }
        Ok(())
    }
}
