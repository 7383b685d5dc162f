use std::f32::consts::TAU;

use glam::{Quat, Vec3};
use serde_json::json;
use vatforge_testdata::rig::Rig;

use super::{Baked, assert_near, assert_same_pose, moving_triangle, refusal};

fn closed(rig: &Rig) -> Baked {
    Baked::new(rig, json!({"close-loop": ["*"]}))
}

fn wheel(keys: u16) -> Rig {
    moving_triangle(30, keys, |t| (Vec3::ZERO, Quat::from_rotation_z(TAU * t)))
}

#[test]
fn a_cycle_without_its_closing_key_gets_it_and_a_closed_one_is_left_alone() {
    let whole = Baked::new(&wheel(31), json!({}));
    assert!(!Baked::new(&wheel(30), json!({})).clip().looping);
    for baked in [closed(&wheel(30)), closed(&wheel(31))] {
        assert!(baked.clip().looping && baked.clip().frame_count == 31 && (baked.clip().duration - 1.0).abs() < 1e-6);
        for time in [0.5, 0.99, 1.0] {
            assert_same_pose(&baked.in_place(time), &whole.in_place(time));
        }
    }
}

#[test]
fn a_wide_seam_and_an_overshoot_are_spread_over_the_clip() {
    for keys in [25, 32] {
        let baked = closed(&wheel(keys));
        assert_eq!(baked.clip().frame_count, u32::from(keys));
        assert_near(baked.in_place(baked.clip().duration)[1], Vec3::X);
    }
    assert_near(closed(&wheel(25)).in_place(0.4)[1], Vec3::NEG_X);
}

#[test]
fn travel_is_no_seam_and_goes_on_over_the_added_key() {
    let rolling = moving_triangle(30, 30, |t| (Vec3::new(0.0, (TAU * t).sin(), 3.0 * t), Quat::IDENTITY));
    let baked = Baked::new(&rolling, json!({"root-motion": "extract", "close-loop": ["*"]}));
    assert_near(baked.clip().track[30], [0.0, 3.0, 0.0]);
    assert!((baked.clip().speed.unwrap() - 3.0).abs() < 1e-5);
    assert_near(baked.in_place(baked.clip().duration)[0], Vec3::ZERO);
}

#[test]
fn a_stepped_cycle_holds_its_last_pose_for_one_key() {
    let mut rig = Rig::default();
    rig.triangle_node(None, json!({}));
    let places = [[0.0; 3], [1.0, 0.0, 0.0], [2.0, 0.0, 0.0]];
    rig.clip("Tick").keys(0, "translation", &[0.0, 1.0, 2.0], &places)["interpolation"] = "STEP".into();
    let baked = closed(&rig);
    assert_eq!([2.9, 3.0].map(|time| baked.in_place(time)[0].x), [2.0, 0.0]);
}

#[test]
fn a_clips_own_key_beats_the_flag() {
    let frames = |flag: &[&str], key: bool| {
        let keys = json!({"clips": [{"name": "Move", "close-loop": key}], "close-loop": flag});
        Baked::new(&wheel(30), keys).clip().frame_count
    };
    assert_eq!([frames(&[], true), frames(&["Move"], false)], [31, 30]);
    assert!(refusal(&wheel(30), json!({"close-loop": ["Run"]})).contains("matches no clip"));
}

#[test]
fn events_are_sorted_and_must_be_within_their_clip() {
    let events = |name: &str, time: f64| {
        let events = json!([{"name": name, "time": time}, {"name": "step", "time": 0.25}]);
        json!({"clips": [{"name": "Slide", "start": 0.5, "events": events}]})
    };
    let baked = Baked::new(&Rig::sliding(), events("land", 0.51));
    let stored = serde_json::to_value(&baked.clip().events).unwrap();
    assert_eq!(stored, json!([{"name": "step", "time": 0.25}, {"name": "land", "time": 0.5}]));
    for (name, time, cause) in [("late", 0.75, "from 0 to 0.500"), ("early", -0.1, "outside"), (" ", 0.0, "no name")] {
        assert!(refusal(&Rig::sliding(), events(name, time)).contains(cause), "{name}");
    }
}
