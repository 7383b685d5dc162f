//! Holds a manifest's tracks and sockets against the source.

use glam::{DAffine3, DVec3, Vec3};
use vatforge_bake::{PlannedClip, find_node, socket_rest_scale, socket_world};
use vatforge_core::names::list;
use vatforge_core::{Finding, Rule, excerpt};
use vatforge_package::Manifest;
use vatforge_package::manifest::{Clip, Socket};
use vatforge_scene::{Scene, Trs};

/// In radians, or as a share of a scale or a speed. It allows for float32 and for numbers that a tool has rounded.
const SLACK: f64 = 1e-3;

/// `planned` has the source's side of each of the manifest's clips, and `limit` is in metres.
pub(crate) fn differences(
    manifest: &Manifest,
    scene: &Scene,
    planned: &[Option<PlannedClip>],
    limit: f64,
) -> Option<Finding> {
    let node_of = |socket: &Socket| {
        find_node(scene, "socket", &socket.name).ok().filter(|&node| has_rest_scale(socket, scene, node))
    };
    let nodes: Vec<_> = manifest.sockets.iter().map(node_of).collect();
    let mut causes = Vec::new();
    let (mut tracks, mut sockets) = (Vec::new(), vec![true; nodes.len()]);
    for (clip, planned) in manifest.clips.iter().zip(planned).filter_map(|(clip, own)| Some((clip, own.as_ref()?))) {
        if !same_speed(clip, planned) || !same_track(clip, &planned.to_manifest(), limit) {
            tracks.push(&clip.name);
        }
        for k in (0..clip.stored_frames()).filter(|_| !nodes.is_empty()) {
            let pose = planned.frame_pose(scene, k);
            for ((socket, node), is_right) in manifest.sockets.iter().zip(&nodes).zip(&mut sockets) {
                *is_right &= node.is_some_and(|node| follows(socket, clip.first_frame + k, &pose.world[node], limit));
            }
        }
    }
    if !tracks.is_empty() {
        causes.push(format!("the root motion of {} is not the source's", list(&tracks)));
    }
    let wrong = manifest.sockets.iter().zip(sockets).filter(|(_, is_right)| !is_right);
    causes.extend(wrong.map(|(socket, _)| format!("the socket {} does not follow its node", excerpt(&socket.name))));
    (!causes.is_empty())
        .then(|| Finding::new(Rule::PositionError, causes.len(), causes.join("; "), "bake the package again"))
}

fn same_speed(stored: &Clip, planned: &PlannedClip) -> bool {
    let is_stored = |wanted: f64| (stored.speed.unwrap_or_default() - wanted).abs() <= SLACK * wanted.max(1.0);
    planned.right_speeds().map(Option::unwrap_or_default).into_iter().any(is_stored)
}

/// Earlier releases left no scale out, and say so by naming none.
fn has_rest_scale(socket: &Socket, scene: &Scene, node: usize) -> bool {
    socket.rest_scale.is_none_or(|stored| {
        let wanted = socket_rest_scale(scene, node).map_or(Vec3::ONE, Vec3::from).as_dvec3();
        Vec3::from(stored).as_dvec3().distance(wanted) <= SLACK * wanted.length()
    })
}

fn same_track(stored: &Clip, wanted: &Clip, limit: f64) -> bool {
    let same_entry = |(stored, wanted): (&[f32; 3], &[f32; 3])| {
        let gap = (Vec3::from(*stored) - Vec3::from(*wanted)).as_dvec3();
        gap.truncate().length() <= limit && gap.z.abs() <= SLACK
    };
    stored.track.len() == wanted.track.len() && stored.track.iter().zip(&wanted.track).all(same_entry)
}

fn follows(socket: &Socket, frame: u32, node: &DAffine3, limit: f64) -> bool {
    let world = &socket_world(socket, node);
    let stored = socket.frames[frame as usize].map(f64::from);
    let Trs { rotation, scale, .. } = Trs::nearest(world);
    let place = world.transform_point3(Vec3::from(socket.anchor).as_dvec3());
    let turn = glam::DQuat::from_slice(&stored[3..]);
    // The difference of two near quaternions is half of the angle between them.
    let turn_gap = 2.0 * (turn - rotation).length().min((turn + rotation).length());
    DVec3::from_slice(&stored).distance(place) <= limit
        && DVec3::from_slice(&stored[7..]).distance(scale) <= SLACK * scale.length()
        && (turn_gap <= SLACK || world.matrix3.determinant() == 0.0)
}
