use vatforge::Severity;
use vatforge_core::Staging;
use vatforge_package::texture::{Compression, Format, ImageReader, TextureSpec, TextureWriter};

use super::*;

/// Saves a texture again, as an image tool would.
fn repaint(baked: &Baked, file: &str, format: Format, extra_rows: usize, paint: impl Fn(usize, usize, f32) -> f32) {
    let mut image = ImageReader::open(&baked.file(file)).unwrap();
    let (width, height, mut channels) = (image.info.width, image.info.height, vec![Vec::new(); 3]);
    (0..height).for_each(|y| image.append_row(y, &mut channels).unwrap());
    let spec = TextureSpec { format, channels: 3, width, height: height + extra_rows, compression: Compression::Fast };
    let mut staging = Staging::new(&baked.file(""), &[]);
    let texel = |x, y| [0, 1, 2, 0].map(|channel: usize| paint(x, y, channels[channel][y % height * width + x]));
    TextureWriter::write_whole(&mut staging, file.rsplit_once('.').unwrap().0, spec, texel).unwrap();
    staging.commit().unwrap();
}

fn in_format(format: &str) -> Baked {
    Baked::new(&turning(), json!({"position-format": format}))
}

#[test]
fn a_texture_that_cannot_be_read_is_a_finding_and_gives_no_figure() {
    for (format, file) in [("exr32", "model_pos.exr"), ("png8x2", "model_pos_lo.png")] {
        let baked = in_format(format);
        let whole = fs::read(baked.file(file)).unwrap();
        for bytes in [&whole[..whole.len() - 40], &whole[..20], b"version 1 of a pointer", b""] {
            fs::write(baked.file(file), bytes).unwrap();
            let asset = baked.check();
            assert_eq!(
                (broken(&asset), asset.findings.len(), asset.metrics.max_error),
                (vec!["stale", "texture"], 2, None)
            );
            said(&asset, "texture", file);
        }
        fs::remove_file(baked.file(file)).unwrap();
        said(&baked.check_alone(), "texture", "does not exist");
    }
}

#[test]
fn no_damaged_byte_panics_or_goes_unnoticed() {
    let baked = Baked::new(&turning(), json!({"fps": 5, "position-format": "exr16"}));
    for file in ["model_pos.exr", "model_nrm.png", "model_mesh.glb"] {
        let whole = fs::read(baked.file(file)).unwrap();
        for place in (0..whole.len()).step_by(3) {
            let mut bytes = whole.clone();
            bytes[place] ^= 1 << (place % 8);
            fs::write(baked.file(file), bytes).unwrap();
            said(&baked.check(), "stale", file);
        }
        fs::write(baked.file(file), whole).unwrap();
    }
}

#[test]
fn positions_are_still_compared_when_the_normals_are_lost() {
    let baked = in_format("exr32");
    fs::remove_file(baked.file("model_nrm.png")).unwrap();
    let asset = baked.check();
    assert_near(asset.metrics.max_error, 0.0);
    assert_eq!((broken(&asset), asset.metrics.max_normal_degrees), (vec!["stale", "texture"], None));
}

#[test]
fn a_resized_texture_is_counted_at_its_real_size() {
    let baked = in_format("exr32");
    repaint(&baked, "model_pos.exr", Format::Exr32, 1, |_, _, value| value);
    let asset = baked.check();
    said(&asset, "texture", "is 3 x 32, but was baked at 3 x 31");
    assert_eq!((asset.findings.len(), asset.metrics.gpu_bytes), (2, Some(3 * 32 * 16 + 3 * 31 * 4)));
}

#[test]
fn lost_bits_are_found_in_the_type_and_in_the_values() {
    let baked = in_format("png16");
    repaint(&baked, "model_pos.png", Format::Png8, 0, |_, _, value| value);
    said(&baked.check_alone(), "texture", "holds 8-bit integers, but was baked as 16-bit integers");
    repaint(&baked, "model_pos.png", Format::Png16, 0, |_, _, value| value);
    said(&baked.check_alone(), "texture", "fewer bits");
    assert_eq!(broken(&baked.check()), ["bounds", "position-error", "stale", "texture"]);

    let baked = in_format("exr32");
    repaint(&baked, "model_pos.exr", Format::Exr16, 0, |_, _, value| value);
    repaint(&baked, "model_pos.exr", Format::Exr32, 0, |_, _, value| value);
    said(&baked.check_alone(), "texture", "fewer bits");
}

