//! Several models on one joint texture. Poses are held against skinning that the test model works out for itself.

use std::fs;
use std::path::PathBuf;

use glam::{Affine3A, Mat4, Quat, Vec3};
use serde_json::{Value, json};
use tempfile::TempDir;
use vatforge::{Asset, CheckOptions, Decoder, Report, Severity};
use vatforge_package::{Manifest, Package};
use vatforge_testdata::figure::{CLIP, Outfit, some_turn};
use vatforge_testdata::rig::{Rig, TRIANGLE};

use crate::harness::{assert_within, contents, options};

/// The models are `m0.glb`, `m1.glb` and so on.
struct Stage(TempDir, usize);

impl Stage {
    fn new(models: impl IntoIterator<Item = Rig>) -> Self {
        let mut stage = Self(tempfile::tempdir().unwrap(), 0);
        for model in models {
            fs::write(stage.model(stage.1), model.to_glb()).unwrap();
            stage.1 += 1;
        }
        stage
    }

    fn of(outfits: &[Outfit]) -> Self {
        Self::new(outfits.iter().map(Outfit::rig))
    }

    fn model(&self, index: usize) -> PathBuf {
        self.0.path().join(format!("m{index}.glb"))
    }

    fn out(&self) -> PathBuf {
        self.0.path().join("out")
    }

    fn package(&self, index: usize) -> PathBuf {
        self.out().join(format!("m{index}.vat.json"))
    }

    fn manifest(&self, index: usize) -> Manifest {
        Package::open(&self.package(index)).unwrap().manifest
    }

    /// Unless the keys say otherwise, every model is in the cast.
    fn bake(&self, mut keys: Value) -> vatforge::Result<Asset> {
        let cast = json!((1..self.1).map(|index| self.model(index)).collect::<Vec<_>>());
        keys.as_object_mut().unwrap().entry("cast").or_insert(cast);
        vatforge::bake_and_check(self.model(0), self.out(), &options(keys), &CheckOptions::default())
    }

    #[track_caller]
    fn bake_cleanly(&self, keys: Value) -> Vec<Asset> {
        let report = Report::from(self.bake(keys).unwrap());
        assert_clean(&report);
        report.assets
    }

    fn check_all(&self) -> Report {
        let packages = vatforge::find_packages(self.out()).unwrap();
        vatforge::check_all(&packages, &[self.0.path().into()], &CheckOptions::default()).unwrap()
    }

    /// With any root motion put back.
    fn corners(&self, index: usize, time: f32) -> Vec<[f32; 3]> {
        let mut decoder = Decoder::open(self.package(index)).unwrap();
        let travel = Mat4::from_cols_array_2d(&decoder.root_motion(CLIP, time.into()).unwrap());
        let positions = decoder.pose(CLIP, time.into()).unwrap().positions;
        let corner = |&vertex: &u32| travel.transform_point3(positions[vertex as usize].into()).to_array();
        decoder.triangles().as_flattened().iter().map(corner).collect()
    }

    #[track_caller]
    fn assert_plays(&self, outfits: &[Outfit], tolerance: f32) {
        for (index, outfit) in outfits.iter().enumerate() {
            for time in [0.0, 0.45, 1.0] {
                assert_within(tolerance, &self.corners(index, time), &outfit.corners_at(time));
            }
        }
    }
}

#[track_caller]
fn assert_clean(report: &Report) {
    let findings: Vec<_> = report.assets.iter().map(|asset| (&asset.path, &asset.findings)).collect();
    assert!(report.worst() < Some(Severity::Warning), "{findings:#?}");
}

fn a_pose(_: usize, name: &str) -> Quat {
    Quat::from_rotation_z(match name {
        "arm.L" => -0.8,
        "arm.R" => 0.8,
        _ => 0.0,
    })
}

fn node<'a>(rig: &'a mut Rig, name: &str) -> &'a mut Value {
    rig.glb.json["nodes"].as_array_mut().unwrap().iter_mut().find(|node| node["name"] == name).unwrap()
}

