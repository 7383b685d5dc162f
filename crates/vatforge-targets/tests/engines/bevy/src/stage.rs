//! An app without a window, whose time moves only when it is told to.

use std::path::{Path, PathBuf};
use std::time::Duration;

use bevy::asset::RecursiveDependencyLoadState;
use bevy::camera::RenderTarget;
use bevy::camera::primitives::Aabb;
use bevy::camera::visibility::{DynamicSkinnedMeshBounds, VisibilityClass};
use bevy::core_pipeline::tonemapping::Tonemapping;
use bevy::gltf::{GltfMaterialName, GltfMeshName, GltfSceneName};
use bevy::light::{CascadeShadowConfigBuilder, DirectionalLightShadowMap};
use bevy::mesh::skinning::SkinnedMesh;
use bevy::prelude::*;
use bevy::render::RenderPlugin;
use bevy::render::render_resource::TextureFormat;
use bevy::render::view::screenshot::{Screenshot, save_to_disk};
use bevy::time::TimeUpdateStrategy;
use bevy::window::ExitCondition;
use vatforge_bevy::VatPlugin;

const SIDE: u32 = 160;

pub struct Stage {
    pub app: App,
    pictures: PathBuf,
    screen: Handle<Image>,
}

impl Stage {
    pub fn new(assets: &Path, pictures: PathBuf) -> Self {
        let plugins = DefaultPlugins
            .set(AssetPlugin { file_path: assets.to_string_lossy().into_owned(), ..default() })
            .set(WindowPlugin { primary_window: None, exit_condition: ExitCondition::DontExit, ..default() })
            .set(RenderPlugin { synchronous_pipeline_compilation: true, ..default() });
        let mut app = App::new();
        app.add_plugins((plugins, VatPlugin))
            .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::ZERO))
            // Otherwise a step of a day would run the fixed schedule millions of times.
            .insert_resource(Time::<Fixed>::from_seconds(1e6))
            .insert_resource(DirectionalLightShadowMap { size: 512 })
            .insert_resource(GlobalAmbientLight { brightness: 300.0, ..default() });
        // A glTF scene is spawned by reflection, and the feature that registers every type would lengthen the build.
        app.register_type::<(Transform, GlobalTransform, TransformTreeChanged, ChildOf, Children, Name)>()
            .register_type::<(Visibility, InheritedVisibility, ViewVisibility, VisibilityClass, Aabb)>()
            .register_type::<(Mesh3d, MeshMaterial3d<StandardMaterial>, SkinnedMesh, DynamicSkinnedMeshBounds)>()
            .register_type::<(GltfMaterialName, GltfMeshName, GltfSceneName)>();
        app.finish();
        app.cleanup();
        app.world_mut().resource_mut::<Time<Virtual>>().set_max_delta(Duration::MAX);
        let screen =
            app.world_mut().add_asset(Image::new_target_texture(SIDE, SIDE, TextureFormat::Rgba8UnormSrgb, None));
        Self { app, pictures, screen }
    }

    /// A floor, a sun and a camera, under one entity.
    pub fn furnish(&mut self) -> Entity {
        let world = self.app.world_mut();
        let floor = world.add_asset::<Mesh>(Plane3d::default().mesh().size(6.0, 6.0));
        let grey = world.add_asset::<StandardMaterial>(Color::srgb(0.7, 0.7, 0.7));
        let sun = (
            DirectionalLight { illuminance: 2500.0, shadow_maps_enabled: true, ..default() },
            CascadeShadowConfigBuilder { num_cascades: 1, maximum_distance: 6.0, ..default() }.build(),
            Transform::from_xyz(1.0, 2.0, 1.5).looking_at(Vec3::ZERO, Vec3::Y),
        );
        let camera = (
            Camera3d::default(),
            Projection::from(PerspectiveProjection { fov: 40_f32.to_radians(), ..default() }),
            Transform::from_xyz(0.0, 1.6, 3.2).looking_at(Vec3::Y * 0.8, Vec3::Y),
            Tonemapping::None,
        );
        let things = children![(Mesh3d(floor), MeshMaterial3d(grey)), sun, camera];
        let root = world.spawn((Transform::IDENTITY, Visibility::default(), things)).id();
        self.aim_cameras();
        root
    }

    pub fn aim_cameras(&mut self) {
        let world = self.app.world_mut();
        for camera in world.query_filtered::<Entity, With<Camera>>().iter(world).collect::<Vec<_>>() {
            world.entity_mut(camera).insert((RenderTarget::from(self.screen.clone()), Msaa::Off));
        }
    }

    pub fn load<A: Asset>(&mut self, path: String) -> Handle<A> {
        let handle = self.app.world().load_asset::<A>(path);
        loop {
            match self.app.world().resource::<AssetServer>().recursive_dependency_load_state(&handle) {
                RecursiveDependencyLoadState::Loaded => return handle,
                RecursiveDependencyLoadState::Failed(error) => panic!("{error}"),
                _ => self.step(0.0),
            }
        }
    }

    pub fn step(&mut self, seconds: f64) {
        self.app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs_f64(seconds)));
        self.app.update();
    }

    pub fn shoot(&mut self, name: &str) {
        // A new mesh, its material and its pipeline each take a frame to reach the GPU.
        for _ in 0..3 {
            self.step(0.0);
        }
        let path = self.pictures.join(format!("{name}.png"));
        self.app.world_mut().spawn(Screenshot::image(self.screen.clone())).observe(save_to_disk(path.clone()));
        while !path.exists() {
            self.step(0.0);
        }
    }
}
