use glam::{Vec3, Vec4};
use serde_json::{Value, json};
use vatforge_package::texture::Format;

use crate::fixture::*;

fn blender(v: Vec3) -> Vec3 {
    Vec3::new(v.x, -v.z, v.y)
}

/// Wrapped into three bands of 16, in reverse order, with the normals in the lower half.
fn wrapped(remap: bool, animations: Value) -> Folder {
    let (folder, slot) = (Folder::new(), |point: usize| POINTS - 1 - point);
    let uv = |point| [((slot(point) % 16) as f32 + 0.5) / 16.0, ((slot(point) / 16 * FRAMES) as f32 + 0.5) / 64.0];
    folder.mesh("a.glb", sheet(uv), 1.0);
    folder.image("a_vat", Format::Exr32, [16, 64], |x, y| match (y % 32 / FRAMES * 16 + x, y % 32 % FRAMES) {
        (POINTS.., _) => Vec4::ZERO,
        (place, frame) if y >= 32 => (0.5 * blender(normal(slot(place), frame)) + 0.5).extend(1.0),
        (place, frame) if remap => ((blender(offset(slot(place), frame)) + 0.6) / 1.5).extend(1.0),
        (place, frame) => blender(offset(slot(place), frame)).extend(1.0),
    });
    let remap = json!({"Min": [-0.6, -0.6, -0.6], "Max": [0.9, 0.9, 0.9], "Frames": FRAMES});
    folder.json("a-remap_info.json", json!({"os-remap": remap, "animations": animations}));
    folder
}

#[test]
fn bands_and_packed_normals_play_remapped_or_raw() {
    for remap in [true, false] {
        let import = wrapped(remap, json!({})).read();
        assert_plays(&import, 1e-5, 0.1);
        assert_eq!(import.scene.notes.iter().map(|note| note.fix.as_str()).collect::<Vec<_>>(), ["give --fps"]);
    }
}

#[test]
fn each_clip_has_its_own_rate_and_a_loop_gains_a_closing_frame() {
    let clips = json!({
        "Idle": {"startFrame": 1, "endFrame": 3, "framerate": 30, "looping": true},
        "Fall": {"startFrame": 4, "endFrame": 7, "framerate": 12, "looping": false},
    });
    let import = wrapped(true, clips).read();
    let found: Vec<_> = import.scene.animations.iter().map(|clip| (clip.name.as_str(), clip.end)).collect();
    assert_eq!((found, faults(&import)), (vec![("Idle", 0.1), ("Fall", 0.25)], vec![]));
}

#[test]
fn qt_mesh_editor_stores_positions_and_whole_columns() {
    for band in [0.0, 1.0] {
        let folder = Folder::new();
        folder.mesh("source.glb", sheet(|point| [point as f32, band]), 1.0);
        folder.image("a_pos", Format::Png16, [POINTS, 2 * FRAMES], |point, y| {
            (0.5 * if y < FRAMES { position(point, y) } else { normal(point, y - FRAMES) } + 0.5).extend(1.0)
        });
        let remap = json!({"Min": ["-1.0", "-1.0", "-1.0"], "Max": ["1.0", "1.0", "1.0"], "Frames": FRAMES});
        folder.json("a-remap_info.json", json!({"_producer": "QtMeshEditor", "_axes": "y-up-rh", "os-remap": remap}));
        assert_plays(&folder.read(), 3e-5, 0.1);
    }
}

#[test]
fn a_missing_or_foreign_sidecar_is_explained() {
    let folder = wrapped(true, json!({}));
    folder.json("a-remap_info.json", json!({"heat": {"Min": 0, "Max": 1, "Frames": 7}}));
    assert!(folder.refusal().contains("custom attributes"));
    std::fs::remove_file(folder.path().join("a-remap_info.json")).unwrap();
    assert!(folder.refusal().ends_with("--export-frames and --export-bounds"));
}
