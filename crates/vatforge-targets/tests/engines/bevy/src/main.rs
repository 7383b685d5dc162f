//! `pictures PROJECT FOLDER` draws each of the project's cases and its reference, and then the crate's example.

mod behaviour;
#[path = "../vatforge-bevy/examples/crowd.rs"]
#[expect(dead_code, reason = "its main opens a window")]
mod example;
mod stage;

use std::path::PathBuf;

use bevy::ecs::system::RunSystemOnce;
use bevy::prelude::*;
use serde::Deserialize;
use vatforge_bevy::{VatLook, VatPackage, VatPlayer, VatProp};

use crate::stage::Stage;

#[derive(Deserialize)]
struct Case {
    name: String,
    package: String,
    clip: String,
    time: f32,
    reference: String,
    translation: [f32; 3],
    rotation: [f32; 4],
    scale: [f32; 3],
    #[serde(default)]
    loops: f64,
    fading: Option<Fading>,
    parts: Option<Vec<String>>,
    tint: Option<[f32; 3]>,
    prop: Option<Prop>,
    /// Whether the first attribute and the UVs are drawn as an unlit colour.
    #[serde(default)]
    attributes: bool,
    /// Whether the sun casts no shadows.
    #[serde(default)]
    sunless: bool,
}

#[derive(Deserialize)]
struct Fading {
    clip: String,
    time: f32,
    share: f32,
}

#[derive(Deserialize)]
struct Prop {
    socket: String,
    size: [f32; 3],
    offset: [f32; 3],
}

fn main() -> Result {
    let [_, project, pictures] = std::env::args_os().map(PathBuf::from).collect::<Vec<_>>().try_into().unwrap();
    let cases: Vec<Case> = serde_json::from_slice(&std::fs::read(project.join("cases.json"))?)?;
    let mut stage = Stage::new(&project, pictures);
    println!("seen: {}", behaviour::observe(&mut stage));

    // Frames are cheap until there is a camera, so everything is loaded first.
    let load = |case: &Case| {
        let reference = stage.load::<WorldAsset>(format!("references/{}.gltf#Scene0", case.reference));
        (stage.load::<VatPackage>(format!("baked/{}.vatplay", case.package)), reference)
    };
    let assets: Vec<_> = cases.iter().map(load).collect();
    let attributes = stage.load("attributes.wgsl".into());
    let furniture = stage.furnish();
    stage.shoot("empty");
    for (case, (package, reference)) in cases.iter().zip(&assets) {
        let world = stage.app.world_mut();
        world.query::<&mut DirectionalLight>().single_mut(world)?.shadow_maps_enabled = !case.sunless;
        if case.sunless {
            stage.shoot(&format!("{}_empty", case.name));
        }
        let player = play(&mut stage, case, package, &attributes);
        stage.shoot(&case.name);
        stage.app.world_mut().despawn(player);
        if case.reference == case.name {
            let model = stage.app.world_mut().spawn(WorldAssetRoot(reference.clone())).id();
            stage.shoot(&format!("{}_reference", case.name));
            stage.app.world_mut().despawn(model);
        }
    }

    stage.app.world_mut().despawn(furniture);
    println!("triangles: {}", behaviour::triangles_of_a_square(&mut stage));
    let package = stage.load("baked/swatches.vatplay".into());
    stage.app.insert_resource(example::Crowd(package));
    stage.app.world_mut().run_system_once(example::spawn).unwrap();
    stage.aim_cameras();
    stage.shoot("example");
    stage.step(0.25);
    stage.shoot("example_later");
    Ok(())
}

/// Each case starts early and is played up to its moment.
fn play(stage: &mut Stage, case: &Case, handle: &Handle<VatPackage>, attributes: &Handle<Shader>) -> Entity {
    let package = stage.app.world().resource::<Assets<VatPackage>>().get(handle).unwrap();
    let lead = case.time.min(0.2);
    let starting = |clip: &str, time: f32| {
        let mut player = VatPlayer::new(handle.clone(), package.clip_index(clip).unwrap());
        player.from = time - lead;
        player.fragment_shader = case.attributes.then(|| attributes.clone());
        player
    };
    let mut player = starting(&case.clip, case.time);
    player.fade = case.fading.as_ref().map_or(0.0, |fading| lead / fading.share);
    let first = case.fading.as_ref().map_or(player.clone(), |fading| starting(&fading.clip, fading.time));
    let seconds = case.loops * f64::from(package.clips[player.clip].duration) + f64::from(lead);
    let socket = case.prop.as_ref().and_then(|prop| package.sockets.iter().position(|name| *name == prop.socket));

    let transform = Transform {
        translation: case.translation.into(),
        rotation: Quat::from_array(case.rotation),
        scale: case.scale.into(),
    };
    let [red, green, blue] = case.tint.unwrap_or([1.0; 3]);
    let look = VatLook { tint: Color::linear_rgb(red, green, blue), parts: case.parts.clone() };
    let world = stage.app.world_mut();
    let entity = world.spawn((first, transform, look)).id();
    if let Some((prop, socket)) = case.prop.as_ref().zip(socket) {
        let mesh = world.add_asset(Mesh::from(Cuboid::from_size(prop.size.into())).translated_by(prop.offset.into()));
        let red = StandardMaterial { perceptual_roughness: 1.0, ..Color::linear_rgb(1.0, 0.0, 0.0).into() };
        let material = world.add_asset(red);
        world.spawn((ChildOf(entity), VatProp { socket, mesh, material }));
    }
    if case.fading.is_some() {
        stage.step(0.0);
        stage.app.world_mut().entity_mut(entity).insert(player);
    }
    stage.step(0.0);
    stage.step(seconds);
    entity
}
