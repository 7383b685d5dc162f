//! Turns a stage's prims into a tree of nodes. A fault stays with the meshes that it concerns, which may not be wanted.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;
use std::sync::Arc;

use glam::DAffine3;
use openusd::sdf;
use vatforge_core::{Context, Error, Result, excerpt};

use super::blend_shapes::BlendShapes;
use super::instancer::{self, Instance};
use super::kinds::{self, Role};
use super::left_out::Omission;
use super::materials::binds_collections;
use super::mesh::{Mesh, MeshReader};
use super::motion::Placement;
use super::prim::Prim;
use super::skeleton::{ANIMATION, Skeleton, animation_of, is_keyed_animation};
use super::skinning::{Skinning, weighted_by};
use super::transforms::Stack;
use super::tree::{Drawn, Tree};
use super::unplayed;
use super::visibility::Visibility;
use crate::{Faulty, Property, Transform, Undrawn, limits};

const MOST_DEPTH: usize = 1000;
const MOST_NESTED_INSTANCERS: usize = 16;

pub(super) struct Walk {
    pub reader: MeshReader,
    pub meshes: Vec<Mesh>,
    /// With this, surfaces, points and instancers are only listed, each with its node.
    pub collected: Option<Vec<(Prim, usize)>>,
    /// Whether any of the Points prims has keys, if any has points.
    pub points_move: Option<bool>,
    /// The instancers whose prototypes are being read.
    instancers: Vec<sdf::Path>,
    visits: usize,
    /// The animations that have keys, and those that something plays.
    keyed_animations: Vec<sdf::Path>,
    played_animations: HashSet<sdf::Path>,
}

/// The stage, or one prototype.
pub(super) struct Branch {
    pub tree: Tree,
    /// The node of each prim.
    pub nodes: HashMap<sdf::Path, usize>,
    skeletons: HashMap<sdf::Path, Result<Skeleton>>,
    /// Meshes wait until every skeleton is known.
    waiting: Vec<Surface>,
}

struct Surface {
    prim: Prim,
    node: usize,
    visibility: Visibility,
}

/// What a prim takes from those above it.
#[derive(Clone, Default)]
struct Inherited {
    parent: Option<usize>,
    /// That of all its ancestors together.
    visibility: Visibility,
    fault: Option<Error>,
    depth: usize,
}

impl Walk {
    /// `attributes` are carried to the material.
    pub fn new(attributes: &[String]) -> Self {
        let (meshes, instancers, keyed_animations, played_animations) = Default::default();
        let (reader, collected, points_move) = (MeshReader::new(attributes), None, None);
        Self { reader, meshes, collected, points_move, instancers, visits: 0, keyed_animations, played_animations }
    }

    pub fn collecting() -> Self {
        Self { collected: Some(Vec::new()), ..Self::new(&[]) }
    }

    pub fn stage(&mut self, root: &Prim) -> Result<Branch> {
        let whole = self.branch(root, &root.children()?)?;
        for idle in self.keyed_animations.iter().filter(|path| !self.played_animations.contains(path)) {
            self.reader.left_out.name(Omission::IdleAnimation, idle.to_string());
        }
        Ok(whole)
    }

    /// Reads some prims and all that is below them. `root` is any prim of the stage.
    fn branch(&mut self, root: &Prim, prims: &[Prim]) -> Result<Branch> {
        let (nodes, skeletons, waiting) = Default::default();
        let mut branch = Branch { tree: Tree::new(root.clock()), nodes, skeletons, waiting };
        prims.iter().try_for_each(|prim| self.visit(prim, &Inherited::default(), &mut branch))?;
        for surface in std::mem::take(&mut branch.waiting) {
            if let Err(error) = self.add_mesh(&surface, &mut branch).at(surface.prim.place()) {
                branch.tree.faulty.push(Faulty { node: surface.node, error });
            }
        }
        Ok(branch)
    }

