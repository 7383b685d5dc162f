//! The static meshes: a pile of triangles for a fluid, and a copy of one shape for each slot.

use glam::Vec3;
use serde_json::{Map, Value, json};
use vatforge_core::{Context, Error, Result, Workers};
use vatforge_gltf::{Appearance, Vertices};
use vatforge_package::manifest::{ModeChoice, Sprite};
use vatforge_package::texture::Format;
use vatforge_package::{Layout, LayoutLimits, MAX_SIDE, Manifest, Primitive, StaticMesh};
use vatforge_scene::limits;
use vatforge_scene::simulation::{Simulation, Snapshot};

use super::plan::SimulationPlan;
use crate::bake::Bake;
use crate::plan::{Plan, farthest};
use crate::settings::{Normals, Pace, Settings};

/// In metres. Importers delete triangles that are far smaller.
const SMALLEST_CELL: f32 = 0.01;

/// It is white, so that colours show as they are.
fn plain_material(name: &str, is_double_sided: bool) -> Map<String, Value> {
    let shading = json!({"metallicFactor": 0.0, "roughnessFactor": 0.5});
    [("name", name.into()), ("pbrMetallicRoughness", shading), ("doubleSided", is_double_sided.into())]
        .into_iter()
        .map(|(key, value)| (key.to_owned(), value))
        .collect()
}

/// The user's model at rest, or a card. Its index UV set is there to be filled in.
pub(super) fn particle_shape(simulation: &Simulation, settings: &Settings, workers: &Workers) -> Result<StaticMesh> {
    let Some(scene) = &simulation.shape else { return Ok(card(settings.mesh.index_uv)) };
    let mut own = settings.clone();
    (own.clips.choices, own.clips.looping, own.clips.once) = Default::default();
    (own.parts.include, own.parts.exclude, own.attributes) = Default::default();
    own.clips.adds_rest_pose = true;
    (own.search.mode, own.search.pace, own.search.budget) = (ModeChoice::Soft, Pace::Fixed, None);
    own.search.formats = vec![Format::Exr32];
    own.textures.normals = Normals::Texture;
    own.textures.limits = LayoutLimits { columns: None, max_size: MAX_SIDE, power_of_two: false };
    let shape = Plan::new(scene, &own, workers).and_then(|plan| Bake::new(plan, "")).map(|bake| bake.mesh);
    shape.at("--particle-mesh")
}

fn card(index_uv: usize) -> StaticMesh {
    let corners = [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]];
    let vertices = Vertices {
        positions: corners.map(|[x, y]| [x, y, 0.0]).into(),
        normals: vec![[0.0, 0.0, 1.0]; 4],
        uv_sets: vec![corners.map(|[x, y]: [f32; 2]| [(1.0 + x) / 2.0, (1.0 - y) / 2.0]).into(); index_uv + 1],
        ..Vertices::default()
    };
    StaticMesh {
        primitives: vec![Primitive { vertices, triangles: vec![[0, 1, 2], [0, 2, 3]], material: Some(0) }],
        appearance: Appearance { materials: vec![plain_material("particles", true)], ..Appearance::default() },
        ..StaticMesh::default()
    }
}

