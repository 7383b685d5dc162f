//! An OBJ sequence as a fluid or as particles.

use std::collections::BTreeMap;
use std::path::Path;

use vatforge_core::{Finding, MAX_FILE_BYTES, Result, Rule, Severity, hash_bytes, read_file};

use super::mesh::{self, Mesh};
use super::{materials, text};
use crate::cache::sampled::Scope;
use crate::cache::sequence::Sequence;
use crate::cache::transient::{Chooser, Cloud, Faces, Look, Parsed, Placing, Values, read_sequence};
use crate::cache::{CacheOptions, UpAxis};
use crate::simulation::{Kind, Simulation, Snapshot};
use crate::{Part, SceneData};

/// What a file says beside its geometry.
#[derive(Default)]
struct Head {
    unit: Option<f64>,
    libraries: Vec<String>,
    material_names: Vec<String>,
    has_points_only: bool,
}

pub(crate) fn read(path: &Path, options: &CacheOptions, kind: Kind) -> Result<Option<SceneData>> {
    let sequence = Sequence::around(path)?.unwrap_or_else(|| Sequence::of_one(path));
    let is_chosen = Chooser::new(options).judge([sequence.name.as_str()]).is_wanted();
    let mut all = read_sequence(&sequence, path, options, |file| parse(file, kind, &sequence.name, is_chosen))?;
    let mut notes = Vec::from_iter(sequence.note_gaps());
    let fps = options.frame_rate("an OBJ sequence", &mut notes);
    let bare = all.extras.iter().filter(|head| head.has_points_only && kind == Kind::Surface).count();
    if bare > 0 {
        let message = format!("{bare} of the files have vertices but no faces, so nothing is drawn on their frames");
        let fix = "export those frames again, and let the export finish";
        notes.push(Finding::new(Rule::DroppedGeometry, bare, message, fix).with_severity(Severity::Warning));
    }
    let unit = all.extras.iter().find_map(|head| head.unit);
    if unit.or(options.unit).is_none() {
        let fix = "if it is in another unit, pass --cache-unit, such as --cache-unit 1mm or --cache-unit 1cm";
        notes.push(Finding::new(Rule::CacheAssumption, 1, "the OBJ states no unit, so metres were assumed", fix));
    }
    // Each frame may have a library of its own, of which only the first to have each material is needed.
    let mut libraries = BTreeMap::new();
    all.extras.iter().for_each(|head| {
        head.material_names.iter().for_each(|name| _ = libraries.entry(name).or_insert(&head.libraries))
    });
    let used = Mesh {
        libraries: libraries.into_values().flatten().cloned().collect(),
        material_names: all.catalog.materials.iter().map(ToString::to_string).collect(),
        ..Mesh::default()
    };
    let appearance = materials::read(path, &used, &mut all.source.side_files).finish(&mut notes);
    let simulation = Simulation::new(kind, sequence.files.iter().map(|(number, _)| number / fps).collect(), all.spool);
    let Some(mut scene) = all.catalog.finish(simulation, sequence.name.clone(), options)? else { return Ok(None) };
    scene.notes.extend(notes);
    let root = options.to_gltf_space(unit.unwrap_or(1.0), UpAxis::Y);
    Ok(Some(SceneData { root, appearance, sources: vec![all.source], ..scene }))
}

fn parse(path: &Path, kind: Kind, name: &str, is_chosen: bool) -> Result<Parsed<Head>> {
    let bytes = read_file(path, MAX_FILE_BYTES)?;
    let Mesh { polygons, unit, libraries, material_names, point_colors, .. } = mesh::parse(&text::decode(&bytes)?)?;
    let mut parsed = Parsed { hash: hash_bytes(&bytes), ..Parsed::default() };
    let has_points_only = polygons.faces.is_empty() && !polygons.points.is_empty();
    if kind == Kind::Surface {
        material_names.iter().for_each(|name| _ = parsed.catalog.material(name));
        polygons
            .into_parts(0, None)?
            .iter()
            .try_for_each(|part| faces(part).add_to(&Placing::IN_PLACE, &mut parsed.snapshot))?;
    } else {
        let mut is_loose = vec![true; polygons.points.len()];
        polygons.corners.items().iter().for_each(|corner| is_loose[corner.point as usize] = false);
        parsed.catalog.skip("polygons", polygons.faces.len());
        let triples = point_colors.iter().map(|color| color.unwrap_or([1.0; 3])).collect();
        let cloud = Cloud {
            points: polygons.points,
            chosen: Some((0..).zip(is_loose).filter_map(|(point, is_loose)| is_loose.then_some(point)).collect()),
            look: Look { colors: Some(Values { scope: Scope::Point, triples }), ..Look::default() },
            ..Cloud::default()
        };
        cloud.add_to(0, &Placing::IN_PLACE, &mut parsed.snapshot)?;
    }
    if !parsed.snapshot.positions.is_empty() {
        parsed.catalog.add_object(name, is_chosen);
    }
    Ok(Parsed { extra: Head { unit, libraries, material_names, has_points_only }, ..parsed })
}

fn faces(Part { geometry, material, .. }: &Part) -> Faces {
    let vertices = &geometry.vertices;
    let of_points = |triples| Values { scope: Scope::Point, triples };
    let material = material.map_or(Snapshot::NO_MATERIAL, |material| material as u32);
    Faces {
        points: vertices.positions.clone(),
        sizes: vec![3; geometry.triangles.len()],
        corner_points: geometry.triangles.concat(),
        materials: vec![Some(material); geometry.triangles.len()],
        look: Look {
            normals: Some(of_points(vertices.normals.clone())),
            uvs: vertices.uv_sets.first().map(|uvs| of_points(uvs.iter().map(|&[u, v]| [u, 1.0 - v, 0.0]).collect())),
            colors: vertices
                .color_sets
                .first()
                .map(|all| of_points(all.iter().map(|&[r, g, b, _]| [r, g, b]).collect())),
            ..Look::default()
        },
        ..Faces::default()
    }
}
