//! `--layout`: what is written plays on the other tool's formulas, and reads back.

use std::path::Path;

use glam::Vec3;

use crate::model::{Clip, SINK, SWAY, VERTICES};
use crate::shaders::{self, Player};
use crate::workshop::{Workshop, assert_aligned, assert_near, faults};

/// The flags, and how far off a position may be. The boxes are at most 5 m a side, so half a step on each axis is
/// 5 * sqrt(3) / 2 = 4.4 m over the number of steps; `auto` has the bake's own limit of 0.05% of 2.03 m.
const AUTO: (&str, f32) = ("", 1.015e-3);
const EXR32: (&str, f32) = ("--position-format exr32", 2e-6);
const PNG16: (&str, f32) = ("--position-format png16", 4.4 / 65535.0);
const PNG8: (&str, f32) = ("--position-format png8", 4.4 / 255.0);
const PNG8X2: (&str, f32) = ("--position-format png8x2", 4.4 / 25500.0);

/// Two roundings to 8 bits.
const DEGREES: f32 = 1.5;
/// Five bits of one axis, away from the far pole.
const PACKED_DEGREES: f32 = 12.0;

/// A loop does not store its last frame, which is its first.
fn stored_frames() -> impl Iterator<Item = (Clip, usize)> {
    (0..SWAY.steps).map(|frame| (SWAY, frame)).chain((0..=SINK.steps).map(|frame| (SINK, frame)))
}

fn assert_written_and_read(layout: &str, shader: fn(&Path) -> Player, (format, metres): (&str, f32), flags: &str) {
    let (workshop, flags) = (Workshop::new(), format!("--layout {layout} {format} {flags}"));
    let degrees = if flags.contains("packed") { PACKED_DEGREES } else { DEGREES };
    let written = workshop.report(&format!("bake sheet.glb -o out --fps 30 {flags}"));
    let (player, mut worst) = (shader(&workshop.path("out")), 0f32);
    assert_eq!(player.frames, stored_frames().count(), "{flags}");
    for (stored, (clip, frame)) in stored_frames().enumerate() {
        for (uv, found) in (player.pose)(stored) {
            let wanted = clip.vertex(uv, frame);
            worst = worst.max(found.position.distance(wanted.position));
            assert_near(found.position, wanted.position, metres, &flags);
            assert_aligned(found.normal, wanted.normal, degrees, &flags);
            if flags.contains("--tangents on") {
                assert_ne!(found.tangent, Vec3::ZERO);
                assert_aligned(found.tangent, wanted.tangent, degrees, &flags);
            }
        }
    }
    let reported = written["metrics"]["maxError"].as_f64().unwrap() as f32;
    assert!((reported - worst).abs() < 3e-6, "{flags}: reported {reported}, and played {worst}");

    let read = workshop.report("convert out -o back --position-format exr32");
    assert_eq!((faults(&read), &read["metrics"]["points"]), (vec![], &VERTICES.into()), "{flags}");
    let manifest = workshop.json("back/sheet.vat.json");
    for (index, clip) in [SWAY, SINK].into_iter().enumerate() {
        let found = &manifest["clips"][index];
        assert_eq!((&found["frameCount"], &found["loop"]), (&(clip.steps + 1).into(), &(index == 0).into()), "{flags}");
        workshop.assert_plays("back/sheet.vat.json", clip, metres + 3e-5, degrees);
    }
}

#[test]
fn labs_3_for_unreal() {
    for (format, flags) in [
        (AUTO, ""),
        (EXR32, "--tangents on --power-of-two"),
        (PNG8, "--tangents on"),
        (PNG8X2, "--columns 100"),
        (PNG16, "--normals packed"),
    ] {
        assert_written_and_read("labs3-unreal", shaders::labs3_unreal, format, flags);
    }
}

#[test]
fn labs_3_for_unity() {
    for (format, flags) in [(AUTO, "--normals packed"), (EXR32, "--tangents on"), (PNG8, ""), (PNG8X2, "--tangents on")]
    {
        assert_written_and_read("labs3-unity", shaders::labs3_unity, format, flags);
    }
}

