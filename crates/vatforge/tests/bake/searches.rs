use serde_json::json;
use vatforge::{Mode, Severity};
use vatforge_testdata::rig::{Rig, turn};

use crate::harness::{Baked, assert_positions, assert_within, contents, options};

/// 200 triangles on the unit circle's radii, which turn together through 90 degrees in 1 s.
fn wheel() -> Rig {
    let spoke = |index: usize| {
        let (sine, cosine) = (index as f32 * 0.03).sin_cos();
        [[0.0; 3], [cosine, sine, 0.0], [0.0, 0.0, 0.001 * (index + 1) as f32]]
    };
    let mut rig = Rig::default();
    let node = rig.mesh_node(None, json!({}), &(0..200).flat_map(spoke).collect::<Vec<_>>());
    rig.clip("Turn").keys(node, "rotation", &[0.0, 1.0], &[turn(0.0), turn(90.0)]);
    rig
}

fn along_x(rig: &mut Rig, name: &str, times: &[f32], places: &[f32]) {
    rig.clip(name).keys(0, "translation", times, &places.iter().map(|&x| [x, 0.0, 0.0]).collect::<Vec<_>>());
}

fn counts(baked: &Baked) -> Vec<u32> {
    baked.manifest.clips.iter().map(|clip| clip.frame_count).collect()
}

#[test]
fn auto_mode_takes_the_smallest_that_meets_the_limit() {
    let chosen = |limit: &str| {
        let asset = Baked::new(&wheel(), json!({"mode": "auto", "position-format": "auto", "max-error": limit})).asset;
        assert!(asset.metrics.max_error <= asset.metrics.error_limit && asset.metrics.max_normal_degrees < Some(1.0));
        (asset.mode.unwrap(), asset.textures[0].format.clone())
    };
    let wanted = ["png8", "exr15", "exr15", "exr32"].map(|format| (Mode::Bone, format.to_owned()));
    assert_eq!(["5cm", "2mm", "0.2mm", "2um"].map(chosen), wanted);
}

#[test]
fn auto_mode_stays_soft_when_that_is_smaller() {
    // Three points cost less than four joints do.
    let mut rig = Rig::skinned(&[([[0, 1, 2, 3]; 3], [[0.25; 4]; 3])]);
    let more = [(); 2].map(|()| rig.glb.node(None, json!({})));
    rig.glb.json["skins"][0]["joints"] = json!([0, 1, more[0], more[1]]);
    assert_eq!(Baked::new(&rig, json!({"mode": "auto"})).asset.mode, Some(Mode::Soft));
}

#[test]
fn an_arc_gets_the_fewest_chords_within_the_limit() {
    // A chord of a unit circle's quarter in n parts sags by 1 - cos(45 / n degrees): 12.3 mm for 5, 8.6 mm for 6.
    let keys = |mode, threads| json!({"fps": "auto", "max-error": "1cm", "mode": mode, "threads": threads});
    let soft = Baked::new(&wheel(), keys("soft", 1));
    assert_eq!(counts(&soft), [7]);
    assert!((soft.asset.metrics.max_error_between_frames.unwrap() - 0.008555).abs() < 1e-5);
    assert!(contents(&soft.file("")) == contents(&Baked::new(&wheel(), keys("soft", 3)).file("")));
    // Blended quaternions lag by 16 mm a fifth of the way through 90 degrees, and by 2 mm through 45.
    assert_eq!(counts(&Baked::new(&wheel(), keys("bone", 1))), [3]);
}

#[test]
fn a_long_clip_gets_the_same_fewest_chords_on_any_number_of_threads() {
    let mut rig = wheel();
    let times: Vec<f32> = (0..=100).map(|second| second as f32).collect();
    let turns: Vec<_> = (0..=100).map(|second| turn(90.0 * (second % 4) as f32)).collect();
    rig.clip("Spin").keys(0, "rotation", &times, &turns);
    let [alone, shared] = [1, 5].map(|threads| {
        let keys = json!({"clips": "Spin", "fps": "auto", "max-error": "1cm", "position-format": "exr32", "normals": "none", "threads": threads});
        Baked::new(&rig, keys)
    });
    // The search keeps 2.5% inside the limit, so a chord may span 16.02 of the 9,000 degrees. Counts are tried 5 apart.
    assert!((563..568).contains(&counts(&alone)[0]), "{:?}", counts(&alone));
    assert!(contents(&alone.file("")) == contents(&shared.file("")));
}

#[test]
fn a_swing_through_the_middle_is_not_taken_for_standing_still() {
    let mut rig = Rig::sliding();
    along_x(&mut rig, "Swing", &[0.0, 0.25, 0.75, 1.0], &[0.0, 1.0, -1.0, 0.0]);
    let baked = Baked::new(&rig, json!({"fps": "auto"}));
    assert_eq!(counts(&baked), [2, 5]);
    assert!(baked.finding("between-frames").is_none());
}

