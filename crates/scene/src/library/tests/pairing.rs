//! Which joint is taken for which, by names, tables, places and joint maps.

use super::mannequin::{Build, MIXAMO, Naming, STOCKY, TALL, UNNAMED, UNREAL};
use super::{mapped, merged};
use crate::library::body::Body;
use crate::library::humanoid::{Anatomy, Role, Roles};
use crate::library::rig::Rig;
use crate::{Node, Scene, SceneData};

const PARTS: [&str; 8] = ["Shoulder", "UpperArm", "LowerArm", "Hand", "UpperLeg", "LowerLeg", "Foot", "Toes"];

/// The role of each of a mannequin's joints, when it has three in its spine.
fn roles() -> Vec<String> {
    let limbs = ["left", "right"].into_iter().flat_map(|side| PARTS.map(|part| format!("{side}{part}")));
    ["hips", "spine", "chest", "upperChest", "neck", "head"].map(String::from).into_iter().chain(limbs).collect()
}

fn found(data: SceneData) -> Roles {
    let scene = Scene::new(data).unwrap();
    let rig = Rig::new(&scene);
    Anatomy::find(&rig, &Body::candidates(&rig)[0], &Roles::new()).roles
}

#[test]
fn the_common_rigs_are_known_by_their_names_alone() {
    #[rustfmt::skip]
    let namings: [Naming; 11] = [
        MIXAMO,
        UNREAL,
        ["Hips", "Spine#", "Neck", "Head", "@Shoulder", "@UpperArm", "@LowerArm", "@Hand", "@UpperLeg", "@LowerLeg", "@Foot", "@Toes"],
        ["DEF-spine", "DEF-spine.00#", "DEF-neck", "DEF-head", "DEF-shoulder.$", "DEF-upper_arm.$", "DEF-forearm.$", "DEF-hand.$", "DEF-thigh.$", "DEF-shin.$", "DEF-foot.$", "DEF-toe.$"],
        ["CC_Base_Hip", "CC_Base_Spine0#", "CC_Base_NeckTwist01", "CC_Base_Head", "CC_Base_$_Clavicle", "CC_Base_$_Upperarm", "CC_Base_$_Forearm", "CC_Base_$_Hand", "CC_Base_$_Thigh", "CC_Base_$_Calf", "CC_Base_$_Foot", "CC_Base_$_ToeBase"],
        ["hip", "abdomen#", "neckLower", "head", "%Collar", "%ShldrBend", "%ForearmBend", "%Hand", "%ThighBend", "%Shin", "%Foot", "%Toe"],
        ["Bip01 Pelvis", "Bip01 Spine#", "Bip01 Neck", "Bip01 Head", "Bip01 $ Clavicle", "Bip01 $ UpperArm", "Bip01 $ Forearm", "Bip01 $ Hand", "Bip01 $ Thigh", "Bip01 $ Calf", "Bip01 $ Foot", "Bip01 $ Toe0"],
        ["hips", "spine#", "neck", "head", "shoulder.%", "upperarm.%", "lowerarm.%", "wrist.%", "upperleg.%", "lowerleg.%", "foot.%", "toes.%"],
        ["Hips", "Chest#", "Neck", "Head", "@Collar", "@Shoulder", "@Elbow", "@Wrist", "@Hip", "@Knee", "@Ankle", "@Toe"],
        ["J_Bip_C_Hips", "J_Bip_C_Spine#", "J_Bip_C_Neck", "J_Bip_C_Head", "J_Bip_$_Shoulder", "J_Bip_$_UpperArm", "J_Bip_$_LowerArm", "J_Bip_$_Hand", "J_Bip_$_UpperLeg", "J_Bip_$_LowerLeg", "J_Bip_$_Foot", "J_Bip_$_ToeBase"],
        ["Orc_pelvis", "Orc_spine#", "Orc_neck", "Orc_head", "Orc_%clavicle", "Orc_%humerus", "Orc_%radius", "Orc_%wrist", "Orc_%femur", "Orc_%tibia", "Orc_%foot", "Orc_%toes"],
    ];
    let wanted: Roles = roles().iter().map(|role| Role::named(role).unwrap()).zip(0..).collect();
    for naming in namings {
        // Lying on its side, it cannot be told by its shape.
        let mut data = Build { naming, ..TALL }.library();
        data.root = glam::DAffine3::from_rotation_z(std::f64::consts::FRAC_PI_2);
        assert_eq!(found(data), wanted, "{}", naming[5]);
    }
    assert_eq!(found(Build { naming: UNNAMED, droop: 1.0, ..TALL }.model()), wanted);
}

#[test]
fn fingers_are_found_and_controls_are_not() {
    let hand = TALL.side(0) + 3;
    for (names, role) in [
        (["mixamorig:LeftHandIndex1", "mixamorig:LeftHandIndex2"], "leftIndexIntermediate"),
        (["Bip01 L Finger0", "Bip01 L Finger01"], "leftThumbProximal"),
        (["pinky_metacarpal_l", "pinky_01_l"], "leftLittleProximal"),
        (["ik_hand_l", "lMid1"], "leftMiddleProximal"),
    ] {
        let mut data = TALL.library();
        let first = data.nodes.len();
        data.nodes.extend(names.iter().zip([hand, first]).map(|(name, parent)| Node {
            name: (*name).into(),
            parent: Some(parent),
            ..Node::default()
        }));
        let roles = found(data);
        assert_eq!([role, "leftHand"].map(|role| roles[&Role::named(role).unwrap()]), [first + 1, hand], "{names:?}");
    }
}

