//! The scout's motions on a rig that is made as Mixamo's are, one clip to a file and with no mesh.
//!
//! The rig stands in a T-pose under an armature that is scaled by 0.01, and each joint's Y axis points along its bone. It has
//! an adult's proportions, and joints that the scout lacks. Its legs are the scout's at one scale, so planted feet stay put.

use glam::{DAffine3, DQuat, DVec3};
use serde_json::json;
use vatforge_gltf::GlbBuilder;

use super::add_animation;
use super::clips::{CLIPS, Clip, Pose};
use super::math::turn;
use super::skeleton::Joint::{self, Chest, Foot, Forearm, Hand, Head, Hips, Shin, Spine, Thigh, UpperArm};
use super::skeleton::Side::{self, Left, Right};

/// The committed folder.
pub const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tutorial/clips");

/// Centimetres of this rig's legs for each metre of the scout's.
const LEG_SCALE: f64 = 145.0;

struct Bone {
    name: String,
    parent: Option<usize>,
    /// Where it is in the T-pose, in centimetres.
    place: DVec3,
    /// The scout's joint that it turns with.
    leader: Joint,
    /// From the bone's axes to its leader's.
    axes: DQuat,
}

/// The name and the bytes of each file. `Walk` walks on the spot.
pub fn files() -> Vec<(String, Vec<u8>)> {
    let in_place = CLIPS.iter().filter(|clip| clip.name != "Stride");
    in_place.map(|clip| (format!("{}.glb", clip.name), glb(clip))).collect()
}

fn glb(clip: &Clip) -> Vec<u8> {
    let bones = bones();
    let mut builder = GlbBuilder::default();
    let armature = builder.node(None, json!({"name": "Armature", "scale": [0.01, 0.01, 0.01]}));
    let node_of = |bone: usize| armature + 1 + bone;
    let rest = |bone: &Bone| DAffine3::from_rotation_translation(t_pose(bone.leader) * bone.axes, bone.place);
    for bone in &bones {
        let local = bone.parent.map_or(DAffine3::IDENTITY, |parent| rest(&bones[parent]).inverse()) * rest(bone);
        let node = json!({
            "name": format!("mixamorig:{}", bone.name),
            "translation": local.translation.as_vec3().to_array(),
            "rotation": local_rotation(&bones, bone, t_pose).as_quat().to_array(),
        });
        builder.node(Some(bone.parent.map_or(armature, node_of)), node);
    }
    let poses: Vec<Pose> = (0..=clip.steps).map(|step| clip.key(step)).collect();
    let hips: Vec<DVec3> = poses.iter().map(|pose| pose.hips * LEG_SCALE).collect();
    let keys = |bone| poses.iter().map(|pose| local_rotation(&bones, bone, |joint| turned(pose, joint))).collect();
    let rotations: Vec<Vec<DQuat>> = bones.iter().map(keys).collect();
    add_animation(&mut builder, "mixamo.com", clip, node_of(0), &hips, &rotations);
    builder.json.sort_all_objects();
    builder.finish().expect("a clip is far below the size limit")
}

/// `world` gives the rotation of each of the scout's joints in the model's space.
fn local_rotation(bones: &[Bone], bone: &Bone, world: impl Fn(Joint) -> DQuat) -> DQuat {
    let own = |bone: &Bone| world(bone.leader) * bone.axes;
    bone.parent.map_or(DQuat::IDENTITY, |parent| own(&bones[parent]).inverse()) * own(bone)
}

fn turned(pose: &Pose, joint: Joint) -> DQuat {
    joint.parent().map_or(DQuat::IDENTITY, |parent| turned(pose, parent)) * pose.rotations[joint.index()]
}

fn t_pose(joint: Joint) -> DQuat {
    match joint {
        UpperArm(side) | Forearm(side) | Hand(side) => turn(DVec3::Z, 90.0 * side.sign()),
        _ => DQuat::IDENTITY,
    }
}

/// Parents come first, and the hips first of all.
fn bones() -> Vec<Bone> {
    let mut bones = Vec::new();
    let hips = Hips.offset().y * LEG_SCALE;
    let trunk = [
        ("Hips", 0.0, Hips),
        ("Spine", 10.0, Spine),
        ("Spine1", 22.0, Spine),
        ("Spine2", 35.0, Chest),
        ("Neck", 50.0, Chest),
        ("Head", 60.0, Head),
        ("HeadTop_End", 80.0, Head),
    ];
    add_chain(
        &mut bones,
        None,
        "",
        trunk.map(|(name, up, leader)| (name, DVec3::Y * (hips + up), leader, DQuat::IDENTITY)),
    );
    for (side, prefix) in [(Left, "Left"), (Right, "Right")] {
        add_chain(&mut bones, Some(3), prefix, arm(side, hips + 44.0));
        add_chain(&mut bones, Some(0), prefix, leg(side));
    }
    bones
}

/// A bone's name without its side, its place, its leader and its axes.
type Link = (&'static str, DVec3, Joint, DQuat);

fn add_chain<const N: usize>(bones: &mut Vec<Bone>, mut parent: Option<usize>, prefix: &str, links: [Link; N]) {
    for (name, place, leader, axes) in links {
        bones.push(Bone { name: format!("{prefix}{name}"), parent, place, leader, axes });
        parent = Some(bones.len() - 1);
    }
}

fn arm(side: Side, height: f64) -> [Link; 5] {
    let out = |reach: f64| DVec3::new(reach * side.sign(), height, 0.0);
    let down = turn(DVec3::Z, 180.0);
    [
        ("Shoulder", out(6.0), Chest, turn(DVec3::Z, -90.0 * side.sign())),
        ("Arm", out(18.0), UpperArm(side), down),
        ("ForeArm", out(46.0), Forearm(side), down),
        ("Hand", out(73.0), Hand(side), down),
        ("HandMiddle1", out(83.0), Hand(side), down),
    ]
}

fn leg(side: Side) -> [Link; 5] {
    let place = |joint: Joint| joint.rest_frame().translation * LEG_SCALE;
    let on_the_ground = |ahead: f64| place(Foot(side)).with_y(0.0).with_z(ahead);
    let down = turn(DVec3::Z, 180.0);
    let forwards = turn(DVec3::X, 90.0);
    [
        ("UpLeg", place(Thigh(side)), Thigh(side), down),
        ("Leg", place(Shin(side)), Shin(side), down),
        ("Foot", place(Foot(side)), Foot(side), turn(DVec3::X, 135.0)),
        ("ToeBase", on_the_ground(16.0), Foot(side), forwards),
        ("Toe_End", on_the_ground(24.0), Foot(side), forwards),
    ]
}
