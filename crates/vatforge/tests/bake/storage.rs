use serde_json::json;
use vatforge::Severity;
use vatforge_package::manifest::Box3;
use vatforge_testdata::rig::Rig;
use vatforge_testdata::scout;

use crate::harness::{Baked, assert_within, contents, corners, options};

/// A plate that slides this far in 7 steps.
fn travelling(metres: f32) -> Rig {
    let mut rig = Rig::default();
    rig.triangle_node(None, json!({}));
    rig.clip("Go").keys(0, "translation", &[0.0, 1.0], &[[0.0; 3], [metres, 0.0, 0.0]]);
    rig
}

#[test]
fn each_format_stores_its_nearest_value_and_reports_the_true_error() {
    // Five sevenths, as each format can hold it.
    let formats = [
        ("png8", 182.0 / 255.0),
        ("png16", 46811.0 / 65535.0),
        ("png8x2", 46811.0 / 65535.0),
        ("exr16", 1463.0 / 2048.0),
        ("exr32", 5.0 / 7.0),
    ];
    for (format, share) in formats {
        let baked = Baked::new(&travelling(7.0), json!({"position-format": format, "fps": 7}));
        assert_within(2e-6, &baked.positions(5.0 / 7.0)[..1], &[[7.0 * share, 0.0, 0.0]]);
        let errors = (0..=7).map(|k| (f64::from(baked.positions(f64::from(k) / 7.0)[0][0]) - f64::from(k)).abs());
        assert!((baked.asset.metrics.max_error.unwrap() - errors.fold(0.0, f64::max)).abs() < 2e-6, "{format}");
    }
}

#[test]
fn auto_takes_the_first_format_within_the_limit() {
    // The limit is 0.05% of the square root of 2, which is 0.7 mm.
    for (metres, format) in [(1.0, "exr16"), (50.0, "png8x2"), (1000.0, "exr32")] {
        let baked = Baked::new(&travelling(metres), json!({"position-format": "auto", "fps": 7}));
        assert_eq!((baked.asset.textures[0].format.as_str(), baked.finding("position-error")), (format, None));
    }
    let missed = Baked::new(&travelling(50.0), json!({"position-format": "png8", "max-error": "1mm"}));
    assert_eq!(missed.finding("position-error").unwrap().severity, Severity::Error);
}

#[test]
fn a_range_is_the_clips_own_unless_shared_or_raw() {
    let mut rig = Rig::sliding();
    rig.clip("Sink").keys(0, "translation", &[0.0, 1.0], &[[0.0; 3], [0.0, -3.0, 0.0]]);
    let range = |keys| {
        let baked = Baked::new(&rig, keys);
        assert_within(
            1e-5,
            &corners(&baked.posed("Sink", 1.0), |vertices| &vertices.positions)[..1],
            &[[0.0, -3.0, 0.0]],
        );
        baked.manifest.clips[1].range
    };
    assert_eq!(range(json!({})), Box3 { min: [0.0, -3.0, 0.0], max: [0.0; 3] });
    assert_eq!(range(json!({"shared-range": true})), Box3 { min: [0.0, -3.0, 0.0], max: [2.0, 0.0, 0.0] });
    assert_eq!(range(json!({"no-normalize": true})), Box3::UNIT);
}

#[test]
fn the_index_uv_is_a_texel_centre_and_padding_does_not_move_it() {
    let baked = Baked::new(&Rig::sliding(), json!({"columns": 2, "power-of-two": true, "index-uv": 2}));
    let (layout, mesh) = (baked.manifest.layout, baked.mesh());
    assert_eq!((layout.rows_per_frame, layout.width, layout.height), (2, 2, 64));
    assert_eq!(mesh.primitives[0].vertices.uv_sets[1], [[0.0; 2]; 3]);
    assert_eq!(mesh.primitives[0].vertices.uv_sets[2], [[0.25, 0.25], [0.75, 0.25], [0.25, 0.75]]);
}

#[test]
fn half_float_uvs_are_counted_and_a_safe_layout_says_so() {
    let mut rig = Rig::default();
    let positions: Vec<[f32; 3]> = (0..4095u16).map(|index| [index.into(), (index % 3 == 1).into(), 0.0]).collect();
    rig.mesh_node(None, json!({}), &positions);
    let safe = Baked::new(&rig, json!({"rest-pose": true}));
    let note = safe.finding("uv-half-precision").unwrap();
    assert_eq!((note.severity, note.count), (Severity::Note, 0));

    // Above 0.5 a half float steps by two texels of 4096, and both ways of narrowing keep only the even ones: all 1023
    // odd points there miss. From 0.25 it steps by one, where a centre is a tie that rounds the 512 odd points up.
    let wide = Baked::new(&rig, json!({"rest-pose": true, "columns": 4096}));
    let warning = wide.finding("uv-half-precision").unwrap();
    assert_eq!((warning.severity, warning.count), (Severity::Warning, 1023 + 512));
    assert!(warning.fix.contains("full-precision UVs") && warning.fix.contains("--columns 1023"));
}

#[test]
fn the_bytes_depend_on_neither_threads_nor_folder() {
    let [one, many] = [1, 5].map(|threads| {
        let folder = tempfile::tempdir().unwrap();
        vatforge::bake(scout::PATH, folder.path(), &options(json!({"threads": threads}))).unwrap();
        contents(folder.path())
    });
    assert!(one.len() == 5 && one == many);
}

#[test]
fn a_new_bake_removes_only_what_the_last_one_wrote() {
    let baked = Baked::new(&Rig::sliding(), json!({}));
    std::fs::write(baked.file("notes.txt"), "mine").unwrap();
    let keys = json!({"position-format": "png16", "normals": "none"});
    vatforge::bake(baked.folder.path().join("model.glb"), baked.file(""), &options(keys)).unwrap();
    let names: Vec<_> = contents(&baked.file("")).into_keys().map(|name| name.display().to_string()).collect();
    assert_eq!(names, ["model.vat.json", "model_mesh.glb", "model_pos.png", "notes.txt"]);
}
