//! Each library is the same rig and clip, saved as some other tool would. The model must then move as the original does.

use std::f64::consts::FRAC_PI_2;

use glam::{DQuat, DVec3};

use super::merged;
use crate::{Animation, Channel, Interpolation, Node, Property, SceneData, Skin, SourceFile, Track, Transform, Trs};

/// Name, parent and offset.
const JOINTS: [(&str, Option<usize>, [f64; 3]); 7] = [
    ("Hips", None, [0.0, 1.0, 0.0]),
    ("Spine", Some(0), [0.0, 0.3, 0.05]),
    ("Arm.L", Some(1), [0.3, 0.2, 0.0]),
    ("Hand.L", Some(2), [0.4, 0.0, 0.1]),
    ("Leg", Some(0), [0.2, -0.4, 0.0]),
    ("Foot", Some(4), [0.0, -0.5, 0.2]),
    ("Head", Some(1), [0.0, 0.4, -0.1]),
];

#[derive(Clone, Copy)]
struct Export {
    prefix: &'static str,
    /// Units in a metre.
    unit: f64,
    /// The turn of the whole file.
    up: DQuat,
    /// The turn of each joint's own axes.
    axes: fn(usize) -> DQuat,
    /// The moment of the clip that is saved as the rest pose.
    rest: f64,
}

const PLAIN: Export = Export { prefix: "", unit: 1.0, up: DQuat::IDENTITY, axes: |_| DQuat::IDENTITY, rest: 0.0 };

fn local(export: &Export, joint: usize, time: f64) -> Trs {
    let (_, parent, offset) = JOINTS[joint];
    let above = parent.map_or(export.up, |parent| (export.axes)(parent).inverse());
    let travel = if joint == 0 { DVec3::Z * time } else { DVec3::ZERO };
    let turn = DQuat::from_axis_angle(DVec3::new(1.0, joint as f64, 2.0).normalize(), time);
    let translation = above * (DVec3::from(offset) + travel) * export.unit;
    Trs { translation, rotation: above * turn * (export.axes)(joint), scale: DVec3::ONE }
}

fn channel(node: usize, property: Property, ends: [Trs; 2]) -> Channel {
    let values = ends.iter().flat_map(|end| end.components(property)).map(|value| value as f32).collect();
    Channel { node, property, track: Track { interpolation: Interpolation::Linear, times: [0.0, 1.0].into(), values } }
}

fn rig(export: Export) -> SceneData {
    let nodes = JOINTS.iter().enumerate().map(|(joint, &(name, parent, _))| Node {
        name: format!("{}{name}", export.prefix),
        parent,
        transform: Transform::Trs(local(&export, joint, export.rest)),
        ..Node::default()
    });
    let channels = (0..JOINTS.len()).flat_map(|joint| {
        let ends = [0.0, 1.0].map(|time| local(&export, joint, time));
        [Property::Translation, Property::Rotation].map(|property| channel(joint, property, ends))
    });
    SceneData {
        nodes: nodes.collect(),
        animations: vec![Animation {
            name: "own".into(),
            end: 1.0,
            channels: channels.collect(),
            ..Animation::default()
        }],
        sources: vec![SourceFile { name: "walk.fbx".into(), hash: String::new(), side_files: Vec::new() }],
        ..SceneData::default()
    }
}

fn model(export: Export) -> SceneData {
    let skin = Skin { joints: (0..JOINTS.len()).collect(), inverse_binds: vec![Default::default(); JOINTS.len()] };
    SceneData { skins: vec![skin], ..rig(export) }
}

fn add_node(data: &mut SceneData, name: &str, parent: Option<usize>, transform: Trs) -> usize {
    data.nodes.push(Node { name: name.into(), parent, transform: Transform::Trs(transform), ..Node::default() });
    data.nodes.len() - 1
}

