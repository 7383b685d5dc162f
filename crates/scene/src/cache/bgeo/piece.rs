//! What is kept of one piece as the frames go by.

use std::sync::Arc;

use glam::{DVec3, Vec3};
use vatforge_bgeo::{Mesh, Owner, Piece, Values};
use vatforge_core::{Error, Result, excerpt};

use super::cusps::corner_normals;
use super::frame::{Fingerprint, hash_triples};
use super::motion::Motion;
use super::spooled::{Shelf, Spooled};
use crate::cache::attributes::{check_scope, check_width, usable};
use crate::cache::changing_topology;
use crate::cache::frames::Store;
use crate::cache::sampled::{Attribute, Change, FaceKind, SampledMesh, Scope, Stream};

const ATTRIBUTE_NAMES: [&str; 4] = ["N", "uv", "Cd", "Alpha"];
const NORMALS: usize = 0;

pub(super) struct PieceTrack {
    pub name: Option<Arc<str>>,
    pub is_packed: bool,
    pub is_known_by_order: bool,
    pub outer: FaceKind,
    faces: Faces,
    /// The number of the first frame that has it.
    first_frame: f64,
    pub last_sample: usize,
    points: Spooled,
    /// A packed piece has none, and neither has a mesh that lacks them on any frame.
    velocities: Option<Spooled>,
    /// In the order of [`ATTRIBUTE_NAMES`].
    attributes: [Option<AttributeTrack>; 4],
    /// The attributes that the user wants carried to the material, each with its components.
    carried: Vec<Option<(usize, AttributeTrack)>>,
    pub motion: Motion,
    /// Each sample at which it appears or disappears. It is not there before the first.
    switches: Vec<usize>,
    /// Why it cannot be baked.
    pub fault: Option<Error>,
}

/// What is kept of a piece's first mesh.
struct Faces {
    hash: u64,
    sizes: Vec<u32>,
    corner_points: Vec<u32>,
    source_points: Vec<u32>,
    kinds: Vec<FaceKind>,
    face_kinds: Vec<Option<usize>>,
}

struct AttributeTrack {
    owner: Owner,
    count: usize,
    values: Spooled,
}

/// The values of one attribute on one frame.
#[derive(Clone, Copy)]
struct Found<'a> {
    owner: Owner,
    values: &'a [[f32; 3]],
}

/// A mesh's attributes. One that it lacks may come from the packed primitive, as one value for all of it.
fn attributes<'a>(piece: &'a Piece) -> [Option<Found<'a>>; 4] {
    let (mesh, packing) = (&piece.mesh, &piece.packing);
    let own = |values: &'a Option<Values>| {
        values.as_ref().map(|values| Found { owner: values.owner, values: &values.triples })
    };
    let given = |value: &'a Option<[f32; 3]>| {
        value.is_some().then_some(Found { owner: Owner::Detail, values: value.as_slice() })
    };
    [
        own(&mesh.normals),
        own(&mesh.uvs),
        own(&mesh.colors).or(given(&packing.color)),
        own(&mesh.alphas).or(given(&packing.alpha)),
    ]
}

impl Faces {
    fn of(mesh: &Mesh, hash: u64) -> Self {
        let (kinds, face_kinds) = mesh.face_kinds();
        Self {
            hash,
            sizes: mesh.face_sizes.clone(),
            corner_points: mesh.corner_points.clone(),
            source_points: mesh.source_points.clone(),
            kinds: kinds.into_iter().map(|kind| FaceKind { material: kind.material, labels: kind.labels }).collect(),
            face_kinds: face_kinds.into_iter().map(Some).collect(),
        }
    }
}

impl PieceTrack {
    pub fn new(piece: &Piece, fingerprint: &Fingerprint, first_frame: f64) -> Self {
        let packing = &piece.packing;
        let start = |Found { owner, values }| AttributeTrack { owner, count: values.len(), values: Spooled::default() };
        Self {
            name: packing.name.clone(),
            is_packed: !packing.key.is_empty(),
            is_known_by_order: packing.is_known_by_order,
            outer: FaceKind { material: packing.material.clone(), labels: packing.labels.clone() },
            faces: Faces::of(&piece.mesh, fingerprint.faces),
            first_frame,
            last_sample: 0,
            points: Spooled::default(),
            velocities: packing.key.is_empty().then(Spooled::default),
            attributes: attributes(piece).map(|found| found.map(start)),
            carried: Vec::new(),
            motion: Motion::default(),
            switches: Vec::new(),
            fault: None,
        }
    }

    pub fn show(&mut self, sample: usize, is_shown: bool) {
        if is_shown != (self.switches.len() % 2 == 1) {
            self.switches.push(sample);
        }
    }

    /// A way in which a later frame differs that cannot be baked.
    pub fn change(&self, piece: &Piece, fingerprint: &Fingerprint, number: f64) -> Option<Error> {
        let (mesh, first) = (&piece.mesh, self.first_frame);
        if fingerprint.faces != self.faces.hash {
            let counts = [
                ("points", mesh.points.len(), self.faces.source_points.len()),
                ("faces", mesh.face_sizes.len(), self.faces.sizes.len()),
            ];
            let change = match counts.into_iter().find(|(_, now, before)| now != before) {
                Some((kind, now, before)) => format!("it has {now} {kind}, and frame {first} has {before}"),
                None => format!("its faces join other points than in frame {first}"),
            };
            return Some(changing_topology(number, &change));
        }
        let now = attributes(piece);
        let differs =
            |&index: &usize| now[index].map(|it| it.owner) != self.attributes[index].as_ref().map(|it| it.owner);
        let name = ATTRIBUTE_NAMES[(NORMALS + 1..now.len()).find(differs)?];
        Some(Error::new(
            format!("between frames {first} and {number}, the attribute {name} comes, goes or changes its class"),
            format!("give every frame the same {name}, or delete it"),
        ))
    }

