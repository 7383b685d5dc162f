use super::*;

fn sliding_by(metres: f32) -> Rig {
    let mut rig = Rig::default();
    let node = rig.triangle_node(None, json!({"name": "plate"}));
    rig.clip("Slide").keys(node, "translation", &[0.0, 1.0], &[[0.0; 3], [metres, 0.0, 0.0]]);
    rig
}

#[test]
fn every_way_to_store_a_character_passes_with_the_error_that_its_bake_reported() {
    let ways = [
        json!({}),
        json!({"position-format": "png8x2", "normals": "packed"}),
        json!({"position-format": "png16", "power-of-two": true, "shared-range": true}),
        json!({"no-normalize": true, "normals": "none", "scale": 2}),
        json!({"columns": 100, "max-size": 512, "index-uv": 0, "hard-edge-angle": 30, "rest-pose": true}),
    ];
    for keys in ways {
        let baked = walking_scout(keys.clone());
        let asset = baked.check();
        assert_eq!(broken(&asset), [""; 0], "{keys}: {:#?}", asset.findings);
        assert_near(asset.metrics.max_error, baked.asset.metrics.max_error.unwrap());
        let figures = |asset: &Asset| (asset.metrics.gpu_bytes, asset.metrics.file_bytes, asset.metrics.error_limit);
        assert_eq!(figures(&asset), figures(&baked.asset));
    }
}

#[test]
fn the_figures_do_not_depend_on_the_threads() {
    let baked = walking_scout(json!({"fps": 200}));
    let [one, many] = [1, 5].map(|threads| {
        let mut options = CheckOptions::default();
        options.threads = threads;
        vatforge::check(&baked.asset.path, &[baked.source()], &options).unwrap()
    });
    assert_eq!(one, many);
}

