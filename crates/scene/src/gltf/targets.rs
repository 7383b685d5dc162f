//! What an animation channel points at, by its node and path or by KHR_animation_pointer.

use vatforge_core::{Error, Result, excerpt};
use vatforge_gltf::json::{ChannelTarget, Root, Whole};

use crate::Property;

pub(super) const POINTER_EXTENSION: &str = "KHR_animation_pointer";
pub(super) const VISIBILITY_EXTENSION: &str = "KHR_node_visibility";

pub(super) enum Target {
    /// A property of some nodes. With a `morph`, it is that one target's weight.
    Nodes { nodes: Vec<usize>, property: Property, morph: Option<usize> },
    /// A property of a material, by its name.
    Material(String),
    /// A camera, a light, or nothing at all.
    Inert,
    /// Something that may move a node, or any node, in a way that is not known.
    Unknown { node: Option<usize>, name: String },
}

pub(super) fn resolve(root: &Root, target: &ChannelTarget) -> Result<Target> {
    if let Some(pointer) = target.extensions.get(POINTER_EXTENSION).and_then(|it| it["pointer"].as_str()) {
        return of_pointer(root, pointer);
    }
    let node = target.node.map(|node| node.index_in(&root.nodes, "nodes")).transpose()?;
    match (node, property(&target.path), target.extensions.keys().next()) {
        (Some(node), Some(property), _) => Ok(Target::Nodes { nodes: vec![node], property, morph: None }),
        (_, _, Some(extension)) => Ok(Target::Unknown { node, name: extension.clone() }),
        (None, _, None) => Ok(Target::Inert),
        (Some(_), None, None) => {
            Err(Error::malformed(format!("{} is not a path that can be animated", excerpt(&target.path))))
        }
    }
}

fn property(path: &str) -> Option<Property> {
    Some(match path {
        "translation" => Property::Translation,
        "rotation" => Property::Rotation,
        "scale" => Property::Scale,
        "weights" => Property::Weights,
        _ => return None,
    })
}

fn of_pointer(root: &Root, pointer: &str) -> Result<Target> {
    let steps: Vec<&str> = pointer.split('/').skip(1).collect();
    let index = |step: &str| {
        step.parse().map(Whole).map_err(|_| Error::malformed(format!("the pointer {} has no index", excerpt(pointer))))
    };
    let unknown = |node| Target::Unknown { node, name: pointer.to_owned() };
    let (nodes, rest): (Vec<usize>, _) = match steps[..] {
        ["nodes", node, ref rest @ ..] => (vec![index(node)?.index_in(&root.nodes, "nodes")?], rest),
        ["meshes", mesh, "weights", ..] => {
            let mesh = Whole(index(mesh)?.index_in(&root.meshes, "meshes")?);
            // A node's own weights override its mesh's.
            let follows = |&node: &usize| root.nodes[node].mesh == Some(mesh) && root.nodes[node].weights.is_none();
            ((0..root.nodes.len()).filter(follows).collect(), &steps[2..])
        }
        ["materials", _, .., name] => return Ok(Target::Material(name.to_owned())),
        ["cameras", ..] => return Ok(Target::Inert),
        ["extensions", name, ..] if super::extensions::is_inert(name) => return Ok(Target::Inert),
        _ => return Ok(unknown(None)),
    };
    let (property, morph) = match *rest {
        ["weights", morph] => (Some(Property::Weights), Some(index(morph)?.0)),
        ["extensions", VISIBILITY_EXTENSION, "visible"] => (Some(Property::Visibility), None),
        ["extensions", name, ..] if super::extensions::is_inert(name) => {
            return Ok(Target::Inert);
        }
        ["extras", ..] => return Ok(Target::Inert),
        [path] => (property(path), None),
        _ => (None, None),
    };
    Ok(match property {
        Some(property) => Target::Nodes { nodes, property, morph },
        None => unknown(nodes.first().copied()),
    })
}
