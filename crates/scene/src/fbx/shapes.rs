//! Blend shapes. Every in-between is a morph target of its own, so the scene needs no notion of them.

use std::collections::BTreeMap;

use glam::{DQuat, DVec3};
use ufbx::{BlendChannel, BlendShape};
use vatforge_core::{Error, Result};
use vatforge_fbx::convert::{narrow, turn_normal, vector};
use vatforge_fbx::surface::Surface;

use crate::{MorphDelta, Ragged, limits};

/// A smaller turn of a normal, in radians, is rounding.
const LEAST_TURN: f64 = 1e-6;

pub(super) struct Shapes<'a> {
    mesh: &'a ufbx::Mesh,
    channels: Vec<&'a BlendChannel>,
}

impl<'a> Shapes<'a> {
    pub fn of(mesh: &'a ufbx::Mesh) -> Result<Self> {
        let count = mesh.blend_deformers.iter().map(|deformer| deformer.channels.len()).sum();
        limits::check(count, limits::PARTS, "morph targets")?;
        let channels = mesh.blend_deformers.iter().flat_map(|deformer| &deformer.channels);
        Ok(Self { mesh, channels: channels.collect() })
    }

    /// The number of morph targets.
    pub fn len(&self) -> usize {
        self.channels.iter().map(|channel| channel.keyframes.len()).sum()
    }

    /// Everything whose curves can set a weight. FBX 6 keys them on the mesh.
    pub fn elements(&self) -> impl Iterator<Item = &'a ufbx::Element> {
        self.channels.iter().map(|channel| &channel.element).chain([&self.mesh.element])
    }

    /// A full shape has its channel's name, without the deformer's that Maya puts first. An in-between adds its place.
    pub fn names(&self) -> Vec<String> {
        let mut names = Vec::new();
        for deformer in &self.mesh.blend_deformers {
            let prefix = format!("{}.", deformer.element.name);
            for channel in &deformer.channels {
                let name = channel.element.name.strip_prefix(&prefix).unwrap_or(&channel.element.name);
                let Some((_, between)) = channel.keyframes.split_last() else { continue };
                names.extend(between.iter().map(|key| format!("{name} {:.3}", key.target_weight)));
                names.push(name.to_owned());
            }
        }
        names
    }

    /// The weight of every morph target, given that of each channel.
    pub fn weights(&self, channel_weight: impl Fn(&BlendChannel) -> f64) -> Vec<f64> {
        let mut weights = Vec::new();
        for channel in &self.channels {
            let stops: Vec<f64> = channel.keyframes.iter().map(|key| key.target_weight).collect();
            weights.extend(spread(channel_weight(channel), &stops));
        }
        weights
    }

    /// Per target, the change of each shading point that it moves or turns, in the points' order.
    pub fn deltas(&self, surface: &Surface) -> Result<Ragged<MorphDelta>> {
        let mut targets = Ragged::default();
        if self.channels.is_empty() {
            return Ok(targets);
        }
        let mut shading = Shading::new(surface);
        for key in self.channels.iter().flat_map(|channel| &channel.keyframes) {
            targets.push(shading.deltas(&key.shape)?);
            limits::check(targets.items().len(), limits::DEFORMER_ENTRIES, "morph deltas")?;
        }
        Ok(targets)
    }
}

/// Shares a channel's weight between the two shapes around it. `stops` rise, and the base mesh is a further stop at 0.
/// Beyond the last stop on either side, the last stretch goes on.
fn spread(weight: f64, stops: &[f64]) -> Vec<f64> {
    let base = stops.partition_point(|&stop| stop < 0.0);
    let all = [&stops[..base], &[0.0], &stops[base..]].concat();
    let mut shares = vec![0.0; all.len()];
    if !stops.is_empty() {
        let next = all.partition_point(|&stop| stop <= weight).clamp(1, stops.len());
        let stretch = all[next] - all[next - 1];
        if stretch != 0.0 {
            shares[next] = (weight - all[next - 1]) / stretch;
            shares[next - 1] = 1.0 - shares[next];
        }
    }
    shares.remove(base);
    shares
}

/// Works out how a shape turns normals. Exporters write zeros for this, and FBX has room for only one normal per control
/// point, so each authored normal turns as the faces around it do.
struct Shading<'a> {
    surface: &'a Surface<'a>,
    /// This lists the faces around each control point.
    faces: Ragged<u32>,
    points: Ragged<u32>,
    /// Per control point, in the file's space; zero between shapes.
    offsets: Vec<DVec3>,
    /// Each face has its normal times its area here.
    face_areas: Vec<DVec3>,
    /// Each shading point has the sum of `face_areas` over its faces.
    point_areas: Vec<DVec3>,
}