#[test]
fn a_texture_that_was_only_saved_again_is_only_stale() {
    for (name, format, file) in [("png16", Format::Png16, "model_pos.png"), ("exr16", Format::Exr16, "model_pos.exr")] {
        let baked = Baked::new(&turning(), json!({"position-format": name, "compression": "none"}));
        repaint(&baked, file, format, 0, |_, _, value| value);
        assert_eq!(broken(&baked.check()), ["stale"]);
    }
}

#[test]
fn wild_values_are_counted_and_leave_the_report_readable() {
    for (wild, words) in
        [(f32::NAN, "not finite"), (f32::INFINITY, "not finite"), (1.5, "outside 0 to 1"), (-0.1, "outside 0 to 1")]
    {
        let baked = in_format("exr32");
        repaint(&baked, "model_pos.exr", Format::Exr32, 0, |x, y, value| if (x, y) == (1, 20) { wild } else { value });
        let asset = baked.check();
        assert_eq!(said(&asset, "texture", words).count, 3);
        assert_eq!(said(&asset, "position-error", "at 0.667 s").count, 1);
        assert_eq!(serde_json::from_str::<Asset>(&serde_json::to_string(&asset).unwrap()).unwrap(), asset);
    }
}

#[test]
fn an_srgb_tag_is_found() {
    let baked = in_format("exr32");
    let mut bytes = fs::read(baked.file("model_nrm.png")).unwrap();
    // After the signature and the header.
    bytes.splice(33..33, *b"\0\0\0\x01sRGB\0\xAE\xCE\x1C\xE9");
    fs::write(baked.file("model_nrm.png"), bytes).unwrap();
    said(&baked.check_alone(), "texture", "sRGB");
}

#[test]
fn normals_are_held_to_the_source_and_to_unit_length() {
    let baked = in_format("exr32");
    repaint(&baked, "model_nrm.png", Format::Png8, 0, |_, y, value| if y == 3 { 1.0 - value } else { value });
    let asset = baked.check();
    assert_eq!(broken(&asset), ["normal-error", "stale"]);
    assert!(asset.metrics.max_normal_degrees > Some(179.0));
    assert_eq!(said(&asset, "normal-error", "at 0.100 s").count, 3);
    assert_eq!(broken(&baked.check_with(json!({"limits": {"normal-error": 180}}))), ["stale"]);

    repaint(&baked, "model_nrm.png", Format::Png8, 0, |_, _, value| value.powf(2.2));
    said(&baked.check_alone(), "texture", "not unit vectors");
}

#[test]
fn tangents_are_held_to_the_source() {
    let baked = walking_scout(json!({"tangents": "on"}));
    repaint(&baked, "model_tan.png", Format::Png8, 0, |_, _, value| 1.0 - value);
    said(&baked.check(), "normal-error", "a tangent is");
}

#[test]
fn a_target_refuses_what_it_cannot_load() {
    let for_the_web = json!({"target": "web"});
    said(&in_format("png16").check_with(for_the_web.clone()), "texture", "cut png16 to 8 bits");
    assert_eq!(broken(&in_format("png16").check_with(json!({"target": "unreal"}))), [""; 0]);
    for (fps, severity) in [(5000, Severity::Warning), (10_000, Severity::Error)] {
        let baked = Baked::new(&turning(), json!({"fps": fps, "max-size": 32768, "columns": 2}));
        assert_eq!(said(&baked.check_with(for_the_web.clone()), "texture", "--max-size").severity, severity);
    }
    said(&in_format("exr32").check_with(json!({"limits": {"texture": 30}})), "texture", "a side of 31");
    said(&Baked::new(&turning(), json!({"index-uv": 2})).check_with(json!({"target": "godot"})), "index-uv", "Godot");
}

#[test]
fn a_budget_is_met_to_the_byte() {
    // 3 points on 31 frames, with 16 bytes for a position and 4 for a normal.
    let baked = in_format("exr32");
    assert_eq!(broken(&baked.check_with(json!({"limits": {"budget": "1860B"}}))), [""; 0]);
    assert_eq!(broken(&baked.check_with(json!({"limits": {"budget": "1859B"}}))), ["budget"]);
}