    pub fn record(&mut self, shelf: &mut Shelf, sample: usize, piece: &Piece, fingerprint: &Fingerprint) -> Result<()> {
        self.motion.record(sample, &piece.packing)?;
        self.points.record(shelf, sample, fingerprint.points, || piece.mesh.points.clone())?;
        self.record_velocities(shelf, sample, &piece.mesh)?;
        for ((slot, now), hash) in self.attributes.iter_mut().zip(attributes(piece)).zip(fingerprint.attributes) {
            let (Some(track), Some(Found { owner, values })) = (slot.as_mut(), now) else {
                // Only normals get here when they come and go, and they can be computed instead.
                *slot = None;
                continue;
            };
            if owner != track.owner {
                *slot = None;
                continue;
            }
            let hash = if owner == Owner::Detail { hash_triples(values) } else { hash };
            // A collapsed face has a normal of NaN.
            track.values.record(shelf, sample, hash, || usable(values))?;
        }
        Ok(())
    }

    /// A frame that lacks an attribute keeps the values of the frames around it.
    pub fn record_carried(&mut self, shelf: &mut Shelf, sample: usize, mesh: &Mesh, names: &[String]) -> Result<()> {
        self.carried.resize_with(names.len(), || None);
        for (slot, name) in self.carried.iter_mut().zip(names) {
            let Some((size, Values { owner, triples })) = mesh.values(name)? else { continue };
            check_width(name, size).and_then(|()| check_scope(name, scope(owner)))?;
            let start = || (size, AttributeTrack { owner, count: triples.len(), values: Spooled::default() });
            let (_, track) = slot.get_or_insert_with(start);
            if owner != track.owner {
                let cause = format!("the attribute {} changes its class", excerpt(name));
                return Err(Error::new(cause, "make it a point attribute on every frame"));
            }
            track.values.record(shelf, sample, hash_triples(&triples), || usable(&triples))?;
        }
        Ok(())
    }

    fn record_velocities(&mut self, shelf: &mut Shelf, sample: usize, mesh: &Mesh) -> Result<()> {
        let Some(track) = &mut self.velocities else { return Ok(()) };
        let Some(found) = mesh.detail.floats_on(Owner::Point, "v")? else {
            self.velocities = None;
            return Ok(());
        };
        let values: Vec<_> = mesh.source_points.iter().map(|&point| found.triple(point as usize)).collect();
        let values = usable(&values);
        track.record(shelf, sample, hash_triples(&values), || values)
    }

    pub fn visibility(&self, times: &[f64]) -> Vec<(f64, bool)> {
        let mut steps = Vec::from_iter((self.switches.first() != Some(&0)).then_some((times[0], false)));
        steps.extend(self.switches.iter().enumerate().map(|(count, &sample)| (times[sample], count % 2 == 0)));
        steps
    }

    pub fn into_mesh(self, store: &Arc<Store>, times: &Arc<[f64]>) -> Result<SampledMesh> {
        let Faces { sizes, corner_points, source_points, kinds, face_kinds, .. } = self.faces;
        let positions = about(self.motion.pivot, self.points.into_stream(store, times, source_points.len()));
        let played = |track: AttributeTrack| Attribute {
            scope: scope(track.owner),
            stream: track.values.into_stream(store, times, track.count),
        };
        let [mut normals, uvs, colors, alphas] = self.attributes.map(|track| track.map(played));
        let carried = self.carried.into_iter().map(|found| found.map(|(size, track)| (size, played(track)))).collect();
        // The creases of a mesh that bends come and go, so it is left smooth.
        if normals.is_none() && !positions.moves() {
            let values = corner_normals(&positions.first()?, &sizes, &corner_points);
            let changes = vec![Change { sample: 0, address: 0 }];
            let stream = Stream { times: times.clone(), changes, read: Arc::new(move |_| Ok(values.clone())) };
            normals = Some(Attribute { scope: Scope::Corner, stream });
        }
        let velocities = self.velocities.map(|track| track.into_stream(store, times, source_points.len()));
        let source_points = Some(source_points);
        Ok(SampledMesh {
            positions,
            velocities,
            source_points,
            face_sizes: sizes,
            corner_points,
            kinds,
            face_kinds,
            normals,
            uvs,
            colors,
            alphas,
            carried,
        })
    }
}

pub(super) fn scope(owner: Owner) -> Scope {
    match owner {
        Owner::Vertex => Scope::Corner,
        Owner::Point => Scope::Point,
        Owner::Primitive => Scope::Face,
        Owner::Detail => Scope::Mesh,
    }
}

/// The same points, measured from a pivot.
fn about(pivot: DVec3, points: Stream) -> Stream {
    if pivot == DVec3::ZERO {
        return points;
    }
    let (read, shift) = (points.read, move |point: [f32; 3]| (Vec3::from(point).as_dvec3() - pivot).as_vec3().into());
    Stream { read: Arc::new(move |address| Ok(read(address)?.into_iter().map(shift).collect())), ..points }
}
