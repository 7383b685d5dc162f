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
        let primitives = |gltf| Some(self.gltf_meshes.get(self.gltfs.get(gltf)?.meshes.first()?)?.primitives.clone());
        let levels: Vec<_> = package.levels.iter().map(|level| primitives(&level.0)).collect::<Option<_>>()?;
        // Only the full mesh's file has real materials. The others have the same primitives.
        let bases: Vec<_> = levels.first()?.iter().map(|each| self.standard_material(each)).collect::<Option<_>>()?;
        let mut parts = Vec::new();
        for (index, base) in bases.into_iter().enumerate() {
            let normal_mapped = base.normal_map_texture.is_some();
            let material = self.material(package, base, -1);
            for (level, primitives) in levels.iter().enumerate() {
                let Some(GltfPrimitive { mesh, .. }) = primitives.get(index) else { continue };
                self.complete(package, mesh, normal_mapped);
                parts.push(Part { mesh: mesh.clone(), material: material.clone(), range: package.range(level) });
            }
        }
        Some(parts)
    }

    fn standard_material(&self, primitive: &GltfPrimitive) -> Option<StandardMaterial> {
        let Some(material) = &primitive.material else { return Some(default()) };
        let path = material.path()?;
        let converted = path.clone().with_label(format!("{}/std", path.label()?));
        self.standard.get(&self.server.get_handle::<StandardMaterial>(converted)?).cloned()
    }

    /// Bevy applies colours and normal maps only to a mesh that has the attribute for them.
    fn complete(&mut self, package: &VatPackage, mesh: &Handle<Mesh>, normal_mapped: bool) {
        let Some(mut mesh) = self.meshes.get_mut(mesh) else { return };
        let bit = DEFINES.iter().position(|name| *name == "VAT_COLORS").unwrap_or_default();
        if package.extension.defines >> bit & 1 == 1 && !mesh.contains_attribute(Mesh::ATTRIBUTE_COLOR) {
            let white = vec![[1.0; 4]; mesh.count_vertices()];
            mesh.insert_attribute(Mesh::ATTRIBUTE_COLOR, white);
        }
        if normal_mapped
            && !mesh.contains_attribute(Mesh::ATTRIBUTE_TANGENT)
            && let Err(error) = mesh.generate_tangents()
        {
            warn!("a level of detail loses its normal map: {error}");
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
