//! Gives each player its meshes, as children that Bevy batches into instanced draws.

use bevy::camera::primitives::{Aabb, MeshAabb};
use bevy::camera::visibility::{NoAutoAabb, VisibilityRange};
use bevy::ecs::system::SystemParam;
use bevy::gltf::{Gltf, GltfMesh, GltfPrimitive};
use bevy::material::OpaqueRendererMethod;
use bevy::mesh::MeshTag;
use bevy::platform::collections::HashMap;
use bevy::prelude::*;

use crate::material::DEFINES;
use crate::states::{Slot, States};
use crate::{VatExtension, VatMaterial, VatPackage};

/// An animated character. Any change to it starts `clip` again at `from`.
#[derive(Component, Clone)]
#[require(Transform, Visibility)]
#[non_exhaustive]
pub struct VatPlayer {
    /// Read once: spawn another player for another package.
    pub package: Handle<VatPackage>,
    pub clip: usize,
    /// Seconds into the clip.
    pub from: f32,
    pub speed: f32,
    /// Seconds over which the clip before fades out.
    pub fade: f32,
}

impl VatPlayer {
    /// Plays a clip from its start, at normal speed.
    pub fn new(package: Handle<VatPackage>, clip: usize) -> Self {
        Self { package, clip, from: 0.0, speed: 1.0, fade: 0.0 }
    }
}

/// A mesh in a socket. Spawn it as a child of a [`VatPlayer`].
#[derive(Component, Clone)]
pub struct VatProp {
    /// An index into [`VatPackage::sockets`].
    pub socket: usize,
    pub mesh: Handle<Mesh>,
    pub material: Handle<StandardMaterial>,
}

#[derive(Component)]
pub(crate) struct Spawned;

struct Part {
    mesh: Handle<Mesh>,
    material: Handle<VatMaterial>,
    range: Option<VisibilityRange>,
}

/// Shared by all players of a package, since only equal meshes and materials are batched.
#[derive(Resource, Default)]
pub(crate) struct Parts {
    characters: HashMap<AssetId<VatPackage>, Vec<Part>>,
    props: HashMap<(AssetId<VatPackage>, AssetId<StandardMaterial>, usize), Handle<VatMaterial>>,
}

#[derive(SystemParam)]
pub(crate) struct Workshop<'w> {
    server: Res<'w, AssetServer>,
    states: Res<'w, States>,
    gltfs: Res<'w, Assets<Gltf>>,
    gltf_meshes: Res<'w, Assets<GltfMesh>>,
    standard: Res<'w, Assets<StandardMaterial>>,
    meshes: ResMut<'w, Assets<Mesh>>,
    materials: ResMut<'w, Assets<VatMaterial>>,
}

