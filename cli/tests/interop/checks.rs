//! `check` on exports, alone and against a source.

use crate::exports::export;
use crate::workshop::{Workshop, faults};

/// The model moves far between its few frames.
const COARSE: &str = "--severity between-frames=note";

#[test]
fn an_export_is_held_to_its_own_textures_and_uvs() {
    let workshop = export("--layout labs3-unreal --clip Sink --position-format png8 --columns 2000");
    let asset = workshop.report("check labs");
    // Two textures of 1156 x 6 texels, at four bytes each.
    assert_eq!((&asset["metrics"]["gpuBytes"], asset["metrics"].get("maxError")), (&55_488.into(), None));
    for (flags, rule) in [
        ("--budget 55487B", "budget"),
        ("--half-uvs", "uv-half-precision"),
        ("--limit texture=1024", "texture"),
        ("--export-axes unity", "stretched-edges"),
    ] {
        let found = faults(&workshop.report(&format!("check labs {flags}")));
        assert!(found.contains(&format!("error {rule}")), "{flags}: {found:?}");
    }
    assert!(faults(&asset).iter().all(|fault| fault.starts_with("warning")), "{asset}");
}

#[test]
fn a_written_layout_is_measured_against_its_source() {
    let workshop = Workshop::new();
    let error = |asset: &serde_json::Value| asset["metrics"]["maxError"].as_f64().unwrap();
    for (format, is_too_far) in [("png16", false), ("png8", true)] {
        let bake = format!("bake sheet.glb -o {format} --layout labs3-unity --position-format {format}");
        let written = error(&workshop.report(&bake));
        for line in [format!("check {format} --source sheet.glb"), format!("{bake} --check")] {
            let asset = workshop.report(&format!("{line} {COARSE}"));
            assert!((error(&asset) - written).abs() < 1e-5, "{line}: {asset}");
            assert_eq!(faults(&asset).iter().any(|fault| fault.ends_with("position-error")), is_too_far, "{asset}");
        }
    }
}

#[test]
fn a_conversion_is_proved_against_its_export_until_that_changes() {
    let workshop = export("--layout labs-legacy --clip Sway");
    workshop.report("convert labs -o out --fps 12");
    let line = format!("check out --source labs {COARSE}");
    let asset = workshop.report(&line);
    assert!(faults(&asset).is_empty() && asset["metrics"]["maxError"].as_f64().unwrap() < 1.015e-3, "{asset}");
    workshop.report("bake sheet.glb -o labs --layout labs-legacy --clip Sink");
    assert!(faults(&workshop.report(&line)).contains(&"error stale".to_owned()));
}

#[test]
fn what_a_layout_does_not_store_is_not_held_against_it() {
    let workshop = Workshop::new();
    std::fs::copy(vatforge_testdata::scout::PATH, workshop.path("scout.glb")).unwrap();
    // A package of the same name in the same folder is no part of the export either.
    workshop.report("bake scout.glb -o both --clip Idle --fps 1");
    for flags in [
        "both --layout labs3-unreal --root-motion extract",
        "a --layout openvat",
        "b --layout labs-legacy --normals packed",
    ] {
        workshop.exits(0, &format!("bake scout.glb --clip Stride --fps 3 --check -o {flags}"));
    }
}

#[test]
fn a_recipe_takes_an_export_by_its_folder_and_an_fbx_mesh_is_held_against_the_target() {
    let workshop = export("--layout labs3-unity --clip Sway");
    std::fs::write(workshop.path("r.yaml"), "assets: [{source: labs, mesh-format: fbx, lods: '0.5,0.25'}]").unwrap();
    assert_eq!(workshop.report("build r.yaml")["lods"].as_array().unwrap().len(), 2);
    assert!(workshop.exits(1, "check baked --target godot").contains("cannot load an FBX mesh"));
}

#[test]
fn a_part_that_is_hidden_in_a_layout_is_no_torn_mesh() {
    let workshop = Workshop::new();
    let case = concat!(env!("CARGO_MANIFEST_DIR"), "/../testdata/cases/reported/visibility_keys.glb");
    std::fs::copy(case, workshop.path("flash.glb")).unwrap();
    for layout in ["labs3-unity", "labs3-unreal", "labs-legacy", "openvat"] {
        let baked = workshop.report(&format!("bake flash.glb -o {layout} --layout {layout}"));
        assert!(baked.to_string().contains("this layout slides over a jump"), "{baked}");
        let found = faults(&workshop.report(&format!("check {layout} --source flash.glb")));
        assert!(found.iter().all(|fault| fault.starts_with("warning")), "{layout}: {found:?}");
        let highest = workshop.sample(layout, 0.8).iter().map(|corner| corner.position.y).fold(0.0, f32::max);
        assert!((highest - 0.5).abs() < 0.01, "{layout}: {highest}");
    }
}
