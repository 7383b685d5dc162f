//! Holds a LOD whose vertices may follow fewer joints than the full mesh's to what the manifest says of it.

use std::collections::{BTreeMap, BTreeSet};

use vatforge_core::{Finding, KdTree, Result, Rule, Workers, describe_length, excerpt};
use vatforge_package::manifest::{Box3, Lod};
use vatforge_package::play::{Playback, Posed, UniqueVertex, UniqueVertices};
use vatforge_package::{FrameBlend, Manifest, Package};

use crate::index_uv::{KEEP_UVS, is_stray, same_place, stray_finding};
use crate::words::{REBAKE, vertex_count};

/// Shares of the mesh's size. Vertices that are within the first in the full mesh may not be over the second in a LOD.
const TOUCHING: f32 = 1e-5;
const CRACK: f32 = 1e-3;
/// What float32 may add to a vertex's shift, as a share of its distance from the origin and of the mesh's size.
const NOISE: f32 = 1e-5;
/// More lists than this in one place are a collapsed mesh, where trying every pair would take too long.
const MOST_TEXELS_IN_PLACE: usize = 256;

/// A place of the full mesh at which the LOD has a vertex with a texel of its own.
#[derive(Default)]
struct Place {
    /// The texels that each mesh has there.
    in_full: BTreeSet<u32>,
    in_lod: BTreeMap<u32, usize>,
}

/// The same, as indices into the vertices that are played.
struct PlayedPlace {
    in_full: Vec<usize>,
    in_lod: Vec<usize>,
    /// How many of the LOD's vertices it has.
    copies: usize,
    /// For each of `in_lod`, each vertex of the full mesh that it may stand for, and the farthest that it gets from that.
    shifts: Vec<Vec<(usize, f32)>>,
    has_cracked: bool,
    has_left_bounds: bool,
}

/// Every LOD has an `influences`. Textures that cannot be read give nothing here, since another rule reports them.
pub(crate) fn examine(
    package: &Package,
    full: &UniqueVertices,
    lods: &[(&Lod, UniqueVertices)],
    workers: &Workers,
) -> Result<Vec<Finding>> {
    if lods.is_empty() || full.list.is_empty() {
        return Ok(Vec::new());
    }
    let lists = package.player(UniqueVertices::default()).and_then(|player| player.influences()).unwrap_or_default();
    let one = |(): &mut (), level: usize| {
        let (lod, own) = &lods[level];
        let lengths = own.list.iter().map(|vertex| lists.get(vertex.texel as usize).map_or(0.0, |it| it.len() as f32));
        let most = lod.influences.unwrap_or_default();
        let count = own.count_over(&lengths.collect::<Vec<_>>(), most.into());
        let cause = format!("the manifest gives it {most} influences at most, and it has more on");
        let (places, lost) = places(&package.manifest, full, own);
        let mut findings =
            Vec::from_iter(fault(Rule::IndexUv, lod, count, &cause).into_iter().chain(stray_finding(lost, &lod.file)));
        findings.extend(in_motion(package, lod, full, &places).unwrap_or_default());
        Ok(findings)
    };
    Ok(workers.run("checking LODs", lods.len(), || (), one)?.into_iter().flatten().collect())
}

fn fault(rule: Rule, lod: &Lod, count: usize, cause: &str) -> Option<Finding> {
    let message = format!("{}: {cause} {}", excerpt(&lod.file), vertex_count(count));
    (count > 0).then(|| Finding::new(rule, count, message, if rule == Rule::IndexUv { KEEP_UVS } else { REBAKE }))
}

/// Gives the places by the bits of their position, and how many of the LOD's vertices the full mesh has no twin for.
fn places(manifest: &Manifest, full: &UniqueVertices, own: &UniqueVertices) -> (BTreeMap<[u32; 3], Place>, usize) {
    let positions: Vec<[f32; 3]> = full.list.iter().map(|vertex| vertex.position.into()).collect();
    let (tree, reach) = (KdTree::new(&positions), same_place(full));
    let key = |position: [f32; 3]| position.map(|value| (value + 0.0).to_bits());
    let (mut places, mut lost) = (BTreeMap::<[u32; 3], Place>::new(), 0);
    for (vertex, &position) in full.list.iter().zip(&positions) {
        places.entry(key(position)).or_default().in_full.insert(vertex.texel);
    }
    for vertex in &own.list {
        let nearest = &full.list[tree.nearest(&vertex.position.into()) as usize];
        let place = places.entry(key(nearest.position.into())).or_default();
        let in_its_section = |&texel: &u32| manifest.section_at(texel) == manifest.section_at(vertex.texel);
        let has_twin = f64::from(nearest.position.distance(vertex.position)) <= reach
            && place.in_full.len().max(place.in_lod.len()) <= MOST_TEXELS_IN_PLACE
            && place.in_full.iter().any(in_its_section);
        if has_twin {
            *place.in_lod.entry(vertex.texel).or_default() += vertex.copies as usize;
        } else if is_stray(vertex, full, reach) {
            lost += vertex.copies as usize;
        }
    }
    places.retain(|_, place| place.in_lod.keys().any(|texel| !place.in_full.contains(texel)));
    (places, lost)
}

