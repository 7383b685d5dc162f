//! Nodes whose rotation follows another node, as VRM's node constraints define it.

use glam::{DAffine3, DQuat, DVec3};
use vatforge_core::{Error, Result, excerpt};

use crate::animation::{slerp, unit};
use crate::{Scene, SceneData, Transform, Trs, limits};

/// Replaces a node's rotation in every pose, whatever a clip keys.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Constraint {
    pub kind: ConstraintKind,
    /// The node that it follows.
    pub source: usize,
    /// How far the node turns from its rest rotation to the constrained one, from 0 to 1.
    pub weight: f64,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum ConstraintKind {
    /// Takes the part of the source's turn from rest that is about this axis of the node.
    Roll(DVec3),
    /// Points this axis of the node at the source.
    Aim(DVec3),
    /// Takes the source's turn from rest, each in its own space.
    Rotation,
}

impl Scene {
    pub fn has_constraints(&self) -> bool {
        !self.constrained_nodes().is_empty()
    }

    pub(crate) fn apply_constraints(&self, locals: &mut [Transform]) {
        for &node in self.constrained_nodes() {
            let Some(Constraint { kind, source, weight }) = self.nodes[node].constraint else { continue };
            let [rest, source_rest] = [node, source].map(|node| rotation(&self.nodes[node].transform));
            let source_turn = source_rest.conjugate() * rotation(&locals[source]);
            let Transform::Trs(own) = locals[node] else { continue };
            let wanted = match kind {
                ConstraintKind::Rotation => rest * source_turn,
                ConstraintKind::Roll(axis) => {
                    let into_node = rest.conjugate() * source_rest;
                    let turn = into_node * source_turn * into_node.conjugate();
                    // A turn's twist about an axis is its quaternion without the components across that axis.
                    rest * unit(DQuat::from_vec4(turn.xyz().project_onto_normalized(axis).extend(turn.w)))
                }
                ConstraintKind::Aim(axis) => {
                    let world = |node: Option<usize>| {
                        let lineage = node.into_iter().flat_map(|node| self.lineage(node));
                        lineage.fold(DAffine3::IDENTITY, |below, node| locals[node].matrix() * below)
                    };
                    let parent = world(self.nodes[node].parent);
                    let target = parent.inverse().transform_point3(world(Some(source)).translation);
                    let direction = (target - own.translation).try_normalize();
                    direction.map_or(rest, |direction| DQuat::from_rotation_arc(rest * axis, direction) * rest)
                }
            };
            locals[node] = Transform::Trs(Trs { rotation: unit(slerp(rest, wanted, weight)), ..own });
        }
    }
}

fn rotation(transform: &Transform) -> DQuat {
    match transform {
        Transform::Trs(trs) => unit(trs.rotation),
        Transform::Matrix(matrix) => Trs::nearest(matrix).rotation,
    }
}

/// The constrained nodes, each after those that it depends on. The nodes are known to form a forest.
pub(crate) fn order_constraints(data: &SceneData) -> Result<Vec<usize>> {
    let constrained: Vec<usize> = (0..data.nodes.len()).filter(|&node| data.nodes[node].constraint.is_some()).collect();
    if constrained.is_empty() {
        return Ok(constrained);
    }
    let mut dependents = vec![Vec::new(); data.nodes.len()];
    let mut waits_for = vec![0usize; data.nodes.len()];
    let mut steps = 0;
    for &node in &constrained {
        for input in inputs(data, node)? {
            steps += 1;
            limits::check(steps, limits::NODES, "nodes that constraints read")?;
            if data.nodes[input].constraint.is_some() {
                dependents[input].push(node);
                waits_for[node] += 1;
            }
        }
    }
    let mut order: Vec<usize> = constrained.iter().copied().filter(|&node| waits_for[node] == 0).collect();
    let mut next = 0;
    while let Some(&node) = order.get(next) {
        for &dependent in &dependents[node] {
            waits_for[dependent] -= 1;
            order.extend((waits_for[dependent] == 0).then_some(dependent));
        }
        next += 1;
    }
    match constrained.into_iter().find(|&node| waits_for[node] > 0) {
        None => Ok(order),
        Some(node) => Err(Error::new(
            format!("the constraint of {} follows constraints that form a cycle", excerpt(&data.node_label(node))),
            "remove one constraint of the cycle, and export again",
        )),
    }
}

/// The nodes whose rotations a node's constraint reads.
fn inputs(data: &SceneData, node: usize) -> Result<Vec<usize>> {
    let ancestors = |node: usize| std::iter::successors(data.nodes[node].parent, |&node| data.nodes[node].parent);
    match data.nodes[node].constraint {
        None => Ok(Vec::new()),
        Some(Constraint { source, .. }) if source >= data.nodes.len() => {
            Err(Error::malformed("a constraint follows a node that does not exist"))
        }
        Some(Constraint { kind: ConstraintKind::Aim(_), source, .. }) => {
            Ok(ancestors(node).chain(ancestors(source)).collect())
        }
        Some(Constraint { source, .. }) => Ok(vec![source]),
    }
}
