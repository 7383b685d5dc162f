//! The points as the SIMD code reads them.

use std::ops::Range;

use fearless_simd::{Level, dispatch};
use glam::Vec3;
use vatforge_scene::Ragged;

use crate::blocks::{BLOCK, JointWeights, weight_blocks};
use crate::control_point::{CachePoint, ControlPoints};
use crate::morph_runs::MorphRuns;
use crate::planes::Planes;
use crate::rig::{Palette, Rig};
use crate::simd;
use crate::weld::Point;

/// Every list is padded to whole blocks.
#[derive(Debug)]
pub(crate) struct Tables {
    pub unposed: Planes,
    pub cached: Vec<(u32, CachePoint)>,
    pub morphs: MorphRuns,
    pub weights: Ragged<JointWeights>,
}

impl Tables {
    pub fn new(points: &[Point], control_points: &ControlPoints, rig: &Rig, kinds: usize) -> Self {
        let control_point = |point: &Point| control_points.get(point.control_point);
        let mut unposed = Planes::new(kinds);
        points.iter().for_each(|point| unposed.push([control_point(point).position, point.normal, point.tangent]));
        (points.len()..points.len().next_multiple_of(BLOCK)).for_each(|_| unposed.push([Vec3::ZERO; 3]));
        Self {
            unposed,
            cached: (0..)
                .zip(points)
                .filter_map(|(index, point)| Some((index, control_point(point).cached?)))
                .collect(),
            morphs: MorphRuns::new(rig.morphs.len(), kinds, points.iter().map(|point| control_point(point).deltas)),
            weights: weight_blocks(points.len(), |point| control_point(&points[point]).influences),
        }
    }

    /// Morphs and skins `planes`, which holds `points`: whole blocks, unposed.
    pub fn deform(&self, level: Level, palette: &Palette, points: Range<usize>, planes: &mut Planes) {
        dispatch!(level, simd => {
            self.morphs.add(&palette.morph_weights, points.clone(), planes);
            simd::skin(simd, &self.weights, points.start / BLOCK, palette, None, planes);
        });
    }

    pub fn is_only_skinned(&self) -> bool {
        self.morphs.entries() == 0 && self.cached.is_empty()
    }

    pub fn joints_of(&self, block: usize) -> &[JointWeights] {
        &self.weights[block]
    }

    /// Fills `planes` with whole blocks of points in a pose.
    pub fn pose(&self, level: Level, palette: &Palette, points: Range<usize>, planes: &mut Planes) {
        if self.morphs.entries() > 0 {
            planes.copy_from(&self.unposed, points.clone());
            return self.deform(level, palette, points, planes);
        }
        planes.0.as_flattened_mut().iter_mut().for_each(|axis| axis.resize(points.len(), 0.0));
        dispatch!(level, simd => simd::skin(simd, &self.weights, points.start / BLOCK, palette, Some(&self.unposed), planes));
    }
}
