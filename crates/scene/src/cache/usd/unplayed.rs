//! Signs that a mesh which stands still was meant to move.

use vatforge_core::Result;

use super::prim::Prim;
use super::skeleton::{animation_of, is_keyed_animation};
use crate::Unbaked;

/// For a mesh that has no skin, and whose points have no keys. `keyed_height` is how far above it the nearest keyed
/// transform is. Keys of its own, or on a physics body, are taken to be the recorded result.
pub(super) fn motion(
    prim: &Prim,
    node: usize,
    is_weighted: bool,
    keyed_height: Option<usize>,
) -> Result<Option<Unbaked>> {
    if keyed_height == Some(0) {
        return Ok(None);
    }
    let is_rooted = prim.lineage().any(|prim| prim.kind == "SkelRoot");
    let (cause, remedy) = if !is_rooted && is_bound_to_animation(prim, is_weighted)? {
        ("meshes are bound to an animated skeleton outside any SkelRoot", "export the character under a SkelRoot")
    } else if is_rooted && is_weighted {
        ("meshes have skin weights, but name no skeleton", "export them together with their skeleton")
    } else if keyed_height.is_none() && is_physics_body(prim)? {
        ("physics bodies have the set-up of a simulation, but no result", "run it, and record it as time samples")
    } else if keyed_height.is_none() && has_velocities(prim)? {
        ("points have velocities, but only one position each", "export the points on every frame")
    } else {
        return Ok(None);
    };
    Ok(Some(Unbaked { node: Some(node), animation: None, cause: cause.into(), remedy }))
}

fn is_bound_to_animation(prim: &Prim, is_weighted: bool) -> Result<bool> {
    if !is_weighted && prim.constant::<Vec<String>>("skel:blendShapes")?.is_none_or(|shapes| shapes.is_empty()) {
        return Ok(false);
    }
    let skeleton = prim.inherited_target("skel:skeleton")?.map(|path| prim.find(&path)).transpose()?.flatten();
    Ok(animation_of(skeleton.as_ref().unwrap_or(prim))?.as_ref().is_some_and(is_keyed_animation))
}

fn is_physics_body(prim: &Prim) -> Result<bool> {
    let is_simulated =
        |name: &str| name == "PhysicsRigidBodyAPI" || name.contains("Deformable") || name.contains("Cloth");
    for body in prim.lineage().filter(|body| !body.path.is_abs_root()) {
        if body.in_library().api_schemas().unwrap_or_default().iter().any(|name| is_simulated(name.as_str())) {
            let is_off = body.constant("physics:rigidBodyEnabled")? == Some(false);
            return Ok(!is_off && body.constant("physics:kinematicEnabled")? != Some(true));
        }
    }
    Ok(false)
}

/// Velocities that are not time samples are an attribute that a modeller left behind.
fn has_velocities(prim: &Prim) -> Result<bool> {
    let velocities = prim.attribute("velocities")?;
    let is_moving = |all: Vec<[f32; 3]>| all.as_flattened().iter().any(|&speed| speed != 0.0);
    Ok(prim.clock().range.is_some() && !velocities.times.is_empty() && velocities.first()?.is_some_and(is_moving))
}