    fn visit(&mut self, prim: &Prim, above: &Inherited, branch: &mut Branch) -> Result<()> {
        let role = kinds::role(&prim.kind);
        if role == Role::Data {
            self.keyed_animations.extend(is_keyed_animation(prim).then(|| prim.path.clone()));
            return Ok(());
        }
        self.visits += 1;
        limits::check(self.visits.max(branch.tree.nodes.len()), limits::NODES, "prims")?;
        limits::check(above.depth, MOST_DEPTH, "levels of prims")?;
        let (node, own, fault) = match place(prim, above, &mut branch.tree).at(prim.place()) {
            Ok((node, own)) => (node, own, above.fault.clone()),
            Err(error) => {
                let node = branch.tree.add_node(prim.name(), above.parent, Transform::Matrix(DAffine3::IDENTITY));
                (node, Visibility::default(), Some(error))
            }
        };
        branch.nodes.insert(prim.path.clone(), node);
        let visibility = above.visibility.and(&own);
        let is_seen = !visibility.starts_hidden || !visibility.switches.is_empty();
        let is_helper = role != Role::Group && kinds::is_helper(prim).unwrap_or(false);
        if is_seen && kinds::lacks_variant(prim) {
            self.reader.left_out.add(Omission::NoVariant, prim);
        }
        let tree = &mut branch.tree;
        let is_points = prim.kind == "Points";
        if is_points
            && is_seen
            && !is_helper
            && let Ok(points) = prim.attribute("points")
            && (points.is_keyed() || points.first::<Vec<[f32; 3]>>().is_ok_and(|first| first.is_some()))
        {
            *self.points_move.get_or_insert_default() |= points.is_keyed();
        }
        let is_collected = self.collected.is_some() && (is_points || matches!(role, Role::Surface | Role::Instancer));
        match (role, &fault) {
            (Role::Skeleton, _) => {
                let skeleton = fault.clone().map_or_else(|| Skeleton::add(prim, node, tree).at(prim.place()), Err);
                self.played_animations.extend(prim.inherited_target(ANIMATION).ok().flatten());
                branch.skeletons.insert(prim.path.clone(), skeleton);
            }
            (Role::Group | Role::Data, _) if binds_collections(prim) => {
                self.reader.left_out.add(Omission::Collection, prim)
            }
            (Role::Group | Role::Data, _) => {}
            _ if is_helper => tree.undrawn.push(Undrawn { node, reason: "it is a guide or proxy" }),
            (_, None) if is_collected => self.collected.get_or_insert_default().push((prim.clone(), node)),
            (Role::NotSurface | Role::Unknown, _) if !is_collected => {
                tree.undrawn.push(Undrawn { node, reason: kinds::reason(&prim.kind) });
                let omission = if role == Role::Unknown { Omission::UnknownKind } else { Omission::NotSurface };
                if is_seen {
                    self.reader.left_out.add(omission, prim);
                }
            }
            (_, Some(error)) => tree.faulty.push(Faulty { node, error: error.clone() }),
            (Role::NotSurface | Role::Unknown, None) => {}
            (Role::Surface, None) => branch.waiting.push(Surface { prim: prim.clone(), node, visibility: own }),
            (Role::Instancer, None) => {
                if let Err(error) = self.add_instances(prim, node, tree).at(prim.place()) {
                    tree.faulty.push(Faulty { node, error });
                }
            }
        }
        // What is below an instancer is there to be its prototypes, and is not drawn where it stands.
        if role == Role::Instancer {
            return Ok(());
        }
        let passed = Inherited { parent: Some(node), visibility, fault, depth: above.depth + 1 };
        prim.children().at(prim.place())?.iter().try_for_each(|child| self.visit(child, &passed, branch))
    }

    fn add_mesh(&mut self, surface: &Surface, branch: &mut Branch) -> Result<()> {
        let Surface { prim, node, .. } = surface;
        let (mut mesh, node, tree) = (self.reader.read(prim)?, *node, &mut branch.tree);
        if mesh.parts.is_empty() {
            tree.undrawn.push(Undrawn { node, reason: "it has no triangles" });
            return Ok(());
        }
        // Baking a skin into the points turns its SkelRoot into a plain group, and leaves the binding where it was.
        let is_rigged = prim.lineage().any(|prim| prim.kind == "SkelRoot");
        let shapes = if is_rigged { BlendShapes::read(prim, mesh.points)? } else { BlendShapes::default() };
        let is_weighted = weighted_by(prim)?.is_some();
        let bound =
            prim.inherited_target("skel:skeleton")?.filter(|_| is_rigged && (is_weighted || !shapes.is_empty()));
        let skeleton = bound.map(|path| skeleton_at(&branch.skeletons, &path)).transpose()?;
        let skinning = skeleton.map(|skeleton| Skinning::read(prim, mesh.points, skeleton)).transpose()?.flatten();
        for geometry in mesh.parts.iter_mut().map(|part| Arc::make_mut(&mut part.geometry)) {
            skinning.iter().try_for_each(|skinning| skinning.apply(geometry))?;
            shapes.apply(geometry, mesh.points);
        }
        if !shapes.is_empty() {
            let animation = skeleton.map_or_else(|| animation_of(prim), |skeleton| Ok(skeleton.animation.clone()))?;
            shapes.play(animation.as_ref(), node, tree)?;
            self.played_animations.extend(animation.map(|animation| animation.path.clone()));
        }
        if mesh.times.is_empty() && skinning.is_none() {
            let keyed_height = tree.lineage(node).position(|up| matches!(tree.nodes[up].transform, Transform::Trs(_)));
            tree.unbaked.extend(unplayed::motion(prim, node, is_weighted, keyed_height)?);
        }
        if !mesh.visibility.switches.is_empty() {
            tree.channels.retain(|channel| channel.node != node || channel.property != Property::Visibility);
            tree.set_visibility(node, &surface.visibility.and(&mesh.visibility))?;
        }
        tree.cover(node, mesh.span);
        tree.drawn.push(Drawn {
            node,
            mesh: self.meshes.len(),
            vertices: mesh.parts.iter().map(|part| part.geometry.vertices.positions.len()).sum(),
            dual_bind: skinning.as_ref().and_then(|skinning| skinning.dual_bind),
            skin: skinning.map(|skinning| skinning.skin),
            tint: None,
        });
        self.meshes.push(mesh);
        Ok(())
    }