#[test]
fn labs_1_and_2() {
    for (format, flags) in [(AUTO, ""), (EXR32, "--normals packed"), (PNG16, "--power-of-two"), (PNG8X2, "")] {
        assert_written_and_read("labs-legacy", shaders::labs_legacy, format, flags);
    }
}

#[test]
fn openvat() {
    for (format, flags) in
        [(AUTO, ""), (EXR32, "--mesh-format fbx"), (PNG16, "--columns 200 --power-of-two"), (PNG8, "--columns 500")]
    {
        assert_written_and_read("openvat", shaders::openvat, format, flags);
    }
}

#[test]
fn without_a_rate_all_clips_get_one_that_holds_the_limit_between_frames() {
    let asset = Workshop::new().report("bake sheet.glb -o out --layout labs3-unreal --check");
    let rates = [0, 1].map(|clip| asset["clips"][clip]["fps"].as_f64().unwrap());
    assert!(rates[0] > 30.0 && (rates[0] / rates[1] - 1.0).abs() < 0.05, "{rates:?}");
    let metric = |name: &str| asset["metrics"][name].as_f64().unwrap();
    assert!(metric("maxErrorBetweenFrames") <= metric("errorLimitBetweenFrames"));
}

#[test]
fn auto_takes_full_floats_only_when_half_floats_miss_the_limit() {
    for (limit, format) in [("5mm", "exr16"), ("0.01mm", "exr32")] {
        let flags = format!("--layout labs3-unreal --fps 30 --max-error {limit} --limit between-frames=1m");
        let asset = Workshop::new().report(&format!("bake sheet.glb -o out {flags} --clip Sway"));
        assert_eq!((asset["textures"][0]["format"].as_str(), faults(&asset)), (Some(format), vec![]));
    }
}

#[test]
fn a_package_and_an_export_both_convert_to_a_layout() {
    let workshop = Workshop::new();
    workshop.report("bake sheet.glb -o ours --position-format exr32");
    workshop.report("convert ours/sheet.vat.json -o labs --layout labs3-unity");
    workshop.report("convert labs -o blender --layout openvat --position-format exr32");
    [SWAY, SINK].into_iter().for_each(|clip| workshop.assert_plays("blender", clip, AUTO.1, DEGREES));
}

#[test]
fn the_files_do_not_depend_on_threads_or_folder() {
    let workshop = Workshop::new();
    workshop.report("bake sheet.glb -o a --layout labs3-unity --threads 1");
    workshop.report("bake sheet.glb -o b/c --layout labs3-unity --threads 3");
    for file in ["geo/sheet_mesh.fbx", "tex/sheet_pos.exr", "tex/sheet_rot.exr", "data/sheet_data.json"] {
        let [a, b] = ["a", "b/c"].map(|folder| std::fs::read(workshop.path(folder).join(file)).unwrap());
        assert!(a == b, "{file}");
    }
}

#[test]
fn what_a_layout_cannot_hold_is_refused_and_nothing_is_written() {
    let workshop = Workshop::new();
    workshop.report("bake sheet.glb -o ours");
    for (line, words) in [
        ("bake sheet.glb --layout openvat --position-format png8x2", "no second position texture"),
        ("bake sheet.glb --layout openvat --index-uv 2", "drop --index-uv or --layout"),
        ("bake sheet.glb --layout labs3-unity --target unity", "drop --target or --layout"),
        ("bake sheet.glb --layout labs3-unity --power-of-two", "padded"),
        ("bake sheet.glb --layout labs-legacy --columns 1 --max-size 1024", "do not fit"),
        ("bake sheet.glb --export-axes unity", "--export-axes describes"),
        ("convert sheet.glb", "a model is for `bake`"),
        ("convert ours", "NAME.vat.json"),
        ("convert ours/sheet.vat.json", "give --layout"),
        ("convert ours/sheet.vat.json --layout openvat --clip Sway", "already baked"),
    ] {
        let message = workshop.exits(2, &format!("{line} -o out"));
        assert!(message.contains(words) && !workshop.path("out").exists(), "{line}: {message}");
    }
}
