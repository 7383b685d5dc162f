//! A manifest restated in the decoder's terms, so that no engine's script has to interpret one.
//!
//! It is flat and has no nulls or maps, because Unity's JSON reader handles neither. `docs/shaders.md` lists the fields.

use serde::Serialize;
use vatforge_core::{Error, Result, Staging};
use vatforge_package::manifest::{self, Attribute, Basis, Event, Fluid, Sprite, Texture};
use vatforge_package::texture::Format;
use vatforge_package::{Layout, Manifest};

use crate::root_track::RootTrack;
use crate::{clip_table, section_table};

const VERSION: u32 = 1;
/// A player from before jumps would slide over them, and this number makes it refuse the file instead.
const VERSION_WITH_JUMPS: u32 = 2;
/// Likewise for a player from before fluid and sprite modes.
const VERSION_WITH_SIMULATIONS: u32 = 3;
/// And for one from before `png11`, `exr15`, paired directions and basis mode.
const VERSION_WITH_PACKINGS: u32 = 4;

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Description {
    version: u32,
    pub name: String,
    index_uv: usize,
    #[serde(flatten)]
    pub inputs: ShaderInputs,
    clips: Vec<Clip>,
    attributes: Vec<Attribute>,
    parts: Vec<String>,
    sockets: Vec<String>,
    /// Three numbers for each socket.
    socket_anchors: Vec<f32>,
    /// Socket by socket, ten numbers for each frame of the texture.
    socket_frames: Vec<f32>,
    bounds_min: [f32; 3],
    bounds_max: [f32; 3],
    /// It is the same for all members of a cast, so that their crowds start in the same grid. Otherwise it is zero.
    cast_size: f64,
    /// The full mesh, then the levels of detail.
    pub meshes: Vec<Mesh>,
    /// Empty when there is none.
    pub shadow_mesh: String,
    /// Zero when there is none, as is the field of view.
    cull_distance: f64,
    lod_fov_degrees: f64,
}

/// What the header of `vat.glsl` asks for.
#[derive(Debug, Default, Serialize)]
pub(crate) struct ShaderInputs {
    pub defines: Vec<&'static str>,
    pub textures: Vec<Image>,
    vectors: Vec<Vector>,
}

#[derive(Debug, Serialize)]
pub(crate) struct Image {
    pub name: &'static str,
    pub file: String,
    pub storage: &'static str,
}

#[derive(Debug, Serialize)]
struct Vector {
    name: &'static str,
    value: [f32; 4],
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
struct Clip {
    name: String,
    first_frame: u32,
    frame_count: u32,
    interpolate: bool,
    jumps: Vec<f64>,
    duration: f64,
    #[serde(rename = "loop")]
    looping: bool,
    speed: f64,
    #[serde(flatten)]
    track: RootTrack,
    events: Vec<Event>,
}

#[derive(Debug, Serialize)]
pub(crate) struct Mesh {
    pub file: String,
    distance: f64,
}

impl Description {
    pub fn new(name: &str, manifest: &Manifest) -> Self {
        let levels = &manifest.levels;
        let clip = |clip: &manifest::Clip| Clip {
            name: clip.name.clone(),
            first_frame: clip.first_frame,
            frame_count: clip.frame_count,
            interpolate: clip.interpolate,
            jumps: clip.jumps.clone(),
            duration: clip.duration,
            looping: clip.looping,
            speed: clip.speed.unwrap_or_default(),
            track: RootTrack::new(clip),
            events: clip.events.clone(),
        };
        let full_mesh = Mesh { file: manifest.mesh.file.clone(), distance: 0.0 };
        let lods = levels.lods.iter().map(|lod| Mesh { file: lod.file.clone(), distance: lod.distance });
        Self {
            version: version(manifest),
            name: name.to_owned(),
            index_uv: manifest.mesh.index_uv,
            inputs: ShaderInputs::new(name, manifest),
            clips: manifest.clips.iter().map(clip).collect(),
            attributes: manifest.attributes.iter().flat_map(|all| all.list.clone()).collect(),
            parts: manifest.part_names(),
            sockets: manifest.sockets.iter().map(|socket| socket.name.clone()).collect(),
            socket_anchors: manifest.sockets.iter().flat_map(|socket| socket.anchor).collect(),
            socket_frames: manifest.sockets.iter().flat_map(|socket| socket.frames.concat()).collect(),
            bounds_min: manifest.bounds.min,
            bounds_max: manifest.bounds.max,
            cast_size: manifest.cast.as_ref().map_or(0.0, |cast| cast.size),
            meshes: [full_mesh].into_iter().chain(lods).collect(),
            shadow_mesh: levels.shadow_mesh.as_ref().map(|mesh| mesh.file.clone()).unwrap_or_default(),
            cull_distance: levels.cull_distance.unwrap_or_default(),
            lod_fov_degrees: levels.lod_view.map_or(0.0, |view| view.fov_degrees),
        }
    }

