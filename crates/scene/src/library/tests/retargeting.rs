//! One mannequin's walk on another, held against the places that the walk was built from.

use std::f64::consts::{FRAC_PI_2, PI};

use glam::{DQuat, DVec3};

use super::mannequin::{Build, MIXAMO, SECONDS, STOCKY, TALL, UNNAMED, UNREAL, any_axes};
use super::{mapped, merged};
use crate::{Scene, SceneData};

/// Includes moments between the keys.
fn times() -> impl Iterator<Item = f64> {
    (0..=47).map(|step| SECONDS * f64::from(step) / 47.0)
}

/// The joints' places in the space of the build's armature.
fn places(scene: &Scene, animation: Option<usize>, time: f64, build: &Build) -> Vec<DVec3> {
    let world = scene.pose(animation, time).world;
    world.iter().map(|joint| build.placement().inverse().transform_point3(joint.translation)).collect()
}

#[track_caller]
fn assert_walks(own: Build, theirs: Build, library: SceneData) -> Scene {
    let source = Scene::new(library.clone()).unwrap();
    let scene = merged(own.model(), vec![library]).unwrap();
    let rest = places(&Scene::new(Build { rest: None, ..own }.model()).unwrap(), None, 0.0, &own);
    let by_bones = (own.thigh + own.shin) / (theirs.thigh + theirs.shin);
    let to_the_floor = (own.thigh + own.shin + own.ankle) / (theirs.thigh + theirs.shin + theirs.ankle);
    let scale = DVec3::splat(by_bones.min(to_the_floor)).with_y(by_bones);
    for time in times() {
        let (found, wanted) = (places(&scene, Some(1), time, &own), places(&source, Some(0), time, &theirs));
        for (joint, parent) in
            scene.nodes[..own.side(2)].iter().enumerate().skip(1).map(|(joint, node)| (joint, node.parent.unwrap()))
        {
            let stretch = found[joint].distance(found[parent]) - rest[joint].distance(rest[parent]);
            assert!(stretch.abs() < 1e-5, "bone {joint} is {stretch} m longer at {time} s");
        }
        for side in 0..2 {
            let bone = |places: &[DVec3], build: &Build, part: usize| {
                places[build.side(side) + part + 1] - places[build.side(side) + part]
            };
            // These are the upper arm and the forearm.
            for part in [1, 2] {
                let degrees = bone(&found, &own, part).angle_between(bone(&wanted, &theirs, part)).to_degrees();
                assert!(degrees < 0.5, "part {part} is {degrees} degrees off at {time} s");
            }
            let tilt = bone(&found, &own, 6).angle_between(bone(&rest, &own, 6)).to_degrees();
            assert!(tilt < 4.0, "a foot is {tilt} degrees from flat at {time} s");
            assert!(bone(&found, &own, 4).cross(bone(&found, &own, 5)).x > 0.0, "a knee bends backwards at {time} s");

            let ankle = own.side(side) + 6;
            let miss = found[ankle] - rest[ankle] - theirs.step(side, time) * scale;
            // A knee that is higher on the leg puts a bent leg's foot further forward or back.
            let leeway = 0.12 * (own.thigh + own.shin);
            assert!(miss.y.abs() < 0.004 && miss.length() < leeway, "an ankle is off by {miss} at {time} s");
            let planted_since = SECONDS * [0.5, 0.0][side];
            if (planted_since..planted_since + 0.5 * SECONDS).contains(&time) {
                let slide = found[ankle].distance(places(&scene, Some(1), planted_since, &own)[ankle]);
                assert!(slide < 0.002, "a planted foot has slid {slide} m at {time} s");
            }
        }
    }
    scene
}

#[test]
fn a_walk_suits_other_proportions_poses_axes_units_and_facings() {
    let awkward = Build { droop: 0.8, axes: any_axes, armature: 0.01, yaw: PI, ..STOCKY };
    let mixamo_named = Build { naming: MIXAMO, spine_joints: 3, yaw: -FRAC_PI_2, floor: -0.6, ..STOCKY };
    for (own, theirs) in [(STOCKY, TALL), (TALL, STOCKY), (awkward, TALL), (TALL, awkward), (mixamo_named, TALL)] {
        for library in [theirs.library(), theirs.model()] {
            let [error] = assert_walks(own, theirs, library).pairings[0].errors[..] else { panic!("it was copied") };
            assert!(error.limb_degrees < 0.01 && error.foot_height < 1e-3 && error.foot_slide < 1e-3, "{error:?}");
        }
    }
}

#[test]
fn the_same_names_with_slightly_shorter_legs_do_not_sink() {
    let short = Build { thigh: 0.4, shin: 0.41, ..TALL };
    assert_walks(short, TALL, TALL.library());
}

