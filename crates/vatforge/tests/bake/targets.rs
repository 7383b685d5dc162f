use std::path::Path;

use serde_json::Value;
use tempfile::TempDir;
use vatforge::{BakeOptions, ErrorKind, Mode, PositionFormat, Target, bake};
use vatforge_testdata::scout;

fn options(target: Target, change: impl FnOnce(&mut BakeOptions)) -> BakeOptions {
    let mut options = BakeOptions::default();
    (options.target, options.fps) = (Some(target), Some(2.0.into()));
    options.mode = Some(Mode::Soft);
    change(&mut options);
    options
}

fn baked(folder: &Path, options: &BakeOptions) -> Value {
    bake(scout::PATH, folder, options).unwrap();
    serde_json::from_slice(&std::fs::read(folder.join("scout.vat.json")).unwrap()).unwrap()
}

#[test]
fn each_target_gets_its_format_and_its_files() {
    for (target, format, file) in [
        (Target::Unreal, "exr16", "scout-unreal.py"),
        (Target::Unity, "exr16", "vatforge-unity/package.json"),
        (Target::Godot, "exr16", "scout_pos.exr.import"),
        (Target::Bevy, "png8x2", "scout.vatplay"),
        (Target::Web, "png8x2", "scout_pos_lo.png"),
    ] {
        let folder = TempDir::new().unwrap();
        assert_eq!(baked(folder.path(), &options(target, |_| ()))["position"]["format"], format);
        assert!(folder.path().join(file).is_file(), "{file}");
    }
}

#[test]
fn the_webs_mesh_is_compressed_without_loss_unless_a_format_is_named() {
    let [(packed, compressed), (plain, whole)] = [None, Some(vatforge::MeshFormat::Glb)].map(|format| {
        let folder = TempDir::new().unwrap();
        let manifest = baked(folder.path(), &options(Target::Web, |options| options.mesh_format = format));
        let path = folder.path().join("scout_mesh.glb");
        ((manifest["requires"].clone(), path.metadata().unwrap().len()), crate::harness::read_mesh(&path))
    });
    assert_eq!((&packed.0[0], &plain.0[0]), (&Value::from("meshopt"), &Value::Null));
    assert!(packed.1 < plain.1);
    assert!(compressed.primitives == whole.primitives && compressed.appearance.images == whole.appearance.images);
}

#[test]
fn a_target_takes_the_smaller_mode_unless_told_otherwise() {
    let mut options = BakeOptions::default();
    let mode = |options: &BakeOptions| baked(TempDir::new().unwrap().path(), options)["mode"].clone();
    assert_eq!(mode(&options), "soft");
    options.target = Some(Target::Godot);
    assert_eq!(mode(&options), "bone");
}

#[test]
fn the_web_wraps_frames_at_4096_texels_unless_told_otherwise() {
    let height = |max_size| {
        let options = options(Target::Web, |options| {
            (options.columns, options.fps, options.max_size) = (Some(16), Some(6.0.into()), max_size);
        });
        baked(TempDir::new().unwrap().path(), &options)["layout"]["height"].as_u64().unwrap()
    };
    assert!(height(None) <= 4096 && height(Some(8192)) > 4096);
}

#[test]
fn options_that_the_target_cannot_play_are_refused_with_a_remedy() {
    for (options, remedy) in [
        (options(Target::Godot, |options| options.position_format = PositionFormat::Png16), "png8x2"),
        (options(Target::Web, |options| options.position_format = PositionFormat::Png16), "png8x2"),
        (options(Target::Unity, |options| options.max_size = Some(16385)), "at most 16384"),
        (options(Target::Bevy, |options| options.index_uv = 2), "--index-uv 1,"),
    ] {
        let error =
            bake(scout::PATH, TempDir::new().unwrap().path(), &options).unwrap_err().spelled(vatforge::Spelling::Flag);
        assert_eq!(error.kind(), ErrorKind::Options);
        assert!(error.remedy().contains(remedy), "{error}");
    }
}

#[test]
fn a_bake_for_another_target_removes_the_first_ones_entry_points() {
    let folder = TempDir::new().unwrap();
    baked(folder.path(), &options(Target::Godot, |_| ()));
    baked(folder.path(), &options(Target::Bevy, |_| ()));
    assert!(!folder.path().join("scout.tscn").exists() && !folder.path().join("scout_pos.exr.import").exists());
}