impl<'a> Shading<'a> {
    fn new(surface: &'a Surface) -> Self {
        let mesh = surface.mesh;
        let uses = mesh
            .faces
            .iter()
            .zip(0..)
            .flat_map(|(face, index)| corners(face).map(move |corner| (mesh.vertex_indices[corner], index)));
        let offsets = vec![DVec3::ZERO; mesh.num_vertices];
        let face_areas: Vec<DVec3> = mesh.faces.iter().map(|face| area(mesh, face, &offsets)).collect();
        let mut point_areas = vec![DVec3::ZERO; surface.points.len()];
        for (face, &area) in mesh.faces.iter().zip(&face_areas) {
            corners(face).for_each(|corner| point_areas[surface.corner_points[corner] as usize] += area);
        }
        let faces = Ragged::grouped(mesh.num_vertices, uses.collect());
        let points = surface.points.iter().zip(0u32..).map(|(point, index)| (point.control_point, index));
        let points = Ragged::grouped(mesh.num_vertices, points.collect());
        Self { surface, faces, points, offsets, face_areas, point_areas }
    }

    fn deltas(&mut self, shape: &BlendShape) -> Result<Vec<MorphDelta>> {
        let moved = self.apply(shape)?;
        let mesh = self.surface.mesh;
        let mut faces: Vec<u32> = moved.iter().flat_map(|&point| &self.faces[point]).copied().collect();
        faces.sort_unstable();
        faces.dedup();

        let points = moved.iter().flat_map(|&point| &self.points[point]);
        let mut area_changes: BTreeMap<u32, DVec3> = points.map(|&point| (point, DVec3::ZERO)).collect();
        for face in faces.into_iter().map(|face| face as usize) {
            let change = area(mesh, &mesh.faces[face], &self.offsets) - self.face_areas[face];
            for corner in corners(&mesh.faces[face]) {
                *area_changes.entry(self.surface.corner_points[corner]).or_default() += change;
            }
        }
        let deltas = area_changes.into_iter().filter_map(|(point, change)| self.delta(point, change)).collect();
        moved.into_iter().for_each(|point| self.offsets[point] = DVec3::ZERO);
        Ok(deltas)
    }

    /// Fills in the offsets, and gives the control points that have one.
    fn apply(&mut self, shape: &BlendShape) -> Result<Vec<usize>> {
        let mut moved = Vec::new();
        for (entry, (&point, &offset)) in shape.offset_vertices.iter().zip(&shape.position_offsets).enumerate() {
            let offset = vector(offset) * shape.offset_weights.get(entry).unwrap_or(&1.0);
            let Some(slot) = self.offsets.get_mut(point as usize) else {
                return Err(Error::malformed(format!("a blend shape moves vertex {point}, which does not exist")));
            };
            *slot += offset;
            moved.extend((offset != DVec3::ZERO).then_some(point as usize));
        }
        moved.sort_unstable();
        moved.dedup();
        Ok(moved)
    }

    fn delta(&self, index: u32, area_change: DVec3) -> Option<MorphDelta> {
        let (point, placement) = (self.surface.points[index as usize], &self.surface.placement.matrix3);
        let direction = |area: DVec3| area.try_normalize().map(|normal| turn_normal(placement, normal));
        let before = self.point_areas[index as usize];
        let turn = direction(before).zip(direction(before + area_change));
        let turn = turn.filter(|(from, to)| from.distance(*to) > LEAST_TURN);
        let normal =
            turn.map_or(DVec3::ZERO, |(from, to)| DQuat::from_rotation_arc(from, to) * point.normal - point.normal);
        let position = *placement * self.offsets[point.control_point as usize];
        (position != DVec3::ZERO || normal != DVec3::ZERO).then(|| MorphDelta {
            vertex: index,
            position: narrow(position),
            normal: narrow(normal),
            tangent: [0.0; 3],
        })
    }
}

fn corners(face: &ufbx::Face) -> std::ops::Range<usize> {
    face.index_begin as usize..(face.index_begin + face.num_indices) as usize
}

/// Twice a polygon's area, along its normal.
fn area(mesh: &ufbx::Mesh, face: &ufbx::Face, offsets: &[DVec3]) -> DVec3 {
    let points = &mesh.vertex_indices.as_ref()[corners(face)];
    let at = |point: u32| vector(mesh.vertices[point as usize]) + offsets[point as usize];
    let fan = points.windows(2).skip(1);
    fan.map(|edge| (at(edge[0]) - at(points[0])).cross(at(edge[1]) - at(points[0]))).sum()
}

#[cfg(test)]
mod tests {
    use super::spread;

    #[test]
    fn a_weight_is_shared_by_the_shapes_around_it() {
        let stops = [-0.5, 0.5, 1.0];
        assert_eq!(spread(0.25, &stops), [0.0, 0.5, 0.0]);
        assert_eq!(spread(0.75, &stops), [0.0, 0.5, 0.5]);
        assert_eq!(spread(1.5, &stops), [0.0, -1.0, 2.0]);
        assert_eq!(spread(-1.0, &stops), [2.0, 0.0, 0.0]);
        assert_eq!(spread(-1.0, &[1.0]), [-1.0]);
    }
}
