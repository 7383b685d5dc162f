//! One prim's surface: its polygons at the first sample, and its points and colours at every sample.

use std::sync::Arc;

use vatforge_core::{Context, Error, Result};

use super::clock::{Span, merged};
use super::colors::Colors;
use super::left_out::{LeftOut, Omission};
use super::materials::{Bindings, Faces};
use super::outline::{Outline, Points};
use super::prim::Prim;
use super::primvars::{Place, Primvar, uv_name};
use super::shapes;
use super::simulation::Column;
use super::visibility::Visibility;
use crate::cache::attributes::{check_scope, record};
use crate::cache::frames::Spool;
use crate::cache::polygons::{Corner, Face, Polygons};
use crate::cache::transient::Counts;
use crate::cache::{changing_topology, sampled};
use crate::simulation::Snapshot;
use crate::{AttributeBinding, Part, PointAttributes, limits};

#[derive(Default)]
pub(super) struct Mesh {
    /// They have no node, and their points do not move yet.
    pub parts: Vec<Part>,
    pub points: usize,
    /// Where its frames start in the spool, and their time codes. There are none if the points are still.
    pub offset: u64,
    pub times: Vec<f64>,
    /// It is hidden while it has no points.
    pub visibility: Visibility,
    /// When its points or colours change.
    pub span: Option<Span>,
    /// Whether it would show a display colour, and has none of its own.
    pub takes_tint: bool,
}

/// What all the meshes of a stage are read into.
pub(super) struct MeshReader {
    pub spool: Spool,
    pub bindings: Bindings,
    pub left_out: LeftOut,
    /// The primvars to carry to the material.
    attributes: Vec<String>,
    corners: usize,
}

impl MeshReader {
    pub fn new(attributes: &[String]) -> Self {
        Self {
            spool: Spool::new(),
            bindings: Bindings::default(),
            left_out: LeftOut::default(),
            attributes: attributes.into(),
            corners: 0,
        }
    }

    pub fn read(&mut self, prim: &Prim) -> Result<Mesh> {
        let outline = shapes::outline(prim)?.map_or_else(|| Outline::of_mesh(prim), Ok)?;
        let mut mesh = Mesh { offset: self.spool.end(), ..Mesh::default() };
        let points = self.read_points(&outline, &mut mesh)?;
        if points.is_empty() {
            return Ok(Mesh::default());
        }
        outline.check_faces(points.len())?;
        let corners = self.corners + outline.order.len().max(points.len());
        limits::check(corners, 3 * limits::TRIANGLES, "face corners")?;

        let counts = Place { face: outline.counts.len(), point: points.len(), corner: outline.order.len() };
        let mut polygons = Polygons { points, ..Polygons::default() };
        let places = self.add_faces(&mut polygons, prim, &outline, mesh.times.first().copied().unwrap_or(0.0))?;
        let faces = Faces::read(prim, counts.face)?;
        let colors = faces.shown_color().map(|name| Colors::of_mesh(prim, name, faces.has_bare())).transpose()?;
        mesh.takes_tint = matches!(colors, Some(None));
        let painted = colors.flatten().map(|colors| colors.paint(&places, counts, prim.clock())).transpose()?;
        let is_translucent = painted.as_ref().is_some_and(|painted| painted.is_translucent);
        let untinted = self.bindings.assign(prim, &faces, is_translucent, &mut polygons, &mut self.left_out)?;

        let color_span = painted.as_ref().and_then(|painted| painted.span);
        mesh.parts = polygons.into_colored_parts(0, None, painted.map(|painted| painted.binding))?;
        let carried =
            self.carried(prim, Counts { points: counts.point, faces: counts.face, corners: counts.corner })?;
        for part in &mut mesh.parts {
            let geometry = Arc::make_mut(&mut part.geometry);
            geometry.attributes =
                carried.clone().map(|values| AttributeBinding { values, entries: geometry.source_points.clone() });
            if part.material.is_some_and(|material| untinted.contains(&material)) {
                geometry.colors = None;
            } else if color_span.is_none() {
                geometry.freeze_colors()?;
            }
        }
        if prim.kind == "Mesh" && prim.is_token("subdivisionScheme", &["catmullClark", "loop"])? {
            self.left_out.add(Omission::Subdivision, prim);
        }
        (self.corners, mesh.points) = (corners, counts.point);
        let keys =
            carried.iter().flat_map(|values| values.key_times(0)).map(|time| time * prim.clock().codes_per_second);
        mesh.span = Span::hull([Span::of(&outline.times), color_span, Span::of(&merged(keys))]);
        Ok(mesh)
    }

