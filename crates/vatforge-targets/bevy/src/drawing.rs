//! Gives each player its meshes, as children that Bevy culls one by one and batches into instanced draws.

use bevy::camera::primitives::{Aabb, MeshAabb};
use bevy::camera::visibility::{NoAutoAabb, VisibilityRange};
use bevy::ecs::system::SystemParam;
use bevy::gltf::{Gltf, GltfMesh, GltfPrimitive};
use bevy::material::OpaqueRendererMethod;
use bevy::mesh::MeshTag;
use bevy::platform::collections::HashMap;
use bevy::prelude::*;

use crate::states::{Slot, States};
use crate::{VatExtension, VatMaterial, VatPackage, VatPlayer, VatProp};

#[derive(Component)]
pub(crate) struct Spawned;

/// A material, and its twin for a mirrored player, whose triangles wind the other way.
#[derive(Component, Clone)]
pub(crate) struct Faces([Handle<VatMaterial>; 2]);

struct Piece {
    mesh: Handle<Mesh>,
    faces: Faces,
    range: Option<VisibilityRange>,
}

type BodyKey = (AssetId<VatPackage>, Option<AssetId<Shader>>);

/// Shared by all players of a package, since only equal meshes and materials are batched.
#[derive(Resource, Default)]
pub(crate) struct Shared {
    bodies: HashMap<BodyKey, Vec<Piece>>,
    props: HashMap<(AssetId<VatPackage>, AssetId<StandardMaterial>, usize), Faces>,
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
    fn body(&mut self, package: &VatPackage, fragment_shader: Option<&Handle<Shader>>) -> Option<Vec<Piece>> {
        let primitives = |gltf| Some(self.gltf_meshes.get(self.gltfs.get(gltf)?.meshes.first()?)?.primitives.clone());
        let levels: Vec<_> = package.levels.iter().map(|level| primitives(&level.0)).collect::<Option<_>>()?;
        // Only the full mesh's file has real materials. The others have the same primitives.
        let bases: Vec<_> = levels.first()?.iter().map(|each| self.standard_material(each)).collect::<Option<_>>()?;
        let mut pieces = Vec::new();
        for (index, base) in bases.into_iter().enumerate() {
            let normal_mapped = base.normal_map_texture.is_some();
            let faces = self.faces(base, package.extension.clone().shaded_by(fragment_shader));
            for (level, primitives) in levels.iter().enumerate() {
                let Some(GltfPrimitive { mesh, .. }) = primitives.get(index) else { continue };
                self.complete(mesh, normal_mapped);
                pieces.push(Piece { mesh: mesh.clone(), faces: faces.clone(), range: package.range(level) });
            }
        }
        Some(pieces)
    }

    fn standard_material(&self, primitive: &GltfPrimitive) -> Option<StandardMaterial> {
        let Some(material) = &primitive.material else { return Some(default()) };
        let path = material.path()?;
        let converted = path.clone().with_label(format!("{}/std", path.label()?));
        self.standard.get(&self.server.get_handle::<StandardMaterial>(converted)?).cloned()
    }

    /// Bevy applies colours, and so tints, and normal maps only to a mesh that has the attribute for them.
    fn complete(&mut self, mesh: &Handle<Mesh>, normal_mapped: bool) {
        let Some(mut mesh) = self.meshes.get_mut(mesh) else { return };
        if !mesh.contains_attribute(Mesh::ATTRIBUTE_COLOR) {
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

    fn faces(&mut self, base: StandardMaterial, extension: VatExtension) -> Faces {
        let base = StandardMaterial { opaque_render_method: OpaqueRendererMethod::Forward, ..base };
        Faces([false, true].map(|is_mirrored| {
            let extension = VatExtension { states: self.states.buffer.clone(), is_mirrored, ..extension.clone() };
            self.materials.add(VatMaterial { base: base.clone(), extension })
        }))
    }
}

pub(crate) fn spawn_meshes(
    mut commands: Commands,
    players: Query<(Entity, &VatPlayer, &Slot), Without<Spawned>>,
    packages: Res<Assets<VatPackage>>,
    mut shared: ResMut<Shared>,
    mut workshop: Workshop,
) {
    shared.bodies.retain(|key, _| packages.contains(key.0));
    shared.props.retain(|key, _| packages.contains(key.0));
    for (entity, player, slot) in &players {
        let key = (player.package.id(), player.fragment_shader.as_ref().map(Handle::id));
        let Some(package) = packages.get(key.0) else { continue };
        if !shared.bodies.contains_key(&key) {
            let Some(made) = workshop.body(package, player.fragment_shader.as_ref()) else { continue };
            shared.bodies.insert(key, made);
        }
        for piece in &shared.bodies[&key] {
            let mut child = commands.spawn((ChildOf(entity), drawn(&piece.mesh, &piece.faces, slot, package.bounds)));
            if let Some(range) = &piece.range {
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
    mut shared: ResMut<Shared>,
    mut workshop: Workshop,
) {
    for (entity, prop, parent) in &props {
        let Ok((player, slot)) = players.get(parent.parent()) else { continue };
        let Some(package) = packages.get(&player.package) else { continue };
        let Some(base) = workshop.standard.get(&prop.material).cloned() else { continue };
        let Some(own) = workshop.meshes.get(&prop.mesh).and_then(Mesh::compute_aabb) else { continue };
        commands.entity(entity).insert(Spawned);
        let Some(bounds) = package.swept_box(prop.socket, own) else {
            error!("there is no socket {}: the package has {:?}", prop.socket, package.sockets);
            continue;
        };
        let faces = shared.props.entry((player.package.id(), prop.material.id(), prop.socket)).or_insert_with(|| {
            workshop.faces(base, VatExtension { socket: IVec4::splat(prop.socket as i32), ..package.extension.clone() })
        });
        commands.entity(entity).insert(drawn(&prop.mesh, faces, slot, bounds));
        if let Some(end) = package.cull_distance {
            commands.entity(entity).insert(VisibilityRange::abrupt(0.0, end));
        }
    }
}

pub(crate) fn follow_mirrors(
    mut drawn: Query<(&GlobalTransform, &Faces, &mut MeshMaterial3d<VatMaterial>), Changed<GlobalTransform>>,
) {
    for (transform, faces, mut material) in &mut drawn {
        let [plain, mirrored] = &faces.0;
        let (right, wrong) =
            if transform.affine().matrix3.determinant() < 0.0 { (mirrored, plain) } else { (plain, mirrored) };
        if material.0 == *wrong {
            material.0 = right.clone();
        }
    }
}

fn drawn(mesh: &Handle<Mesh>, faces: &Faces, slot: &Slot, bounds: Aabb) -> impl Bundle {
    (Mesh3d(mesh.clone()), MeshMaterial3d(faces.0[0].clone()), faces.clone(), MeshTag(slot.0), bounds, NoAutoAabb)
}
