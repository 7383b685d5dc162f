//! Turns what was decoded into a scene: a soft body gets a vertex cache, and rigid pieces get a joint each.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{DAffine3, Quat, Vec3};
use vatforge_core::Result;
use vatforge_scene::{
    CacheBinding, CacheFrame, Channel, ColorBinding, Geometry, Influence, Interpolation, Node, Part, Pose, Property,
    SceneData, Skin, Track, Transform, Trs, VertexCache,
};

use super::timeline::frames_at;
use super::{ExportClip, Grid, Mesh, Normals, Reading, SoftTextures};

/// How the textures of an export move its vertices.
pub(crate) enum TextureAnimation {
    Soft(SoftTextures, Reading),
    Rigid(Grid, Vec<Piece>),
}

/// A rigid piece. Pieces are listed in the order of the grid's distinct texels.
pub(crate) struct Piece {
    pub pivot: Vec3,
    /// There is one for each frame.
    pub poses: Vec<PiecePose>,
}

#[derive(Clone, Copy)]
pub(crate) struct PiecePose {
    /// Where the pivot is.
    pub place: Vec3,
    /// The turn from the piece's pose in the mesh.
    pub rotation: Quat,
    pub scale: f32,
}

impl TextureAnimation {
    pub fn grid(&self) -> &Grid {
        match self {
            Self::Soft(textures, _) => &textures.grid,
            Self::Rigid(grid, _) => grid,
        }
    }

    /// Where a vertex that rests at `rest` is on a frame.
    pub fn position(&self, vertex: usize, rest: Vec3, frame: usize) -> Vec3 {
        match self {
            Self::Soft(textures, reading) => textures.position(reading, rest, textures.grid.at(vertex, frame)),
            Self::Rigid(grid, pieces) => {
                let piece = &pieces[piece_of(grid, vertex)];
                let PiecePose { place, rotation, scale } = piece.poses[frame];
                place + rotation * (rest - piece.pivot) * scale
            }
        }
    }
}

pub(crate) fn piece_of(grid: &Grid, vertex: usize) -> usize {
    grid.distinct.partition_point(|&texel| texel < grid.texels[vertex])
}

/// `colors` has a binding for each of the mesh's parts, or none at all.
pub(crate) fn build(
    mesh: Mesh,
    motion: TextureAnimation,
    colors: Vec<ColorBinding>,
    clips: &[ExportClip],
) -> SceneData {
    let ranges = mesh.ranges();
    let mut scene = SceneData { appearance: mesh.appearance, root: mesh.placement, ..SceneData::default() };
    scene.animations = clips.iter().enumerate().map(|(index, clip)| clip.animation(index)).collect();
    let mut geometries = Vec::new();
    let mut materials = Vec::new();
    let mut colors = colors.into_iter();
    for ((name, primitive), range) in mesh.parts.into_iter().zip(ranges) {
        scene.nodes.push(Node { name, ..Node::default() });
        materials.push(primitive.material);
        let (vertices, triangles) = (primitive.vertices, primitive.triangles);
        geometries.push((Geometry { vertices, triangles, colors: colors.next(), ..Geometry::default() }, range));
    }
    match motion {
        TextureAnimation::Soft(textures, reading) => bind_cache(&mut geometries, textures, reading, clips),
        TextureAnimation::Rigid(grid, pieces) => {
            for (geometry, range) in &mut geometries {
                let follow = |vertex| vec![Influence { joint: piece_of(&grid, vertex) as u32, weight: 1.0 }];
                range.clone().for_each(|vertex| geometry.influences.push(&mut follow(vertex)));
            }
            add_joints(&mut scene, &pieces, clips);
        }
    }
    let skin = (!scene.skins.is_empty()).then_some(0);
    for (node, ((geometry, _), material)) in geometries.into_iter().zip(materials).enumerate() {
        scene.parts.push(Part { node, skin, material, geometry: Arc::new(geometry) });
    }
    scene
}

