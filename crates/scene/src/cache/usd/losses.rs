//! What composition could not find.

use openusd::pcp;
use openusd::sdf;
use vatforge_core::{Error, Result, excerpt};

use super::errors::brief;
use super::left_out::{LeftOut, Omission};
use super::prim::Prim;
use super::walk::Branch;
use crate::Faulty;

/// A layer that is missing takes geometry or motion with it, from the prim that names it or else from the whole stage.
pub(super) fn account(root: &Prim, stage: &mut Branch, left_out: &mut LeftOut) -> Result<()> {
    use pcp::Error as Fault;
    let mut refusals: Vec<(Error, bool)> = root.layers.assets.refusals().into_iter().map(|it| (it, false)).collect();
    for fault in root.layers.stage.composition_errors() {
        match &fault {
            Fault::UnresolvedLayer { asset_path, site_path, .. }
            | Fault::MalformedLayer { asset_path, site_path, .. } => {
                let (name, mut error) = (asset_path.rsplit(['/', '\\']).next().unwrap_or_default(), missing(&fault));
                for (refusal, is_placed) in refusals.iter_mut().filter(|it| it.0.to_string().contains(name)) {
                    (error, *is_placed) = (refusal.clone(), true);
                }
                if !is_of_material(root, site_path) {
                    blame(stage, site_path, error)?;
                }
            }
            Fault::UnresolvedSublayer { .. } | Fault::MalformedSublayer { .. } => {
                return Err(refusals.first().map_or_else(|| missing(&fault), |refusal| refusal.0.clone()));
            }
            Fault::UnresolvedPrimPath { site_path, .. }
            | Fault::InvalidPrimPath { site_path, .. }
            | Fault::MissingDefaultPrim { site_path, .. }
            | Fault::InvalidDefaultPrim { site_path, .. }
            | Fault::InvalidExpression { site_path, .. } => left_out.name(Omission::BrokenArc, site_path.to_string()),
            _ => {}
        }
    }
    refusals.into_iter().find(|(_, is_placed)| !is_placed).map_or(Ok(()), |(refusal, _)| Err(refusal))
}

fn missing(fault: &pcp::Error) -> Error {
    Error::new(
        format!("a layer is missing or damaged ({})", brief(fault)),
        "keep the stage's files together, or export it flattened into one",
    )
}

/// A mesh whose material is missing has a warning of its own.
fn is_of_material(root: &Prim, path: &sdf::Path) -> bool {
    let is_shading = |prim: &Prim| matches!(&*prim.kind, "Material" | "Shader" | "NodeGraph");
    root.find(path).ok().flatten().is_some_and(|prim| prim.lineage().any(is_shading))
}

/// Gives the error back if it belongs to no node.
fn blame(stage: &mut Branch, path: &sdf::Path, error: Error) -> Result<()> {
    let Some(&top) = stage.nodes.get(&path.strip_all_variant_selections()) else { return Err(error) };
    let (tree, error) = (&mut stage.tree, error.at(excerpt(path.as_str())));
    let drawn = std::mem::take(&mut tree.drawn);
    let is_below = |node: &usize| tree.lineage(*node).any(|above| above == top);
    let (lost, kept): (Vec<_>, Vec<_>) = drawn
        .into_iter()
        .partition(|drawn| drawn.skin.iter().flat_map(|skin| skin.joints.first()).chain([&drawn.node]).any(is_below));
    let nodes = lost.iter().map(|drawn| drawn.node).chain(lost.is_empty().then_some(top));
    tree.faulty.extend(nodes.map(|node| Faulty { node, error: error.clone() }));
    tree.drawn = kept;
    Ok(())
}
