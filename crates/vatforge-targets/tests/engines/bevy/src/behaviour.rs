//! Uses players as a game would, and reports what it observes.

use bevy::app::AppLabel;
use bevy::prelude::*;
use bevy::render::RenderApp;
use serde_json::{Value, json};
use vatforge_bevy::*;

use crate::stage::Stage;

pub fn observe(stage: &mut Stage) -> Value {
    let package = stage.load("baked/bone.vatplay".into());
    json!({"signals": signals(stage, &package), "motion": motion(stage, &package), "field": field(stage)})
}

/// How many triangles are in view from inside a crowd of 5,000. It takes the renderer away meanwhile, to save time.
pub fn triangles_of_a_square(stage: &mut Stage) -> usize {
    let package = stage.load("baked/bone.vatplay".into());
    let renderer = stage.app.sub_apps_mut().sub_apps.remove(&RenderApp.intern()).unwrap();
    let world = stage.app.world_mut();
    let square = world.spawn((Transform::IDENTITY, Visibility::default())).id();
    for index in 0..5000 {
        let place =
            Transform::from_translation(vec3((index % 71) as f32 - 35.5, 0.0, (index / 71) as f32 - 35.0) * 1.5);
        world.spawn((ChildOf(square), VatPlayer::new(package.clone(), 0), place));
    }
    // This is as wide as Bevy's default camera on a screen of 16 by 9.
    let wide = Projection::from(PerspectiveProjection { fov: 72.7_f32.to_radians(), ..default() });
    world.spawn((ChildOf(square), Camera3d::default(), wide, Transform::from_xyz(0.0, 1.6, 3.2)));
    stage.aim_cameras();
    stage.step(0.0);
    stage.step(0.0);
    let world = stage.app.world_mut();
    let mut drawn = world.query::<(&Mesh3d, &ViewVisibility)>();
    let meshes = world.resource::<Assets<Mesh>>();
    let seen = drawn.iter(world).filter(|(_, visibility)| visibility.get());
    let corners: usize = seen.map(|(mesh, _)| meshes.get(mesh).unwrap().indices().unwrap().len()).sum();
    world.despawn(square);
    stage.app.insert_sub_app(RenderApp, renderer);
    corners / 3
}

fn package_of<'a>(stage: &'a Stage, handle: &Handle<VatPackage>) -> &'a VatPackage {
    stage.app.world().resource::<Assets<VatPackage>>().get(handle).unwrap()
}

fn spawn(stage: &mut Stage, handle: &Handle<VatPackage>, clip: &str, speed: f32, from: f32) -> Entity {
    let mut player = VatPlayer::new(handle.clone(), package_of(stage, handle).clip_index(clip).unwrap());
    (player.speed, player.from) = (speed, from);
    stage.app.world_mut().spawn(player).id()
}

fn playback(stage: &Stage, entity: Entity) -> VatPlayback {
    stage.app.world().get::<VatPlayback>(entity).unwrap().clone()
}

fn despawn(stage: &mut Stage, entities: &[Entity]) {
    for &entity in entities {
        stage.app.world_mut().despawn(entity);
    }
}

fn rows(transform: Transform) -> Value {
    json!([0, 1, 2].map(|row| transform.to_matrix().row(row).to_array()))
}

fn signals(stage: &mut Stage, handle: &Handle<VatPackage>) -> Value {
    let package = package_of(stage, handle);
    let wave = package.clips[package.clip_index("Wave").unwrap()].duration;
    let starts = [("Walk", 1.0, 0.0), ("Wave", 2.0, wave - 0.5), ("Wave", -1.0, 0.35)];
    let players = starts.map(|(clip, speed, from)| spawn(stage, handle, clip, speed, from));
    let index = |entity| players.iter().position(|&player| player == entity);
    let mut heard = Vec::new();
    stage.step(0.0);
    for step in 0..11 {
        stage.step(0.11);
        let world = stage.app.world_mut();
        let mut events = world.resource_mut::<Messages<VatEventReached>>();
        heard.extend(events.drain().map(|event| json!([step, index(event.entity), event.name])));
        let mut ends = world.resource_mut::<Messages<VatFinished>>();
        heard.extend(ends.drain().map(|end| json!([step, index(end.entity), end.clip])));
        if step == 5 {
            world.get_mut::<VatPlayback>(players[0]).unwrap().set_speed(-1.0);
        }
    }
    let times = players.map(|player| playback(stage, player).time());
    let seen = json!({"heard": heard, "clip": playback(stage, players[1]).clip(), "times": times});
    despawn(stage, &players);
    seen
}

fn motion(stage: &mut Stage, handle: &Handle<VatPackage>) -> Value {
    let starts = [("Stride", 1.0, 0.0), ("Wave", 0.0, 0.72), ("Stride", 1.0, 0.0)];
    let [strider, waver, giant] = starts.map(|(clip, speed, from)| spawn(stage, handle, clip, speed, from));
    stage.app.world_mut().entity_mut(strider).insert((VatRootMotion, Transform::from_xyz(1.0, 0.0, 2.0)));
    stage.step(0.0);
    let mut matched = playback(stage, giant);
    let stride = package_of(stage, handle).clips[matched.clip()].clone();
    matched.match_velocity(package_of(stage, handle), &Transform::from_scale(Vec3::splat(2.0)), stride.speed);
    stage.app.world_mut().entity_mut(giant).insert(matched);
    stage.step(0.4);
    let matched = playback(stage, giant).time();
    stage.step(f64::from(stride.duration) * 3.0);
    let hand = |entity| {
        let socket = playback(stage, entity).socket(package_of(stage, handle), 0).unwrap();
        rows(*stage.app.world().get::<Transform>(entity).unwrap() * socket)
    };
    let seen = json!({"matched": matched, "travelled": hand(strider), "hand": hand(waver)});
    despawn(stage, &[strider, waver, giant]);
    seen
}

fn field(stage: &mut Stage) -> Value {
    let field = stage.load::<VatField>("baked/field.glb".into());
    let root = stage.app.world_mut().spawn(VatFieldRoot(field)).id();
    stage.step(0.0);
    let world = stage.app.world_mut();
    let mut players = world.query::<(&Name, &Transform, &VatPlayback)>();
    let seen = (players.iter(world))
        .map(|(name, &transform, playback)| json!([name.as_str(), rows(transform), playback.clip(), playback.time()]))
        .collect();
    world.despawn(root);
    seen
}