fn twin_of(scene: &Scene, role: &str) -> [String; 2] {
    let pair = scene.pairings[0].joints.iter().find(|pair| pair.role.as_deref() == Some(role)).unwrap();
    [pair.model.clone(), pair.library.clone()]
}

#[test]
fn sides_that_are_named_from_the_front_are_put_right_unless_a_table_states_them() {
    let mut model = STOCKY.model();
    for part in 0..8 {
        let [left, right] = model.nodes.get_disjoint_mut([STOCKY.side(0) + part, STOCKY.side(1) + part]).unwrap();
        std::mem::swap(&mut left.name, &mut right.name);
    }
    assert_eq!(twin_of(&merged(model, vec![TALL.library()]).unwrap(), "leftHand"), ["hand_r", "mixamorig:LeftHand"]);

    let mut model = Build { naming: UNNAMED, spine_joints: 3, ..STOCKY }.model();
    model.humanoid = roles().into_iter().zip(0..).filter(|(role, _)| role != "chest").collect();
    let scene = merged(model, vec![TALL.library()]).unwrap();
    assert_eq!(twin_of(&scene, "upperChest"), ["node3", "mixamorig:Spine3"]);
    assert!(scene.pairings[0].joints.iter().all(|pair| pair.model != "node2"));
}

#[test]
fn an_ambiguous_name_is_refused_with_both_candidates_until_a_map_settles_it() {
    let mut library = TALL.library();
    let rival = Node { name: "other:LeftArm".into(), ..library.nodes[TALL.side(0) + 1].clone() };
    library.nodes.push(rival);
    let error = merged(STOCKY.model(), vec![library.clone()]).unwrap_err();
    assert_eq!(&*error.cause, r#"its leftUpperArm is ambiguous: it could be "mixamorig:LeftArm" or "other:LeftArm""#);
    for map in
        ["upperarm_l: mixamorig:LeftArm", "leftUpperArm: 'mixamorig:LeftArm'", r#"{"upperarm_l": "mixamorig:LeftArm"}"#]
    {
        let scene = mapped(STOCKY.model(), vec![library.clone()], Some(map)).unwrap();
        assert_eq!(twin_of(&scene, "leftUpperArm"), ["upperarm_l", "mixamorig:LeftArm"]);
        assert_eq!(scene.sources[2].name, "joints.yaml");
    }
}

#[test]
fn a_map_can_give_a_role_or_leave_a_joint_still() {
    let mut model = STOCKY.model();
    model.nodes[STOCKY.head()].name = "Noggin".into();
    let scene = mapped(model, vec![TALL.library()], Some("Noggin: head\nhand_l: null\n")).unwrap();
    assert_eq!(twin_of(&scene, "head"), ["Noggin", "mixamorig:Head"]);
    assert!(scene.animations[1].channels.iter().all(|channel| channel.node != STOCKY.side(0) + 3));
}

#[test]
fn a_slip_in_a_map_is_refused_with_its_line() {
    for (map, said) in [
        ("head: Head\nhnad_l: LeftHand", r#"line 2, hnad_l: the model has no joint "hnad_l"; did you mean "hand_l"?"#),
        (
            "hand_l: mixamorig:LeftHnad",
            r#"no clip file has a joint "mixamorig:LeftHnad"; did you mean "mixamorig:LeftHand"?"#,
        ),
        ("mixamorig:LeftArm: upperarm_l", "put the model's joint first"),
    ] {
        let error = mapped(STOCKY.model(), vec![TALL.library()], Some(map)).unwrap_err().to_string();
        assert!(error.contains(said), "{error}");
    }
}

#[test]
fn a_humanoids_clip_is_refused_for_a_body_on_four_legs() {
    let mut model = Build { naming: MIXAMO, spine_joints: 3, droop: std::f64::consts::FRAC_PI_2, ..STOCKY }.model();
    let mut turn = |node: usize, radians: f64| {
        let crate::Transform::Trs(trs) = &mut model.nodes[node].transform else { unreachable!() };
        trs.rotation = glam::DQuat::from_rotation_x(radians) * trs.rotation;
    };
    turn(1, 1.5);
    [0, 1].into_iter().for_each(|side| turn(TALL.side(side), -1.5));
    let rest = Scene::new(model.clone()).unwrap().pose(None, 0.0).world;
    model.skins[0].inverse_binds = rest[..TALL.side(2)].iter().map(|world| world.inverse()).collect();
    let error = merged(model, vec![TALL.library()]).unwrap_err();
    assert!(error.cause.ends_with("the clips are a humanoid's, but the model stands on four legs"), "{error}");
}
