//! Loads the GLB that `vatforge scatter` wrote, and spawns a player for each of its instances.

use std::collections::HashMap;

use bevy::asset::io::Reader;
use bevy::asset::{AssetLoader, AssetPath, LoadContext};
use bevy::prelude::*;
use percent_encoding::percent_decode_str;
use serde::Deserialize;
use serde_json::Value;

use crate::{VatLook, VatPackage, VatPlayer};

const JSON_START: usize = 20;
const CHUNK_HEADER: usize = 8;
const SHORT: f32 = 32767.0;
const DAMAGED: &str = "the field is cut short or damaged: copy it or scatter again";

/// The instances of a scatter. The packages that it names must have been baked with `--target bevy`.
#[derive(Asset, TypePath)]
pub struct VatField {
    variants: Vec<(Handle<VatPackage>, Variant)>,
    instances: Vec<Instance>,
}

/// Gets a child with a [`VatPlayer`] for each instance, once the field and its packages have loaded.
#[derive(Component, Clone)]
#[require(Transform, Visibility)]
pub struct VatFieldRoot(pub Handle<VatField>);

#[derive(Component)]
pub(crate) struct Filled;

struct Instance {
    variant: usize,
    transform: Transform,
    clip: usize,
    phase: f32,
    speed: f32,
    tint: Color,
    mask: Option<[f32; 4]>,
}

#[derive(Deserialize)]
struct Index {
    version: u32,
    variants: Vec<Variant>,
}

#[derive(Deserialize)]
struct Variant {
    name: String,
    package: String,
    /// The names that the bits of a mask stand for.
    #[serde(default)]
    parts: Vec<String>,
}

#[derive(TypePath)]
pub(crate) struct Loader;

impl AssetLoader for Loader {
    type Asset = VatField;
    type Settings = ();
    type Error = BevyError;

    async fn load(&self, reader: &mut dyn Reader, _: &(), context: &mut LoadContext<'_>) -> Result<VatField> {
        let mut bytes = Vec::new();
        reader.read_to_end(&mut bytes).await?;
        let length = bytes.get(12..).and_then(<[u8]>::first_chunk).ok_or(DAMAGED)?;
        let json_end = JSON_START.saturating_add(u32::from_le_bytes(*length) as usize);
        let gltf: Value = serde_json::from_slice(bytes.get(JSON_START..json_end).ok_or(DAMAGED)?)?;
        let index = Index::deserialize(&gltf["extras"]["vatforgeScatter"]).ok();
        let index = (index.filter(|index| (1..=2).contains(&index.version)))
            .ok_or("this is not a field that this player knows: scatter and bake with one vatforge")?;
        let binary = bytes.get(json_end + CHUNK_HEADER..).unwrap_or_default();
        let mut instances = Vec::new();
        for node in gltf["nodes"].as_array().into_iter().flatten() {
            instances.extend(read_node(&gltf, binary, node, index.variants.len()).ok_or(DAMAGED)?);
        }
        let variants = index.variants.into_iter().map(|variant| {
            let manifest = percent_decode_str(&variant.package).decode_utf8_lossy();
            let file = format!("{}.vatplay", manifest.trim_end_matches(".vat.json"));
            let path = context.path().resolve_embed(&AssetPath::from_path_buf(file.into()));
            (context.load(path), variant)
        });
        Ok(VatField { variants: variants.collect(), instances })
    }
}

fn read_node(gltf: &Value, binary: &[u8], node: &Value, variants: usize) -> Option<Vec<Instance>> {
    let whole = |value: &Value| usize::try_from(value.as_u64()?).ok();
    let variant = whole(&node["mesh"]).filter(|&variant| variant < variants)?;
    let mut columns = HashMap::new();
    let mut count = 0;
    for (name, index) in node["extensions"]["EXT_mesh_gpu_instancing"]["attributes"].as_object()? {
        let accessor = &gltf["accessors"][whole(index)?];
        let view = &gltf["bufferViews"][whole(&accessor["bufferView"])?];
        let [outer, inner] = [view, accessor].map(|each| whole(&each["byteOffset"]).unwrap_or(0));
        columns.insert(name.as_str(), binary.get(outer..)?.get(inner..)?);
        count = whole(&accessor["count"])?;
    }
    let instance = |row| {
        let turn = shorts(columns.get("ROTATION")?, row)?;
        let [clip, phase, speed] = shorts(columns.get("_VAT_PLAYBACK")?, row)?;
        let transform = Transform {
            translation: floats(columns.get("TRANSLATION")?, row)?.into(),
            rotation: Quat::from_array(turn).normalize(),
            scale: floats(columns.get("SCALE")?, row)?.into(),
        };
        let [red, green, blue] = columns.get("_COLOR_0").map_or(Some([1.0; 3]), |tints| floats(tints, row))?;
        let mask = columns.get("_VAT_PARTS").and_then(|masks| floats(masks, row));
        let tint = Color::linear_rgb(red, green, blue);
        Some(Instance { variant, transform, clip: clip as usize, phase: phase / SHORT, speed: speed / 1e3, tint, mask })
    };
    (0..count).map(instance).collect()
}

fn floats<const WIDTH: usize>(bytes: &[u8], row: usize) -> Option<[f32; WIDTH]> {
    Some(bytes.as_chunks().0.get(row * WIDTH..)?.first_chunk()?.map(f32::from_le_bytes))
}

fn shorts<const WIDTH: usize>(bytes: &[u8], row: usize) -> Option<[f32; WIDTH]> {
    Some(bytes.as_chunks().0.get(row * WIDTH..)?.first_chunk()?.map(|pair| i16::from_le_bytes(pair).into()))
}

pub(crate) fn spawn(
    mut commands: Commands,
    roots: Query<(Entity, &VatFieldRoot), Without<Filled>>,
    fields: Res<Assets<VatField>>,
    packages: Res<Assets<VatPackage>>,
) {
    for (root, VatFieldRoot(field)) in &roots {
        let Some(field) = fields.get(field) else { continue };
        let loaded: Option<Vec<_>> = field.variants.iter().map(|(package, _)| packages.get(package)).collect();
        let Some(loaded) = loaded else { continue };
        commands.entity(root).insert(Filled);
        let players = field.instances.iter().map(|instance| {
            let (handle, variant) = &field.variants[instance.variant];
            let package = loaded[instance.variant];
            let from = instance.phase * package.clips.get(instance.clip)?.duration;
            let player = VatPlayer { from, speed: instance.speed, ..VatPlayer::new(handle.clone(), instance.clip) };
            let mask = instance.mask.filter(|_| !variant.parts.is_empty());
            let look = VatLook { tint: instance.tint, parts: mask.map(|mask| shown(&variant.parts, mask)) };
            let bundle = (ChildOf(root), Name::new(variant.name.clone()), player, look, instance.transform);
            (variant.parts.is_empty() || variant.parts == package.parts).then_some(bundle)
        });
        match players.collect::<Option<Vec<_>>>() {
            Some(players) => commands.spawn_batch(players),
            None => error!("a package no longer has the clips or the parts that its field names: scatter again"),
        }
    }
}

fn shown(parts: &[String], mask: [f32; 4]) -> Vec<String> {
    let bits = mask.into_iter().flat_map(|word| (0..24).map(move |bit| word as u32 >> bit & 1 == 1));
    parts.iter().zip(bits).filter(|&(_, is_shown)| is_shown).map(|(name, _)| name.clone()).collect()
}
