//! Loads a `.vatplay` file and the files that it names.

use bevy::asset::io::Reader;
use bevy::asset::{AssetLoader, AssetPath, LoadContext};
use bevy::camera::primitives::Aabb;
use bevy::camera::visibility::VisibilityRange;
use bevy::gltf::Gltf;
use bevy::image::ImageLoaderSettings;
use bevy::prelude::*;
use serde::Deserialize;

use crate::VatClip;
use crate::material::{DEFINES, VatExtension};

const VERSIONS: std::ops::RangeInclusive<u32> = 1..=4;
const VECTORS: [&str; 6] = ["vatLayout", "vatBoneLayout", "vatBones", "vatPivotMin", "vatPivotSize", "vatSocketLayout"];
const SIMULATION_VECTORS: [&str; 4] = ["vatFluid", "vatUvRange", "vatSprite", "vatBasis"];

/// A value of the source's points that reaches the fragment shader. They fill its four channels in order.
#[derive(Clone, Deserialize)]
#[non_exhaustive]
pub struct VatAttribute {
    pub name: String,
    pub components: usize,
    pub min: f32,
    pub max: f32,
}

/// A baked character.
#[derive(Asset, TypePath)]
pub struct VatPackage {
    pub clips: Vec<VatClip>,
    pub parts: Vec<String>,
    pub sockets: Vec<String>,
    pub attributes: Vec<VatAttribute>,
    /// The box around every frame.
    pub bounds: Aabb,
    /// Each level of detail, and the distance from which it is used.
    pub(crate) levels: Vec<(Handle<Gltf>, f32)>,
    pub(crate) cull_distance: Option<f32>,
    pub(crate) extension: VatExtension,
    /// Each socket's anchor, and its pose on every frame.
    socket_tracks: Vec<(Vec3, Vec<Transform>)>,
}

impl VatPackage {
    /// The index of the clip with this name.
    pub fn clip_index(&self, name: &str) -> Option<usize> {
        self.clips.iter().position(|clip| clip.name == name)
    }

    /// As in the shader, an index that is too large is the last clip.
    pub(crate) fn clip(&self, index: usize) -> &VatClip {
        &self.clips[index.min(self.clips.len() - 1)]
    }

    /// The distances at which a level is drawn, unless that is all of them.
    pub(crate) fn range(&self, level: usize) -> Option<VisibilityRange> {
        let end = self.levels.get(level + 1).map(|next| next.1).or(self.cull_distance);
        (level > 0 || end.is_some()).then(|| VisibilityRange::abrupt(self.levels[level].1, end.unwrap_or(f32::MAX)))
    }

    pub(crate) fn socket_at(&self, socket: usize, clip: usize, time: f64) -> Option<Transform> {
        let ((anchor, poses), clip) = (self.socket_tracks.get(socket)?, self.clip(clip));
        let ([first, second], share) = clip.frames_at(clip.time_within(time) as f32);
        // Between frames a socket swings about its anchor.
        Some(mix_poses(*poses.get(first)?, *poses.get(second)?, share) * Transform::from_translation(-*anchor))
    }

    /// A box around everywhere that a socket can carry another.
    pub(crate) fn swept_box(&self, socket: usize, carried: Aabb) -> Option<Aabb> {
        let (anchor, poses) = self.socket_tracks.get(socket)?;
        let path = Aabb::enclosing(poses.iter().map(|pose| pose.translation)).unwrap_or(self.bounds);
        let scale = poses.iter().map(|pose| pose.scale.abs().max_element()).reduce(f32::max).unwrap_or(1.0);
        let reach = anchor.length() + carried.center.length() + carried.half_extents.length();
        Some(Aabb { half_extents: path.half_extents + scale * reach, ..path })
    }
}

