//! Builds a model: welds the corners of a scene's parts into points, and orders and shades them.

use glam::Vec3;
use vatforge_core::Result;
use vatforge_scene::Scene;

use crate::control_point::ControlPoints;
use crate::fans::{FanBuilder, Fans};
use crate::hiding::{Drawing, Hiding};
use crate::mesh_pose::mesh_pose;
use crate::planes::Planes;
use crate::rig::{Palette, Rig};
use crate::shading::{MovingPart, unposed_fan_normals};
use crate::surface::Surface;
use crate::tables::Tables;
use crate::weld::{MeshPart, Point, Welder, sort_and_renumber};
use crate::{Deformer, Detail, Model, Settings, scalar};

impl<'a> Model<'a> {
    /// There is at least one drawing, and each becomes one of the model's parts.
    pub fn new(scene: &'a Scene, drawings: &[Drawing], settings: Settings) -> Result<Self> {
        let (mut rig, mut control_points, mut fans) = (Rig::default(), ControlPoints::default(), FanBuilder::default());
        let moving: Vec<_> = drawings
            .iter()
            .map(|drawing| MovingPart::new(scene, drawing, &settings, &mut rig, &mut control_points, &mut fans))
            .collect();
        let mesh_pose = mesh_pose(scene, drawings.iter().map(|drawing| drawing.part));
        let palette = Palette::new(scene, &rig, &mesh_pose)?;
        let fans = if fans.corner_count() == 0 {
            Fans::default()
        } else {
            let position =
                |control_point| scalar::deform(control_points.get(control_point), Vec3::Y, Vec3::X, &palette)[0];
            fans.finish(&(0..control_points.len() as u32).map(position).collect::<Vec<_>>(), settings.hard_edge_degrees)
        };
        let (mut parts, Welder { mut points, color_caches, attributes, .. }) =
            weld(scene, moving, &fans, &control_points, settings.tangents);

        // Within a section, points with the same joints go together, which keeps the SIMD blocks narrow.
        let ranks = control_points.ranks_by_joints();
        let rank = |point: &Point| ranks[point.control_point as usize];
        renumber(
            &mut parts,
            &sort_and_renumber(&mut points, |a, b| {
                (rank(a), a.color, a.attributes).cmp(&(rank(b), b.color, b.attributes))
            }),
        );

        let mut surface = Surface::new(fans, &points, &control_points);
        if settings.tangents && !(surface.is_empty() && rig.caches.is_empty()) {
            surface.anchor_tangents(&parts, &points, &control_points, &rig);
        }
        let tables = Tables::new(&points, &control_points, &rig, 2 + usize::from(settings.tangents));
        let rest = Planes::default();
        let mut model = Self {
            scene,
            settings,
            rig,
            parts,
            mesh_pose,
            control_points,
            points,
            color_caches,
            attributes,
            tables,
            surface,
            hiding: Hiding::default(),
            rest,
        };
        model.rest = model.posed_at_rest()?;
        model.shade_mesh(&palette);
        if !settings.normals {
            model.merge_hard_edges()?;
        }
        let reversed = model.parts.iter_mut().zip(drawings).filter(|(_, drawing)| drawing.is_reversed);
        reversed.for_each(|(part, _)| reverse(part));
        // It comes last, because the static mesh shows every part.
        model.hiding = Hiding::new(scene, &model.rig, &model.control_points, &palette);
        Ok(model)
    }

    fn posed_at_rest(&self) -> Result<Planes> {
        let mut deformer = Deformer::new(self, Detail::Shading);
        deformer.set_pose(&self.mesh_pose)?;
        Ok(deformer.into_planes())
    }

    fn shade_mesh(&mut self, palette: &Palette) {
        let rest = self.rest.span(0..self.points.len());
        let is_mirrored = |point: u32| {
            palette.mirrored
                [self.control_points.get(self.points[point as usize].control_point).strongest_joint() as usize]
        };
        let any_mirrored = palette.mirrored.contains(&true);
        for MeshPart { vertices, triangles, .. } in &mut self.parts {
            for vertex in vertices.iter_mut() {
                let handedness =
                    if any_mirrored && is_mirrored(vertex.point) { -vertex.tangent.w } else { vertex.tangent.w };
                vertex.normal = rest.normal(vertex.point as usize).unwrap_or(Vec3::Y);
                vertex.tangent = rest.tangent(vertex.point as usize).unwrap_or(Vec3::X).extend(handedness);
            }
            for triangle in
                triangles.iter_mut().filter(|[first, ..]| any_mirrored && is_mirrored(vertices[*first as usize].point))
            {
                triangle.swap(1, 2);
            }
        }
    }

    /// Leaves one point for each control point and changing colour. The sort has put a control point's points side by side.
    fn merge_hard_edges(&mut self) -> Result<()> {
        let groups = self
            .points
            .chunk_by(|a, b| (a.control_point, a.color, a.attributes) == (b.control_point, b.color, b.attributes));
        let places: Vec<u32> = (0..).zip(groups).flat_map(|(place, group)| group.iter().map(move |_| place)).collect();
        renumber(&mut self.parts, &places);
        self.points.dedup_by_key(|point| (point.control_point, point.color, point.attributes));
        self.surface = Surface::default();
        self.tables = Tables::new(&self.points, &self.control_points, &self.rig, 1);
        self.rest = self.posed_at_rest()?;
        Ok(())
    }
}

fn weld(
    scene: &Scene,
    moving: Vec<MovingPart<'_>>,
    fans: &Fans,
    control_points: &ControlPoints,
    tangents: bool,
) -> (Vec<MeshPart>, Welder) {
    let fan_normals = unposed_fan_normals(fans, control_points);
    let mut welder = Welder::new(control_points.len());
    let add = |part: MovingPart<'_>| {
        let normals = part.normals(fans, &fan_normals);
        welder.add_part(&part, fans, &normals, tangents.then(|| part.tangents(scene, &normals)).as_ref())
    };
    (moving.into_iter().map(add).collect(), welder)
}

fn reverse(part: &mut MeshPart) {
    part.triangles.iter_mut().for_each(|triangle| triangle.swap(1, 2));
    part.vertices.iter_mut().for_each(|vertex| vertex.tangent.w = -vertex.tangent.w);
}

fn renumber(parts: &mut [MeshPart], places: &[u32]) {
    for vertex in parts.iter_mut().flat_map(|part| &mut part.vertices) {
        vertex.point = places[vertex.point as usize];
    }
}