/// A triangle that is not skinned, but hangs 0.1 m above the head.
fn rigid_hat() -> Rig {
    let mut rig = Rig::default();
    let head = rig.glb.node(None, json!({"name": "rig:head"}));
    rig.triangle_node(Some(head), json!({"name": "Hat", "translation": [0, 0.1, 0], "scale": [0.1, 0.1, 0.1]}));
    rig
}

#[test]
fn ten_outfits_play_one_texture_that_is_hardly_larger_than_that_of_one() {
    let elsewhere = Affine3A::from_scale_rotation_translation(Vec3::new(2.0, 3.0, 0.5), some_turn(3, 2.0), Vec3::ONE);
    let outfits = [
        Outfit::lead(),
        Outfit::new(1),
        Outfit { mesh_space: elsewhere, ..Outfit::new(2) },
        Outfit { unit: 0.01, mesh_space: Affine3A::from_scale(Vec3::splat(100.0)), ..Outfit::new(3) },
        Outfit { has_other_axes: true, ..Outfit::new(4) },
        Outfit { bound: a_pose, ..Outfit::new(5) },
        Outfit { bound: a_pose, mesh_space: elsewhere, covers: |name| name.contains("arm"), ..Outfit::new(6) },
        Outfit { covers: |name| name == "head", ..Outfit::new(7) },
        Outfit { covers: |name| name.ends_with(".L"), unit: 100.0, ..Outfit::new(8) },
        Outfit { has_clip: true, ..Outfit::new(9) },
    ];
    let stage = Stage::of(&outfits);
    let joint_bytes = |manifest: &Manifest| {
        let on_disk = manifest.position.files.iter().map(|file| stage.out().join(file).metadata().unwrap().len()).sum();
        [manifest.position_layout().texels() * manifest.position.format.gpu_bytes_per_texel(), on_disk]
    };
    stage.bake_cleanly(json!({"cast": [], "mode": "bone"}));
    let alone = joint_bytes(&stage.manifest(0));
    let assets = stage.bake_cleanly(json!({}));
    let lead = stage.manifest(0);
    // The skeleton has 21 joints. Only the two upper arms, where the A-pose bends the skin, need stand-ins.
    assert_eq!((assets.len(), lead.bones.as_ref().unwrap().joints), (10, 23));
    assert!(joint_bytes(&lead).into_iter().zip(alone).all(|(all, one)| 10 * all <= 12 * one));
    assert!((1..10).all(|index| stage.manifest(index).position == lead.position));
    assert_eq!(
        contents(&stage.out()).keys().filter(|name| name.to_str().unwrap().contains("joints")).count(),
        lead.position.files.len()
    );
    assert!(assets.iter().all(|asset| asset.metrics.max_error_between_frames.unwrap() < 0.002));
    stage.assert_plays(&outfits, 0.002);
    assert_clean(&stage.check_all());
}

#[test]
fn a_model_that_is_bound_differently_at_every_joint_is_exact_and_its_likes_cost_nothing_more() {
    let crumpled = |number| Outfit { bound: |joint, _| some_turn(joint + 40, 0.5), ..Outfit::new(number) };
    let outfits = [Outfit::lead(), crumpled(1), Outfit { unit: 0.01, ..crumpled(2) }];
    let stage = Stage::of(&outfits);
    stage.bake_cleanly(json!({"position-format": "exr32", "fps": 60}));
    stage.assert_plays(&outfits, 5e-5);
    // Every joint but the hips has a stand-in.
    assert_eq!(stage.manifest(2).bones.unwrap().joints, 41);
}

#[test]
fn a_rigid_hat_follows_its_joint_and_adds_none() {
    let stage = Stage::new([Outfit::lead().rig(), rigid_hat()]);
    stage.bake_cleanly(json!({"position-format": "exr32"}));
    let head = Outfit::joints_at(1.0)[4];
    let wanted = TRIANGLE.map(|corner| head.transform_point3((Vec3::from(corner) + Vec3::Y) * 0.1).to_array());
    assert_within(1e-5, &stage.corners(1, 1.0), &wanted);
    assert_eq!(stage.manifest(1).bones.unwrap().joints, 21);
}

