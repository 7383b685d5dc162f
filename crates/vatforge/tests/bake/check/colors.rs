//! Colours that change, from an OBJ sequence to the colour texture and its check.

use vatforge::Severity;
use vatforge_core::Staging;
use vatforge_package::texture::{Compression, Format, TextureSpec, TextureWriter};

use super::*;
use crate::harness::{assert_within, corners, options};

const RED: [f32; 3] = [1.0, 0.0, 0.0];
const BLUE: [f32; 3] = [0.0, 0.0, 1.0];
const REPORTED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../testdata/cases/reported/colour_seq");

/// A triangle that stands still, with one colour a file.
fn painted(colors: &[[f32; 3]], keys: Value) -> Result<Baked, vatforge::Error> {
    let text = |[r, g, b]: &[f32; 3]| ["0 0", "1 0", "0 1"].map(|at| format!("v {at} 0 {r} {g} {b}\n")).concat();
    let names: Vec<String> = (0..colors.len()).map(|frame| format!("paint_{frame}.obj")).collect();
    let texts: Vec<String> = colors.iter().map(|color| text(color) + "f 1 2 3\n").collect();
    let files: Vec<_> = names.iter().zip(&texts).map(|(name, text)| (name.as_str(), text.as_bytes())).collect();
    Baked::from_files(&files, keys)
}

fn check(baked: &Baked) -> Asset {
    vatforge::check(&baked.asset.path, &[baked.folder.path().join("paint_0.obj")], &CheckOptions::default()).unwrap()
}

#[track_caller]
fn assert_color(baked: &Baked, time: f64, [red, green, blue]: [f32; 3]) {
    let found = corners(&baked.posed("0", time), |vertices| &vertices.color_sets[0]);
    assert_within(0.5 / 255.0 + 1e-6, &found, &vec![[red, green, blue, 1.0]; found.len()]);
}

#[test]
fn the_colours_of_an_obj_sequence_play() {
    let frames = ["f_0001.obj", "f_0002.obj", "f_0003.obj"].map(|name| (name, fs::read(format!("{REPORTED}/{name}"))));
    let files = frames.each_ref().map(|(name, bytes)| (*name, bytes.as_deref().unwrap()));
    let baked = Baked::from_files(&files, json!({})).unwrap();
    assert_eq!(baked.manifest.requires, ["color"]);
    assert_color(&baked, 0.0, RED);
    assert_color(&baked, 0.5 / 30.0, [0.75, 0.0, 0.25]);
    assert_color(&baked, 2.0 / 30.0, BLUE);
}

#[test]
fn colours_alone_make_a_clip_that_is_neither_still_nor_a_loop() {
    let baked = painted(&[RED, BLUE], json!({"cache-fps": 1, "mode": "auto", "fps": "auto"})).unwrap();
    assert!(baked.finding("still-clip").is_none() && !baked.manifest.clips[0].looping);
    said(&baked.asset, "bone-refused", "the colours of \"paint\" change");
    assert_color(&baked, 1.0, BLUE);
    assert_eq!(broken(&check(&baked)), [""; 0]);
    let refusal = painted(&[RED, BLUE], json!({"mode": "bone"})).err().unwrap();
    assert_eq!(refusal.remedy(), "use --mode soft");
}

#[test]
fn colours_that_never_change_need_no_texture() {
    let baked = painted(&[BLUE, BLUE], json!({})).unwrap();
    assert!(baked.manifest.color.is_none());
    assert_color(&baked, 0.0, BLUE);
}

#[test]
fn a_flash_gets_the_frames_that_it_needs_and_is_reported_if_the_rate_is_fixed() {
    let flash = [RED, BLUE, RED, RED, RED];
    for fps in [Value::Null, "auto".into()] {
        let baked = painted(&flash, json!({"cache-fps": 60, "fps": fps})).unwrap();
        assert_color(&baked, 1.0 / 60.0, BLUE);
        assert_eq!(broken(&check(&baked)), [""; 0]);
    }
    let baked = painted(&flash, json!({"cache-fps": 60, "fps": 30})).unwrap();
    for asset in [&baked.asset, &check(&baked)] {
        let finding = said(asset, "color-error", "between frames, a colour is 1.000 from the source's");
        assert!(finding.message.contains("at 0.017 s") && finding.severity == Severity::Warning);
    }
}

#[test]
fn a_closed_loop_ends_in_its_first_colour() {
    let baked = painted(&[RED, BLUE, [0.8, 0.0, 0.2]], json!({"cache-fps": 1, "close-loop": ["*"]})).unwrap();
    assert_color(&baked, 1.0, [0.1, 0.0, 0.9]);
    assert_eq!(broken(&check(&baked)), [""; 0]);
}

#[test]
fn a_wrong_or_missing_colour_texture_fails_the_check() {
    let baked = painted(&[RED, BLUE], json!({})).unwrap();
    let (width, height) = (baked.manifest.layout.width as usize, baked.manifest.layout.height as usize);
    let spec = TextureSpec { format: Format::Png8, channels: 4, width, height, compression: Compression::Fast };
    let mut staging = Staging::new(&baked.file(""), &[]);
    TextureWriter::write_whole(&mut staging, "paint_0_col", spec, |_, _| [1.0, 0.0, 0.0, 1.0]).unwrap();
    staging.commit().unwrap();
    let asset = check(&baked);
    assert_eq!(
        said(&asset, "color-error", "1.000 from the source's in clip \"paint\" at 0.033 s").severity,
        Severity::Error
    );

    baked.edit_manifest(|manifest| {
        manifest["requires"] = json!([]);
        manifest["color"] = Value::Null;
    });
    said(&check(&baked), "color-error", "no colour texture");
}

#[test]
fn a_sequence_brings_its_colours_as_a_cache_and_into_a_layout() {
    let folder = tempfile::tempdir().unwrap();
    let mesh = folder.path().join("sheet.obj");
    fs::write(&mesh, "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nf 1 2 3 4\n").unwrap();
    let cached = options(json!({"cache": [format!("{REPORTED}/f_0001.obj")]}));
    let in_layout = options(json!({"cache": cached.cache, "layout": "labs3-unity"}));
    for (name, options) in [("ours", cached), ("labs", in_layout)] {
        let asset = vatforge::bake_and_check(&mesh, folder.path().join(name), &options, &rules(json!({}))).unwrap();
        assert!(asset.findings.iter().all(|finding| finding.severity < Severity::Error), "{:?}", asset.findings);
        let mut at_end = vatforge::SampleOptions::default();
        at_end.time = 2.0 / 30.0;
        let pose = folder.path().join(format!("{name}.glb"));
        vatforge::sample(&asset.path, &pose, &at_end).unwrap();
        let found = corners(&crate::harness::read_mesh(&pose), |vertices| &vertices.color_sets[0]);
        assert_within(1e-3, &found, &[[0.0, 0.0, 1.0, 1.0]; 6]);
    }
}
