//! Exports as input: flags for what they leave out, their faults, and their colours.

use std::fs;

use glam::Vec4;
use serde_json::Value;

use crate::engine::{Texture, glb_corners};
use crate::model::{SINK, SWAY};
use crate::workshop::{Workshop, assert_near, faults};

/// One clip, without the list of clips that only we write.
pub fn export(flags: &str) -> Workshop {
    let workshop = Workshop::new();
    workshop.report(&format!("bake sheet.glb -o labs --fps 30 {flags}"));
    ["data", "materials"]
        .iter()
        .for_each(|folder| _ = fs::remove_file(workshop.path(&format!("labs/{folder}/sheet_clips.json"))));
    workshop
}

#[test]
fn version_1_gets_its_range_and_rate_from_flags_that_the_messages_name() {
    let workshop = export("--layout labs-legacy --clip Sink --position-format exr32");
    let data = workshop.json("labs/materials/sheet_data.json");
    fs::remove_dir_all(workshop.path("labs/materials")).unwrap();
    assert!(workshop.exits(2, "convert labs -o out").contains("--export-bounds=MIN,MAX"));

    let labs = format!("labs --export-bounds {},{}", data[0]["posMin"], data[0]["posMax"]);
    let asset = workshop.report(&format!("convert {labs} -o out"));
    assert_eq!(
        (faults(&asset), &asset["findings"][0]["fix"]),
        (vec!["warning export-assumed".into()], &"give --fps".into())
    );
    assert_eq!((&asset["clips"][0]["frames"], asset["clips"][0]["duration"].as_f64()), (&6.into(), Some(5.0 / 24.0)));

    let asset = workshop.report(&format!("inspect {labs} --fps 10"));
    assert_eq!((faults(&asset), asset["clips"][0]["duration"].as_f64()), (vec![], Some(0.5)));
    assert_eq!(asset["export"], "Labs VAT 1 or 2 Soft");
    for corner in workshop.sample(&format!("{labs} --fps 10"), 0.3) {
        assert_near(corner.position, SINK.vertex(corner.uv, 3).position, 1e-5, "frame 3");
    }
}

#[test]
fn a_loop_gains_its_closing_frame_unless_a_flag_says_otherwise() {
    for (clip, flags, frames, looping) in
        [(SWAY, "", 9, true), (SWAY, "--once *", 8, false), (SINK, "", 6, false), (SINK, "--loop 0", 7, true)]
    {
        let workshop = export(&format!("--layout labs3-unreal --clip {}", clip.name));
        let found = &workshop.report(&format!("convert labs/tex/sheet_rot.exr -o out {flags}"))["clips"][0];
        assert_eq!((&found["frames"], &found["loop"]), (&frames.into(), &looping.into()), "{} {flags}", clip.name);
    }
}

#[test]
fn wrong_axes_fail_the_conversion_and_the_fix_names_the_right_ones() {
    let message = export("--layout labs3-unreal").exits(1, "convert labs -o out --export-axes unity");
    assert!(message.contains("[stretched-edges]") && message.contains("give --export-axes unreal"), "{message}");
}

#[test]
fn a_conversion_never_replaces_its_export() {
    let workshop = export("--layout openvat");
    let before = fs::read(workshop.path("labs/sheet_vat/sheet_vat.exr")).unwrap();
    assert!(workshop.exits(2, "convert labs -o labs --layout openvat").contains("overwrite"));
    assert!(workshop.exits(2, "sample labs -o labs/sheet_vat/sheet.glb").contains("overwrite"));
    assert!(before == fs::read(workshop.path("labs/sheet_vat/sheet_vat.exr")).unwrap());
}

/// Red and green are a texel's place in its frame, and blue is the frame.
fn paint_colors(workshop: &Workshop) {
    let Texture { width, height, .. } = Texture::find(&workshop.path("labs"), "tex/sheet_pos").unwrap();
    let texel = |k: usize| [k % width, k / width % 6 * 40, k / width / 6 * 50, 200].map(|value| value as u8);
    let file = fs::File::create(workshop.path("labs/tex/sheet_col.png")).unwrap();
    let mut encoder = png::Encoder::new(file, width as u32, height as u32);
    encoder.set_color(png::ColorType::Rgba);
    encoder.write_header().unwrap().write_image_data(&(0..width * height).flat_map(texel).collect::<Vec<_>>()).unwrap();
}

#[test]
fn the_colour_texture_is_played_and_written_again() {
    let workshop = export("--layout labs3-unity --clip Sink --columns 200 --mesh-format glb");
    paint_colors(&workshop);
    let corners = glb_corners(&workshop.path("labs/geo/sheet_mesh.glb"));
    // Several frames side by side.
    workshop.report("convert labs -o ours --columns 20 --max-size 128");
    let manifest = workshop.json("ours/sheet.vat.json");
    assert_eq!(
        (&manifest["requires"], &manifest["color"]["files"]),
        (&Value::from(["color"]), &Value::from(["sheet_col.png"]))
    );
    assert_eq!(manifest["layout"]["framesPerRow"], 3);
    workshop.report("convert ours/sheet.vat.json -o again --layout labs-legacy");
    for what in ["labs", "ours/sheet.vat.json", "again"] {
        for (found, own) in workshop.sample(what, 3.5 / 30.0).iter().zip(&corners) {
            let (column, row) = ((own.index.x * 200.0).floor(), (own.index.y * 36.0).floor());
            let wanted = Vec4::new(column, 40.0 * row, 175.0, 200.0) / 255.0;
            assert!(found.color.unwrap().abs_diff_eq(wanted, 1e-3), "{what}: {:?} is not {wanted}", found.color);
        }
    }
}