#[test]
fn a_rest_pose_from_the_middle_of_the_walk_is_not_taken_for_a_t_pose() {
    let posed = |build: Build| Build { rest: Some(0.2), ..build };
    assert_walks(posed(Build { axes: any_axes, ..STOCKY }), TALL, TALL.library());
    assert_walks(STOCKY, TALL, posed(Build { axes: any_axes, ..TALL }).model());
    // With no skin, only the joints' axes and the clip itself show how the rig stands.
    assert_walks(STOCKY, TALL, posed(TALL).library());
    assert_walks(Build { naming: MIXAMO, spine_joints: 3, ..STOCKY }, TALL, posed(TALL).library());
}

#[test]
fn a_model_that_rests_with_bent_knees_and_uneven_arms_keeps_its_feet_flat() {
    let mut model = TALL.model();
    let mut turn = |node: usize, by: DQuat| {
        let crate::Transform::Trs(rest) = &mut model.nodes[node].transform else { unreachable!() };
        rest.rotation *= by;
    };
    for thigh in [0, 1].map(|side| TALL.side(side) + 4) {
        [-0.3, 0.6, -0.3].into_iter().zip(thigh..).for_each(|(angle, node)| turn(node, DQuat::from_rotation_x(angle)));
    }
    turn(TALL.side(0) + 1, DQuat::from_rotation_z(-1.0));
    // It is bound as it rests, so nothing shows how it would stand with straight legs.
    let rest = Scene::new(model.clone()).unwrap().pose(None, 0.0).world;
    let lift =
        |joint: usize| rest[joint].translation - TALL.model().skins[0].inverse_binds[joint].inverse().translation;
    let mut geometry = crate::Geometry::clone(&model.parts[0].geometry);
    for (position, own) in geometry.vertices.positions.iter_mut().zip(geometry.influences.lists().iter()) {
        *position = (glam::Vec3::from(*position) + lift(own[0].joint as usize).as_vec3()).to_array();
    }
    model.parts[0].geometry = geometry.into();
    model.skins[0].inverse_binds = rest[..TALL.side(2)].iter().map(|joint| joint.inverse()).collect();

    let (foot, planted) = (TALL.side(0) + 6, merged(model, vec![STOCKY.library()]).unwrap().pose(Some(1), 0.75).world);
    for joint in [foot, foot + 1] {
        assert!((planted[joint].translation.y - rest[joint].translation.y).abs() < 0.004, "joint {joint}");
    }
}

#[test]
fn a_skeleton_that_rests_at_the_origin_finds_its_floor_in_the_clip() {
    let mut library = TALL.library();
    library.nodes[0].transform = Default::default();
    assert_walks(STOCKY, TALL, library);
}

#[test]
fn a_skeleton_at_the_origin_that_walks_on_a_ledge_stays_up_there() {
    let mut library = TALL.library();
    library.nodes[0].transform = Default::default();
    library.root = glam::DAffine3::from_translation(DVec3::Y * 0.3);
    let ankle = merged(STOCKY.model(), vec![library]).unwrap().pose(Some(1), 0.75).world[STOCKY.side(0) + 6];
    assert!((ankle.translation.y - STOCKY.ankle - 0.3 * 0.5).abs() < 0.004, "{ankle}");
}

#[test]
fn a_rest_pose_with_the_legs_along_the_trunk_gives_way_to_the_first_frame() {
    let mut library = TALL.library();
    for thigh in [0, 1].map(|side| TALL.side(side) + 4) {
        let crate::Transform::Trs(rest) = &mut library.nodes[thigh].transform else { unreachable!() };
        rest.rotation = DQuat::from_rotation_x(PI);
    }
    assert_walks(STOCKY, TALL, library);
}

#[test]
fn a_pelvis_that_turns_apart_from_the_hips_turns_the_models_hips() {
    let mut library = TALL.library();
    let pelvis = library.nodes.len();
    library.nodes[0].name = "hip".into();
    library.nodes.push(crate::Node { name: "pelvis".into(), parent: Some(0), ..Default::default() });
    [0, 1].into_iter().for_each(|side| library.nodes[TALL.side(side) + 4].parent = Some(pelvis));
    let mut tilt = library.animations[0].channels[0].clone();
    (tilt.node, tilt.track.times) = (pelvis, [0.0].into());
    tilt.track.values = DQuat::from_rotation_x(0.2).as_quat().to_array().into_iter().collect();
    library.animations[0].channels.push(tilt);
    let hips = merged(STOCKY.model(), vec![library]).unwrap().pose(Some(1), 0.0).world[0];
    assert!(DQuat::from_mat3(&hips.matrix3).angle_between(DQuat::from_rotation_x(0.2)) < 1e-4, "{hips}");
}

