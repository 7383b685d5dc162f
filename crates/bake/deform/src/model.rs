//! A scene's chosen parts as points that can be posed, and the static mesh that is made of them.

use std::ops::Range;

use fearless_simd::{Level, dispatch};
use glam::Vec3;
use vatforge_core::{Error, Result, excerpt};
use vatforge_scene::{Influence, Pose, Ragged, Scene};

use crate::blocks::{BLOCK, JointWeights, weight_blocks};
use crate::fans::{FanBuilder, Fans};
use crate::mesh_pose::mesh_pose;
use crate::morph_runs::MorphRuns;
use crate::motion::{CachePoint, Motion, Motions};
use crate::planes::{Planes, Span};
use crate::rig::{Palette, Rig};
use crate::shading::{MovingPart, unposed_fan_normals};
use crate::surface::Surface;
use crate::weld::{MeshPart, Point, Welder, sort_and_renumber};
use crate::{Deformer, Detail, scalar, simd};

#[derive(Debug, Clone, Copy)]
pub struct Settings {
    /// Without them a hard edge splits no point. The static mesh has its normals either way.
    pub normals: bool,
    /// Needs `normals`.
    pub tangents: bool,
    /// Discards the source's normals and recomputes them, split where faces meet more sharply than this.
    pub hard_edge_degrees: Option<f64>,
    /// The instructions to use. Every level gives the same bits.
    pub level: Level,
}

#[derive(Debug)]
pub struct Model<'a> {
    pub scene: &'a Scene,
    pub settings: Settings,
    pub rig: Rig,
    /// Mirrored triangles have their winding reversed.
    pub parts: Vec<MeshPart>,
    /// The static mesh's pose.
    pub mesh_pose: Pose,
    pub(crate) motions: Motions,
    pub(crate) points: Vec<Point>,
    pub(crate) tables: Tables,
    pub(crate) surface: Surface,
    rest: Planes,
}

/// The points as the SIMD code reads them, padded to whole blocks.
#[derive(Debug)]
pub(crate) struct Tables {
    pub unposed: Planes,
    pub cached: Vec<(u32, CachePoint)>,
    morphs: MorphRuns,
    weights: Ragged<JointWeights>,
}

impl<'a> Model<'a> {
    /// `parts` are indices into the scene's parts; there is at least one.
    pub fn new(scene: &'a Scene, parts: &[usize], settings: Settings) -> Result<Self> {
        let (mut rig, mut motions, mut fans) = (Rig::default(), Motions::default(), FanBuilder::default());
        let moving: Vec<_> = parts
            .iter()
            .map(|&part| MovingPart::new(scene, part, &settings, (&mut rig, &mut motions, &mut fans)))
            .collect();
        let mesh_pose = mesh_pose(scene, parts);
        let palette = Palette::new(scene, &rig, &mesh_pose)?;
        let fans = if fans.corner_count() == 0 {
            Fans::default()
        } else {
            let position = |motion| scalar::deform(motions.get(motion), Vec3::Y, Vec3::X, &palette)[0];
            fans.finish(&(0..motions.len() as u32).map(position).collect::<Vec<_>>(), settings.hard_edge_degrees)
        };
        let (mut parts, mut points) = weld(scene, moving, &fans, &motions, settings.tangents);

        // Points with the same joints go together, which keeps the SIMD blocks narrow.
        let joints = |point: &Point| motions.get(point.motion).influences.iter().map(|influence| influence.joint);
        renumber(
            &mut parts,
            &sort_and_renumber(&mut points, |a, b| joints(a).cmp(joints(b)).then(a.motion.cmp(&b.motion))),
        );

        let mut surface = Surface::new(fans, &points, &motions);
        if settings.tangents && !(surface.is_empty() && rig.caches.is_empty()) {
            surface.anchor_tangents(&parts, &points, &motions, &rig);
        }
        let tables = Tables::new(&points, &motions, &rig, 2 + usize::from(settings.tangents));
        let rest = Planes::default();
        let mut model = Self { scene, settings, rig, parts, mesh_pose, motions, points, tables, surface, rest };
        model.rest = model.posed_at_rest()?;
        model.shade_mesh(&palette);
        if !settings.normals {
            model.merge_hard_edges()?;
        }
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
            palette.mirrored[self.motions.get(self.points[point as usize].motion).strongest_joint() as usize]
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

    /// Leaves one point for each motion. The sort has put a motion's points side by side.
    fn merge_hard_edges(&mut self) -> Result<()> {
        let groups = self.points.chunk_by(|a, b| a.motion == b.motion);
        let places: Vec<u32> = (0..).zip(groups).flat_map(|(place, group)| group.iter().map(move |_| place)).collect();
        renumber(&mut self.parts, &places);
        self.points.dedup_by_key(|point| point.motion);
        self.surface = Surface::default();
        self.tables = Tables::new(&self.points, &self.motions, &self.rig, 1);
        self.rest = self.posed_at_rest()?;
        Ok(())
    }

    /// Fails when the pose is too large for float32.
    pub fn palette(&self, pose: &Pose) -> Result<Palette> {
        Palette::new(self.scene, &self.rig, pose).map_err(|error| self.at_pose(error, pose))
    }

    pub(crate) fn at_pose(&self, error: Error, pose: &Pose) -> Error {
        let Some(index) = pose.animation else { return error };
        error.at(format_args!("clip {} at {:.3} s", excerpt(&self.scene.animations[index].name), pose.time))
    }

    pub fn point_count(&self) -> usize {
        self.points.len()
    }

    /// The points that exist only because a normal or tangent differs.
    pub fn split_count(&self) -> usize {
        self.points.len() - self.motions.len()
    }

    /// The points in the static mesh's pose.
    pub fn rest(&self, points: Range<usize>) -> Span<'_> {
        self.rest.span(points)
    }