/// Plays both meshes' vertices at those places on every stored frame.
fn in_motion(
    package: &Package,
    lod: &Lod,
    full: &UniqueVertices,
    places: &BTreeMap<[u32; 3], Place>,
) -> Result<Vec<Finding>> {
    let manifest = &package.manifest;
    let (vertices, mut places) = played(manifest, places);
    if places.is_empty() {
        return Ok(Vec::new());
    }
    let size = Box3::around(full.list.iter().map(|vertex| vertex.position)).diagonal() as f32;
    let mut playback = Playback::new(package.player(vertices)?)?;
    for (index, clip) in manifest.clips.iter().enumerate() {
        for frame in clip.first_frame..clip.first_frame + clip.stored_frames() {
            let posed = playback.pose(index, FrameBlend { from: frame, to: frame, share: 0.0 })?;
            places.iter_mut().for_each(|place| place.add_frame(posed, &clip.bounds, size));
        }
    }
    let reach = manifest.bounds.min.into_iter().chain(manifest.bounds.max).map(f32::abs).fold(size, f32::max);
    let count = |is_wrong: &dyn Fn(&PlayedPlace) -> bool| {
        places.iter().filter(|place| is_wrong(place)).map(|place| place.copies).sum::<usize>()
    };
    let farthest = places.iter().map(PlayedPlace::shift).fold(0.0, f32::max);
    let too_far = format!(
        "it plays up to {} from the full mesh, over its stated error of {}, on",
        describe_length(farthest.into()),
        describe_length(lod.error)
    );
    let faults = [
        (Rule::IndexUv, count(&|place| f64::from(place.shift() - NOISE * reach) > lod.error), too_far.as_str()),
        (Rule::IndexUv, count(&|place| place.has_cracked), "a crack that the full mesh does not have opens at"),
        (Rule::Bounds, count(&|place| place.has_left_bounds), "the bounds leave out"),
    ];
    Ok(faults.into_iter().filter_map(|(rule, count, cause)| fault(rule, lod, count, cause)).collect())
}

/// One vertex for each texel at each place.
fn played(manifest: &Manifest, places: &BTreeMap<[u32; 3], Place>) -> (UniqueVertices, Vec<PlayedPlace>) {
    let mut all = BTreeSet::new();
    for (&key, place) in places {
        all.extend(place.in_full.iter().chain(place.in_lod.keys()).map(|&texel| (texel, key)));
    }
    let all: Vec<(u32, [u32; 3])> = all.into_iter().collect();
    let number = |(&key, place): (&[u32; 3], &Place)| {
        let index = |&texel: &u32| all.partition_point(|&other| other < (texel, key));
        let twins = |&texel: &u32| {
            let alike = place.in_full.iter().filter(|&&other| manifest.section_at(other) == manifest.section_at(texel));
            alike.map(|other| (index(other), 0.0)).collect()
        };
        PlayedPlace {
            in_full: place.in_full.iter().map(index).collect(),
            in_lod: place.in_lod.keys().map(index).collect(),
            copies: place.in_lod.values().sum(),
            shifts: place.in_lod.keys().map(twins).collect(),
            has_cracked: false,
            has_left_bounds: false,
        }
    };
    let vertex = |&(texel, key): &(u32, [u32; 3])| UniqueVertex {
        texel,
        position: key.map(f32::from_bits).into(),
        ..UniqueVertex::default()
    };
    (
        UniqueVertices { list: all.iter().map(vertex).collect(), of_vertex: Vec::new() },
        places.iter().map(number).collect(),
    )
}

impl PlayedPlace {
    fn add_frame(&mut self, posed: &Posed, bounds: &Box3, size: f32) {
        let gap = |a: usize, b: usize| posed.position(a).distance(posed.position(b));
        let spread = |vertices: &[usize]| vertices.iter().map(|&vertex| gap(vertex, vertices[0])).fold(0.0, f32::max);
        self.has_cracked |= spread(&self.in_lod) > CRACK * size && spread(&self.in_full) <= TOUCHING * size;
        for (&vertex, shifts) in self.in_lod.iter().zip(&mut self.shifts) {
            shifts.iter_mut().for_each(|(twin, shift)| *shift = shift.max(gap(vertex, *twin)));
            self.has_left_bounds |= bounds.union(Box3::around([posed.position(vertex)])) != *bounds;
        }
    }

    /// The farthest that one of the LOD's vertices gets from the twin that it follows best.
    fn shift(&self) -> f32 {
        let least = |twins: &Vec<(usize, f32)>| twins.iter().map(|twin| twin.1).fold(f32::INFINITY, f32::min);
        self.shifts.iter().map(least).fold(0.0, f32::max)
    }
}
