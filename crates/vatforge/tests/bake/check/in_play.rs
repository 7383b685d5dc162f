//! Holds the rates that a bake chooses, and the error that it reports between frames, against arcs worked out by hand.

use vatforge::Severity;

use super::*;

/// The triangle makes a quarter turn in a tenth of a second, and in a second clip in a whole one.
fn slashing() -> Rig {
    let mut rig = turning();
    rig.clip("Slash").keys(0, "rotation", &[0.0, 0.1], &[turn(0.0), turn(90.0)]);
    rig
}

fn frame_counts(baked: &Baked) -> Vec<u32> {
    baked.manifest.clips.iter().map(|clip| clip.frame_count).collect()
}

/// How far the middle of a chord is from the unit circle, when a quarter of that is cut into `chords`.
fn sag(chords: f64) -> f64 {
    1.0 - (45.0 / chords).to_radians().cos()
}

#[track_caller]
fn assert_in_play(asset: &Asset, wanted: f64) {
    let found = asset.metrics.max_error_between_frames.unwrap();
    assert!((found / wanted - 1.0).abs() < 0.02, "{found} is not {wanted}");
}

#[test]
fn only_the_fast_clip_gets_a_higher_rate() {
    // The limit is about 16 mm. Four chords sag by 19.2 mm, and five by 12.3 mm.
    let baked = Baked::new(&slashing(), json!({}));
    assert_eq!(frame_counts(&baked), [31, 6]);
    for asset in [&baked.asset, &baked.check()] {
        assert_in_play(asset, sag(5.0));
        assert_eq!(asset.worst_between_frames.as_ref().unwrap().clip, "Slash");
        assert_eq!(broken(asset), [""; 0]);
    }
}

#[test]
fn bake_and_check_hold_a_package_to_the_same_limits() {
    // The triangle's box is largest 33 degrees into its turn, which two frames do not show.
    let baked = Baked::new(&turning(), json!({"fps": "auto", "max-error": "50%"}));
    assert_eq!(frame_counts(&baked), [2]);
    let (sine, cosine) = 33f64.to_radians().sin_cos();
    for asset in [&baked.asset, &baked.check()] {
        assert_near(asset.metrics.error_limit_between_frames, 0.5 * cosine.hypot(sine + cosine));
    }
}

#[test]
fn a_shared_range_gives_all_clips_one_rate() {
    let baked = Baked::new(&slashing(), json!({"shared-range": true}));
    let [turn, slash] = frame_counts(&baked)[..] else { panic!("there are two clips") };
    assert!(slash == 6 && (46..=51).contains(&turn), "{turn} and {slash}");
}

#[test]
fn a_fixed_rate_is_kept_and_its_error_is_told() {
    let baked = Baked::new(&slashing(), json!({"fps": 30, "max-error": "1mm"}));
    assert_eq!(frame_counts(&baked), [31, 4]);
    assert_in_play(&baked.asset, sag(3.0));
    assert_eq!(said(&baked.asset, "between-frames", "Slash").severity, Severity::Warning);
}

#[test]
fn a_stated_error_holds_between_the_frames() {
    let baked = Baked::new(&slashing(), json!({"max-error": "1mm"}));
    let chords = f64::from(frame_counts(&baked)[1] - 1);
    assert!(sag(chords) <= 0.001 && chords <= 20.0, "{chords} chords");
    assert_eq!(broken(&baked.check()), [""; 0]);
}

#[test]
fn a_stated_error_that_is_out_of_reach_fails_and_each_cure_passes() {
    // At 240 frames a second there are 24 chords, which sag by 0.535 mm. At 360 they sag by 0.238 mm.
    let baked = Baked::new(&slashing(), json!({"max-error": "0.3mm"}));
    let finding = said(&baked.asset, "between-frames", "360");
    assert_eq!(finding.severity, Severity::Error);
    assert_eq!(said(&baked.check(), "between-frames", "Slash").severity, Severity::Error);
    let allowed = finding.fix.rsplit(' ').next().unwrap().trim_matches(|letter: char| !letter.is_alphanumeric());
    for cure in [json!({"max-error": "0.3mm", "max-fps": 360}), json!({"max-error": allowed})] {
        let cured = Baked::new(&slashing(), cure.clone());
        assert_eq!((broken(&cured.asset), broken(&cured.check())), (vec![], vec![]), "{cure}");
    }
}