impl Workshop<'_> {
    /// `None` while something is still loading.
    fn parts(&mut self, package: &VatPackage) -> Option<Vec<Part>> {
        let mut sources = Vec::new();
        for (level, (gltf, start)) in package.levels.iter().enumerate() {
            let end = package.levels.get(level + 1).map_or(package.cull_distance, |next| next.1);
            let range = (package.levels.len() > 1).then(|| VisibilityRange::abrupt(*start, end));
            for primitive in &self.gltf_meshes.get(self.gltfs.get(gltf)?.meshes.first()?)?.primitives {
                sources.push((primitive.mesh.clone(), self.standard_material(primitive)?, range.clone()));
            }
        }
        let parts = sources.into_iter().map(|(mesh, base, range)| {
            self.make_room_for_colors(package, &mesh);
            Part { mesh, material: self.material(package, base, -1), range }
        });
        Some(parts.collect())
    }

    fn standard_material(&self, primitive: &GltfPrimitive) -> Option<StandardMaterial> {
        let Some(material) = &primitive.material else { return Some(default()) };
        let path = material.path()?;
        let converted = path.clone().with_label(format!("{}/std", path.label()?));
        self.standard.get(&self.server.get_handle::<StandardMaterial>(converted)?).cloned()
    }

    /// Bevy passes a colour to the fragment shader only if the mesh has one.
    fn make_room_for_colors(&mut self, package: &VatPackage, mesh: &Handle<Mesh>) {
        let bit = DEFINES.iter().position(|name| *name == "VAT_COLORS").unwrap_or_default();
        if package.extension.defines >> bit & 1 == 1
            && let Some(mut mesh) = self.meshes.get_mut(mesh)
            && !mesh.contains_attribute(Mesh::ATTRIBUTE_COLOR)
        {
            let white = vec![[1.0; 4]; mesh.count_vertices()];
            mesh.insert_attribute(Mesh::ATTRIBUTE_COLOR, white);
        }
    }

    fn material(&mut self, package: &VatPackage, base: StandardMaterial, socket: i32) -> Handle<VatMaterial> {
        let states = self.states.buffer.clone();
        self.materials.add(VatMaterial {
            base: StandardMaterial { opaque_render_method: OpaqueRendererMethod::Forward, ..base },
            extension: VatExtension { states, socket: IVec4::splat(socket), ..package.extension.clone() },
        })
    }
}

pub(crate) fn spawn_parts(
    mut commands: Commands,
    players: Query<(Entity, &VatPlayer, &Slot), Without<Spawned>>,
    packages: Res<Assets<VatPackage>>,
    mut parts: ResMut<Parts>,
    mut workshop: Workshop,
) {
    parts.characters.retain(|id, _| packages.contains(*id));
    parts.props.retain(|key, _| packages.contains(key.0));
    for (entity, player, slot) in &players {
        let id = player.package.id();
        let Some(package) = packages.get(id) else { continue };
        if !parts.characters.contains_key(&id) {
            let Some(made) = workshop.parts(package) else { continue };
            parts.characters.insert(id, made);
        }
        for part in &parts.characters[&id] {
            let mut child = commands.spawn((ChildOf(entity), drawn(&part.mesh, &part.material, slot, package.bounds)));
            if let Some(range) = &part.range {
                child.insert(range.clone());
            }
        }
        commands.entity(entity).insert(Spawned);
    }
}

pub(crate) fn attach_props(
    mut commands: Commands,
    props: Query<(Entity, &VatProp, &ChildOf), Without<Spawned>>,
    players: Query<(&VatPlayer, &Slot)>,
    packages: Res<Assets<VatPackage>>,
    mut parts: ResMut<Parts>,
    mut workshop: Workshop,
) {
    for (entity, prop, parent) in &props {
        let Ok((player, slot)) = players.get(parent.parent()) else { continue };
        let Some(package) = packages.get(&player.package) else { continue };
        let Some(base) = workshop.standard.get(&prop.material).cloned() else { continue };
        let Some(own) = workshop.meshes.get(&prop.mesh).and_then(Mesh::compute_aabb) else { continue };
        commands.entity(entity).insert(Spawned);
        if prop.socket >= package.sockets.len() {
            error!("there is no socket {}: the package has {:?}", prop.socket, package.sockets);
            continue;
        }
        let key = (player.package.id(), prop.material.id(), prop.socket);
        let material = parts.props.entry(key).or_insert_with(|| workshop.material(package, base, prop.socket as i32));
        let reach = own.center.length() + own.half_extents.length();
        let bounds = Aabb { half_extents: package.bounds.half_extents + reach, ..package.bounds };
        commands.entity(entity).insert(drawn(&prop.mesh, material, slot, bounds));
    }
}

fn drawn(mesh: &Handle<Mesh>, material: &Handle<VatMaterial>, slot: &Slot, bounds: Aabb) -> impl Bundle {
    (Mesh3d(mesh.clone()), MeshMaterial3d(material.clone()), MeshTag(slot.0), bounds, NoAutoAabb)
}
