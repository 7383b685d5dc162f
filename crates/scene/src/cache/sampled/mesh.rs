//! Turns a mesh of fixed faces and sampled attributes into geometry.

use std::hash::Hash;
use std::sync::Arc;

use foldhash::HashMap;
use vatforge_core::Result;

use super::Stream;
use super::playback::{ColorPlayback, PointPlayback, Split, StoredNormals};
use crate::cache::polygons::{Corner, Face, Polygons};
use crate::{AttributeBinding, ColorBinding, Geometry, PointAttributes, VertexCache, limits};

/// Normals that stay within a tenth of a degree of each other share a texel.
const NORMAL_STEPS: f32 = 1024.0;
const COLOR_STEPS: f32 = 16384.0;
/// A UV that moves less than this stays within a texel of any texture.
const UV_NOISE: f32 = 1e-4;

/// What an attribute has a value for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(in crate::cache) enum Scope {
    Mesh,
    Face,
    Point,
    Corner,
}

/// Its stream has as many values as its scope asks for, and all are finite.
#[derive(Debug, Clone)]
pub(in crate::cache) struct Attribute {
    pub scope: Scope,
    pub stream: Stream,
}

/// What a face is drawn with, and what `--include` knows it by.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub(in crate::cache) struct FaceKind {
    pub material: Option<Arc<str>>,
    pub labels: Vec<Arc<str>>,
}

/// Every index is in range.
pub(in crate::cache) struct SampledMesh {
    pub positions: Stream,
    /// One for each point, in units a second.
    pub velocities: Option<Stream>,
    /// The file's number for each point, if that is not its place in the stream.
    pub source_points: Option<Vec<u32>>,
    pub face_sizes: Vec<u32>,
    /// The corners of each face run clockwise.
    pub corner_points: Vec<u32>,
    pub kinds: Vec<FaceKind>,
    /// A face without a kind is not drawn.
    pub face_kinds: Vec<Option<usize>>,
    pub normals: Option<Attribute>,
    pub uvs: Option<Attribute>,
    pub colors: Option<Attribute>,
    pub alphas: Option<Attribute>,
    /// For each attribute that the user wants carried to the material, its components and values if the mesh has it.
    pub carried: Vec<Option<(usize, Attribute)>>,
}

/// A mesh that can be put on any number of nodes.
#[derive(Clone)]
pub(in crate::cache) struct BuiltMesh {
    pub(super) parts: Vec<(FaceKind, Geometry)>,
    /// The first and last time of anything in it that changes.
    pub(super) span: Option<[f64; 2]>,
    pub(super) is_translucent: bool,
    pub(super) has_moving_uvs: bool,
}

/// One corner's face, point and own number in the file.
#[derive(Clone, Copy)]
pub(in crate::cache) struct Place {
    pub face: u32,
    pub point: u32,
    pub corner: u32,
}

impl Scope {
    /// Which of an attribute's values is at a place.
    pub fn index(self, place: Place) -> u32 {
        match self {
            Self::Mesh => 0,
            Self::Face => place.face,
            Self::Point => place.point,
            Self::Corner => place.corner,
        }
    }
}

impl Attribute {
    fn index(&self, place: Place) -> u32 {
        self.scope.index(place)
    }