#[test]
fn clips_from_other_files_root_motion_and_sockets_reach_every_member() {
    let outfits = [Outfit::new(0), Outfit { covers: |name| name == "hand.L", unit: 0.01, ..Outfit::new(1) }];
    let stage = Stage::of(&outfits);
    let clips = stage.0.path().join("clips.glb");
    fs::write(&clips, Outfit { has_clip: true, ..Outfit::new(5) }.to_glb()).unwrap();
    stage.bake_cleanly(json!({"clips-from": clips, "root-motion": "extract", "sockets": "head"}));
    stage.assert_plays(&outfits, 0.002);
    let [lead, glove] = [0, 1].map(|index| stage.manifest(index));
    assert!(glove.clips[0].speed > Some(0.4) && glove.clips[0].track == lead.clips[0].track);
    assert_eq!((&glove.sockets, &glove.socket_texture), (&lead.sockets, &lead.socket_texture));
    assert!(glove.bounds.diagonal() < 0.7 * lead.bounds.diagonal());

    // The first model is found beside the member's own file.
    let check = || vatforge::check(stage.package(1), &[stage.model(1), clips.clone()], &CheckOptions::default());
    let checked = check().unwrap();
    assert!(checked.metrics.max_error.unwrap() < 0.002);
    assert_clean(&checked.into());
    fs::write(stage.model(1), Outfit { number: 2, ..outfits[1].clone() }.to_glb()).unwrap();
    assert!(
        ["stale", "position-error"].iter().all(|rule| check().unwrap().findings.iter().any(|one| one.rule == *rule))
    );
    fs::remove_file(stage.model(0)).unwrap();
    assert!(check().unwrap_err().cause().contains("m0.glb"));
}

#[test]
fn every_member_has_the_casts_jumps_and_loops_even_if_it_hardly_takes_part() {
    let mut lead = Outfit::new(0).rig();
    let index_of =
        |rig: &Rig, name: &str| rig.glb.json["nodes"].as_array().unwrap().iter().position(|it| it["name"] == name);
    let [head, arm] = ["head", "arm.L"].map(|name| index_of(&lead, name).unwrap());
    let cut = [0.0, 0.5, 0.503, 1.0];
    let turns = |angle: f32| [0.0, 0.0, angle, angle].map(|angle| Quat::from_rotation_z(angle).to_array());
    lead.clip(CLIP).keys(arm, "rotation", &cut, &turns(1.0));
    lead.keys(head, "translation", &cut, &[0.0, 0.0, 0.0002, 0.0002].map(|x| [x, 0.1, 0.0]));
    let stage = Stage::new([lead, rigid_hat()]);
    stage.bake_cleanly(json!({"max-error": "0.1mm", "position-format": "exr32", "fps": 30}));
    let hat = &stage.manifest(1).clips[0];
    assert_eq!((hat.jumps.len(), hat.looping), (1, false));
}

#[test]
fn a_part_that_hides_is_hidden_in_a_cast_too() {
    let mut lead = Outfit::lead().rig();
    let badge = lead.triangle_node(Some(0), json!({"name": "badge"}));
    lead.keys(badge, "scale", &[0.0, 0.5], &[[1.0], [0.0]])["interpolation"] = "STEP".into();
    let pointer = format!("/nodes/{badge}/extensions/KHR_node_visibility/visible");
    let channel = lead.newest("animations")["channels"].as_array_mut().unwrap().last_mut().unwrap();
    channel["target"] = json!({"path": "pointer", "extensions": {"KHR_animation_pointer": {"pointer": pointer}}});
    let stage = Stage::new([lead, Outfit::new(1).rig(), Outfit::new(2).rig()]);
    stage.bake_cleanly(json!({}));
    let width = |time| Vec3::from(stage.corners(0, time)[126]).distance(stage.corners(0, time)[127].into());
    assert_within(0.002, &[[width(0.4), width(0.6)]], &[[1.0, 0.0]]);
    assert_clean(&stage.check_all());
}

