//! Simulation caches through the public API. The readers have their own tests.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use vatforge::{BakeOptions, ErrorKind, UpAxis, bake};

/// A triangle in centimetres with Z up.
fn triangle(height: f32) -> [[f32; 3]; 3] {
    [[0.0, 0.0, height], [100.0, 0.0, height], [0.0, 200.0, height]]
}

fn write_obj(path: &Path, height: f32) -> PathBuf {
    let points = triangle(height).map(|[x, y, z]| format!("v {x} {y} {z}\n"));
    fs::write(path, points.concat() + "f 1 2 3\n").unwrap();
    path.to_owned()
}

/// A mesh, and a cache that lifts it by 3 m in two steps.
fn lifted(folder: &Path) -> (PathBuf, BakeOptions) {
    let values = [0.0, 150.0, 300.0].map(triangle).into_iter().flatten().flatten().map(f32::to_bits);
    let words = [1, 3, 0, 1f32.to_bits(), 3].into_iter().chain(values).flat_map(u32::to_le_bytes);
    fs::write(folder.join("lift.pc2"), b"POINTCACHE2\0".iter().copied().chain(words).collect::<Vec<_>>()).unwrap();
    let mut options = BakeOptions::default();
    options.cache.push(folder.join("lift.pc2"));
    (options.cache_fps, options.cache_unit, options.cache_up) = (Some(4.0), "1cm".parse().ok(), UpAxis::Z);
    (write_obj(&folder.join("sail.obj"), 0.0), options)
}

fn manifest(path: &Path) -> Value {
    serde_json::from_slice(&fs::read(path).unwrap()).unwrap()
}

#[test]
fn a_cache_is_a_clip_in_metres_and_is_recorded_without_its_folder() {
    let folder = tempfile::tempdir().unwrap();
    let (mesh, options) = lifted(folder.path());
    let baked = bake(mesh, folder.path(), &options).unwrap();
    assert!(baked.findings.is_empty(), "{:?}", baked.findings);

    let manifest = manifest(&folder.path().join("sail.vat.json"));
    let clip = &manifest["clips"][0];
    assert_eq!(json!([clip["name"], clip["frameCount"], clip["source"]["file"]]), json!(["lift", 16, 1]));
    for (end, corner) in [("min", [0.0, 0.0, -2.0]), ("max", [1.0, 3.0, 0.0])] {
        let found = [0, 1, 2].map(|axis| clip["bounds"][end][axis].as_f64().unwrap());
        assert!(found.iter().zip(corner).all(|(a, b)| (a - b).abs() < 2e-3), "{found:?}");
    }
    assert_eq!(manifest["sources"][1]["name"], "lift.pc2");
    assert_eq!(manifest["settings"]["cache"], json!(["lift.pc2"]));
}

#[test]
fn without_a_rate_each_file_of_a_sequence_is_one_frame() {
    let folder = tempfile::tempdir().unwrap();
    let frames = [1, 2, 3].map(|number| write_obj(&folder.path().join(format!("sail_{number}.obj")), number as f32));
    let baked = bake(&frames[1], folder.path(), &BakeOptions::default()).unwrap();
    assert!(baked.findings.iter().any(|finding| finding.rule == "cache-assumption"));
    assert_eq!(manifest(&folder.path().join("sail_2.vat.json"))["frameCount"], 3);
}

#[test]
fn a_rate_of_zero_and_a_unit_in_percent_are_refused() {
    let folder = tempfile::tempdir().unwrap();
    let (mesh, options) = lifted(folder.path());
    let mut bad = [options.clone(), options];
    bad[0].cache_fps = Some(0.0);
    bad[1].cache_unit = "1%".parse().ok();
    for options in bad {
        assert_eq!(bake(&mesh, folder.path(), &options).unwrap_err().kind(), ErrorKind::Options);
    }
}

#[test]
fn closing_a_cache_spreads_its_seam() {
    let folder = tempfile::tempdir().unwrap();
    let frames = [(1, 0.0), (2, 3.0), (3, 2.0)]
        .map(|(number, height)| write_obj(&folder.path().join(format!("sail_{number}.obj")), height));
    let mut options = BakeOptions::default();
    options.close_loop.push("*".into());
    bake(&frames[0], folder.path(), &options).unwrap();
    // The heights become 0, 3 - 1 and 2 - 2.
    let clip = &manifest(&folder.path().join("sail_1.vat.json"))["clips"][0];
    assert_eq!(json!([clip["loop"], clip["frameCount"], clip["range"]["max"][2]]), json!([true, 3, 2.0]));
}

#[test]
fn a_unit_that_was_assumed_is_named_with_the_size_that_it_gives() {
    let reported = Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../../testdata/cases/reported"));
    let (folder, mut options) = (tempfile::tempdir().unwrap(), BakeOptions::default());
    options.cache.push(reported.join("garment.mdd"));
    let baked = bake(reported.join("garment.obj"), folder.path(), &options).unwrap();
    for rule in ["cache-assumption", "units"] {
        let finding = baked.findings.iter().find(|finding| finding.rule == rule).unwrap();
        assert!(finding.message.contains("1000.0") && finding.fix.contains("--cache-unit 1mm"), "{finding:?}");
    }
    options.cache_unit = "1mm".parse().ok();
    let baked = bake(reported.join("garment.obj"), folder.path(), &options).unwrap();
    assert!(baked.findings.is_empty(), "{:?}", baked.findings);
    let height = manifest(baked.path.as_ref())["clips"][0]["bounds"]["max"][1].as_f64().unwrap();
    assert!((height - 1.0).abs() < 0.01, "{height}");
}
