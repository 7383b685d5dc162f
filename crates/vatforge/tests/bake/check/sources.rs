use vatforge::ErrorKind;
use vatforge_testdata::rig::TRIANGLE;

use super::*;

/// Two triangles that coincide at rest and then part, in one order or the other.
fn twins(order: [f32; 2]) -> Rig {
    let mut rig = Rig::default();
    order.iter().for_each(|_| _ = rig.mesh_node(None, json!({}), &TRIANGLE));
    rig.clip("Part");
    for (node, reach) in order.into_iter().enumerate() {
        rig.keys(node, "translation", &[0.0, 1.0], &[[0.0; 3], [reach, 0.0, 0.0]]);
    }
    rig
}

#[test]
fn a_source_that_was_exported_in_another_order_is_only_stale() {
    let baked = Baked::new(&twins([1.0, -1.0]), json!({}));
    baked.replace_source(&twins([-1.0, 1.0]));
    assert_eq!(broken(&baked.check()), ["stale"]);
}

#[test]
fn a_source_that_gained_a_part_is_not_the_mesh() {
    let (baked, mut rig) = (Baked::new(&Rig::sliding(), json!({})), Rig::sliding());
    rig.triangle_node(None, json!({"translation": [0, 0, 1]}));
    baked.replace_source(&rig);
    assert_eq!(broken(&baked.check()), ["stale", "topology"]);
}

#[test]
fn a_source_that_lost_its_clip_or_its_mesh_is_a_finding() {
    let (baked, mut rig) = (Baked::new(&turning(), json!({"clips": [{"name": "Turn"}]})), Rig::default());
    rig.glb.node(None, json!({}));
    baked.replace_source(&rig);
    said(&baked.check(), "position-error", "no mesh");
    rig.triangle_node(None, json!({}));
    baked.replace_source(&rig);
    said(&baked.check(), "position-error", r#"no clip for "Turn""#);
}

#[test]
fn each_package_finds_its_own_source_and_a_bad_one_stops_no_other() {
    let [slide, turn] = [Rig::sliding(), turning()].map(|rig| Baked::new(&rig, json!({})));
    let packages = [slide.asset.path.clone().into(), slide.file("gone.vat.json"), turn.asset.path.clone().into()];
    let results = |sources: &[PathBuf]| {
        let report = vatforge::check_all(&packages, sources, &CheckOptions::default()).unwrap();
        report.assets.iter().map(|asset| broken(asset).join(" ")).collect::<Vec<_>>()
    };
    assert_eq!(results(&[turn.source(), slide.folder.path().into()]), ["", "cannot-check", ""]);
    let renamed = turn.file("other.glb");
    fs::rename(turn.source(), &renamed).unwrap();
    assert_eq!(results(&[renamed]), ["no-source", "cannot-check", ""]);
}

#[test]
fn a_manifest_that_cannot_be_read_is_bad_input() {
    let baked = Baked::new(&turning(), json!({}));
    let error =
        |sources: &[PathBuf]| vatforge::check(&baked.asset.path, sources, &CheckOptions::default()).unwrap_err();
    assert!(error(&[baked.file("gone.glb")]).cause().contains("does not exist"));
    baked.edit_manifest(|manifest| manifest["settings"]["scale"] = 0.into());
    assert!(error(&[baked.source()]).cause().contains("`scale` 0"));
    baked.edit_manifest(|manifest| manifest["version"] = 2.into());
    assert_eq!((error(&[]).kind(), error(&[]).remedy()), (ErrorKind::Input, "upgrade vatforge"));
}

#[test]
fn no_number_in_a_manifest_makes_a_check_panic() {
    fn numbers(value: &Value, pointer: String) -> Vec<String> {
        match value {
            Value::Object(map) => {
                map.iter().flat_map(|(key, item)| numbers(item, format!("{pointer}/{key}"))).collect()
            }
            Value::Array(list) => {
                (0..).zip(list).flat_map(|(at, item)| numbers(item, format!("{pointer}/{at}"))).collect()
            }
            _ => value.is_number().then_some(pointer).into_iter().collect(),
        }
    }
    let baked = Baked::new(&turning(), json!({"fps": 2}));
    let whole = serde_json::to_value(&baked.manifest).unwrap();
    for pointer in numbers(&whole, String::new()) {
        for wild in [json!(0), json!(1), json!(2), json!(-1), json!(u32::MAX), json!(1e-300), json!(1e300)] {
            baked.edit_manifest(|manifest| {
                *manifest = whole.clone();
                *manifest.pointer_mut(&pointer).unwrap() = wild.clone();
            });
            match vatforge::check(&baked.asset.path, &[baked.source()], &CheckOptions::default()) {
                Ok(asset) => {
                    assert!(!serde_json::to_string(&asset.metrics).unwrap().contains("null"), "{pointer} {wild}")
                }
                Err(error) => assert!(error.file().is_some() && !error.remedy().is_empty(), "{error}"),
            }
        }
    }
}
