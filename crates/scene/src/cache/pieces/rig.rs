//! Gives each body a joint with keys, and skins the cached parts to those.

use std::sync::Arc;

use foldhash::HashMap;
use glam::{DAffine3, DMat3, DQuat, DVec3, Vec3};

use super::body::Bodies;
use super::cloud::{Cloud, Member};
use super::residual::{JointKeys, Normal, Residual, ResidualPoint};
use crate::cache::sampled::{Key, with_long_turns};
use crate::{
    CacheBinding, Channel, Influence, Influences, Interpolation, Node, Property, SceneData, Skin, Track, Transform, Trs,
};

/// The joints are named by numbers from `first_number` on. With `is_exact`, they replace the caches altogether.
pub(super) fn attach(data: &mut SceneData, cloud: &Cloud, bodies: &Bodies, first_number: usize, is_exact: bool) {
    let clips: Vec<_> = cloud.moments.chunk_by(|a, b| a.animation == b.animation).collect();
    let times: Vec<Arc<[f32]>> =
        clips.iter().map(|clip| clip.iter().map(|moment| moment.time as f32).collect()).collect();
    let (mut skin, mut joints) = (Skin::default(), Vec::new());
    for body in 0..bodies.shapes.len() {
        let (node, pivot) = (data.nodes.len(), steadiest_point(cloud, bodies, body));
        let transform = Transform::Trs(Trs { translation: pivot, ..Trs::default() });
        let name = format!("rigid{}", first_number + body);
        data.nodes.push(Node { name, parent: Some(cloud.node), transform, ..Node::default() });
        skin.joints.push(node);
        skin.inverse_binds.push(DAffine3::from_translation(-pivot));
        let mut frames = (0..cloud.moments.len()).map(|moment| frame_of(cloud, bodies, body, pivot, moment));
        let mut keys = JointKeys { pivot, clips: Vec::new() };
        for (animation, times) in data.animations.iter_mut().zip(&times) {
            let tracks = tracks(&with_long_turns(frames.by_ref().take(times.len())), times);
            let properties = [Property::Translation, Property::Rotation].into_iter();
            let channel = |(property, track)| Channel { node, property, track };
            animation.channels.extend(properties.zip(tracks.clone()).map(channel));
            keys.clips.push(tracks);
        }
        joints.push(Arc::new(keys));
    }
    data.skins.push(skin);
    let mut body_of = vec![0; cloud.rest.len()];
    for (body, points) in (0..).zip(bodies.points.iter()) {
        points.iter().for_each(|&point| body_of[point as usize] = body);
    }
    let key_times: Arc<[Vec<f64>]> = clips.iter().map(|clip| clip.iter().map(|moment| moment.time).collect()).collect();
    for member in &cloud.members {
        skin_member(data, member, &body_of, &joints, &key_times);
        for &part in member.parts.iter().filter(|_| is_exact) {
            Arc::make_mut(&mut data.parts[part].geometry).cache = None;
        }
    }
}

/// A joint's transform at one moment, and its spin.
fn frame_of(cloud: &Cloud, bodies: &Bodies, body: usize, pivot: DVec3, moment: usize) -> (Key, DVec3) {
    let placement = bodies.placements[moment][body];
    let translation = bodies.shapes[body].carry(placement, pivot);
    let matrix = DAffine3::from_rotation_translation(placement.rotation.as_dquat().normalize(), translation);
    let spin = bodies.spins[moment].get(body).copied().unwrap_or_default();
    (Key { time: cloud.moments[moment].time, matrix }, spin.as_dvec3())
}

/// The translation and the rotation. They share the frames' times, unless a long turn has added keys between those.
fn tracks(keys: &[Key], frame_times: &Arc<[f32]>) -> [Track; 2] {
    let own_times = || keys.iter().map(|key| key.time as f32).collect();
    let times = if keys.len() == frame_times.len() { frame_times.clone() } else { own_times() };
    let translations = keys.iter().flat_map(|key| key.matrix.translation.as_vec3().to_array()).collect();
    let rotations = keys.iter().flat_map(|key| DQuat::from_mat3(&key.matrix.matrix3).as_quat().to_array()).collect();
    [translations, rotations].map(|values| Track::compact(Interpolation::Linear, times.clone(), values))
}

