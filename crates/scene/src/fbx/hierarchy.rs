//! The nodes, with FBX's three ways of inheriting scale put in terms of plain parenting.
//!
//! A node that does not inherit normally (Maya's segment scale compensation, and the default of 3ds Max) has the local
//! matrix `translate * (1 / parent's scale) * rotate * its own full scale`. Under a uniform scale the middle term
//! commutes and the result is an ordinary transform. Otherwise an unnamed node above it takes the first two terms.

use glam::{DQuat, DVec3};
use ufbx::InheritMode;
use vatforge_core::Result;
use vatforge_fbx::convert::{index, vector};

use crate::{Node, Transform, Trs, limits};

pub(super) const SCALING: &str = "Lcl Scaling";
/// Scales that differ by a smaller share than this are the same.
const SCALE_TOLERANCE: f64 = 1e-5;

pub(super) struct Hierarchy<'a> {
    fbx: &'a ufbx::Scene,
    /// Each FBX node may have an extra node above it. The extra nodes come after the file's own.
    helpers: Vec<Option<usize>>,
}

impl<'a> Hierarchy<'a> {
    pub fn new(fbx: &'a ufbx::Scene) -> Result<Self> {
        limits::check(fbx.nodes.len(), limits::NODES, "nodes")?;
        let mut stretches: Vec<bool> =
            fbx.nodes.iter().map(|node| !is_uniform(vector(node.local_transform.scale))).collect();
        for keyed in fbx.anim_layers.iter().flat_map(|layer| &layer.anim_props) {
            if keyed.element.type_ == ufbx::ElementType::Node && keyed.prop_name == SCALING {
                stretches[keyed.element.typed_id as usize] |= !stays_uniform(&keyed.anim_value);
            }
        }
        let mut unused = fbx.nodes.len()..;
        // ufbx lists parents first.
        let helpers = fbx.nodes.iter().map(|node| {
            let parent = special_parent(node)?;
            stretches[index(node)] |= scale_source(node).is_some_and(|source| stretches[index(source)]);
            if stretches[index(parent)] { unused.next() } else { None }
        });
        Ok(Self { fbx, helpers: helpers.collect() })
    }

    pub fn rest_nodes(&self) -> Vec<Node> {
        let (mut nodes, mut helpers) = (Vec::new(), Vec::new());
        for source in &self.fbx.nodes {
            let (helper, own) = self.rest(source);
            let mut parent = source.parent.as_deref().map(index);
            if let Some((helper, transform)) = helper {
                helpers.push(Node { parent, transform: Transform::Trs(transform), ..Node::default() });
                parent = Some(helper);
            }
            let (name, opted_out) = (source.element.name.to_string(), is_opted_out(source));
            nodes.push(Node { name, parent, transform: Transform::Trs(own), opted_out, ..Node::default() });
        }
        nodes.append(&mut helpers);
        nodes
    }

    pub fn rest(&self, node: &ufbx::Node) -> (Option<(usize, Trs)>, Trs) {
        self.plain(node, trs(node.local_transform), |other| vector(other.inherit_scale))
    }

    /// The helper node and its transform, if there is one, and the node's own transform. `full_scale` gives an
    /// ancestor's scale times that of its [`scale_source`].
    pub fn plain(
        &self,
        node: &ufbx::Node,
        local: Trs,
        full_scale: impl Fn(&ufbx::Node) -> DVec3,
    ) -> (Option<(usize, Trs)>, Trs) {
        let Some(parent) = special_parent(node) else { return (None, local) };
        let scale = local.scale * scale_source(node).map_or(DVec3::ONE, &full_scale);
        let undo = full_scale(parent).map(|scale| if scale.abs() < 1e-8 { 1.0 } else { scale.recip() });
        match self.helpers[index(node)] {
            None => (None, Trs { scale: scale * undo, ..local }),
            Some(helper) => (
                Some((helper, Trs { translation: local.translation, scale: undo, ..Trs::default() })),
                Trs { rotation: local.rotation, scale, ..Trs::default() },
            ),
        }
    }
}

/// A node, and then each of its ancestors.
pub(super) fn lineage(node: &ufbx::Node) -> impl Iterator<Item = &ufbx::Node> {
    std::iter::successors(Some(node), |node| node.parent.as_deref())
}

/// The parent of a node that does not inherit in the ordinary way.
pub(super) fn special_parent(node: &ufbx::Node) -> Option<&ufbx::Node> {
    node.parent.as_deref().filter(|_| node.inherit_mode != InheritMode::Normal)
}

/// The ancestor whose scale multiplies the node's, axis by axis.
pub(super) fn scale_source(node: &ufbx::Node) -> Option<&ufbx::Node> {
    node.inherit_scale_node.as_deref().filter(|_| node.inherit_mode != InheritMode::Normal)
}

pub(super) fn same_scale(a: f64, b: f64) -> bool {
    (a - b).abs() <= SCALE_TOLERANCE * a.abs().max(b.abs())
}

fn is_uniform(scale: DVec3) -> bool {
    same_scale(scale.x, scale.y) && same_scale(scale.x, scale.z)
}

fn stays_uniform(scale: &ufbx::AnimValue) -> bool {
    let keys = scale.curves.iter().flatten().flat_map(|curve| &curve.keyframes);
    [0.0].into_iter().chain(keys.map(|key| key.time)).all(|time| is_uniform(vector(scale.evaluate_vec3(time))))
}

/// A user property `vat` that is false, zero or the word.
fn is_opted_out(node: &ufbx::Node) -> bool {
    node.element.props.find_prop("vat").is_some_and(|property| match property.type_ {
        ufbx::PropType::String => property.value_str.eq_ignore_ascii_case("false"),
        _ => property.value_vec4.x == 0.0,
    })
}

pub(super) fn trs(transform: ufbx::Transform) -> Trs {
    let ufbx::Quat { x, y, z, w } = transform.rotation;
    Trs {
        translation: vector(transform.translation),
        rotation: DQuat::from_xyzw(x, y, z, w),
        scale: vector(transform.scale),
    }
}
