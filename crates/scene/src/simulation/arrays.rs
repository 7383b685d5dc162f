//! A simulation's frames, handed over by a program.

use std::collections::{BTreeMap, BTreeSet};

use glam::{Quat, Vec3};
use vatforge_core::{Context, Error, Hasher, Result};

use super::{Carried, Kind, Simulation, Snapshot, Snapshots};
use crate::cache::{CacheOptions, Reading, missing_attribute};
use crate::{Scene, SceneData, SourceFile};

/// One frame of a fluid or of particles, in metres, Y up and right-handed. Start from [`Default`].
///
/// Every list but `triangles` is empty, or has an entry for each position.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct SimulationFrame {
    /// A frame may have none.
    pub positions: Vec<[f32; 3]>,
    /// A fluid's triangles: indices of points, anticlockwise from the front.
    pub triangles: Vec<[u32; 3]>,
    /// Without them, a fluid is smooth.
    pub normals: Vec<[f32; 3]>,
    /// A fluid's texture coordinates. V counts from the top.
    pub uvs: Vec<[f32; 2]>,
    /// In metres a second. A fluid follows them from one frame to the next.
    pub velocities: Vec<[f32; 3]>,
    /// Linear red, green and blue, and opacity.
    pub colors: Vec<[f32; 4]>,
    /// The number that each particle keeps for its whole life.
    pub ids: Vec<i64>,
    /// Half the side of each particle's card, or the scale of its mesh.
    pub radii: Vec<f32>,
    /// Quaternions `(x, y, z, w)` that turn each particle's mesh.
    pub orientations: Vec<[f32; 4]>,
    /// From 1 to 3 numbers for each point, by name. Those that the bake's `attributes` name reach the material.
    pub attributes: BTreeMap<String, Vec<f32>>,
}

struct Frames {
    all: Vec<SimulationFrame>,
    carried: Vec<String>,
}

/// Unless the options say otherwise, it is a fluid if any frame has triangles. `name` stands for a file's name.
pub fn read_frames(
    name: &str,
    clip_name: String,
    fps: f64,
    all: Vec<SimulationFrame>,
    options: &CacheOptions,
) -> Result<Scene> {
    if !(fps.is_finite() && fps > 0.0) || all.is_empty() {
        return Err(Error::new(
            format!("it has {} frames at {fps} fps", all.len()),
            "give some frames, and a rate above 0",
        ));
    }
    let kind = match options.reading {
        Reading::As(kind) => kind,
        _ if all.iter().any(|frame| !frame.triangles.is_empty()) => Kind::Surface,
        _ => Kind::Particles,
    };
    let known: BTreeSet<String> = all.iter().flat_map(|frame| frame.attributes.keys().cloned()).collect();
    if let Some(missing) = options.attributes.iter().find(|name| !known.contains(*name)) {
        return Err(missing_attribute(missing, &known));
    }
    let mut hasher = Hasher::default();
    hasher.update(&fps.to_le_bytes());
    all.iter().for_each(|frame| frame.hash(&mut hasher));
    let times = (0..all.len()).map(|frame| frame as f64 / fps).collect();
    let simulation = Simulation::new(kind, times, Frames { all, carried: options.attributes.clone() });
    let sources = vec![SourceFile { name: name.into(), hash: hasher.finish(), side_files: Vec::new() }];
    Scene::new(SceneData { sources, ..simulation.into_scene(clip_name) })
}

impl SimulationFrame {
    fn hash(&self, hasher: &mut Hasher) {
        let triples = [&self.positions, &self.normals, &self.velocities].map(|list| list.as_flattened());
        let others =
            [self.uvs.as_flattened(), self.colors.as_flattened(), self.orientations.as_flattened(), &self.radii];
        for floats in triples.into_iter().chain(others).chain(self.attributes.values().map(Vec::as_slice)) {
            crate::cache::hash_floats(hasher, floats);
        }
        hasher.update(&self.triangles.as_flattened().iter().flat_map(|index| index.to_le_bytes()).collect::<Vec<_>>());
        hasher.update(&self.ids.iter().flat_map(|id| id.to_le_bytes()).collect::<Vec<_>>());
        hasher.update(format!("{:?}", self.attributes.keys()).as_bytes());
    }

    fn carried(&self, name: &str) -> Result<Carried> {
        let Some(numbers) = self.attributes.get(name).filter(|numbers| !numbers.is_empty()) else {
            return Ok(Carried::default());
        };
        let points = self.positions.len();
        let components = (1..=3).find(|components| components * points == numbers.len()).ok_or_else(|| {
            Error::new(
                format!("it has {} numbers", numbers.len()),
                format!("give 1, 2 or 3 for each of the {points} points"),
            )
        })?;
        let triple =
            |value: &[f32]| Vec3::from_array(std::array::from_fn(|part| value.get(part).copied().unwrap_or(0.0)));
        Ok(Carried { components, values: numbers.chunks(components).map(triple).collect() })
    }
}

impl Snapshots for Frames {
    fn read(&self, sample: usize) -> Result<Snapshot> {
        fn converted<A: Copy, B: From<A>>(list: &[A]) -> Vec<B> {
            list.iter().map(|&item| item.into()).collect()
        }
        let frame = &self.all[sample];
        let carried =
            |name: &String| frame.carried(name).at(format_args!("frame {} of {}, {name}", sample + 1, self.all.len()));
        Ok(Snapshot {
            positions: converted(&frame.positions),
            velocities: converted(&frame.velocities),
            colors: converted(&frame.colors),
            attributes: self.carried.iter().map(carried).collect::<Result<_>>()?,
            triangles: frame.triangles.clone(),
            normals: converted(&frame.normals),
            uvs: converted(&frame.uvs),
            ids: frame.ids.clone(),
            radii: frame.radii.iter().map(|radius| radius.abs()).collect(),
            orientations: frame.orientations.iter().copied().map(Quat::from_array).collect(),
            ..Snapshot::default()
        })
    }
}
