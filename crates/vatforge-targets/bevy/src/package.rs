//! Loads a `.vatplay` file and the files that it names.

use bevy::asset::io::Reader;
use bevy::asset::{AssetLoader, AssetPath, LoadContext};
use bevy::camera::primitives::Aabb;
use bevy::camera::visibility::VisibilityRange;
use bevy::gltf::Gltf;
use bevy::image::ImageLoaderSettings;
use bevy::prelude::*;
use serde::Deserialize;

use crate::material::{DEFINES, VatExtension};

const VECTORS: [&str; 6] = ["vatLayout", "vatBoneLayout", "vatBones", "vatPivotMin", "vatPivotSize", "vatSocketLayout"];

/// One animation of a package.
#[derive(Clone, Deserialize)]
#[non_exhaustive]
pub struct VatClip {
    pub name: String,
    /// In seconds.
    pub duration: f32,
    #[serde(rename = "loop")]
    pub looping: bool,
    /// Metres a second of extracted root motion, or zero.
    pub speed: f32,
    pub events: Vec<VatEvent>,
    /// x, z and yaw for each key.
    track: Vec<f32>,
    /// Each key's seconds, unless the keys are evenly spaced.
    #[serde(default, rename = "trackTimes")]
    track_times: Vec<f32>,
}

/// A named moment of a clip.
#[derive(Clone, Deserialize)]
#[non_exhaustive]
pub struct VatEvent {
    pub name: String,
    /// In seconds.
    pub time: f32,
}

impl VatClip {
    /// Where extracted root motion has taken the character, some seconds into one pass.
    pub fn root_at(&self, time: f32) -> Transform {
        let Some(last @ 1..) = (self.track.len() / 3).checked_sub(1) else { return Transform::IDENTITY };
        let place = self.place_among_keys(time, last);
        let first = (place as usize).min(last - 1);
        let [before, after] = [first, first + 1].map(|index| Vec3::from_slice(&self.track[index * 3..]));
        let [x, z, yaw] = before.lerp(after, place - first as f32).to_array();
        Transform::from_xyz(x, 0.0, z).with_rotation(Quat::from_rotation_y(yaw))
    }

    fn place_among_keys(&self, time: f32, last: usize) -> f32 {
        let times = &self.track_times;
        if times.is_empty() {
            return (time / self.duration).clamp(0.0, 1.0) * last as f32;
        }
        match times.partition_point(|&key| key <= time) {
            0 => 0.0,
            next if next > last => last as f32,
            next => (next - 1) as f32 + (time - times[next - 1]) / (times[next] - times[next - 1]),
        }
    }
}

/// A baked character.
#[derive(Asset, TypePath)]
pub struct VatPackage {
    pub clips: Vec<VatClip>,
    pub sockets: Vec<String>,
    /// The box around every frame.
    pub bounds: Aabb,
    /// Each level of detail, and the distance from which it is used.
    pub(crate) levels: Vec<(Handle<Gltf>, f32)>,
    pub(crate) cull_distance: f32,
    pub(crate) extension: VatExtension,
}

impl VatPackage {
    /// The index of the clip with this name.
    pub fn clip_index(&self, name: &str) -> Option<usize> {
        self.clips.iter().position(|clip| clip.name == name)
    }

    /// The distances at which a level is drawn, unless it is the only one.
    pub(crate) fn range(&self, level: usize) -> Option<VisibilityRange> {
        let end = self.levels.get(level + 1).map_or(self.cull_distance, |next| next.1);
        (self.levels.len() > 1).then(|| VisibilityRange::abrupt(self.levels[level].1, end))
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
    sockets: Vec<String>,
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
        if !(1..=2).contains(&description.version) {
            return Err("this file is from another version of vatforge: use the crate written beside it".into());
        }
        let meshes = description.meshes.iter();
        Ok(VatPackage {
            levels: meshes.map(|mesh| (context.load(sibling(context, &mesh.file)), mesh.distance)).collect(),
            extension: extension(&description, context),
            bounds: Aabb::from_min_max(description.bounds_min.into(), description.bounds_max.into()),
            cull_distance: if description.cull_distance > 0.0 { description.cull_distance } else { f32::MAX },
            clips: description.clips,
            sockets: description.sockets,
        })
    }

    fn extensions(&self) -> &[&str] {
        &["vatplay"]
    }
}

fn sibling(context: &LoadContext, file: &str) -> AssetPath<'static> {
    let own = context.path();
    AssetPath::from_path_buf(own.path().with_file_name(file)).with_source(own.source().clone_owned())
}

fn extension(description: &Description, context: &mut LoadContext) -> VatExtension {
    // A texture that the package lacks is never read, so Bevy's default image stands in for it.
    let mut texture = |name: &str| match description.textures.iter().find(|texture| texture.name == name) {
        Some(texture) => load_linear(context, &texture.file),
        None => Handle::default(),
    };
    let vector = |name: &str| description.vectors.iter().find(|vector| vector.name == name);
    let defined = |name: &str| description.defines.iter().any(|define| define == name);
    VatExtension {
        defines: DEFINES.iter().enumerate().map(|(bit, name)| u32::from(defined(name)) << bit).sum(),
        vectors: VECTORS.map(|name| vector(name).map_or(Vec4::ONE, |vector| vector.value.into())),
        socket: IVec4::NEG_ONE,
        states: Handle::default(),
        clips: texture("vatClips"),
        positions: texture("vatPositions"),
        positions_low: texture("vatPositionsLow"),
        normals: texture("vatNormals"),
        tangents: texture("vatTangents"),
        colors: texture("vatColors"),
        influences: texture("vatInfluences"),
        sockets: texture("vatSockets"),
    }
}

fn load_linear(context: &mut LoadContext, file: &str) -> Handle<Image> {
    let path = sibling(context, file);
    if file.ends_with(".exr") {
        return context.load(path);
    }
    context.load_builder().with_settings(|settings: &mut ImageLoaderSettings| settings.is_srgb = false).load(path)
}
