//! A scene's chosen parts as points that can be posed, and the static mesh that is made of them.

use std::ops::Range;

use vatforge_core::{Error, Result, excerpt};
use vatforge_scene::{Influence, Pose, Scene};

use crate::Settings;
use crate::colors::ColorCaches;
use crate::control_point::{ControlPoint, ControlPoints};
use crate::hiding::Hiding;
use crate::planes::{Planes, Span};
use crate::rig::{Palette, Rig};
use crate::surface::Surface;
use crate::tables::Tables;
use crate::weld::{MeshPart, Point};

#[derive(Debug)]
pub struct Model<'a> {
    pub scene: &'a Scene,
    pub settings: Settings,
    pub rig: Rig,
    /// Mirrored triangles have their winding reversed.
    pub parts: Vec<MeshPart>,
    /// The static mesh's pose.
    pub mesh_pose: Pose,
    pub(crate) control_points: ControlPoints,
    pub(crate) points: Vec<Point>,
    pub(crate) color_caches: ColorCaches,
    pub(crate) attributes: Vec<std::sync::Arc<vatforge_scene::PointAttributes>>,
    pub(crate) tables: Tables,
    pub(crate) surface: Surface,
    pub(crate) hiding: Hiding,
    pub(crate) rest: Planes,
}

impl Model<'_> {
    /// Fails when the pose is too large for float32.
    pub fn palette(&self, pose: &Pose) -> Result<Palette> {
        let mut palette = Palette::new(self.scene, &self.rig, pose).map_err(|error| self.at_pose(error, pose))?;
        self.hiding.apply(&self.rig, &self.control_points, pose, &mut palette, |_| None);
        Ok(palette)
    }

    pub(crate) fn at_pose(&self, error: Error, pose: &Pose) -> Error {
        let Some(index) = pose.animation else { return error };
        error.at(format_args!("clip {} at {:.3} s", excerpt(&self.scene.animations[index].name), pose.time))
    }

    pub fn point_count(&self) -> usize {
        self.points.len()
    }

    /// The points that exist only because a normal, a tangent or a changing colour differs.
    pub fn split_count(&self) -> usize {
        self.points.len() - self.control_points.len()
    }

    /// The points in the static mesh's pose.
    pub fn rest(&self, points: Range<usize>) -> Span<'_> {
        self.rest.span(points)
    }

    pub(crate) fn control_point(&self, point: usize) -> ControlPoint<'_> {
        self.control_points.get(self.points[point].control_point)
    }

    /// The rig's joints that move a point, in rising order. The weights sum to 1.
    pub fn influences(&self, point: usize) -> &[Influence] {
        self.control_point(point).influences
    }

    pub fn section_of(&self, point: usize) -> u32 {
        self.control_point(point).section
    }

    pub fn strongest_joint(&self, point: usize) -> u32 {
        self.control_point(point).strongest_joint()
    }

    /// Whether a point is hidden in a pose.
    pub fn is_hidden(&self, point: usize, palette: &Palette) -> bool {
        palette.hiding_place(self.influences(point)[0].joint).is_some()
    }

    /// Whether some normal is recomputed from a face that changes shape, and so cannot be had by skinning.
    pub fn has_deforming_faces(&self) -> bool {
        self.surface.faces().any(|face| {
            let [a, b, c] = face.map(|point| self.control_point(point as usize).rigid_joint());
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