    /// Whether any of its values, at any time, passes a test that is also given that element's first value.
    fn ever(&self, test: impl Fn(&[f32; 3], &[f32; 3]) -> bool) -> Result<bool> {
        let first = self.stream.first()?;
        for values in self.stream.all() {
            if values?.iter().zip(&first).any(|(value, first)| test(value, first)) {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// Numbers the places so that those with equal keys have one number. Gives those, and the first place of each.
fn classes<K: Hash + Eq>(places: &[Place], key: impl Fn(Place) -> K) -> (Vec<u32>, Vec<Place>) {
    let (mut known, mut firsts) = (HashMap::default(), Vec::new());
    let number = |&place: &Place| {
        *known.entry(key(place)).or_insert_with(|| {
            firsts.push(place);
            firsts.len() as u32 - 1
        })
    };
    (places.iter().map(number).collect(), firsts)
}

impl SampledMesh {
    pub fn build(self) -> Result<BuiltMesh> {
        limits::check(self.corner_points.len(), 3 * limits::TRIANGLES, "face corners")?;
        let places = self.places();
        let mut points = self.positions.first()?;
        let mut playback = PointPlayback {
            positions: self.positions.clone(),
            point_count: points.len(),
            normals: None,
            velocities: self.velocities.clone(),
        };
        let mut corner_points: Vec<u32> = places.iter().map(|place| place.point).collect();
        let mut source_points = self.source_points.clone().unwrap_or_else(|| (0..points.len() as u32).collect());
        let mut stream_points: Vec<u32> = (0..points.len() as u32).collect();
        if let Some(normals) = self.normals.as_ref().filter(|normals| normals.stream.moves()) {
            let histories =
                if normals.scope == Scope::Point { Vec::new() } else { normals.stream.histories(NORMAL_STEPS)? };
            let firsts;
            (corner_points, firsts) = classes(&places, |at| (at.point, histories.get(normals.index(at) as usize)));
            points = firsts.iter().map(|place| points[place.point as usize]).collect();
            stream_points = firsts.iter().map(|place| place.point).collect();
            source_points = firsts.iter().map(|place| source_points[place.point as usize]).collect();
            let splits = firsts.into_iter().map(|at| Split { point: at.point, normal: normals.index(at) }).collect();
            playback.normals = Some(StoredNormals { stream: normals.stream.clone(), splits });
        }
        let moves = self.positions.moves() || playback.normals.is_some();
        let cache = moves.then(|| Arc::new(playback) as Arc<dyn VertexCache>);
        let colors_move = self.colors.iter().chain(&self.alphas).any(|attribute| attribute.stream.moves());
        let colors = (colors_move || self.alphas.is_some()).then(|| self.color_binding(&places)).transpose()?;

        let (mut parts, carried) = (Vec::new(), PointAttributes::of(self.carried.clone()));
        for part in self.polygons(points, &places, &corner_points)?.into_colored_parts(0, cache, colors)? {
            let mut geometry = Arc::unwrap_or_clone(part.geometry);
            let entries = || geometry.source_points.iter().map(|&point| stream_points[point as usize]).collect();
            geometry.attributes = carried.clone().map(|values| AttributeBinding { values, entries: entries() });
            geometry.source_points.iter_mut().for_each(|point| *point = source_points[*point as usize]);
            if !colors_move {
                geometry.freeze_colors()?;
            }
            parts.push((self.kinds[part.material.unwrap_or(0)].clone(), geometry));
        }
        let has_moved = |uv: &[f32; 3], first: &[f32; 3]| (0..2).any(|axis| (uv[axis] - first[axis]).abs() > UV_NOISE);
        let moving_uvs = self.uvs.as_ref().filter(|uvs| uvs.stream.moves());
        Ok(BuiltMesh {
            parts,
            span: self.span(),
            is_translucent: self.alphas.as_ref().map_or(Ok(false), |alphas| alphas.ever(|alpha, _| alpha[0] < 1.0))?,
            has_moving_uvs: moving_uvs.map_or(Ok(false), |uvs| uvs.ever(has_moved))?,
        })
    }

    /// The faces that are drawn, each with its kind, its number and where its corners are.
    fn drawn_faces(&self) -> impl Iterator<Item = (usize, u32, std::ops::Range<u32>)> {
        let mut end = 0;
        (0..).zip(&self.face_sizes).zip(&self.face_kinds).filter_map(move |((face, &size), &kind)| {
            end += size;
            Some((kind?, face, end - size..end))
        })
    }

    /// Every corner that is drawn, counter-clockwise from its face's first.
    fn places(&self) -> Vec<Place> {
        let mut places = Vec::with_capacity(self.corner_points.len());
        for (_, face, corners) in self.drawn_faces() {
            let reversed = corners.clone().take(1).chain(corners.skip(1).rev());
            places.extend(reversed.map(|corner| Place { face, point: self.corner_points[corner as usize], corner }));
        }
        places
    }

    /// Each face has its kind in place of a material, so that each kind becomes a part.
    fn polygons(&self, points: Vec<[f32; 3]>, places: &[Place], corner_points: &[u32]) -> Result<Polygons> {
        let first = |attribute: &Option<Attribute>| attribute.as_ref().map_or(Ok(Vec::new()), |it| it.stream.first());
        let (normals, uvs, colors) = (first(&self.normals)?, first(&self.uvs)?, first(&self.colors)?);
        let mut corners = places.iter().zip(corner_points).map(|(&place, &point)| {
            let pick = |attribute: &Option<Attribute>, values: &[[f32; 3]]| {
                attribute.as_ref().map(|attribute| values[attribute.index(place) as usize])
            };
            let uv = pick(&self.uvs, &uvs).map(|[u, v, _]| [u, v]);
            Corner { point, uv, normal: pick(&self.normals, &normals), color: pick(&self.colors, &colors) }
        });
        let mut polygons = Polygons { points, ..Polygons::default() };
        for (kind, _, own) in self.drawn_faces() {
            polygons.corners.push(corners.by_ref().take(own.len()));
            polygons.faces.push(Face { material: Some(kind), smoothing: Some(1) });
        }
        Ok(polygons)
    }

    fn color_binding(&self, places: &[Place]) -> Result<ColorBinding> {
        let both = [&self.colors, &self.alphas];
        let histories = |of: &Option<Attribute>| of.as_ref().map_or(Ok(vec![0]), |it| it.stream.histories(COLOR_STEPS));
        let (of_colors, of_alphas) = (histories(&self.colors)?, histories(&self.alphas)?);
        let indices = |place| both.map(|attribute| attribute.as_ref().map_or(0, |attribute| attribute.index(place)));
        let (entries, firsts) = classes(places, |place| {
            let [color, alpha] = indices(place);
            [of_colors[color as usize], of_alphas[alpha as usize]]
        });
        let [colors, alphas] = both.map(|attribute| attribute.as_ref().map(|attribute| attribute.stream.clone()));
        let cache = ColorPlayback { colors, alphas, entries: firsts.into_iter().map(indices).collect() };
        Ok(ColorBinding { cache: Arc::new(cache), entries })
    }

    fn span(&self) -> Option<[f64; 2]> {
        let attributes = [&self.normals, &self.uvs, &self.colors, &self.alphas].into_iter().flatten();
        let attributes = attributes.chain(self.carried.iter().flatten().map(|(_, attribute)| attribute));
        let times = attributes.map(|it| &it.stream).chain([&self.positions]).flat_map(Stream::key_times);
        times.fold(None, |span, &time| super::builder::joined(span, Some([time; 2])))
    }
}
