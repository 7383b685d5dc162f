//! The cached points that are in one space and sampled at the same times, so that any of them could share a joint.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use glam::Vec3;
use vatforge_core::{Result, UnionFind};

use crate::{CacheFrame, Pose, Ragged, Scene, VertexCache};

pub(super) struct Cloud {
    /// A node whose space the points are in.
    pub node: usize,
    /// The most that this space lengthens anything at rest.
    pub scale: f64,
    /// Each stored frame of each animation. Every animation has at least one.
    pub moments: Vec<Moment>,
    pub members: Vec<Member>,
    /// Where each point is in the mesh.
    pub rest: Vec<Vec3>,
    /// Zero for a point whose cache has no normals.
    pub rest_normals: Vec<Vec3>,
}

/// The cloud at one moment. A list is empty if no cache has it, and is zero for the points of one that lacks it.
#[derive(Default)]
pub(super) struct State {
    pub places: Vec<Vec3>,
    pub normals: Vec<Vec3>,
    pub velocities: Vec<Vec3>,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Moment {
    pub animation: usize,
    pub time: f64,
}

/// One cache, and the parts that play it.
pub(super) struct Member {
    pub cache: Arc<dyn VertexCache>,
    pub parts: Vec<usize>,
    /// The cloud's number for each of the cache's points that is used.
    pub numbers: Vec<Option<u32>>,
}

/// Equal for nodes that are always in the same place.
#[derive(PartialEq, Eq, Hash)]
struct Space {
    moving_ancestor: Option<usize>,
    rest: [u64; 12],
}

impl Moment {
    /// Enough of a pose for a cache that is recorded.
    pub fn pose(self) -> Pose {
        let Self { animation, time } = self;
        let (world, morph_weights, hidden) = Default::default();
        Pose { animation: Some(animation), time, world, morph_weights, hidden, cache_seam: None }
    }
}

/// Gives nothing for a cache that is computed from the pose, or that plays in no animation.
fn moments(scene: &Scene, cache: &dyn VertexCache) -> Option<Vec<Moment>> {
    let (mut moments, mut has_frames) = (Vec::new(), false);
    for (animation, own) in scene.animations.iter().enumerate() {
        let mut times = cache.key_times(animation);
        has_frames |= !times.is_empty();
        times.resize(times.len().max(1), own.start);
        moments.extend(times.into_iter().map(|time| Moment { animation, time }));
    }
    (has_frames && cache.is_recorded()).then_some(moments)
}

impl Cloud {
    /// Gives nothing if joints could not play the parts even if their caches were rigid.
    pub fn all(scene: &Scene, parts: &[usize]) -> Option<Vec<Self>> {
        let world = scene.pose(None, 0.0).world;
        let channels = scene.animations.iter().flat_map(|animation| &animation.channels);
        let keyed: HashSet<usize> = channels.filter(|it| it.property.is_of_transform()).map(|it| it.node).collect();
        let moves = |&node: &usize| keyed.contains(&node) || scene.nodes[node].constraint.is_some();
        let (mut clouds, mut cloud_of, mut member_of) = (Vec::<Self>::new(), HashMap::default(), HashMap::default());
        for &index in parts {
            let (part, geometry) = (&scene.parts[index], &scene.parts[index].geometry);
            let Some(binding) = &geometry.cache else { continue };
            if part.skin.is_some()
                || !geometry.morphs.is_empty()
                || geometry.colors.is_some()
                || binding.cache.has_tangents()
            {
                return None;
            }
            let (moments, matrix) = (moments(scene, &*binding.cache)?, world[part.node]);
            let space = Space {
                moving_ancestor: scene.lineage(part.node).find(moves),
                rest: matrix.to_cols_array().map(f64::to_bits),
            };
            let times: Vec<u64> = moments.iter().map(|moment| moment.time.to_bits()).collect();
            let number = *cloud_of.entry((space, times)).or_insert_with(|| {
                let scale = matrix.x_axis.length().max(matrix.y_axis.length()).max(matrix.z_axis.length());
                let scale = if scale > 0.0 { scale } else { 1.0 };
                let (members, rest, rest_normals) = Default::default();
                clouds.push(Self { node: part.node, scale, moments, members, rest, rest_normals });
                clouds.len() - 1
            });
            let Self { members, rest, rest_normals, .. } = &mut clouds[number];
            let member = *member_of.entry((number, Arc::as_ptr(&binding.cache).addr())).or_insert_with(|| {
                let numbers = vec![None; binding.cache.point_count()];
                members.push(Member { cache: binding.cache.clone(), parts: Vec::new(), numbers });
                members.len() - 1
            });
            members[member].parts.push(index);
            for (vertex, &point) in binding.points.iter().enumerate() {
                members[member].numbers[point as usize].get_or_insert_with(|| {
                    let normal = geometry.vertices.normals.get(vertex).filter(|_| binding.cache.has_normals());
                    rest_normals.push(normal.map_or(Vec3::ZERO, |&normal| Vec3::from(normal).normalize_or_zero()));
                    rest.push(geometry.vertices.positions[vertex].into());
                    rest.len() as u32 - 1
                });
            }
        }
        Some(clouds)
    }

    /// The points of each connected set of faces.
    pub fn islands(&self, scene: &Scene) -> Ragged<u32> {
        let mut joined = UnionFind::new(self.rest.len());
        for member in &self.members {
            // A cache with normals has split its points at the hard edges, which the source's numbers undo.
            let mut of_source = HashMap::default();
            for geometry in member.parts.iter().map(|&part| &scene.parts[part].geometry) {
                let points: Vec<u32> = member.cloud_points(geometry).collect();
                for triangle in &geometry.triangles {
                    let [a, b, c] = triangle.map(|vertex| points[vertex as usize]);
                    joined.join(a, b);
                    joined.join(a, c);
                }
                for (&source, &point) in
                    geometry.source_points.iter().zip(&points).filter(|_| member.cache.has_normals())
                {
                    joined.join(*of_source.entry(source).or_insert(point), point);
                }
            }
        }
        super::grouped((0..self.rest.len() as u32).map(|point| joined.leader(point)))
    }

    pub fn read(&self, moment: Moment) -> Result<State> {
        let (pose, mut state) = (moment.pose(), State::default());
        for member in &self.members {
            let mut frame = CacheFrame::default();
            member.cache.sample(&pose, &mut frame)?;
            let velocities = member.cache.velocities(moment.animation, moment.time)?;
            let lists = [&mut state.places, &mut state.normals, &mut state.velocities];
            for (all, own) in lists.into_iter().zip([frame.positions, frame.normals, velocities]) {
                if !own.is_empty() {
                    all.resize(self.rest.len(), Vec3::ZERO);
                }
                for (number, value) in member.numbers.iter().zip(own) {
                    number.iter().for_each(|&number| all[number as usize] = value.into());
                }
            }
        }
        Ok(state)
    }
}

impl Member {
    /// The cloud's point for each vertex of one of its parts.
    pub fn cloud_points(&self, geometry: &crate::Geometry) -> impl Iterator<Item = u32> {
        let points = geometry.cache.iter().flat_map(|binding| &binding.points);
        points.filter_map(|&point| self.numbers[point as usize])
    }
}