    pub fn to_json(&self) -> Result<String> {
        serde_json::to_string_pretty(self).map_err(unwritable)
    }

    /// Stages `NAME.vatplay`. The extension is our own because Unity and Bevy choose an importer by it.
    pub fn write(&self, staging: &mut Staging) -> Result<()> {
        staging.write(&format!("{}.vatplay", self.name), (self.to_json()? + "\n").as_bytes())
    }
}

impl ShaderInputs {
    fn new(name: &str, manifest: &Manifest) -> Self {
        let mut inputs = Self::default();
        inputs.bind(&["vatClips"], &clip_table::texture(name));
        inputs.bind(&["vatPositions", "vatPositionsLow"], &manifest.position);
        inputs.set("vatLayout", grid(&manifest.layout));
        inputs.defines.extend((manifest.position.format == Format::Png8x2).then_some("VAT_SPLIT"));
        inputs.defines.extend(packings(manifest));
        inputs.defines.extend(manifest.has_packed_normals().then_some("VAT_PACKED_NORMALS"));
        for (define, uniform, texture) in [
            ("VAT_NORMALS", "vatNormals", manifest.normal_texture()),
            ("VAT_TANGENTS", "vatTangents", manifest.tangent.as_ref()),
            ("VAT_COLORS", "vatColors", manifest.color.as_ref()),
            ("VAT_BONES", "vatInfluences", manifest.bones.as_ref().map(|bones| &bones.influence_texture)),
            ("VAT_BASIS", "vatVectors", manifest.basis.as_ref().map(|basis| &basis.vectors)),
            ("VAT_SOCKETS", "vatSockets", manifest.socket_texture.as_ref().map(|sockets| &sockets.texture)),
            ("VAT_PARTS", "vatSections", section_table::texture(name, manifest).as_ref()),
            ("VAT_FLUID", "vatLookup", manifest.fluid.as_ref().map(|fluid| &fluid.lookup)),
            ("VAT_UVS", "vatUvs", manifest.fluid.as_ref().and_then(|fluid| Some(&fluid.uv.as_ref()?.texture))),
            ("VAT_ROTATIONS", "vatRotations", manifest.sprite.as_ref().and_then(|sprite| sprite.rotation.as_ref())),
            ("VAT_ATTRIBUTES", "vatAttributes", manifest.attributes.as_ref().map(|all| &all.texture)),
        ] {
            if let Some(texture) = texture {
                inputs.defines.push(define);
                inputs.bind(&[uniform], texture);
            }
        }
        if let Some(bones) = &manifest.bones {
            let pivot_frame = manifest.frame_count as f32;
            inputs.set("vatBoneLayout", grid(&bones.layout));
            inputs.set(
                "vatBones",
                [bones.texels_per_joint as f32, bones.influences as f32, bones.max_stretch, pivot_frame],
            );
            inputs.set("vatPivotMin", extend(bones.pivot_range.min, 0.0));
            inputs.set("vatPivotSize", extend(bones.pivot_range.extent(), 0.0));
        }
        if let Some(sockets) = &manifest.socket_texture {
            inputs.set("vatSocketLayout", grid(&sockets.layout));
        }
        manifest.basis.iter().for_each(|basis| inputs.add_basis(basis));
        manifest.fluid.iter().for_each(|fluid| inputs.add_fluid(fluid));
        manifest.sprite.iter().for_each(|sprite| inputs.add_sprite(sprite));
        inputs
    }

    fn add_basis(&mut self, basis: &Basis) {
        let [columns, rows, frames_per_row, _] = grid(&basis.layout);
        self.defines.extend(basis.tangents.then_some("VAT_BASIS_TANGENTS"));
        self.set("vatBasis", [columns, rows, frames_per_row, basis.vector_layout.columns as f32]);
    }

    fn add_fluid(&mut self, fluid: &Fluid) {
        let [lookup, points] = [fluid.lookup_layout, fluid.point_layout].map(|layout| layout.columns as f32);
        self.set("vatFluid", [lookup, points, fluid.index_bytes as f32, fluid.has_velocities().into()]);
        if let Some(uv) = &fluid.uv {
            self.set("vatUvRange", [uv.min[0], uv.min[1], uv.max[0] - uv.min[0], uv.max[1] - uv.min[1]]);
        }
    }

    fn add_sprite(&mut self, sprite: &Sprite) {
        self.defines.push("VAT_SPRITE");
        self.defines.extend(sprite.faces_camera.then_some("VAT_CARDS"));
        self.set("vatSprite", [sprite.max_scale, sprite.spacing, 0.0, 0.0]);
    }