#[test]
fn a_clip_that_misses_at_the_highest_rate_keeps_it_and_is_named() {
    let mut rig = Rig::sliding();
    along_x(&mut rig, "Dash", &[0.0, 0.52, 0.55, 1.0], &[0.0, 0.0, 1.0, 1.0]);
    let baked = Baked::new(&rig, json!({"fps": "auto", "max-fps": 10}));
    let finding = baked.finding("between-frames").unwrap();
    assert_eq!((counts(&baked), finding.count, finding.severity), (vec![2, 11], 1, Severity::Warning));
    assert!(finding.message.contains("Dash") && finding.message.contains("500.000 mm"), "{}", finding.message);
}

#[test]
fn identical_and_still_clips_share_frames_in_both_modes() {
    let mut rig = Rig::sliding();
    along_x(&mut rig, "Hold", &[0.0, 5.0], &[7.0, 7.0]);
    along_x(&mut rig, "Slow slide", &[0.0, 4.0], &[0.0, 2.0]);
    along_x(&mut rig, "Short hold", &[0.0, 0.5], &[7.0, 7.0]);
    along_x(&mut rig, "Back", &[0.0, 1.0], &[0.0, -1.0]);
    for mode in ["soft", "bone"] {
        let baked = Baked::new(&rig, json!({"fps": "auto", "mode": mode}));
        let firsts: Vec<u32> = baked.manifest.clips.iter().map(|clip| clip.first_frame).collect();
        assert_eq!((firsts, baked.manifest.frame_count), (vec![0, 2, 0, 2, 4], 6));
        let corner = |clip, time| baked.posed(clip, time).primitives[0].vertices.positions[0];
        let found = [corner("Slow slide", 1.0), corner("Short hold", 0.2), corner("Back", 0.5)];
        assert_positions(&found, &[[0.5, 0.0, 0.0], [7.0, 0.0, 0.0], [-0.5, 0.0, 0.0]]);
    }
}

#[test]
fn thinning_fits_what_the_full_rate_does_not() {
    let baked = Baked::new(&Rig::sliding(), json!({"fps": "auto", "max-size": 4}));
    assert_within(1e-6, &baked.positions(0.25)[..1], &[[0.5, 0.0, 0.0]]);
}

#[test]
fn a_budget_buys_as_many_frames_as_fit() {
    // 401 points of 8 bytes make a frame.
    let keys = |frames: u32| json!({"budget": format!("{}B", frames * 3208), "mode": "soft", "normals": "none", "position-format": "png8x2"});
    for frames in [3, 7, 31] {
        let baked = Baked::new(&wheel(), keys(frames));
        assert_eq!((counts(&baked), baked.finding("budget")), (vec![frames], None));
        assert_eq!(baked.finding("between-frames").is_some(), frames == 3);
    }
}

#[test]
fn a_larger_budget_never_gives_a_larger_error() {
    let errors = [100, 200, 400, 800, 1600].map(|bytes: u64| {
        let asset = Baked::new(&wheel(), json!({"budget": format!("{bytes}B"), "position-format": "auto"})).asset;
        assert!(asset.metrics.gpu_bytes <= Some(bytes) && asset.mode == Some(Mode::Bone));
        asset.metrics.max_error_between_frames.unwrap()
    });
    assert!(errors.is_sorted_by(|a, b| a >= b) && errors[4] < errors[0] / 10.0, "{errors:?}");
}

#[test]
fn limits_that_clash_show_the_nearest_on_each_side_and_cures_that_work() {
    let keys = |budget: &str, error: &str| json!({"budget": budget, "max-error": error, "mode": "soft", "normals": "none", "position-format": "png8x2"});
    let baked = Baked::new(&wheel(), keys("10kB", "1cm"));
    let frames: Vec<u64> = baked.asset.trade_offs.iter().map(|way| way.frames).collect();
    assert_eq!((counts(&baked), frames), (vec![3], vec![3, 7]));
    let finding = baked.finding("budget").unwrap();
    assert_eq!(finding.severity, Severity::Error);
    let cure = |flag| finding.fix.split([' ', ',']).skip_while(|word| *word != flag).nth(1).unwrap();
    for keys in [keys(cure("--budget"), "1cm"), keys("10kB", cure("--max-error"))] {
        assert_eq!(Baked::new(&wheel(), keys).finding("budget"), None);
    }
    let hopeless = Baked::new(&wheel(), keys("1kB", "1cm"));
    assert!(counts(&hopeless) == [7] && hopeless.finding("budget").unwrap().message.contains("nothing fits"));
}

#[test]
fn every_row_of_the_table_is_what_that_bake_gives() {
    let source = Baked::new(&wheel(), json!({})).folder;
    let rows = vatforge::inspect(source.path().join("model.glb"), &options(json!({}))).unwrap().trade_offs;
    assert!(rows.len() == 10 && rows.is_sorted_by_key(|row| row.gpu_bytes), "{rows:?}");
    for row in rows {
        let mut keys = json!({"mode": row.mode, "position-format": row.format, "max-error": "1%"});
        keys["fps"] = if row.frames < 31 { "auto".into() } else { 30.into() };
        let metrics = Baked::new(&wheel(), keys).asset.metrics;
        assert_eq!((metrics.gpu_bytes, metrics.max_error), (Some(row.gpu_bytes), Some(row.max_error)));
    }
}