#[test]
fn a_source_that_slides_farther_gives_the_worst_the_percentile_and_the_rms() {
    let baked = Baked::new(&sliding_by(2.0), json!({}));
    baked.replace_source(&sliding_by(2.1));
    let asset = baked.check();
    assert_eq!(broken(&asset), ["position-error", "stale"]);
    // Frame k of 0 to 30 is off by k / 300, and the mean of (k / 30) squared is 61 / 180.
    assert_near(asset.metrics.max_error, 0.1);
    assert_near(asset.metrics.p99_error, 0.1);
    assert_near(asset.metrics.rms_error, 0.1 * (61.0f64 / 180.0).sqrt());
    assert_eq!(
        said(&asset, "position-error", r#"100.000 mm from the source in clip "Slide" at 1.000 s, part "plate";"#).count,
        3
    );
    assert_eq!(broken(&baked.check_with(json!({"limits": {"position-error": "11cm"}}))), ["stale"]);
}

#[test]
fn without_a_source_no_error_is_claimed() {
    let metrics = Baked::new(&Rig::sliding(), json!({})).check_alone().metrics;
    assert_eq!((metrics.max_error, metrics.max_error_between_frames, metrics.max_normal_degrees), (None, None, None));
}

#[test]
fn the_worst_vertex_is_named_by_its_strongest_joint() {
    let skinned = |weight: f32| {
        Rig::skinned(&[(
            [[0, 1, 0, 0]; 3],
            [[1.0, 0.0, 0.0, 0.0], [1.0, 0.0, 0.0, 0.0], [1.0 - weight, weight, 0.0, 0.0]],
        )])
    };
    let baked = Baked::new(&skinned(1.0), json!({}));
    baked.replace_source(&skinned(0.75));
    let asset = baked.check();
    assert_near(asset.metrics.max_error, 0.25 * 2f64.sqrt());
    assert_eq!(said(&asset, "position-error", r#"part "skin", joint "up""#).count, 1);
}

#[test]
fn a_coarse_format_is_an_error_unless_the_bake_allowed_it() {
    assert_eq!(broken(&Baked::new(&Rig::sliding(), json!({"position-format": "png8"})).check()), ["position-error"]);
    let allowed = Baked::new(&Rig::sliding(), json!({"position-format": "png8", "max-error": "5mm"}));
    assert_eq!(broken(&allowed.check()), [""; 0]);
}

#[test]
fn a_manifest_is_not_believed() {
    let edits: [fn(&mut Value); 4] = [
        |manifest| manifest["clips"][0]["range"]["max"][0] = 1.9.into(),
        |manifest| manifest["clips"][0]["duration"] = 0.5.into(),
        |manifest| manifest["clips"][0]["frameCount"] = 30.into(),
        |manifest| manifest["clips"][0]["source"]["animation"] = 7.into(),
    ];
    for edit in edits {
        let baked = Baked::new(&Rig::sliding(), json!({}));
        baked.edit_manifest(|manifest| {
            edit(manifest);
            manifest["settings"]["error-limit"] = 100.into();
        });
        assert_eq!(broken(&baked.check()), ["position-error"]);
    }
}

#[test]
fn harmless_edits_of_a_manifest_pass() {
    let baked = Baked::new(&Rig::sliding(), json!({"scale": 3}));
    baked.edit_manifest(|manifest| {
        let copy = manifest["clips"][0].clone();
        manifest["clips"].as_array_mut().unwrap().push(copy);
        manifest["clips"][0]["name"] = "Glide".into();
        manifest["settings"]["from-the-future"] = true.into();
        manifest["settings"]["columns"] = "many".into();
    });
    assert_eq!(broken(&baked.check()), [""; 0]);
}

#[test]
fn a_cut_corner_is_measured_and_the_rate_that_is_named_passes() {
    let baked = Baked::new(&turning(), json!({"fps": 1}));
    let asset = baked.check();
    assert_eq!(broken(&asset), ["between-frames"]);
    assert_near(asset.metrics.max_error_between_frames, 1.0 - 0.5f64.sqrt());
    // The limit is 1% of the square root of 2, and 1 - cos(45 degrees / 5) is 0.0123.
    assert_eq!(said(&asset, "between-frames", "--fps 5,").severity, vatforge::Severity::Warning);
    said(&asset, "between-frames", r#"clip "Turn" at 0.500 s"#);
    assert_eq!(broken(&Baked::new(&turning(), json!({"fps": 5})).check()), [""; 0]);
    assert_eq!(broken(&baked.check_with(json!({"limits": {"between-frames": "30cm"}}))), [""; 0]);
}

#[test]
fn a_loop_with_a_gap_is_found_without_the_source() {
    let baked = Baked::new(&sliding_by(0.005), json!({}));
    said(&baked.check_alone(), "loop-seam", "5.000 mm apart");
    assert_eq!(broken(&baked.check_with(json!({"limits": {"loop-seam": "6mm"}}))), [""; 0]);
    assert_eq!(broken(&Baked::new(&sliding_by(0.005), json!({"once": ["*"]})).check()), [""; 0]);
}

#[test]
fn a_vertex_may_leave_neither_the_clips_bounds_nor_the_packages() {
    for pointer in ["/bounds/max/0", "/clips/0/bounds/max/0"] {
        let baked = Baked::new(&Rig::sliding(), json!({}));
        baked.edit_manifest(|manifest| *manifest.pointer_mut(pointer).unwrap() = 2.75.into());
        assert_eq!(said(&baked.check_alone(), "bounds", r#"in clip "Slide" at 1.000 s"#).count, 1);
        assert_eq!(broken(&baked.check_with(json!({"limits": {"bounds": "26cm"}}))), [""; 0]);
        assert_eq!(broken(&baked.check_with(json!({"limits": {"bounds": "24cm"}}))), ["bounds"]);
    }
}

#[test]
fn repaired_weights_are_reported_once_by_a_checked_bake() {
    let baked = Baked::new(&Rig::skinned(&[([[0, 1, 0, 0]; 3], [[0.5, 0.4, 0.0, 0.0]; 3])]), json!({}));
    assert_eq!(said(&baked.check(), "weights", "do not sum to 1").count, 3);
    assert_eq!(broken(&baked.check_with(json!({"limits": {"weights": 3}}))), [""; 0]);
    let both =
        vatforge::bake_and_check(baked.source(), baked.file(""), &Default::default(), &Default::default()).unwrap();
    assert_eq!((both.findings.len(), both.parts.len(), both.metrics.rms_error.is_some()), (1, 1, true));
}
