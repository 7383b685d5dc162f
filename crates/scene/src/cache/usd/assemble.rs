//! Makes a scene of a stage's tree and meshes.

use std::path::Path;
use std::sync::Arc;

use glam::DAffine3;
use vatforge_core::Result;

use super::clock::Clock;
use super::dual_quaternion;
use super::mesh::Mesh;
use super::tree::{Drawn, Tree};
use super::walk::Walk;
use crate::cache::frames::{Frames, Playback, Store};
use crate::cache::stem;
use crate::{Animation, CacheBinding, Part, Pose, Scene, SceneData, Skin, VertexCache};

/// `root` takes the stage's space to glTF's.
pub(super) fn scene(walk: Walk, tree: Tree, root: DAffine3, path: &Path) -> Result<SceneData> {
    let (Walk { reader, mut meshes, .. }, clock) = (walk, tree.clock);
    let mut scene = SceneData { root, ..SceneData::default() };
    if let Some(span) = tree.span().map(|span| clock.cut(span)) {
        let (start, end, channels) = (clock.seconds(span.start), clock.seconds(span.end), tree.channels);
        scene.animations.push(Animation { name: stem(path), start, end, channels, ..Animation::default() });
    }
    (scene.nodes, scene.undrawn, scene.faulty) = (tree.nodes, tree.undrawn, tree.faulty);
    scene.faulty.iter_mut().for_each(|faulty| faulty.error = faulty.error.clone().in_file(path));
    scene.unbaked = tree.unbaked;
    let store = reader.spool.finish(path.to_owned());
    meshes.iter_mut().for_each(|mesh| play_points(mesh, &store, clock));
    let mut materials = reader.bindings.materials;
    let needs_pose = tree.drawn.iter().any(|drawn| drawn.dual_bind.is_some());
    let rest = needs_pose.then(|| Scene::new(SceneData { nodes: scene.nodes.clone(), root, ..SceneData::default() }));
    let rest = rest.transpose()?.map(|bare| bare.pose(None, 0.0));
    for drawn in tree.drawn {
        let (mesh, first) = (&meshes[drawn.mesh], scene.parts.len());
        add_parts(&mut scene, &drawn, mesh, rest.as_ref())?;
        let Some(tint) = drawn.tint.filter(|_| mesh.takes_tint) else { continue };
        for part in &mut scene.parts[first..] {
            let geometry = Arc::make_mut(&mut part.geometry);
            let painted = tint.paint(geometry.vertices.positions.len(), clock)?;
            geometry.play_colors(painted.binding);
            if painted.span.is_none() {
                geometry.freeze_colors()?;
            }
            part.material.filter(|_| painted.is_translucent).into_iter().for_each(|index| materials.blend(index));
        }
    }
    scene.notes.extend(reader.left_out.into_findings());
    scene.appearance = materials.finish(&mut scene.notes);
    Ok(scene)
}

fn play_points(mesh: &mut Mesh, store: &Arc<Store>, clock: Clock) {
    if mesh.times.len() < 2 {
        return;
    }
    let times = mesh.times.iter().map(|&time| clock.seconds(time)).collect();
    let frames = Frames { store: store.clone(), offset: mesh.offset, points: mesh.points, times };
    let cache: Arc<dyn VertexCache> = Arc::new(Playback::of(frames));
    for geometry in mesh.parts.iter_mut().map(|part| Arc::make_mut(&mut part.geometry)) {
        geometry.cache = Some(CacheBinding { cache: cache.clone(), points: geometry.source_points.clone() });
    }
}

/// `rest` is there if any skin has dual quaternions.
fn add_parts(scene: &mut SceneData, drawn: &Drawn, mesh: &Mesh, rest: Option<&Pose>) -> Result<()> {
    let linear = drawn.skin.as_ref().filter(|_| drawn.dual_bind.is_none());
    let skin = linear.map(|skin| share_skin(&mut scene.skins, skin));
    for part in &mesh.parts {
        let mut geometry = part.geometry.clone();
        if let (Some(skin), Some(bind), Some(rest)) = (&drawn.skin, drawn.dual_bind, rest) {
            geometry = Arc::new(dual_quaternion::skinned(geometry, drawn.node, skin.clone(), bind, rest)?);
        }
        scene.parts.push(Part { node: drawn.node, skin, material: part.material, geometry });
    }
    Ok(())
}

/// The meshes of a character follow one another, and are mostly bound alike.
fn share_skin(skins: &mut Vec<Skin>, skin: &Skin) -> usize {
    let is_alike = |known: &Skin| known.joints == skin.joints && known.inverse_binds == skin.inverse_binds;
    if !skins.last().is_some_and(is_alike) {
        skins.push(skin.clone());
    }
    skins.len() - 1
}
