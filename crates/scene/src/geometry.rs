//! A mesh and the things that deform it: first a cache, then morph targets, then the skin.

use std::fmt::Debug;
use std::sync::Arc;

use vatforge_core::Result;
use vatforge_gltf::Vertices;

use crate::{AttributeBinding, ColorBinding, Pose, Ragged};

#[derive(Debug, Clone, Default)]
pub struct Geometry {
    /// Without normals the faces are flat-shaded, and tangents are ignored.
    pub vertices: Vertices,
    pub triangles: Vec<[u32; 3]>,
    pub influences: Influences,
    /// Each target's non-zero deltas, in vertex order.
    pub morphs: Ragged<MorphDelta>,
    pub cache: Option<CacheBinding>,
    /// Vertex colours that change, if there are any.
    pub colors: Option<ColorBinding>,
    /// The attributes that the user wants carried to the material, if it has any of them.
    pub attributes: Option<AttributeBinding>,
    /// The authoring tool's number for each vertex's point, which is the order of a point cache. Empty when the format
    /// does not keep it.
    pub source_points: Vec<u32>,
    /// Names by which it can be chosen, besides that of its node: its groups, or the objects above it.
    pub labels: Vec<Arc<str>>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct MorphDelta {
    pub vertex: u32,
    pub position: [f32; 3],
    pub normal: [f32; 3],
    pub tangent: [f32; 3],
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Influence {
    pub joint: u32,
    pub weight: f32,
}

/// Per vertex, its joints in rising order with positive weights that sum to 1. Empty for a mesh without weights.
#[derive(Debug, Clone, Default)]
pub struct Influences {
    lists: Ragged<Influence>,
    /// Vertices whose weights did not sum to 1, or were negative.
    pub rescaled: usize,
    /// Vertices that had no weight at all.
    pub unweighted: usize,
}

impl Influences {
    /// Beyond this a sum is wrong, not rounded.
    const SUM_TOLERANCE: f64 = 1e-3;

    /// Adds the next vertex, from weights as the file has them. One with no weight follows its first joint.
    pub fn push(&mut self, raw: &mut Vec<Influence>) {
        let first = raw.first().map_or(0, |influence| influence.joint);
        let had_negative = raw.iter().any(|influence| f64::from(influence.weight) < -Self::SUM_TOLERANCE);
        raw.retain(|influence| influence.weight > 0.0);
        if raw.is_empty() {
            self.unweighted += 1;
            return self.lists.push([Influence { joint: first, weight: 1.0 }]);
        }
        raw.sort_by_key(|influence| influence.joint);
        let total =
            |influences: &[Influence]| influences.iter().map(|influence| f64::from(influence.weight)).sum::<f64>();
        let sum = total(raw);
        self.rescaled += usize::from(had_negative || (sum - 1.0).abs() > Self::SUM_TOLERANCE);
        let merged = raw.chunk_by(|a, b| a.joint == b.joint);
        self.lists.push(merged.map(|same| Influence { joint: same[0].joint, weight: (total(same) / sum) as f32 }));
    }

    pub fn lists(&self) -> &Ragged<Influence> {
        &self.lists
    }
}

/// Motion that is stored or computed per point, such as a cloth simulation. It replaces the rest values whenever an
/// animation plays.
pub trait VertexCache: Debug + Send + Sync {
    fn point_count(&self) -> usize;

    /// Without normals, they are recomputed from the faces and keep the rest normals' hard edges.
    fn has_normals(&self) -> bool {
        false
    }

    /// Only looked at when there are normals.
    fn has_tangents(&self) -> bool {
        false
    }

    /// Whether it plays stored frames, and so looks at nothing of a pose but its animation and time.
    fn is_recorded(&self) -> bool {
        false
    }

    /// Whether it holds only the little that its mesh's joints miss, so that they can play the mesh without it.
    fn is_residual(&self) -> bool {
        false
    }

    /// The times of its own frames in an animation, between which it moves points in straight lines.
    fn key_times(&self, _animation: usize) -> Vec<f64> {
        Vec::new()
    }

    /// Each point's velocity in units a second. It gives none if they were not stored.
    fn velocities(&self, _animation: usize, _time: f64) -> Result<Vec<[f32; 3]>> {
        Ok(Vec::new())
    }

    /// Fills every list that this cache has with `point_count` values. Threads call this in no particular order.
    fn sample(&self, pose: &Pose, frame: &mut CacheFrame) -> Result<()>;
}

#[derive(Debug, Clone, Default)]
pub struct CacheFrame {
    pub positions: Vec<[f32; 3]>,
    pub normals: Vec<[f32; 3]>,
    pub tangents: Vec<[f32; 3]>,
}

#[derive(Debug, Clone)]
pub struct CacheBinding {
    pub cache: Arc<dyn VertexCache>,
    /// The cache's point for each vertex.
    pub points: Vec<u32>,
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cleaned(raw: &[(u32, f32)]) -> (Vec<(u32, f32)>, usize, usize) {
        let mut influences = Influences::default();
        influences.push(&mut raw.iter().map(|&(joint, weight)| Influence { joint, weight }).collect());
        let list = influences.lists()[0].iter().map(|influence| (influence.joint, influence.weight)).collect();
        (list, influences.rescaled, influences.unweighted)
    }

    #[test]
    fn weights_are_merged_sorted_and_divided_by_their_sum() {
        assert_eq!(cleaned(&[(3, 0.25), (1, 0.125), (9, 0.0), (3, 0.125)]), (vec![(1, 0.25), (3, 0.75)], 1, 0));
        assert_eq!(cleaned(&[(2, 0.5), (0, 0.5)]), (vec![(0, 0.5), (2, 0.5)], 0, 0));
    }

    #[test]
    fn a_vertex_without_weight_follows_its_first_joint() {
        assert_eq!(cleaned(&[(4, 0.0), (2, 0.0)]), (vec![(4, 1.0)], 0, 1));
    }
}
