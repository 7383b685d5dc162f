//! The attributes that a model's points carry to the material.

use glam::Vec3;
use vatforge_core::Result;
use vatforge_scene::Pose;

use crate::Model;

impl Model<'_> {
    /// The times at which some attribute has a key in an animation, rising.
    pub fn attribute_keys(&self, animation: usize) -> Vec<f64> {
        let mut keys: Vec<f64> = self.attributes.iter().flat_map(|values| values.key_times(animation)).collect();
        keys.sort_unstable_by(f64::total_cmp);
        keys.dedup();
        keys
    }

    /// The components of one of the attributes that the source was read with, and each point's value in a pose.
    /// That is zero on a mesh that lacks the attribute.
    pub fn attribute(&self, index: usize, pose: &Pose) -> Result<(usize, Vec<Vec3>)> {
        let sampled = self.attributes.iter().map(|values| values.sample(index, pose));
        let sampled = sampled.collect::<Result<Vec<_>>>().map_err(|error| self.at_pose(error, pose))?;
        let values = self.points.iter().map(|point| {
            let own = point.attributes.and_then(|at| {
                let (_, values) = &sampled[at.cache as usize];
                values.get(at.point as usize).or(values.first())
            });
            own.copied().unwrap_or_default()
        });
        Ok((sampled.iter().map(|(components, _)| *components).max().unwrap_or(0), values.collect()))
    }
}
