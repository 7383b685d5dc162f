//! One thread's means of posing a model.

use std::ops::Range;

use vatforge_core::{Error, Result};
use vatforge_scene::limits::check_floats;
use vatforge_scene::{CacheFrame, Pose};

use crate::Model;
use crate::blocks::BLOCK;
use crate::control_point::CachePoint;
use crate::planes::{Planes, Span};
use crate::rig::Palette;
use crate::surface::Scratch;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Detail {
    Positions,
    /// Also the normals and tangents that the model has.
    Shading,
}

#[derive(Debug)]
pub struct Deformer<'a> {
    pub(crate) model: &'a Model<'a>,
    pub(crate) palette: Palette,
    pub(crate) planes: Planes,
    /// The points that `planes` holds in the current pose.
    pub(crate) posed: Range<usize>,
    cache_frames: Vec<CacheFrame>,
    scratch: Scratch,
}

impl<'a> Deformer<'a> {
    pub fn new(model: &'a Model<'a>, detail: Detail) -> Self {
        Self {
            model,
            palette: Palette::default(),
            planes: Planes::new(if detail == Detail::Positions { 1 } else { model.tables.unposed.kinds() }),
            posed: 0..0,
            cache_frames: vec![CacheFrame::default(); model.rig.caches.len()],
            scratch: Scratch::default(),
        }
    }

    /// Fails when a cache cannot be read, or the pose is too large for float32.
    pub fn set_pose(&mut self, pose: &Pose) -> Result<()> {
        self.palette = self.model.palette(pose)?;
        self.start_pose(Some(pose)).map_err(|error| self.model.at_pose(error, pose))
    }

    /// Skips the posing of the scene. Caches stay at rest.
    pub fn set_palette(&mut self, palette: &Palette) -> Result<()> {
        self.palette.clone_from(palette);
        self.start_pose(None)
    }

    /// The joints and morphs of the last pose that was set.
    pub fn palette(&self) -> &Palette {
        &self.palette
    }

    fn start_pose(&mut self, pose: Option<&Pose>) -> Result<()> {
        let model = self.model;
        self.posed = 0..0;
        let follows_faces = self.planes.kinds() > 1 && !model.surface.is_empty();
        let cached = pose.filter(|pose| pose.animation.is_some() && !model.rig.caches.is_empty());
        if follows_faces || cached.is_some() {
            self.posed = whole_blocks(&(0..model.point_count()));
            self.planes.copy_from(&model.tables.unposed, self.posed.clone());
            if let Some(pose) = cached {
                self.replace_cached_points(pose)?;
            }
            model.tables.deform(model.settings.level, &self.palette, self.posed.clone(), &mut self.planes);
        }
        if follows_faces {
            model.surface.apply(&self.palette, &mut self.planes, &mut self.scratch);
        }
        Ok(())
    }

    /// Some points in the last pose that was set. Spans of a few thousand stay in the CPU's cache.
    pub fn span(&mut self, points: Range<usize>) -> Span<'_> {
        if points.start < self.posed.start || points.end > self.posed.end {
            self.posed = whole_blocks(&points);
            self.model.tables.pose(self.model.settings.level, &self.palette, self.posed.clone(), &mut self.planes);
        }
        self.planes.span(points.start - self.posed.start..points.end - self.posed.start)
    }

    pub(crate) fn into_planes(mut self) -> Planes {
        self.span(0..self.model.point_count());
        self.planes
    }

    fn replace_cached_points(&mut self, pose: &Pose) -> Result<()> {
        let mut lists = Vec::new();
        for (cache, frame) in self.model.rig.caches.iter().zip(&mut self.cache_frames) {
            pose.sample_cache(&**cache, frame)?;
            let has_normals = cache.has_normals() && self.model.settings.hard_edge_degrees.is_none();
            let kinds = 1 + usize::from(has_normals) + usize::from(has_normals && cache.has_tangents());
            let mut own = vec![&frame.positions, &frame.normals, &frame.tangents];
            own.truncate(kinds.min(self.planes.kinds()));
            for values in &own {
                if values.len() != cache.point_count() {
                    return Err(Error::malformed("the cache's point count changes"));
                }
                check_floats(values.as_flattened(), "the cache")?;
            }
            lists.push(own);
        }
        for (kind, axes) in self.planes.0.iter_mut().enumerate() {
            let [x, y, z] = axes.each_mut().map(Vec::as_mut_slice);
            let of_caches: Vec<&[[f32; 3]]> = lists.iter().map(|own| own.get(kind).map_or(&[][..], |it| it)).collect();
            if of_caches.iter().all(|values| values.is_empty()) {
                break;
            }
            for &(point, cached) in &self.model.tables.cached {
                if let Some(&value) = of_caches[cached.cache as usize].get(cached.point as usize) {
                    [x[point as usize], y[point as usize], z[point as usize]] = value;
                }
            }
        }
        // A hidden part may have been put on a cached point, whose place is only known now.
        let place = |cached: CachePoint| Some(lists[cached.cache as usize][0][cached.point as usize].into());
        self.model.hiding.apply(&self.model.rig, &self.model.control_points, pose, &mut self.palette, place);
        Ok(())
    }
}

pub(crate) fn whole_blocks(points: &Range<usize>) -> Range<usize> {
    points.start / BLOCK * BLOCK..points.end.next_multiple_of(BLOCK)
}