#[test]
fn a_limit_between_frames_does_not_turn_a_stated_error_into_a_warning() {
    let folder = tempfile::tempdir().unwrap();
    let source = folder.path().join("model.glb");
    fs::write(&source, slashing().to_glb()).unwrap();
    let mut options = crate::harness::options(json!({"max-error": "0.3mm"}));
    options.limits.set("between-frames", "0.4mm").unwrap();
    let asset = vatforge::bake(&source, folder.path().join("out"), &options).unwrap();
    assert_eq!(said(&asset, "between-frames", "the limit is 0.400 mm").severity, Severity::Error);
}

#[test]
fn a_checks_stated_error_holds_in_play_unless_the_rate_was_fixed() {
    let mut options = CheckOptions::default();
    options.limits.set_max_error("5mm".parse().unwrap());
    let checked = |keys| {
        let baked = Baked::new(&slashing(), keys);
        vatforge::check(&baked.asset.path, &[baked.source()], &options).unwrap()
    };
    assert_eq!(said(&checked(json!({})), "between-frames", "Slash").severity, Severity::Error);
    assert_eq!(broken(&checked(json!({"fps": 50}))), [""; 0]);
}

#[test]
fn a_peak_that_is_not_halfway_between_two_frames_is_found() {
    // The triangle darts 1 m aside and back within the first fifth of the only gap.
    let mut rig = Rig::default();
    let node = rig.triangle_node(None, json!({}));
    let places = [0.0, 1.0, 0.0, 0.0].map(|x| [x, 0.0, 0.0]);
    rig.clip("Dart").keys(node, "translation", &[0.0, 0.07, 0.2, 1.0], &places);
    for mode in ["soft", "bone"] {
        let baked = Baked::new(&rig, json!({"fps": 1, "mode": mode}));
        assert_in_play(&baked.asset, 1.0);
        assert_in_play(&baked.check(), 1.0);
    }
}

#[test]
fn a_budget_buys_the_least_error_in_play() {
    let error = |keys: Value| walking_scout(keys).asset.metrics.max_error_between_frames.unwrap();
    let plain = error(json!({"budget": "40KiB"}));
    assert!(plain <= 1.01 * error(json!({"budget": "40KiB", "max-error": "100%"})));
    assert!(error(json!({"budget": "80KiB"})) < plain);
}

#[test]
fn a_bake_reports_the_normals_that_a_check_would() {
    let baked = walking_scout(json!({"mode": "bone", "influences": 1, "max-error": "50%"}));
    assert_eq!(broken(&baked.asset), ["influences-dropped", "normal-error"]);
    assert_eq!(broken(&baked.check()), ["normal-error"]);
}

#[test]
fn an_error_that_no_rate_cures_does_not_raise_the_rate() {
    let baked = walking_scout(json!({"mode": "bone", "influences": 1, "max-error": "5mm"}));
    assert!(baked.asset.metrics.max_error > Some(0.005));
    assert_eq!(frame_counts(&baked), [31]);
}

#[test]
fn a_model_in_centimetres_and_a_clip_that_moves_nothing_are_pointed_out() {
    let mut rig = turning();
    rig.clip("Hold").keys(0, "rotation", &[0.0, 1.0], &[turn(10.0); 2]);
    let large = Baked::new(&rig, json!({}));
    assert_eq!(broken(&large.asset), ["still-clip"]);
    said(&large.asset, "still-clip", "Hold");

    let mut rig = Rig::default();
    let node = rig.triangle_node(None, json!({"scale": [180, 180, 180]}));
    rig.clip("Turn").keys(node, "rotation", &[0.0, 1.0], &[turn(0.0), turn(10.0)]);
    said(&Baked::new(&rig, json!({})).asset, "units", "0.01");
    assert_eq!(broken(&Baked::new(&rig, json!({"scale": 0.01})).asset), [""; 0]);
}