    fn bind(&mut self, uniforms: &[&'static str], texture: &Texture) {
        let storage = match texture.format {
            Format::Exr16 => "half",
            Format::Exr32 | Format::Exr15 => "float",
            Format::Png16 => "unorm16",
            Format::Png8 | Format::Png8x2 | Format::Png11 => "unorm8",
        };
        let files = uniforms.iter().zip(&texture.files);
        self.textures.extend(files.map(|(name, file)| Image { name, file: file.clone(), storage }));
    }

    fn set(&mut self, name: &'static str, value: [f32; 4]) {
        self.vectors.push(Vector { name, value });
    }
}

/// The defines for texels that hold several values in a channel, or one value in several.
fn packings(manifest: &Manifest) -> impl Iterator<Item = &'static str> {
    let all = [
        ("VAT_ELEVEN_BITS", manifest.position.format == Format::Png11),
        ("VAT_PACKED_JOINTS", manifest.position.format == Format::Exr15),
        ("VAT_PAIRED_DIRECTIONS", manifest.has_paired_directions()),
    ];
    all.into_iter().filter_map(|(define, holds)| holds.then_some(define))
}

/// The defines without which a decoder would play a package as noise, and which not every release has had.
pub fn later_defines(manifest: &Manifest) -> impl Iterator<Item = &'static str> {
    packings(manifest).chain(manifest.basis.as_ref().map(|_| "VAT_BASIS"))
}

fn version(manifest: &Manifest) -> u32 {
    if later_defines(manifest).next().is_some() {
        VERSION_WITH_PACKINGS
    } else if manifest.mode.is_transient() {
        VERSION_WITH_SIMULATIONS
    } else if manifest.clips.iter().any(|clip| !clip.jumps.is_empty()) {
        VERSION_WITH_JUMPS
    } else {
        VERSION
    }
}

fn grid(layout: &Layout) -> [f32; 4] {
    [layout.columns as f32, layout.rows_per_frame as f32, layout.frames_per_row as f32, 0.0]
}

fn extend([x, y, z]: [f32; 3], w: f32) -> [f32; 4] {
    [x, y, z, w]
}