/// Gives the notes' messages.
#[track_caller]
fn assert_plays_alike(model: SceneData, library: SceneData) -> String {
    let scene = merged(model, vec![library]).unwrap();
    for time in [0.0, 0.4, 1.0] {
        let (own, added) = (scene.pose(Some(0), time), scene.pose(Some(1), time));
        for (joint, (own, added)) in own.world.iter().zip(&added.world).enumerate().take(JOINTS.len()) {
            assert!(own.abs_diff_eq(*added, 1e-4), "joint {joint} at {time} s: {added} is not {own}");
        }
    }
    scene.notes.iter().map(|note| format!("{}: {}\n", note.rule, note.message)).collect()
}

#[test]
fn names_bind_across_prefixes_and_punctuation() {
    for prefix in ["", "mixamorig1:", "mixamorig1", "mixamorig_", "hero:rig:", "Bip001 ", "DEF-"] {
        let mut library = rig(Export { prefix, ..PLAIN });
        library.nodes.iter_mut().for_each(|node| node.name = node.name.replace('.', "_"));
        assert_eq!(assert_plays_alike(model(Export { prefix: "mixamorig:", ..PLAIN }), library), "", "{prefix}");
    }
}

#[test]
fn nodes_of_one_name_are_told_apart_by_their_parents() {
    let (mut model, mut library) = (model(PLAIN), rig(PLAIN));
    for joint in [3, 5] {
        (model.nodes[joint].name, library.nodes[joint].name) = ("Tip".into(), "rig:Tip".into());
    }
    assert_eq!(assert_plays_alike(model, library), "");
}

#[test]
fn centimetres_and_z_up_are_converted_whether_or_not_the_file_declares_them() {
    let up = DQuat::from_rotation_x(FRAC_PI_2);
    let mut library = rig(Export { unit: 100.0, up, ..PLAIN });
    let notes = assert_plays_alike(model(PLAIN), library.clone());
    assert!(notes.contains("scaled by 0.0100") && notes.contains("another up axis"), "{notes}");

    let declared = Trs { rotation: up.inverse(), scale: DVec3::splat(0.01), ..Trs::default() };
    library.nodes[0].parent = Some(add_node(&mut library, "Armature", None, declared));
    assert_eq!(assert_plays_alike(model(PLAIN), library.clone()), "");
    assert_eq!(assert_plays_alike(SceneData { skins: model(PLAIN).skins, ..library }, rig(PLAIN)), "");
}

#[test]
fn a_rest_pose_from_the_middle_of_the_clip_is_reported_and_changes_nothing() {
    let notes = assert_plays_alike(model(PLAIN), rig(Export { rest: 0.5, ..PLAIN }));
    assert!(notes.starts_with("rest-pose-difference: walk.fbx: joints rest up to 29 degrees"), "{notes}");
}

#[test]
fn other_joint_axes_are_converted_from_the_rest_pose_or_from_the_bones() {
    let each_its_own = Export { axes: |joint| DQuat::from_rotation_y(joint as f64), ..PLAIN };
    let along_x = Export { axes: |_| DQuat::from_rotation_z(FRAC_PI_2), rest: 0.5, ..PLAIN };
    for export in [each_its_own, along_x] {
        assert!(assert_plays_alike(model(PLAIN), rig(export)).contains("other axes"));
    }
}

#[test]
fn motion_on_a_node_that_the_model_lacks_reaches_the_joints_under_it() {
    let mut library = rig(PLAIN);
    let carrier = add_node(&mut library, "Carrier", None, Trs::default());
    library.nodes[0].parent = Some(carrier);
    let travel = [Trs::default(), Trs { translation: DVec3::Z, ..Trs::default() }];
    library.animations[0].channels[0] = channel(carrier, Property::Translation, travel);
    assert_eq!(assert_plays_alike(model(PLAIN), library), "");
}