#[test]
fn options_for_meshes_and_engines_apply_to_each_member() {
    let mut two_parts = Outfit::new(1).rig();
    two_parts.triangle_node(Some(0), json!({"name": "badge"}));
    let stage = Stage::new([Outfit::lead().rig(), two_parts]);
    let assets = stage.bake(json!({"exclude": "badge", "lods": [0.5], "target": "godot", "name": "hero"})).unwrap();
    assert!(Report::from(assets.clone()).worst() < Some(Severity::Error));
    assert_eq!((assets.cast[0].metrics.triangles, assets.cast[0].lods.len()), (Some(42), 1));
    let joints = &stage.manifest(1).position.files[0];
    assert!(joints.starts_with("hero_cast_joints") && stage.out().join(format!("{joints}.import")).is_file());
    assert!(fs::read_to_string(stage.out().join("m1.tscn")).unwrap().contains(joints));

    stage.bake_cleanly(json!({"parts": "outfit1", "name": "hero"}));
    assert_eq!(stage.manifest(1).part_names(), ["outfit1"]);

    let in_memory = |threads| {
        let keys = json!({"cast": stage.model(1), "threads": threads});
        vatforge::bake_to_memory(stage.model(0), &options(keys)).unwrap().files
    };
    assert!(in_memory(1) == in_memory(3) && in_memory(1).contains_key("m1.vat.json"));
}

#[test]
fn a_model_that_cannot_share_is_refused_with_the_joints_at_fault() {
    let changed = |change: &dyn Fn(&mut Rig)| {
        let mut rig = Outfit::new(1).rig();
        change(&mut rig);
        rig
    };
    let swapped = changed(&|rig| {
        node(rig, "hand.L")["name"] = "spare".into();
        node(rig, "forearm.L")["name"] = "hand.L".into();
        node(rig, "spare")["name"] = "forearm.L".into();
    });
    let mut loose = Rig::default();
    loose.triangle_node(None, json!({"name": "Hat"}));
    for (member, words) in [
        (changed(&|rig| node(rig, "toe.R")["name"] = "claw".into()), r#"has no joint "claw""#),
        (changed(&|rig| node(rig, "shin.L")["translation"][1] = (-0.46).into()), r#"to "shin.L" differ, by up to 10"#),
        (changed(&|rig| node(rig, "Armature")["scale"] = json!([1.1, 1.1, 1.1])), "bones that lead to"),
        (changed(&|rig| node(rig, "neck")["scale"] = json!([1, 2, 1])), r#""head""#),
        (swapped, r#""forearm.L" is under "hand.L" here, but under "arm.L" there"#),
        (Outfit { has_other_axes: true, bound: a_pose, ..Outfit::new(1) }.rig(), "bones that lead to"),
        (loose, r#"no joint carries "Hat""#),
    ] {
        let stage = Stage::new([Outfit::lead().rig(), Outfit::new(2).rig(), member]);
        let error = stage.bake(json!({})).unwrap_err();
        assert!(error.cause().contains(words) && error.file().unwrap().ends_with("m2.glb"), "{error}");
        assert!(!stage.out().exists());
    }
    let stage = Stage::of(&[Outfit::lead(), Outfit::new(1)]);
    for (keys, words) in [(json!({"mode": "soft"}), "joint texture"), (json!({"cast": stage.model(0)}), "same name")] {
        assert!(stage.bake(keys).unwrap_err().cause().contains(words) && !stage.out().exists());
    }
}

#[test]
fn a_later_bake_leaves_the_other_members_whole() {
    let stage = Stage::of(&[Outfit::lead(), Outfit::new(1), Outfit { bound: a_pose, ..Outfit::new(2) }]);
    stage.bake_cleanly(json!({}));
    let shared = stage.out().join(&stage.manifest(0).position.files[0]);
    let before = contents(&stage.out());
    let error = stage.bake(json!({"cast": stage.model(1)})).unwrap_err();
    assert!(error.cause().contains("m2.vat.json") && contents(&stage.out()) == before, "{error}");

    for mode in ["bone", "soft"] {
        stage.bake_cleanly(json!({"cast": [], "mode": mode, "fps": 50}));
        assert_clean(&stage.check_all());
    }
    // The shared file goes with the last package that names it.
    for member in [1, 2] {
        assert!(shared.exists());
        vatforge::bake(stage.model(member), stage.out(), &options(json!({"rest-pose": true}))).unwrap();
    }
    assert!(!shared.exists());
}
