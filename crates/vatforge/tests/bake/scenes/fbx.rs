//! The FBX files among the reported cases.

use super::*;
use crate::harness::assert_within;

fn counts(baked: &Baked, times: [f64; 3]) -> [usize; 3] {
    times.map(|time| baked.drawn(time).0.len())
}

#[test]
fn a_mesh_under_a_hidden_parent_is_left_out_with_a_note() {
    let baked = case("hidden_parent.fbx", json!({}));
    assert_eq!(baked.drawn(0.0).0.len(), 12);
    assert_within(1e-3, &[[baked.drawn(0.0).bounds()[1][1]]], &[[0.5]]);
    baked.saying("dropped-geometry", "proxy");
}

#[test]
fn keyed_visibility_switches_without_a_smear_in_every_mode() {
    for mode in MODES {
        assert_eq!(counts(&case("visibility_keys.fbx", json!({"mode": mode})), [0.49, 0.5, 0.9]), [24, 12, 12]);
    }
}

#[test]
fn keyed_visibility_alone_makes_a_clip() {
    for mode in MODES {
        let baked = case("visibility_only.fbx", json!({"mode": mode}));
        assert_eq!((baked.manifest.clips[0].duration, counts(&baked, [0.0, 0.49, 0.5])), (1.0, [12; 3]));
        assert_within(1e-2, &[0.49, 0.5].map(|time| baked.drawn(time).centre()), &[[0.0; 3], [0.0, 3.0, 0.0]]);
    }
}

#[test]
fn the_copy_of_a_skinned_mesh_is_where_its_node_puts_it() {
    let baked = case("instanced_skin.fbx", json!({"include": ["copy0"], "mode": "auto"}));
    assert_within(2e-3, &baked.drawn(0.5).bounds(), &[[2.5, 0.0, -0.5], [3.5, 1.0, 0.5]]);
    let both = case("instanced_skin.fbx", json!({}));
    assert_within(2e-3, &both.drawn(0.5).bounds(), &[[-0.5, 0.0, -0.5], [3.5, 1.0, 0.5]]);
}

#[test]
fn a_transparency_factor_gives_a_blended_material() {
    let material = &case("transparency_factor.fbx", json!({})).mesh().appearance.materials[0];
    let alpha = material["pbrMetallicRoughness"]["baseColorFactor"][3].as_f64().unwrap();
    assert!((alpha - 0.4).abs() < 1e-9 && material["alphaMode"] == "BLEND");
}