#[test]
fn an_unkeyed_position_keeps_the_models_bone_and_the_difference_is_reported() {
    let mut library = rig(PLAIN);
    library.animations[0].channels.retain(|it| it.node == 0 || it.property == Property::Rotation);
    library.nodes[3].transform = Transform::Trs(Trs { translation: DVec3::new(0.45, 0.0, 0.1), ..Trs::default() });
    assert!(assert_plays_alike(model(PLAIN), library).contains(r#"up to 50.0 mm: "Hand.L""#));
}

#[test]
fn joints_that_only_one_file_has_are_named() {
    let (mut model, mut library) = (model(PLAIN), rig(PLAIN));
    let tail = add_node(&mut model, "Tail", Some(0), Trs::default());
    model.skins.push(Skin { joints: vec![tail], inverse_binds: vec![Default::default()] });
    let slot = add_node(&mut library, "Slot", Some(3), Trs::default());
    library.animations[0].channels.push(channel(slot, Property::Rotation, [Trs::default(); 2]));
    let notes = assert_plays_alike(model, library);
    assert!(notes.contains(r#"rest pose: "Tail""#) && notes.contains(r#"left out: "Slot""#), "{notes}");
}

#[test]
fn a_rig_that_cannot_be_paired_is_refused() {
    let (mut renamed, mut rebuilt, mut twice) = (rig(PLAIN), rig(PLAIN), rig(Export { prefix: "a:", ..PLAIN }));
    renamed.nodes.iter_mut().enumerate().skip(1).for_each(|(joint, node)| node.name = format!("bone{joint}"));
    rebuilt.nodes[3].parent = Some(4);
    let second = rig(Export { prefix: "b:", ..PLAIN }).nodes.into_iter();
    twice.nodes.extend(second.map(|node| Node { parent: node.parent.map(|parent| parent + JOINTS.len()), ..node }));
    for (library, cause) in [
        (renamed, r#"the model has no "bone1""#),
        (rebuilt, r#""Hand.L" is under "Leg" here, but under "Arm.L" in the model"#),
        (twice, r#"the model's "Hips" is ambiguous: it could be "a:Hips" or "b:Hips""#),
        (SceneData { animations: Vec::new(), ..rig(PLAIN) }, "no clip"),
    ] {
        let error = merged(model(PLAIN), vec![library]).unwrap_err();
        assert!(error.cause.contains(cause) && error.file.as_deref() == Some("walk.fbx"), "{error}");
    }
}

#[test]
fn morph_weights_follow_their_names() {
    let (mut model, mut library) = (model(PLAIN), rig(PLAIN));
    for (data, names) in [(&mut model, ["blink", "smile", "frown"]), (&mut library, ["Smile", "sneer", "blink"])] {
        (data.nodes[6].morph_names, data.nodes[6].morph_weights) = (names.map(String::from).into(), vec![0.5; 3]);
    }
    let track = Track { interpolation: Interpolation::Linear, times: [0.0].into(), values: [0.25, 0.75, 1.0].into() };
    library.animations[0].channels.push(Channel { node: 6, property: Property::Weights, track });
    let scene = merged(model, vec![library]).unwrap();
    assert_eq!(scene.pose(Some(1), 0.0).morph_weights[6], [1.0, 0.25, 0.5]);
    assert!(scene.notes[0].message.ends_with(r#""sneer""#));
}

#[test]
fn a_clip_is_named_after_its_file_when_its_own_name_says_nothing_or_collides() {
    let files: [(&str, &[&str]); 7] = [
        ("Walk.fbx", &["mixamo.com"]),
        ("Walk.glb", &["Armature|mixamo.com|Layer0"]),
        ("hero@run.fbx", &["Take 001"]),
        ("a.glb", &["Jump"]),
        ("b.glb", &["own"]),
        ("set.glb", &["", "Idle", "Rig|Wave"]),
        ("rest.fbx", &["Idle"]),
    ];
    let libraries = files.map(|(file, names)| {
        let mut library = rig(PLAIN);
        library.sources[0].name = file.into();
        let clip =
            |(index, name): (usize, &&str)| Animation { name: (*name).into(), index, ..library.animations[0].clone() };
        library.animations = names.iter().enumerate().map(clip).collect();
        library
    });
    let scene = merged(model(PLAIN), libraries.into()).unwrap();
    let names: Vec<_> = scene.animations.iter().map(|clip| &*clip.name).collect();
    assert_eq!(names, ["own", "Walk", "Walk_2", "run", "Jump", "b", "set_0", "set_Idle", "Rig|Wave", "rest"]);
    assert_eq!((scene.animations[8].file, scene.animations[8].index, &*scene.sources[6].name), (6, 2, "set.glb"));
}