#[test]
fn without_names_a_twist_joint_in_one_bone_does_not_shift_the_limb() {
    let own = Build { naming: UNNAMED, ..TALL };
    let mut model = own.model();
    let rest = Scene::new(model.clone()).unwrap().pose(None, 0.0).world;
    let mut geometry = crate::Geometry::clone(&model.parts[0].geometry);
    for hand in [0, 1].map(|side| own.side(side) + 3) {
        let place = rest[hand].translation.midpoint(rest[hand - 1].translation);
        let half = crate::Transform::Matrix(glam::DAffine3::from_translation(rest[hand].translation - place));
        model.nodes.push(crate::Node { parent: Some(hand - 1), transform: half, ..Default::default() });
        (model.nodes[hand].parent, model.nodes[hand].transform) = (Some(model.nodes.len() - 1), half);
        geometry.vertices.positions.push(place.as_vec3().to_array());
        geometry
            .influences
            .push(&mut vec![crate::Influence { joint: model.skins[0].joints.len() as u32, weight: 1.0 }]);
        model.skins[0].joints.push(model.nodes.len() - 1);
        model.skins[0].inverse_binds.push(glam::DAffine3::from_translation(-place));
    }
    model.parts[0].geometry = geometry.into();
    let scene = merged(model, vec![STOCKY.library()]).unwrap();
    let hand = scene.pairings[0].joints.iter().find(|pair| pair.role.as_deref() == Some("leftHand")).unwrap();
    assert_eq!(hand.model, format!("node{}", own.side(0) + 3));
}

#[test]
fn a_renamed_copy_with_other_axes_gives_back_the_original() {
    let copies = [
        Build { naming: UNREAL, axes: any_axes, ..TALL },
        Build { naming: UNNAMED, axes: any_axes, armature: 0.01, yaw: 2.0, ..TALL },
        Build { yaw: PI, floor: -1.0, ..TALL },
    ];
    for (own, theirs) in copies.into_iter().flat_map(|copy| [(copy, TALL), (TALL, copy)]) {
        let scene = merged(own.model(), vec![theirs.model()]).unwrap();
        assert!(scene.pairings[0].errors.is_empty());
        for time in times() {
            let (original, copied) = (scene.pose(Some(0), time).world, scene.pose(Some(1), time).world);
            assert!(original.iter().zip(copied).all(|(a, b)| a.abs_diff_eq(b, 1e-5)), "at {time} s");
        }
    }
}

#[test]
fn a_spine_of_any_length_turns_the_chest_and_the_head_as_the_source_does() {
    let source = Scene::new(TALL.library()).unwrap();
    for own in [1, 2, 5].map(|spine_joints| Build { spine_joints, ..STOCKY }) {
        let (found, wanted) = (assert_walks(own, TALL, TALL.library()).pose(Some(1), 0.25), source.pose(Some(0), 0.25));
        for (joint, twin) in [(0, 0), (own.spine_joints, TALL.spine_joints), (own.head(), TALL.head())] {
            assert!(found.world[joint].matrix3.abs_diff_eq(wanted.world[twin].matrix3, 1e-5), "joint {joint}");
        }
    }
}

#[test]
fn feet_that_hang_on_the_root_go_with_their_legs() {
    let mut model = STOCKY.model();
    let rest = Scene::new(model.clone()).unwrap().pose(None, 0.0).world;
    for foot in [0, 1].map(|side| STOCKY.side(side) + 6) {
        model.nodes[foot].parent = model.nodes[0].parent;
        model.nodes[foot].transform = crate::Transform::Matrix(rest[foot]);
    }
    let detached = merged(model, vec![TALL.library()]).unwrap().pose(Some(1), 0.25).world;
    let whole = assert_walks(STOCKY, TALL, TALL.library()).pose(Some(1), 0.25).world;
    assert!(detached.iter().zip(whole).all(|(a, b)| a.abs_diff_eq(b, 1e-5)));
}

#[test]
fn a_joint_map_serves_a_creature_that_is_no_humanoid() {
    // Without arms neither is a humanoid, and the legs are found as two bones that go down to the floor.
    let armless = |build: Build, mut data: SceneData, name: &str| {
        for (joint, node) in data.nodes[..build.side(2)].iter_mut().enumerate() {
            node.name = format!("{name}{joint}");
            if joint >= build.side(0) && (joint - build.side(0)) % 8 < 4 {
                node.parent = Some(0);
            }
        }
        data
    };
    let own = Build { spine_joints: 3, yaw: PI, ..STOCKY };
    let legs = [0, 1].into_iter().flat_map(|side| own.side(side) + 4..own.side(side) + 8);
    let map: String = (0..=own.head()).chain(legs).map(|joint| format!("bone{joint}: joint{joint}\n")).collect();
    let (model, library) = (armless(own, own.model(), "bone"), armless(TALL, TALL.library(), "joint"));
    assert!(merged(model.clone(), vec![library.clone()]).unwrap_err().remedy.contains("--joint-map"));

    let scene = mapped(model, vec![library], Some(&map)).unwrap();
    let ankle = |time| places(&scene, Some(1), time, &own)[own.side(0) + 6];
    assert!((ankle(0.5) - ankle(0.0)).abs_diff_eq(DVec3::Z * 0.8 * 0.45, 0.054), "{}", ankle(0.5) - ankle(0.0));
    assert!(ankle(0.95).distance(ankle(0.55)) < 0.002 && (ankle(0.75).y - own.ankle).abs() < 0.002);
    assert_eq!(DQuat::from_mat3(&scene.pose(Some(1), 0.0).world[0].matrix3).y.abs().round(), 1.0);
}
