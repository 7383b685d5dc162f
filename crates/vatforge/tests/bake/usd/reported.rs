//! The reported cases, whose right values are Pixar's.

use super::*;

fn reported(names: &[&str], keys: Value) -> Baked {
    let contents: Vec<Vec<u8>> = names.iter().map(|name| fs::read(format!("{REPORTED}/{name}")).unwrap()).collect();
    let files: Vec<_> = names.iter().zip(&contents).map(|(name, bytes)| (*name, &bytes[..])).collect();
    bake_files(&files, keys).unwrap()
}

#[test]
fn a_spline_moves_the_door() {
    let baked = reported(&["spline_xform.usda"], json!({"include": ["door"]}));
    assert_drawn(&baked, 1.0, 2, [3.0, 0.0, 0.0], [4.0, 1.0, 0.0]);
}

#[test]
fn a_looped_value_clip_plays_twice_and_jumps_back_between() {
    let baked = reported(&["looped_value_clip.usda", "cycle_source.usda"], json!({"fps": 24}));
    for (time, height) in [(0.5, 0.5), (0.99, 0.99), (1.0, 0.0), (1.5, 0.5)] {
        assert_drawn(&baked, time, 2, [0.0; 3], [1.0, 1.0, height]);
    }
}

#[test]
fn the_avatar_rises_in_both_modes_and_can_be_left_out() {
    for mode in ["soft", "bone"] {
        let baked = reported(&["garment_and_avatar.usda"], json!({"include": ["avatar"], "mode": mode}));
        assert_drawn(&baked, 1.0, 2, [0.0, 2.0, 0.0], [1.0, 3.0, 0.0]);
    }
    assert_drawn(&reported(&["garment_and_avatar.usda"], json!({})), 1.0, 4, [0.0; 3], [1.0, 3.0, 1.0]);
    assert_drawn(&reported(&["garment_and_avatar.usda"], json!({"exclude": ["avatar"]})), 1.0, 2, [0.0; 3], [1.0; 3]);
}

#[test]
fn a_point_instancer_draws_its_instances_and_not_its_prototype() {
    for mode in ["soft", "bone"] {
        let baked = reported(&["point_instancer.usda"], json!({"mode": mode}));
        assert_drawn(&baked, 1.0, 4, [0.0, 1.0, 0.0], [5.0, 2.0, 0.0]);
    }
}

#[test]
fn the_display_colour_turns_blue() {
    let baked = reported(&["animated_colour.usda"], json!({}));
    assert_within(0.003, &colors(&baked, 0.0), &[[1.0, 0.0, 0.0, 1.0]; 6]);
    assert_within(0.003, &colors(&baked, 1.0), &[[0.0, 0.0, 1.0, 1.0]; 6]);
}

#[test]
fn the_chunk_has_no_area_from_its_key_on() {
    let baked = reported(&["visibility_keys.usda"], json!({}));
    assert_drawn(&baked, 0.49, 4, [0.0; 3], [1.0, 4.0, 0.49]);
    assert_drawn(&baked, 0.5, 2, [0.0; 3], [1.0, 1.0, 0.5]);
}