fn add_joints(scene: &mut SceneData, pieces: &[Piece], clips: &[ExportClip]) {
    let mut skin = Skin::default();
    let times_of = |clip: &ExportClip| (0..clip.frames.len()).map(|key| (key as f64 / clip.fps) as f32).collect();
    let times: Vec<Arc<[f32]>> = clips.iter().map(times_of).collect();
    for (index, piece) in pieces.iter().enumerate() {
        let (node, pivot) = (scene.nodes.len(), piece.pivot.as_dvec3());
        let transform = Transform::Trs(Trs { translation: pivot, ..Trs::default() });
        scene.nodes.push(Node { name: format!("piece{index}"), transform, ..Node::default() });
        skin.joints.push(node);
        skin.inverse_binds.push(DAffine3::from_translation(-pivot));
        for ((animation, clip), times) in scene.animations.iter_mut().zip(clips).zip(&times) {
            let poses = || clip.frames.iter().map(|&frame| piece.poses[frame]);
            let tracks = [
                (Property::Translation, poses().flat_map(|pose| pose.place.to_array()).collect()),
                (Property::Rotation, poses().flat_map(|pose| pose.rotation.to_array()).collect()),
                (Property::Scale, poses().flat_map(|pose| [pose.scale; 3]).collect()),
            ];
            animation.channels.extend(tracks.map(|(property, values)| {
                let track = Track { interpolation: Interpolation::Linear, times: times.clone(), values };
                Channel { node, property, track }
            }));
        }
    }
    scene.skins.push(skin);
}

type Geometries = [(Geometry, std::ops::Range<usize>)];

fn bind_cache(geometries: &mut Geometries, textures: SoftTextures, reading: Reading, clips: &[ExportClip]) {
    let (mut points, mut known) = (Vec::new(), HashMap::new());
    let mut bindings = Vec::new();
    for (geometry, range) in geometries.iter_mut() {
        let (vertices, texels) = (&mut geometry.vertices, &textures.grid.texels[range.clone()]);
        // A texel holds an offset, which vertices in different places can share.
        let point_of = |(&rest, &texel): (&[f32; 3], &usize)| {
            *known.entry((texel, rest.map(f32::to_bits))).or_insert_with(|| {
                points.push((texel, Vec3::from(rest)));
                points.len() as u32 - 1
            })
        };
        bindings.push(vertices.positions.iter().zip(texels).map(point_of).collect());
        if vertices.normals.is_empty() {
            let baked = texels.iter().filter_map(|&texel| textures.normal(reading.axes, texel));
            vertices.normals = baked.map(Into::into).collect();
        }
    }
    let has_tangents = matches!(textures.normals, Normals::Rotation { .. })
        && geometries.iter().all(|(geometry, _)| !geometry.vertices.tangents.is_empty());
    let cache = Arc::new(SoftCache { textures, reading, points, has_tangents, clips: clips.to_vec() });
    for ((geometry, _), points) in geometries.iter_mut().zip(bindings) {
        geometry.cache = Some(CacheBinding { cache: cache.clone(), points });
    }
}

#[derive(Debug)]
struct SoftCache {
    textures: SoftTextures,
    reading: Reading,
    /// Each one's texel on the first frame, and its place in the mesh.
    points: Vec<(usize, Vec3)>,
    has_tangents: bool,
    clips: Vec<ExportClip>,
}

impl VertexCache for SoftCache {
    fn point_count(&self) -> usize {
        self.points.len()
    }

    fn has_normals(&self) -> bool {
        self.textures.has_normals()
    }

    fn has_tangents(&self) -> bool {
        self.has_tangents
    }

    fn sample(&self, pose: &Pose, frame: &mut CacheFrame) -> Result<()> {
        let (from, to, share) = frames_at(&self.clips, pose.animation, pose.time);
        let (textures, axes, stride) = (&self.textures, self.reading.axes, self.textures.grid.stride);
        let fill = |list: &mut Vec<[f32; 3]>, value: &dyn Fn(usize, Vec3) -> Option<Vec3>| {
            list.clear();
            list.extend(self.points.iter().map_while(|&(texel, rest)| {
                let start = value(texel + from * stride, rest)?;
                Some(if share < 1e-6 { start } else { start.lerp(value(texel + to * stride, rest)?, share) }.to_array())
            }));
        };
        fill(&mut frame.positions, &|texel, rest| Some(textures.position(&self.reading, rest, texel)));
        fill(&mut frame.normals, &|texel, _| textures.normal(axes, texel));
        fill(&mut frame.tangents, &|texel, _| textures.tangent(axes, texel).filter(|_| self.has_tangents));
        Ok(())
    }
}