/// Skins a cache's parts to the scene's last skin, and leaves them with the residual of that cache.
fn skin_member(
    data: &mut SceneData,
    member: &Member,
    body_of: &[u32],
    joints: &[Arc<JointKeys>],
    times: &Arc<[Vec<f64>]>,
) {
    let mut residual =
        Residual { cache: member.cache.clone(), times: times.clone(), joints: Vec::new(), points: Vec::new() };
    let (mut point_numbers, mut joint_numbers, mut bindings) = (HashMap::default(), HashMap::default(), Vec::new());
    for geometry in member.parts.iter().map(|&part| &data.parts[part].geometry) {
        let (mut influences, mut points) = (Influences::default(), Vec::new());
        let cached = geometry.cache.iter().flat_map(|binding| &binding.points);
        for (vertex, (&point, in_cloud)) in cached.zip(member.cloud_points(geometry)).enumerate() {
            let body = body_of[in_cloud as usize];
            influences.push(&mut vec![Influence { joint: body, weight: 1.0 }]);
            let at_rest = geometry.vertices.normals.get(vertex).and_then(|&normal| Vec3::from(normal).try_normalize());
            let at_rest = at_rest.filter(|_| !member.cache.has_normals());
            let key = (point, at_rest.map(|normal| normal.to_array().map(f32::to_bits)));
            points.push(*point_numbers.entry(key).or_insert_with(|| {
                let joint = *joint_numbers.entry(body).or_insert_with(|| {
                    residual.joints.push(joints[body as usize].clone());
                    residual.joints.len() as u32 - 1
                });
                let normal = if member.cache.has_normals() { Some(Normal::Cached) } else { at_rest.map(Normal::Fixed) };
                residual.points.push(ResidualPoint { point, joint, normal });
                residual.points.len() as u32 - 1
            }));
        }
        bindings.push((influences, points));
    }
    let (cache, skin) = (residual.into_cache(), data.skins.len() - 1);
    for (&part, (influences, points)) in member.parts.iter().zip(bindings) {
        let part = &mut data.parts[part];
        let geometry = Arc::make_mut(&mut part.geometry);
        geometry.influences = influences;
        geometry.cache = Some(CacheBinding { cache: cache.clone(), points });
        part.skin = Some(skin);
    }
}

/// A joint's origin travels in straight lines between keys, so it belongs at the point whose path bends least. For a
/// tumbling piece that is its centre of mass, which the mean of its points may be far from.
fn steadiest_point(cloud: &Cloud, bodies: &Bodies, body: usize) -> DVec3 {
    let (mut normal, mut pull) = (DMat3::IDENTITY * 1e-6, DVec3::ZERO);
    for (frames, moments) in bodies.placements.array_windows::<3>().zip(cloud.moments.array_windows::<3>()) {
        if moments[0].animation == moments[2].animation {
            let [a, b, c] = frames.each_ref().map(|all| DMat3::from_quat(all[body].rotation.as_dquat()));
            let [p, q, r] = frames.each_ref().map(|all| all[body].centre.as_dvec3());
            let bend = a + c - b * 2.0;
            normal += bend.transpose() * bend;
            pull -= bend.transpose() * (p + r - q * 2.0);
        }
    }
    let damping = 1e-4 * (normal.x_axis.x + normal.y_axis.y + normal.z_axis.z);
    let (shape, step) = (&bodies.shapes[body], (normal + DMat3::IDENTITY * damping).inverse() * pull);
    if step.is_finite() { shape.centre + step.clamp_length_max(shape.radius) } else { shape.centre }
}