impl SimulationPlan<'_> {
    /// The mesh of a package with this manifest.
    pub fn static_mesh(&self, name: &str, manifest: &Manifest) -> Result<StaticMesh> {
        let mut mesh = match self.shape.as_ref().zip(manifest.sprite.as_ref()) {
            Some((shape, sprite)) => copies(shape, sprite, manifest)?,
            None => self.pile(manifest),
        };
        let is_translucent = self.survey.all.is_translucent;
        if is_translucent && mesh.primitives.iter().any(|primitive| primitive.material.is_none()) {
            let plain = mesh.appearance.materials.len();
            mesh.appearance.materials.push(plain_material("translucent", false));
            mesh.primitives.iter_mut().for_each(|primitive| _ = primitive.material.get_or_insert(plain));
        }
        for material in mesh.appearance.materials.iter_mut().filter(|_| is_translucent) {
            // A cut-out heeds opacity already.
            if material.get("alphaMode").is_none_or(|mode| mode == "OPAQUE") {
                material.insert("alphaMode".into(), "BLEND".into());
            }
        }
        Ok(StaticMesh { name: name.into(), ..mesh })
    }

    /// Each triangle has a cell of its own in a cube, so that no importer welds or deletes it.
    fn pile(&self, manifest: &Manifest) -> StaticMesh {
        let (layout, bounds) = (&manifest.layout, &manifest.bounds);
        let side = (1u32..).find(|&side| u64::from(side).pow(3) * 3 >= layout.points.into()).unwrap_or(1);
        let across = Vec3::from(bounds.extent()).max_element() / side as f32;
        let cell = across.max(SMALLEST_CELL).max(1e-4 * farthest(bounds).max_element());
        let offsets = [[0.0, 0.0], [0.5, 0.0], [0.0, 0.5]];
        let position = |corner: u32| {
            let (triangle, [x, y]) = (corner / 3, offsets[corner as usize % 3]);
            let place = Vec3::new(
                (triangle % side) as f32 + x,
                (triangle / side % side) as f32 + y,
                (triangle / side / side) as f32,
            );
            (Vec3::from(bounds.min) + cell * place).to_array()
        };
        let first_corners = self.survey.first_corners();
        let primitive = |(material, &triangles): (&u32, &usize)| {
            let first = first_corners[material] as u32;
            let corners = first..first + 3 * triangles as u32;
            let mut uv_sets =
                vec![corners.clone().map(|corner| offsets[corner as usize % 3]).collect(); manifest.mesh.index_uv];
            uv_sets.push(corners.clone().map(|corner| layout.index_uv(corner)).collect());
            let normals = vec![[0.0, 0.0, 1.0]; corners.len()];
            Primitive {
                vertices: Vertices {
                    positions: corners.map(position).collect(),
                    normals,
                    uv_sets,
                    ..Vertices::default()
                },
                triangles: (0..triangles as u32)
                    .map(|triangle| [0, 1, 2].map(|corner| 3 * triangle + corner))
                    .collect(),
                material: (*material != Snapshot::NO_MATERIAL).then_some(*material as usize),
            }
        };
        let mut appearance = self.scene.appearance.clone();
        appearance.shift_uv_sets(manifest.mesh.index_uv);
        StaticMesh {
            primitives: self.survey.capacities.iter().map(primitive).collect(),
            appearance,
            ..StaticMesh::default()
        }
    }
}

fn copies(shape: &StaticMesh, sprite: &Sprite, manifest: &Manifest) -> Result<StaticMesh> {
    let Layout { points: slots, columns, .. } = manifest.layout;
    let vertices = shape.vertex_count() * slots as usize;
    if vertices > limits::VERTICES {
        let (each, most) = (shape.vertex_count(), limits::VERTICES);
        let cause = format!("{slots} slots of {each} vertices each are too many: the limit is {most} vertices");
        return Err(Error::new(cause, "bake fewer particles, or a simpler --particle-mesh"));
    }
    let primitive = |one: &Primitive| {
        let count = one.vertices.positions.len() as u32;
        let mut vertices = one.vertices.picked(&(0..slots * count).map(|vertex| vertex % count).collect::<Vec<_>>());
        let placed = vertices.positions.iter_mut().zip(&mut vertices.uv_sets[manifest.mesh.index_uv]);
        for (slot, (position, uv)) in (0..slots * count).map(|vertex| vertex / count).zip(placed) {
            *position = (Vec3::from(*position) + sprite.home(slot, columns)).into();
            *uv = manifest.layout.index_uv(slot);
        }
        let copy = |slot: u32| one.triangles.iter().map(move |triangle| triangle.map(|vertex| slot * count + vertex));
        Primitive { vertices, triangles: (0..slots).flat_map(copy).collect(), material: one.material }
    };
    Ok(StaticMesh { primitives: shape.primitives.iter().map(primitive).collect(), ..shape.clone() })
}