    fn add_instances(&mut self, prim: &Prim, node: usize, tree: &mut Tree) -> Result<()> {
        if self.instancers.contains(&prim.path) {
            return Err(Error::malformed("the instancer is inside one of its own prototypes"));
        }
        limits::check(self.instancers.len(), MOST_NESTED_INSTANCERS, "instancers inside instancers")?;
        let (instances, span) = instancer::read(prim)?;
        self.instancers.push(prim.path.clone());
        let prototypes = self.prototypes(prim, &instances);
        self.instancers.pop();
        let prototypes = prototypes?;

        let total = |count: &dyn Fn(&Tree) -> usize| {
            let each: HashMap<_, _> = prototypes.iter().map(|(number, tree)| (number, count(tree))).collect();
            count(tree) + instances.iter().map(|instance| each[&instance.prototype]).sum::<usize>()
        };
        limits::check(total(&|tree| tree.nodes.len() + 1), limits::NODES, "prims in its instances")?;
        limits::check(total(&|tree| tree.drawn.iter().map(|it| it.vertices).sum()), limits::VERTICES, "vertices")?;
        if instances.is_empty() || prototypes.values().all(|tree| tree.drawn.is_empty()) {
            tree.undrawn.push(Undrawn { node, reason: "it is an instancer that has no instances of a mesh" });
        }
        for Instance { id, prototype, motion, visibility, tint } in instances {
            let placed = tree.add_placed(&format!("{} {id}", prim.name()), Some(node), &Placement::Moving(motion))?;
            tree.set_visibility(placed, &visibility)?;
            // A switch at the last sample would never be seen, unless the clip goes on.
            if span.is_some_and(|span| visibility.switches.last() == Some(&span.end)) {
                tree.cover(placed, visibility.span(tree.clock));
            }
            tree.graft(&prototypes[&prototype], placed, tint.map(Rc::new).as_ref());
        }
        tree.cover(node, span);
        Ok(())
    }

    /// Only those that some instance draws.
    fn prototypes(&mut self, prim: &Prim, instances: &[Instance]) -> Result<HashMap<usize, Tree>> {
        let (paths, mut trees) = (prim.targets("prototypes")?.unwrap_or_default(), HashMap::new());
        for number in instances.iter().map(|instance| instance.prototype) {
            if trees.contains_key(&number) {
                continue;
            }
            let unknown = || Error::malformed(format!("it has {} prototypes, and uses number {number}", paths.len()));
            let path = paths.get(number).ok_or_else(unknown)?;
            let missing = || {
                let cause = format!("its prototype {} is not on the stage", excerpt(path.as_str()));
                Error::new(cause, "export the prototypes with the instancer")
            };
            trees.insert(number, self.branch(prim, &[prim.find(path)?.ok_or_else(missing)?])?.tree);
        }
        Ok(trees)
    }
}

/// Adds a prim's node, and gives the visibility that the node has of its own.
fn place(prim: &Prim, above: &Inherited, tree: &mut Tree) -> Result<(usize, Visibility)> {
    let (stack, own) = (Stack::read(prim)?, Visibility::read(prim)?);
    let placement = stack.placement(tree.clock)?;
    // A prim that leaves its parent's space is still hidden with it.
    let visibility = if stack.resets { above.visibility.and(&own) } else { own };
    let node = tree.add_placed(prim.name(), above.parent.filter(|_| !stack.resets), &placement)?;
    tree.set_visibility(node, &visibility)?;
    tree.cover(node, visibility.span(tree.clock));
    Ok((node, visibility))
}

fn skeleton_at<'a>(skeletons: &'a HashMap<sdf::Path, Result<Skeleton>>, path: &sdf::Path) -> Result<&'a Skeleton> {
    let missing = || {
        let cause = format!("its skeleton {} is not on the stage", excerpt(path.as_str()));
        Error::new(cause, "export the mesh together with its skeleton")
    };
    skeletons.get(path).ok_or_else(missing)?.as_ref().map_err(Error::clone)
}
