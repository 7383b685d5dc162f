//! A crowd of a hundred: `cargo run --example crowd -- ../NAME.vatplay`

use std::path::PathBuf;

use bevy::core_pipeline::tonemapping::Tonemapping;
use bevy::prelude::*;
use vatforge_bevy::{VatPackage, VatPlayer, VatPlugin};

#[derive(Resource)]
pub struct Crowd(pub Handle<VatPackage>);

fn main() -> std::io::Result<()> {
    let path = std::env::args_os().nth(1).ok_or_else(|| std::io::Error::other("name a .vatplay file"))?;
    let path = PathBuf::from(path).canonicalize()?;
    let folder = path.with_file_name("").to_string_lossy().into_owned();
    let mut app = App::new();
    app.add_plugins((DefaultPlugins.set(AssetPlugin { file_path: folder, ..default() }), VatPlugin));
    let package = app.world().load_asset(PathBuf::from(path.file_name().unwrap_or_default()));
    app.insert_resource(Crowd(package)).add_systems(Update, spawn.run_if(not(any_with_component::<VatPlayer>))).run();
    Ok(())
}

pub fn spawn(mut commands: Commands, crowd: Res<Crowd>, packages: Res<Assets<VatPackage>>) {
    let Some(package) = packages.get(&crowd.0) else { return };
    let size = package.bounds.half_extents.max_element() * 2.0;
    for index in 0..100 {
        let mut player = VatPlayer::new(crowd.0.clone(), index % package.clips.len());
        player.from = index as f32 * 0.13;
        let cell = Vec3::new((index % 10) as f32 - 4.5, 0.0, (index / 10) as f32 - 4.5);
        let facing = Quat::from_rotation_y(index as f32);
        commands.spawn((player, Transform::from_translation(cell * size).with_rotation(facing)));
    }
    let looking_from = |x, y, z| Transform::from_translation(Vec3::new(x, y, z) * size).looking_at(Vec3::ZERO, Vec3::Y);
    commands.spawn((DirectionalLight { shadow_maps_enabled: true, ..default() }, looking_from(1.0, 2.0, 1.5)));
    commands.spawn((Camera3d::default(), Tonemapping::AcesFitted, looking_from(0.0, 5.0, 10.0)));
}
