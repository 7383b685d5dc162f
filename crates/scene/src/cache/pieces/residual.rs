//! A cache with its joints' motion taken out. Skinning it gives the cache back.

use std::sync::Arc;

use glam::{DAffine3, DQuat, DVec3, Vec3};
use vatforge_core::{Error, Result};

use super::cloud::Moment;
use crate::animation::key_slack;
use crate::animation::unit;
use crate::cache::frames::blend;
use crate::{CacheFrame, Pose, Track, VertexCache};

#[derive(Debug)]
pub(super) struct Residual {
    pub cache: Arc<dyn VertexCache>,
    /// The times of the stored frames of each animation.
    pub times: Arc<[Vec<f64>]>,
    pub joints: Vec<Arc<JointKeys>>,
    pub points: Vec<ResidualPoint>,
}

#[derive(Debug)]
pub(super) struct JointKeys {
    pub pivot: DVec3,
    /// Its translation and its rotation in each animation. A track has a key on each frame, or one for all.
    pub clips: Vec<[Track; 2]>,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct ResidualPoint {
    /// An index into the true cache.
    pub point: u32,
    pub joint: u32,
    pub normal: Option<Normal>,
}

#[derive(Debug, Clone, Copy)]
pub(super) enum Normal {
    Cached,
    /// The mesh's own, which turns with its piece.
    Fixed(Vec3),
}

impl JointKeys {
    /// Undoes the joint exactly as the scene will pose it, rounding and all.
    fn undo(&self, animation: usize, time: f64) -> DAffine3 {
        let [translation, rotation] = self.clips[animation].each_ref().map(|track| {
            let key = track.times.partition_point(|&at| at <= time as f32).saturating_sub(1);
            &track.values[key * track.width()..]
        });
        let rotation = unit(DQuat::from_array(std::array::from_fn(|part| rotation[part].into())));
        DAffine3::from_rotation_translation(rotation.conjugate(), self.pivot)
            * DAffine3::from_translation(-Vec3::from_slice(translation).as_dvec3())
    }
}

impl Residual {
    /// Normals are given for all the points or for none.
    pub fn into_cache(mut self) -> Arc<dyn VertexCache> {
        if self.points.iter().any(|point| point.normal.is_none()) {
            self.points.iter_mut().for_each(|point| point.normal = None);
        }
        Arc::new(self)
    }

    fn stored(&self, animation: usize, frame: usize) -> Result<CacheFrame> {
        let (mut cached, mut residual) = (CacheFrame::default(), CacheFrame::default());
        let time = self.times[animation][frame];
        self.cache.sample(&Moment { animation, time }.pose(), &mut cached)?;
        if cached.positions.len() != self.cache.point_count() {
            return Err(Error::malformed("the cache's point count changes"));
        }
        let undos: Vec<DAffine3> = self.joints.iter().map(|joint| joint.undo(animation, time)).collect();
        for &ResidualPoint { point, joint, normal } in &self.points {
            let (undo, of) = (&undos[joint as usize], |list: &[[f32; 3]]| Vec3::from(list[point as usize]).as_dvec3());
            residual.positions.push(undo.transform_point3(of(&cached.positions)).as_vec3().into());
            residual.normals.extend(normal.map(|normal| match normal {
                Normal::Cached => undo.transform_vector3(of(&cached.normals)).as_vec3().to_array(),
                Normal::Fixed(normal) => normal.to_array(),
            }));
        }
        Ok(residual)
    }
}

impl VertexCache for Residual {
    fn point_count(&self) -> usize {
        self.points.len()
    }

    fn has_normals(&self) -> bool {
        self.points.first().is_some_and(|point| point.normal.is_some())
    }

    fn is_residual(&self) -> bool {
        true
    }

    fn key_times(&self, animation: usize) -> Vec<f64> {
        self.cache.key_times(animation)
    }

    fn sample(&self, pose: &Pose, frame: &mut CacheFrame) -> Result<()> {
        let Some(animation) = pose.animation.filter(|&animation| animation < self.times.len()) else {
            return self.stored(0, 0).map(|first| *frame = first);
        };
        let times = &self.times[animation];
        let slack = key_slack(pose.time);
        let next = times.partition_point(|&time| time <= pose.time + slack);
        let before = next.saturating_sub(1);
        *frame = self.stored(animation, before)?;
        if next < times.len() && pose.time - times[before] > slack {
            let (after, share) =
                (self.stored(animation, next)?, (pose.time - times[before]) / (times[next] - times[before]));
            blend(&mut frame.positions, &after.positions, share as f32);
            blend(&mut frame.normals, &after.normals, share as f32);
        }
        Ok(())
    }
}
