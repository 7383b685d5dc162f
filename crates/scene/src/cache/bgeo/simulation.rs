//! Houdini's geometry as a fluid or as particles.

use std::path::Path;

use glam::Quat;
use vatforge_bgeo::{Detail, Geometry, MAX_BYTES, Numbers, Owner, Piece};
use vatforge_core::{Result, hash_bytes, read_file};

use super::frame_rate;
use super::piece::scope;
use crate::SceneData;
use crate::cache::attributes::check_width;
use crate::cache::sequence::Sequence;
use crate::cache::transient::{Catalog, Chooser, Cloud, Faces, Look, Parsed, Placing, Values, read_sequence};
use crate::cache::{CacheOptions, UpAxis};
use crate::simulation::{Kind, Simulation, Snapshot};

pub(crate) fn read(path: &Path, options: &CacheOptions, kind: Kind) -> Result<Option<SceneData>> {
    let sequence = Sequence::around(path)?.unwrap_or_else(|| Sequence::of_one(path));
    let reader = Reader { name: &sequence.name, chooser: Chooser::new(options), attributes: &options.attributes };
    let all = read_sequence(&sequence, path, options, |file| reader.parse(file, kind))?;
    let mut notes = Vec::from_iter(sequence.note_gaps());
    let fps = frame_rate(&sequence, &all.extras, options, &mut notes);
    let simulation = Simulation::new(kind, sequence.files.iter().map(|(number, _)| number / fps).collect(), all.spool);
    let Some(mut scene) = all.catalog.finish(simulation, sequence.name.clone(), options)? else { return Ok(None) };
    scene.notes.extend(notes);
    Ok(Some(SceneData { root: options.to_gltf_space(1.0, UpAxis::Y), sources: vec![all.source], ..scene }))
}

struct Reader<'a> {
    /// What the geometry that is not packed is called.
    name: &'a str,
    chooser: Chooser,
    attributes: &'a [String],
}

impl Reader<'_> {
    /// Also gives the time that the file states.
    fn parse(&self, path: &Path, kind: Kind) -> Result<Parsed<Option<f64>>> {
        let bytes = read_file(path, MAX_BYTES as u64)?;
        vatforge_gltf::refuse_placeholder(&bytes)?;
        let geometry = Geometry::parse(&bytes)?;
        let mut parsed = Parsed { hash: hash_bytes(&bytes), extra: geometry.time, ..Parsed::default() };
        let Parsed { snapshot, catalog, .. } = &mut parsed;
        let (contents, loose) = (geometry.unpack()?, geometry.detail.loose_points());
        contents.skipped.iter().for_each(|(what, &count)| catalog.skip(what, count));
        if kind == Kind::Surface {
            catalog.skip("loose points", loose.len());
            contents.pieces.iter().try_for_each(|piece| self.add_piece(piece, catalog, snapshot))?;
        } else if !loose.is_empty() {
            catalog.skip("polygons", contents.pieces.iter().map(|piece| piece.mesh.face_sizes.len()).sum());
            catalog.attributes.extend(geometry.detail.numeric_names().map(str::to_owned));
            catalog.add_object(self.name, self.chooser.judge([self.name]).is_wanted());
            self.cloud(&geometry.detail, loose)?.add_to(0, &Placing::IN_PLACE, snapshot)?;
        }
        Ok(parsed)
    }

    fn add_piece(&self, Piece { mesh, packing }: &Piece, catalog: &mut Catalog, out: &mut Snapshot) -> Result<()> {
        let name = packing.name.as_deref().unwrap_or(self.name);
        let outer = || packing.labels.iter().map(|label| &**label).chain([name]);
        let (kinds, face_kinds) = mesh.face_kinds();
        let mut materials = Vec::new();
        for kind in &kinds {
            let labels = || outer().chain(kind.labels.iter().map(|label| &**label));
            let is_chosen = self.chooser.judge(labels()).is_wanted() && !packing.is_hidden;
            catalog.add_labels(labels());
            catalog.add_object(name, is_chosen);
            let material = kind.material.as_ref().or(packing.material.as_ref());
            materials.push(is_chosen.then(|| material.map_or(Snapshot::NO_MATERIAL, |name| catalog.material(name))));
        }
        catalog.attributes.extend(mesh.detail.numeric_names().map(str::to_owned));
        let own = |values: vatforge_bgeo::Values| Values { scope: scope(values.owner), triples: values.triples };
        let given = |value: Option<[f32; 3]>| Some(Values { scope: scope(Owner::Detail), triples: vec![value?] });
        let named = |name: &str| Ok(mesh.values(name)?.map(|(size, values)| (size, own(values))));
        let look = Look {
            velocities: named("v")?.filter(|(size, _)| *size == 3).map(|(_, values)| values),
            normals: mesh.normals.clone().map(own),
            uvs: mesh.uvs.clone().map(own),
            colors: mesh.colors.clone().map(own).or(given(packing.color)),
            alphas: mesh.alphas.clone().map(own).or(given(packing.alpha)),
            attributes: self.carried(named)?,
        };
        let faces = Faces {
            points: mesh.points.clone(),
            sizes: mesh.face_sizes.clone(),
            corner_points: mesh.corner_points.clone(),
            is_clockwise: true,
            is_flat: false,
            materials: face_kinds.into_iter().map(|kind| materials[kind]).collect(),
            look,
        };
        faces.add_to(&Placing { matrix: packing.transform.as_affine3a(), ..Placing::IN_PLACE }, out)
    }

    fn carried(&self, named: impl Fn(&str) -> Result<Option<(usize, Values)>>) -> Result<Vec<Option<(usize, Values)>>> {
        let narrow = |name: &String| named(name)?.map(|found| check_width(name, found.0).map(|()| found)).transpose();
        self.attributes.iter().map(narrow).collect()
    }

    fn cloud(&self, detail: &Detail, loose: Vec<u32>) -> Result<Cloud> {
        let numbers = |name: &str| {
            detail
                .floats_on(Owner::Point, name)?
                .map_or_else(|| detail.floats_on(Owner::Detail, name), |found| Ok(Some(found)))
        };
        let values = |numbers: Numbers<f32>| {
            let triples = (0..numbers.values.len() / numbers.size).map(|element| numbers.triple(element)).collect();
            (numbers.size, Values { scope: scope(numbers.owner), triples })
        };
        let named = |name: &str| numbers(name).map(|found| found.map(values));
        let sized = |name, least: usize| named(name).map(|found| Some(found.filter(|(size, _)| *size >= least)?.1));
        let ids = detail.doubles_on(Owner::Point, "id")?.filter(|ids| ids.size == 1);
        let turns = detail.floats_on(Owner::Point, "orient")?.filter(|turns| turns.size == 4);
        Ok(Cloud {
            points: detail.points.clone(),
            chosen: Some(loose),
            ids: ids.iter().flat_map(|ids| &ids.values).map(|&id| id as i64).collect(),
            orientations: turns.iter().flat_map(|turns| turns.values.chunks(4)).map(Quat::from_slice).collect(),
            radii: sized("pscale", 1)?,
            widths: sized("width", 1)?,
            scales: sized("scale", 3)?,
            ages: sized("age", 1)?,
            look: Look {
                colors: sized("Cd", 3)?,
                alphas: sized("Alpha", 1)?,
                attributes: self.carried(named)?,
                ..Look::default()
            },
        })
    }
}