    fn carried(&self, prim: &Prim, counts: Counts) -> Result<Option<Arc<PointAttributes>>> {
        let recorded = |name: &String, column: Column| {
            let (clock, times) = (prim.clock(), column.times());
            let times = if times.is_empty() { &[0.0] } else { clock.needed(&times) };
            let values_at = |sample: usize| {
                let misfit = || {
                    Error::malformed(format!("at frame {}, it does not have a value for each point", times[sample]))
                        .at(name)
                };
                let values = column.at(times[sample], counts, &mut Snapshot::default())?.ok_or_else(misfit)?;
                check_scope(name, values.scope)?;
                Ok(values.triples.iter().copied().cycle().take(counts.points).collect())
            };
            let seconds = times.iter().map(|&time| clock.seconds(time)).collect();
            let stream = record(seconds, counts.points, prim.layers.assets.root().into(), values_at)?;
            Ok((column.components, sampled::Attribute { scope: sampled::Scope::Point, stream }))
        };
        let columns = self.attributes.iter().zip(Column::carried(prim, &self.attributes)?);
        let columns = columns.map(|(name, column)| column.map(|column| recorded(name, column)).transpose());
        Ok(PointAttributes::of(columns.collect::<Result<_>>()?))
    }

    /// Gives the first points that it has.
    fn read_points(&mut self, outline: &Outline, mesh: &mut Mesh) -> Result<Points> {
        let mut first = if outline.times.is_empty() { (outline.points_at)(0.0)? } else { Points::new() };
        for &time in &outline.times {
            let points = (outline.points_at)(time)?;
            mesh.visibility.set(time, points.is_empty());
            if points.is_empty() {
                continue;
            }
            if let Some(start) = mesh.times.first().filter(|_| points.len() != first.len()) {
                let change = format!("it has {} points, and frame {start} has {}", points.len(), first.len());
                return Err(changing_topology(time, &change));
            }
            limits::check(points.len(), limits::VERTICES, "points")?;
            self.spool.push(&points).at(format_args!("frame {time}"))?;
            if mesh.times.is_empty() {
                first = points;
            }
            mesh.times.push(time);
        }
        limits::check(first.len(), limits::VERTICES, "points").map(|()| first)
    }

    /// Gives the place of each corner that it adds.
    fn add_faces(&mut self, polygons: &mut Polygons, prim: &Prim, outline: &Outline, time: f64) -> Result<Vec<Place>> {
        let counts = Place { face: outline.counts.len(), point: polygons.points.len(), corner: outline.order.len() };
        let primvar = |name: &str| Primvar::own::<[f32; 3]>(prim, name);
        let normals = primvar("primvars:normals")?.map_or_else(|| primvar("normals"), |found| Ok(Some(found)))?;
        let uvs = uv_name(prim)?.map_or(Ok(None), |name| primvar(&name))?;
        let read = |primvar: &Option<Primvar>, time| match primvar {
            Some(primvar) => primvar.at::<[f32; 3]>(time, counts).map(|values| Some((primvar.scope, values?))),
            None => Ok(None),
        };
        let values = [read(&normals, time)?, read(&uvs, time)?];
        for &later in prim.clock().needed(&uvs.as_ref().map(Primvar::times).unwrap_or_default()) {
            if read(&uvs, later)?.is_some_and(|moved| values[1].as_ref().is_none_or(|first| *first != moved)) {
                self.left_out.add(Omission::MovingUvs, prim);
                break;
            }
        }
        let is_clockwise = prim.is_token("orientation", &["leftHanded"])? && !shapes::is_shape(&prim.kind);
        let mut holes = prim.constant::<Vec<u32>>("holeIndices")?.unwrap_or_default();
        holes.sort_unstable();

        let (mut start, mut places) = (0, Vec::new());
        for (face, &count) in outline.counts.iter().enumerate() {
            let count = count as usize;
            let drawn = if holes.binary_search(&(face as u32)).is_ok() { 0 } else { count };
            polygons.corners.push((0..drawn).map(|step| {
                let corner = start + if is_clockwise { (count - step) % count } else { step };
                let place = Place { face, point: outline.order[corner] as usize, corner };
                places.push(place);
                let [normal, uv] = values.each_ref().map(|it| it.as_ref().map(|(scope, all)| all[scope.index(place)]));
                Corner { point: outline.order[corner], uv: uv.map(|[u, v, _]| [u, v]), normal, color: None }
            }));
            polygons.faces.push(Face { material: None, smoothing: outline.groups.as_ref().map(|groups| groups[face]) });
            start += count;
        }
        Ok(places)
    }
}