pub(crate) fn mix_poses(from: Transform, to: Transform, share: f32) -> Transform {
    Transform {
        translation: from.translation.lerp(to.translation, share),
        rotation: from.rotation.lerp(to.rotation, share),
        scale: from.scale.lerp(to.scale, share),
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Description {
    version: u32,
    defines: Vec<String>,
    textures: Vec<TextureFile>,
    vectors: Vec<Uniform>,
    clips: Vec<VatClip>,
    #[serde(default)]
    parts: Vec<String>,
    sockets: Vec<String>,
    #[serde(default)]
    socket_anchors: Vec<f32>,
    #[serde(default)]
    socket_frames: Vec<f32>,
    #[serde(default)]
    attributes: Vec<VatAttribute>,
    bounds_min: [f32; 3],
    bounds_max: [f32; 3],
    meshes: Vec<MeshFile>,
    cull_distance: f32,
}

#[derive(Deserialize)]
struct TextureFile {
    name: String,
    file: String,
}

#[derive(Deserialize)]
struct Uniform {
    name: String,
    value: [f32; 4],
}

#[derive(Deserialize)]
struct MeshFile {
    file: String,
    distance: f32,
}

#[derive(TypePath)]
pub(crate) struct Loader;

impl AssetLoader for Loader {
    type Asset = VatPackage;
    type Settings = ();
    type Error = BevyError;

    async fn load(&self, reader: &mut dyn Reader, _: &(), context: &mut LoadContext<'_>) -> Result<VatPackage> {
        let mut bytes = Vec::new();
        reader.read_to_end(&mut bytes).await?;
        let description: Description = serde_json::from_slice(&bytes)?;
        if !VERSIONS.contains(&description.version) || description.clips.is_empty() {
            return Err("this file is from another version of vatforge: use the crate written beside it".into());
        }
        let meshes = description.meshes.iter();
        Ok(VatPackage {
            levels: meshes.map(|mesh| (context.load(sibling(context, &mesh.file)), mesh.distance)).collect(),
            extension: extension(&description, context),
            bounds: Aabb::from_min_max(description.bounds_min.into(), description.bounds_max.into()),
            cull_distance: Some(description.cull_distance).filter(|&distance| distance > 0.0),
            socket_tracks: socket_tracks(&description),
            clips: description.clips,
            parts: description.parts,
            sockets: description.sockets,
            attributes: description.attributes,
        })
    }

    fn extensions(&self) -> &[&str] {
        &["vatplay"]
    }
}

fn socket_tracks(description: &Description) -> Vec<(Vec3, Vec<Transform>)> {
    let (frames, anchors) = (description.socket_frames.as_chunks::<10>().0, description.socket_anchors.as_chunks().0);
    let pose = |frame: &[f32; 10]| Transform {
        translation: Vec3::from_slice(frame),
        rotation: Quat::from_slice(&frame[3..]).normalize(),
        scale: Vec3::from_slice(&frame[7..]),
    };
    let track = |socket: usize| {
        let length = frames.len() / description.sockets.len();
        let anchor = anchors.get(socket).map_or(Vec3::ZERO, |&anchor| Vec3::from_array(anchor));
        (anchor, frames[socket * length..][..length].iter().map(pose).collect())
    };
    (0..description.sockets.len()).map(track).collect()
}

fn sibling(context: &LoadContext, file: &str) -> AssetPath<'static> {
    let own = context.path();
    AssetPath::from_path_buf(own.path().with_file_name(file)).with_source(own.source().clone_owned())
}

fn extension(description: &Description, context: &mut LoadContext) -> VatExtension {
    // A texture that the package lacks is never read, so Bevy's default image stands in for it.
    let mut texture = |names: &[&str]| match description.textures.iter().find(|each| names.contains(&&*each.name)) {
        Some(texture) => load_linear(context, &texture.file),
        None => Handle::default(),
    };
    let vector = |name: &str| {
        let found = description.vectors.iter().find(|vector| vector.name == name);
        found.map_or(Vec4::ONE, |vector| vector.value.into())
    };
    let defined = |name: &str| description.defines.iter().any(|define| define == name);
    VatExtension {
        defines: DEFINES.iter().enumerate().map(|(bit, name)| u32::from(defined(name)) << bit).sum(),
        is_mirrored: false,
        fragment_shader: None,
        vectors: VECTORS.map(vector),
        simulation: SIMULATION_VECTORS.map(vector),
        socket: IVec4::NEG_ONE,
        states: Handle::default(),
        clips: texture(&["vatClips"]),
        positions: texture(&["vatPositions"]),
        positions_low: texture(&["vatPositionsLow"]),
        normals: texture(&["vatNormals"]),
        tangents: texture(&["vatTangents", "vatUvs", "vatRotations"]),
        colors: texture(&["vatColors"]),
        influences: texture(&["vatInfluences", "vatLookup", "vatVectors"]),
        sockets: texture(&["vatSockets"]),
        sections: texture(&["vatSections"]),
        attributes: texture(&["vatAttributes"]),
    }
}

fn load_linear(context: &mut LoadContext, file: &str) -> Handle<Image> {
    let path = sibling(context, file);
    if file.ends_with(".exr") {
        return context.load(path);
    }
    context.load_builder().with_settings(|settings: &mut ImageLoaderSettings| settings.is_srgb = false).load(path)
}