    pub(crate) fn motion(&self, point: usize) -> Motion<'_> {
        self.motions.get(self.points[point].motion)
    }

    /// The rig's joints that move a point, in rising order. The weights sum to 1.
    pub fn influences(&self, point: usize) -> &[Influence] {
        self.motion(point).influences
    }

    pub fn strongest_joint(&self, point: usize) -> u32 {
        self.motion(point).strongest_joint()
    }

    /// Whether some normal is recomputed from a face that changes shape, and so cannot be had by skinning.
    pub fn has_deforming_faces(&self) -> bool {
        self.surface.faces().any(|face| {
            let [a, b, c] = face.map(|point| self.motion(point as usize).rigid_joint());
            a.is_none() || a != b || a != c
        })
    }

    /// Whether one point needs the whole frame to be posed, so that short spans save nothing.
    pub fn poses_whole_frames(&self) -> bool {
        !self.surface.is_empty() || !self.rig.caches.is_empty()
    }

    /// Roughly the nanoseconds that one frame takes, for refusing a bake that would never end.
    pub fn frame_cost(&self) -> usize {
        let joints = 100 * (self.scene.nodes.len() + self.rig.joints.len()) + 5 * self.tables.weights.items().len();
        joints
            + 10 * (self.points.len() + self.rig.morphs.len())
            + self.tables.morphs.entries()
            + 30 * self.surface.face_count()
    }
}

fn weld(
    scene: &Scene,
    moving: Vec<MovingPart<'_>>,
    fans: &Fans,
    motions: &Motions,
    tangents: bool,
) -> (Vec<MeshPart>, Vec<Point>) {
    let fan_normals = unposed_fan_normals(fans, motions);
    let mut welder = Welder::new(motions.len());
    let add = |part: MovingPart<'_>| {
        let normals = part.normals(fans, &fan_normals);
        welder.add_part(&part, fans, &normals, tangents.then(|| part.tangents(scene, &normals)).as_ref())
    };
    (moving.into_iter().map(add).collect(), welder.points)
}

fn renumber(parts: &mut [MeshPart], places: &[u32]) {
    for vertex in parts.iter_mut().flat_map(|part| &mut part.vertices) {
        vertex.point = places[vertex.point as usize];
    }
}

impl Tables {
    fn new(points: &[Point], motions: &Motions, rig: &Rig, kinds: usize) -> Self {
        let motion = |point: &Point| motions.get(point.motion);
        let mut unposed = Planes::new(kinds);
        points.iter().for_each(|point| unposed.push([motion(point).position, point.normal, point.tangent]));
        (points.len()..points.len().next_multiple_of(BLOCK)).for_each(|_| unposed.push([Vec3::ZERO; 3]));
        Self {
            unposed,
            cached: (0..).zip(points).filter_map(|(index, point)| Some((index, motion(point).cached?))).collect(),
            morphs: MorphRuns::new(rig.morphs.len(), kinds, points.iter().map(|point| motion(point).deltas)),
            weights: weight_blocks(points.len(), |point| motion(&points[point]).influences),
        }
    }

    /// Morphs and skins `planes`, which holds `points`: whole blocks, unposed.
    pub fn deform(&self, level: Level, palette: &Palette, points: Range<usize>, planes: &mut Planes) {
        dispatch!(level, simd => {
            self.morphs.add(&palette.morph_weights, points.clone(), planes);
            simd::skin(simd, &self.weights, points.start / BLOCK, palette, None, planes);
        });
    }

    pub fn is_only_skinned(&self) -> bool {
        self.morphs.entries() == 0 && self.cached.is_empty()
    }

    pub fn joints_of(&self, block: usize) -> &[JointWeights] {
        &self.weights[block]
    }

    /// Fills `planes` with whole blocks of points in a pose.
    pub fn pose(&self, level: Level, palette: &Palette, points: Range<usize>, planes: &mut Planes) {
        if self.morphs.entries() > 0 {
            planes.copy_from(&self.unposed, points.clone());
            return self.deform(level, palette, points, planes);
        }
        planes.0.as_flattened_mut().iter_mut().for_each(|axis| axis.resize(points.len(), 0.0));
        dispatch!(level, simd => simd::skin(simd, &self.weights, points.start / BLOCK, palette, Some(&self.unposed), planes));
    }
}
