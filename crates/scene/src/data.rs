//! What a reader fills in. Everything is in glTF space: metres, Y up, right-handed.

use std::sync::Arc;

use glam::{DAffine3, DMat3, DQuat, DVec3};
use vatforge_core::{Error, Finding, excerpt};
use vatforge_gltf::{Appearance, SideFile};

use crate::animation::unit;
use crate::simulation::Simulation;
use crate::{Animation, Constraint, Geometry, Pairing, Property};

#[derive(Debug, Clone, Default)]
pub struct SceneData {
    pub nodes: Vec<Node>,
    pub skins: Vec<Skin>,
    pub parts: Vec<Part>,
    pub animations: Vec<Animation>,
    /// The steady rate at which a simulation was recorded, which is the best to bake it at.
    pub frame_rate: Option<f64>,
    /// A fluid or particles, which take the place of the parts.
    pub simulation: Option<Simulation>,
    pub appearance: Appearance,
    /// Applied above every root node.
    pub root: DAffine3,
    /// Nodes that have a mesh but no part.
    pub undrawn: Vec<Undrawn>,
    /// Meshes that could not be read. Each stops a bake only if it is chosen.
    pub faulty: Vec<Faulty>,
    /// Motion that a reader saw and could not play.
    pub unbaked: Vec<Unbaked>,
    /// The file's own table of humanoid joints: each one's name in VRM 1, and its node.
    pub humanoid: Vec<(String, usize)>,
    /// There is one for each file that clips were added from.
    pub pairings: Vec<Pairing>,
    pub notes: Vec<Finding>,
    /// The model first, then any file that added to it.
    pub sources: Vec<SourceFile>,
}

#[derive(Debug, Clone, Default)]
pub struct Node {
    /// The name is empty when the file gives none.
    pub name: String,
    pub parent: Option<usize>,
    pub transform: Transform,
    /// The rest weight of each morph target of this node's parts.
    pub morph_weights: Vec<f64>,
    /// The name of each morph target, or none if the file does not name them all.
    pub morph_names: Arc<[String]>,
    /// The author marked it as not to be baked.
    pub opted_out: bool,
    /// It is not drawn, nor is anything under it, unless a [`Property::Visibility`] track says otherwise.
    /// A skinned part follows its own node in this, and not its joints.
    pub is_hidden: bool,
    pub constraint: Option<Constraint>,
    /// What `--scene` calls a scene that has this node, if the scene that was read does not.
    pub other_scene: Option<Arc<str>>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Transform {
    Trs(Trs),
    /// May hold shear, so it cannot be animated.
    Matrix(DAffine3),
}

impl Default for Transform {
    fn default() -> Self {
        Self::Trs(Trs::default())
    }
}

impl Transform {
    pub fn matrix(&self) -> DAffine3 {
        match self {
            Self::Trs(trs) => trs.matrix(),
            Self::Matrix(matrix) => *matrix,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Trs {
    pub translation: DVec3,
    /// The quaternion need not have unit length.
    pub rotation: DQuat,
    pub scale: DVec3,
}

impl Default for Trs {
    fn default() -> Self {
        Self { translation: DVec3::ZERO, rotation: DQuat::IDENTITY, scale: DVec3::ONE }
    }
}

impl Trs {
    #[inline]
    pub(crate) fn matrix(&self) -> DAffine3 {
        DAffine3::from_scale_rotation_translation(self.scale, unit(self.rotation), self.translation)
    }

    /// Drops any shear. A mirror goes into the X scale, and a collapsed matrix has no rotation.
    pub fn nearest(matrix: &DAffine3) -> Self {
        let [x, y, z] = [matrix.x_axis, matrix.y_axis, matrix.z_axis];
        let scale = DVec3::new(x.length().copysign(matrix.matrix3.determinant()), y.length(), z.length());
        let axes = DMat3::from_cols(x / scale.x, y / scale.y, z / scale.z);
        let rotation = if axes.is_finite() { unit(DQuat::from_mat3(&axes)) } else { DQuat::IDENTITY };
        Self { translation: matrix.translation, rotation, scale }
    }

    /// One property, as a track stores it.
    pub(crate) fn components(&self, property: Property) -> impl Iterator<Item = f64> + use<> {
        let (values, width) = match property {
            Property::Translation => (self.translation.extend(0.0).to_array(), 3),
            Property::Rotation => (self.rotation.to_array(), 4),
            Property::Scale => (self.scale.extend(0.0).to_array(), 3),
            Property::Weights | Property::Visibility => ([0.0; 4], 0),
        };
        values.into_iter().take(width)
    }
}

#[derive(Debug, Clone, Default)]
pub struct Skin {
    /// Each joint is an index into the scene's nodes.
    pub joints: Vec<usize>,
    /// There is one matrix for each joint.
    pub inverse_binds: Vec<DAffine3>,
}

/// One primitive as one node draws it.
#[derive(Debug, Clone)]
pub struct Part {
    pub node: usize,
    /// With a skin, the node's own transform is ignored. Without one, the geometry's influences are.
    pub skin: Option<usize>,
    pub material: Option<usize>,
    pub geometry: Arc<Geometry>,
}

#[derive(Debug, Clone)]
pub struct Undrawn {
    pub node: usize,
    pub reason: &'static str,
}

/// A node that has a mesh but no part, because of an error.
#[derive(Debug, Clone)]
pub struct Faulty {
    pub node: usize,
    pub error: Error,
}

/// It fails a bake that it concerns.
#[derive(Debug, Clone)]
pub struct Unbaked {
    /// The node that would move, with all below it. Without one, any might.
    pub node: Option<usize>,
    /// The animation in which it would. Without one, that is all of them.
    pub animation: Option<usize>,
    /// The finding adds the names of the nodes to this.
    pub cause: String,
    pub remedy: &'static str,
}

/// The first few of some names, quoted, for a message.
pub(crate) fn listed(names: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let mut names = names.into_iter();
    let shown: Vec<String> = names.by_ref().take(8).map(|name| excerpt(name.as_ref())).collect();
    match names.count() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SourceFile {
    /// The file's name is kept without its folder.
    pub name: String,
    pub hash: String,
    pub side_files: Vec<SideFile>,
}

impl SceneData {
    /// A node, then its parent, and so on.
    pub fn lineage(&self, node: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(node), |&node| self.nodes[node].parent)
    }

    /// A node's name, or its index where it has none.
    pub fn node_label(&self, node: usize) -> String {
        match self.nodes[node].name.as_str() {
            "" => format!("node{node}"),
            name => name.to_owned(),
        }
    }
}
