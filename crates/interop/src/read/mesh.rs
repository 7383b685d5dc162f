//! An export's mesh, with its node transforms applied and the vertices of all parts numbered in one run.

use std::path::Path;

use glam::{DAffine3, Vec3};
use vatforge_core::{Context, Error, Result};
use vatforge_gltf::{Appearance, Vertices};
use vatforge_package::Primitive;
use vatforge_scene::SourceFile;

#[derive(Debug)]
pub(crate) struct Mesh {
    pub parts: Vec<(String, Primitive)>,
    pub appearance: Appearance,
    pub source: SourceFile,
    /// Metres per unit, as an FBX declares it; the positions here already have it applied. None for glTF.
    pub fbx_unit: Option<f32>,
    /// The transform that all parts shared and that was not applied.
    pub placement: DAffine3,
    pub dropped_lods: usize,
}

impl Mesh {
    /// With `object_space`, the vertices of a glTF stay in the space of its first mesh node.
    pub fn read(path: &Path, object_space: bool) -> Result<Self> {
        let scene = vatforge_scene::read(path)?;
        scene.faulty.first().map_or(Ok(()), |faulty| Err(faulty.error.clone())).in_file(path)?;
        let fbx_unit = fbx_unit(path)?;
        let pose = scene.pose(None, 0.0);
        let world = &pose.world;
        // An exporter may hide the only mesh that it made.
        let any_shown = scene.parts.iter().any(|part| !pose.is_hidden(part.node));
        let is_drawn = |node: usize| !any_shown || !pose.is_hidden(node);
        if let Some(faulty) = scene.faulty.iter().find(|faulty| is_drawn(faulty.node)) {
            return Err(faulty.error.clone().in_file(path));
        }
        let drawn = || scene.parts.iter().filter(|part| is_drawn(part.node));
        let world_of = |part: &vatforge_scene::Part| part.skin.map_or(world[part.node], |_| DAffine3::IDENTITY);
        let has_finest = drawn().any(|part| !is_coarser_lod(&scene.nodes[part.node].name));
        let kept = || drawn().filter(|part| !has_finest || !is_coarser_lod(&scene.nodes[part.node].name));
        let first = kept().next().ok_or_else(|| Error::malformed("the mesh has no triangles")).in_file(path)?;
        let placement = Some(world_of(first))
            .filter(|first| object_space && fbx_unit.is_none() && first.matrix3.determinant() != 0.0)
            .unwrap_or_default();
        let place = |part: &vatforge_scene::Part| {
            let (vertices, triangles) = (part.geometry.vertices.clone(), part.geometry.triangles.clone());
            let mut primitive = Primitive { vertices, triangles, material: part.material };
            primitive.transform((placement.inverse() * world_of(part)).as_affine3a());
            (scene.node_label(part.node), primitive)
        };
        let parts: Vec<_> = kept().map(place).collect();
        let dropped_lods = scene.parts.len() - parts.len();
        let mut data = scene.into_data();
        Ok(Self {
            parts,
            appearance: data.appearance,
            source: data.sources.remove(0),
            fbx_unit,
            placement,
            dropped_lods,
        })
    }

    pub fn primitives(&self) -> impl Iterator<Item = &Primitive> {
        self.parts.iter().map(|(_, primitive)| primitive)
    }

    pub fn positions(&self) -> impl Iterator<Item = Vec3> {
        self.primitives().flat_map(|primitive| &primitive.vertices.positions).map(|&position| position.into())
    }

    /// Nothing unless every part has them.
    pub fn normals(&self) -> Option<Vec<Vec3>> {
        let normals = self.primitives().flat_map(|primitive| &primitive.vertices.normals);
        Some(normals.map(|&normal| normal.into()).collect::<Vec<_>>())
            .filter(|normals| normals.len() == self.positions().count())
    }

    /// Nothing unless every part has the set.
    pub fn uvs(&self, set: usize) -> Option<Vec<[f32; 2]>> {
        let sets: Option<Vec<_>> =
            self.primitives().map(|part| part.vertices.uv_sets.get(set).map(Vec::as_slice)).collect();
        sets.map(|sets| sets.concat())
    }

    pub fn uv_set_count(&self) -> usize {
        self.primitives().map(|primitive| primitive.vertices.uv_sets.len()).min().unwrap_or(0)
    }