fn unwritable(error: serde_json::Error) -> Error {
    Error::write(format!("the package cannot be described to an engine ({error})"), "bake without --target")
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    const FOX: &[u8] = include_bytes!("../tests/fox.vat.json");

    fn described(features: Value) -> Value {
        let mut manifest: Value = serde_json::from_slice(FOX).unwrap();
        manifest.as_object_mut().unwrap().extend(features.as_object().unwrap().clone());
        serde_json::to_value(Description::new("Fox", &serde_json::from_value(manifest).unwrap())).unwrap()
    }

    fn layout(columns: u32) -> Value {
        json!({"points": columns, "columns": columns, "rowsPerFrame": 1, "framesPerRow": 2, "width": 64, "height": 64})
    }

    #[test]
    fn bones_and_sockets_become_defines_textures_and_vectors() {
        let description = described(json!({
            "bones": {
                "joints": 3, "texelsPerJoint": 2, "influences": 4, "maxStretch": 1.5, "layout": layout(6),
                "pivotRange": {"min": [-1, 0, 1], "max": [1, 3, 5]},
                "influenceTexture": {"files": ["Fox_inf.png"], "format": "png8"},
            },
            "sockets": [{"name": "hand", "anchor": [0, 2, 0], "frames": [[1, 2, 3, 0, 0, 0, 1, 1, 1, 1]]}],
            "socketTexture": {"files": ["Fox_sockets.exr"], "format": "exr32", "layout": layout(4)},
        }));
        assert_eq!(description["defines"], json!(["VAT_SPLIT", "VAT_NORMALS", "VAT_BONES", "VAT_SOCKETS"]));
        assert_eq!(description["sockets"], json!(["hand"]));
        assert_eq!(description["socketAnchors"], json!([0.0, 2.0, 0.0]));
        assert_eq!(description["socketFrames"], json!([1.0, 2.0, 3.0, 0.0, 0.0, 0.0, 1.0, 1.0, 1.0, 1.0]));
        assert_eq!(
            description["textures"][5],
            json!({"name": "vatSockets", "file": "Fox_sockets.exr", "storage": "float"})
        );
        assert_eq!(
            description["vectors"],
            json!([
                {"name": "vatLayout", "value": [5.0, 2.0, 1.0, 0.0]},
                {"name": "vatBoneLayout", "value": [6.0, 1.0, 2.0, 0.0]},
                {"name": "vatBones", "value": [2.0, 4.0, 1.5, 7.0]},
                {"name": "vatPivotMin", "value": [-1.0, 0.0, 1.0, 0.0]},
                {"name": "vatPivotSize", "value": [2.0, 3.0, 4.0, 0.0]},
                {"name": "vatSocketLayout", "value": [4.0, 1.0, 2.0, 0.0]},
            ])
        );
    }

    #[test]
    fn fluids_and_sprites_are_version_3_and_have_inputs_of_their_own() {
        let image = |file: &str| json!({"files": [file], "format": "png8"});
        let age = json!([{"name": "age", "components": 1, "min": 0.0, "max": 2.5}]);
        let fluid = described(json!({
            "mode": "fluid",
            "fluid": {
                "lookup": image("Fox_lookup.png"), "indexBytes": 2,
                "lookupLayout": layout(9), "pointLayout": layout(7), "positionLayout": layout(7),
                "uv": {"files": ["Fox_uv.png"], "format": "png8", "min": [1, 2], "max": [4, 8]},
            },
            "attributes": {"files": ["Fox_attr.exr"], "format": "exr16", "list": age},
        }));
        assert_eq!(fluid["defines"], json!(["VAT_SPLIT", "VAT_NORMALS", "VAT_FLUID", "VAT_UVS", "VAT_ATTRIBUTES"]));
        assert_eq!(fluid["vectors"][1], json!({"name": "vatFluid", "value": [9.0, 7.0, 2.0, 1.0]}));
        assert_eq!(fluid["vectors"][2], json!({"name": "vatUvRange", "value": [1.0, 2.0, 3.0, 6.0]}));
        assert_eq!((&fluid["version"], &fluid["attributes"]), (&json!(3), &age));

        let sprite = json!({"facesCamera": true, "maxScale": 0.5, "spacing": 0.25});
        let cards = described(json!({"mode": "sprite", "normal": null, "sprite": sprite}));
        assert_eq!(cards["defines"], json!(["VAT_SPLIT", "VAT_SPRITE", "VAT_CARDS"]));
        assert_eq!(cards["vectors"][1], json!({"name": "vatSprite", "value": [0.5, 0.25, 0.0, 0.0]}));
    }

    #[test]
    fn packed_texels_and_a_basis_are_version_4() {
        let image = |format: &str| json!({"files": ["Fox_pos"], "format": format});
        let compact = described(json!({"position": image("png11"), "requires": ["paired-directions"]}));
        assert_eq!(compact["defines"], json!(["VAT_ELEVEN_BITS", "VAT_PAIRED_DIRECTIONS", "VAT_NORMALS"]));
        let joints = described(json!({"position": image("exr15"), "normal": null}));
        assert_eq!(joints["defines"], json!(["VAT_PACKED_JOINTS"]));
        let basis = described(json!({
            "mode": "basis", "position": image("exr32"), "normal": null,
            "basis": {
                "groups": 2, "tangents": true, "vectors": image("exr32"),
                "layout": layout(3), "vectorLayout": layout(9),
            },
        }));
        assert_eq!(basis["defines"], json!(["VAT_BASIS", "VAT_BASIS_TANGENTS"]));
        assert_eq!(basis["vectors"][1], json!({"name": "vatBasis", "value": [3.0, 1.0, 2.0, 9.0]}));
        assert_eq!([&compact, &joints, &basis].map(|each| each["version"].clone()), [4, 4, 4]);
    }

    #[test]
    fn a_clip_keeps_its_events_and_its_track_is_flat() {
        let clip = |track| {
            let events = json!([{"name": "step", "time": 0.25}]);
            json!([{
                "name": "Walk", "firstFrame": 0, "frameCount": 2, "interpolate": true, "jumps": [],
                "duration": 1.0, "loop": true, "speed": 2.0, "track": track, "events": events,
            }])
        };
        let mut stored = serde_json::from_slice::<Value>(FOX).unwrap()["clips"][0].take();
        let own = clip(json!([[0, 0, 0], [1, 2, 0.5]]));
        stored.as_object_mut().unwrap().extend(own[0].as_object().unwrap().clone());
        let description = described(json!({"clips": [stored]}));
        assert_eq!(description["clips"], clip(json!([0.0, 0.0, 0.0, 1.0, 2.0, 0.5])));
    }

    #[test]
    fn levels_of_detail_follow_the_full_mesh() {
        let description = described(json!({
            "lods": [{"file": "Fox_lod1.glb", "triangles": 1, "error": 0.01, "distance": 12.5}],
            "shadowMesh": {"file": "Fox_shadow.glb", "triangles": 2},
            "cullDistance": 80,
            "lodView": {"fovDegrees": 60, "heightPixels": 1080},
        }));
        assert_eq!(
            description["meshes"],
            json!([{"file": "Fox_mesh.glb", "distance": 0.0}, {"file": "Fox_lod1.glb", "distance": 12.5}])
        );
        assert_eq!(description["shadowMesh"], "Fox_shadow.glb");
        assert_eq!((&description["cullDistance"], &description["lodFovDegrees"]), (&json!(80.0), &json!(60.0)));
    }
}