    /// Where each part's vertices are in the one run.
    pub fn ranges(&self) -> Vec<std::ops::Range<usize>> {
        let mut end = 0;
        let counts = self.primitives().map(|primitive| primitive.vertices.positions.len());
        let next = |count| {
            end += count;
            end - count..end
        };
        counts.map(next).collect()
    }

    pub fn triangles(&self) -> Vec<[usize; 3]> {
        (self.primitives().zip(self.ranges()))
            .flat_map(|(part, range)| {
                part.triangles.iter().map(move |corners| corners.map(|c| range.start + c as usize))
            })
            .collect()
    }

    pub fn scale(&mut self, factor: f32) {
        let positions =
            self.parts.iter_mut().flat_map(|(_, primitive)| primitive.vertices.positions.as_flattened_mut());
        positions.for_each(|value| *value *= factor);
    }

    /// Gives every part its first UV set twice, and no other.
    pub fn repeat_first_uv_set(&mut self) {
        for sets in self.parts.iter_mut().map(|(_, primitive)| &mut primitive.vertices.uv_sets) {
            sets.truncate(1);
            sets.extend_from_within(..);
        }
    }

    pub fn remove_uv_set(&mut self, set: usize) {
        for (_, primitive) in self.parts.iter_mut().filter(|(_, primitive)| set < primitive.vertices.uv_sets.len()) {
            primitive.vertices.uv_sets.remove(set);
        }
        self.appearance.unshift_uv_sets(set + 1);
    }

    /// Removes the triangles whose corners all have a marked UV in this set, and every vertex that is then unused.
    pub fn take_marked(&mut self, set: usize, is_marked: impl Fn([f32; 2]) -> bool) -> Vec<[Vec3; 3]> {
        let mut taken = Vec::new();
        for (_, Primitive { vertices, triangles, .. }) in &mut self.parts {
            let Some(uvs) = vertices.uv_sets.get(set) else { continue };
            let marked = triangles.extract_if(.., |corners| corners.iter().all(|&c| is_marked(uvs[c as usize])));
            taken.extend(marked.map(|corners| corners.map(|corner| Vec3::from(vertices.positions[corner as usize]))));
            drop_unused(vertices, triangles);
        }
        self.parts.retain(|(_, primitive)| !primitive.triangles.is_empty());
        taken
    }
}

/// Labs puts all LODs in one file, in nodes that end with `lod0`, `lod1` and so on.
fn is_coarser_lod(name: &str) -> bool {
    let lower = name.to_ascii_lowercase();
    lower.rsplit_once("lod").and_then(|(_, level)| level.parse::<u8>().ok()).is_some_and(|level| level > 0)
}

/// Never reached for an FBX, which the scene's reader has refused by then.
#[cfg(not(feature = "fbx"))]
fn fbx_unit(_: &Path) -> Result<Option<f32>> {
    Ok(None)
}

#[cfg(feature = "fbx")]
fn fbx_unit(path: &Path) -> Result<Option<f32>> {
    if !path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("fbx")) {
        return Ok(None);
    }
    let options = ufbx::LoadOpts { ignore_all_content: true, ..Default::default() };
    let scene = ufbx::load_memory(&vatforge_core::read_file(path, vatforge_core::MAX_FILE_BYTES)?, options)
        .map_err(|error| Error::malformed(error.description.to_string()).in_file(path))?;
    Ok(Some(scene.settings.unit_meters as f32).filter(|unit| unit.is_normal()).or(Some(1.0)))
}

fn drop_unused(vertices: &mut Vertices, triangles: &mut [[u32; 3]]) {
    fn keep<T>(list: &mut Vec<T>, used: &[bool]) {
        let mut used = used.iter();
        list.retain(|_| used.next() == Some(&true));
    }
    let mut used = vec![false; vertices.positions.len()];
    triangles.as_flattened().iter().for_each(|&corner| used[corner as usize] = true);
    let kept_before = |count: &mut u32, &used: &bool| Some(std::mem::replace(count, *count + u32::from(used)));
    let numbers: Vec<u32> = used.iter().scan(0, kept_before).collect();
    triangles.as_flattened_mut().iter_mut().for_each(|corner| *corner = numbers[*corner as usize]);
    keep(&mut vertices.positions, &used);
    keep(&mut vertices.normals, &used);
    keep(&mut vertices.tangents, &used);
    vertices.uv_sets.iter_mut().for_each(|set| keep(set, &used));
    vertices.color_sets.iter_mut().for_each(|set| keep(set, &used));
}
