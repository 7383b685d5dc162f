//! The ranger: the scout's body and skeleton with a choice of hats and gear, and no clips of its own.
//!
//! Its mesh nodes are `body`, a pale `coat` that takes a tint well, `hat_felt`, `hat_cone`, `hat_helmet`, `gear_pack`,
//! `gear_lantern` and `gear_staff`. All are skinned and share one material.

use glam::DVec3;
use serde_json::json;
use vatforge_gltf::GlbBuilder;

use super::part::{Mesh, Part};
use super::shape::Shape;
use super::skeleton::Joint::{Hand, Head};
use super::skeleton::Side::Right;
use super::{add_skeleton, add_skinned_node, add_texture, atlas, outfit, paint};

/// The committed file.
pub const PATH: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tutorial/ranger.glb");

/// The bytes of `ranger.glb`.
pub fn glb() -> Vec<u8> {
    let mut parts = Vec::new();
    let mut nodes = Vec::new();
    for (name, own) in mesh_nodes() {
        nodes.push((name, parts.len()..parts.len() + own.len()));
        parts.extend(own);
    }
    let tiles = atlas::pack(&parts);
    let [colors, _normals] = atlas::paint(&parts, &tiles);

    let mut builder = GlbBuilder::default();
    add_skeleton(&mut builder);
    let texture = add_texture(&mut builder, "ranger_color", &colors);
    let surface = json!({"baseColorTexture": {"index": texture}, "metallicFactor": 0.0, "roughnessFactor": 0.65});
    let material = builder.push("materials", json!({"name": "ranger", "pbrMetallicRoughness": surface}));
    for (name, range) in nodes {
        add_skinned_node(&mut builder, name, &Mesh::skinned(&parts[range.clone()], &tiles[range]), material);
    }
    builder.json.sort_all_objects();
    builder.finish().expect("the ranger is far below the size limit")
}

fn mesh_nodes() -> [(&'static str, Vec<Part>); 8] {
    let [face, felt_hat, eyes, nose, ears] = outfit::head();
    let [mut torso, collar, knot, pack, bedroll] = outfit::trunk();
    let [mut sleeves, hands, thumbs] = outfit::arms();
    let [legs, boots, shoes] = outfit::legs();
    torso.brush = paint::coat;
    sleeves.brush = |_, _| paint::CREAM;
    let lantern = outfit::lantern_frame().into_iter().chain([outfit::lantern_glass()]);
    [
        ("body", vec![face, eyes, nose, ears, collar, knot, hands, thumbs, legs, boots, shoes]),
        ("coat", vec![torso.texels(128, 84), sleeves.texels(24, 24)]),
        ("hat_felt", vec![felt_hat]),
        ("hat_cone", cone_hat()),
        ("hat_helmet", helmet()),
        ("gear_pack", vec![pack, bedroll]),
        ("gear_lantern", lantern.map(|part| part.at(0.0, -0.1, 0.0)).collect()),
        ("gear_staff", staff()),
    ]
}

#[rustfmt::skip]
fn cone_hat() -> Vec<Part> {
    let cone = Shape::lathe(16, &[(0.0, 0.46), (0.07, 0.24), (0.2, 0.02), (0.2, 0.02), (0.29, -0.01), (0.29, -0.01), (0.0, -0.014)]);
    vec![Part::new(Head, cone, |_, _| paint::CREAM).turned(DVec3::X, -13.0).at(0.0, 0.33, -0.015)]
}

#[rustfmt::skip]
fn helmet() -> Vec<Part> {
    let dome = Shape::lathe(16, &[(0.0, 0.18), (0.1, 0.16), (0.19, 0.09), (0.235, 0.0), (0.235, 0.0), (0.25, -0.025), (0.25, -0.025), (0.0, -0.025)]);
    let spike = Shape::lathe(6, &[(0.0, 0.3), (0.035, 0.17)]);
    let on_the_head = |part: Part| part.turned(DVec3::X, -13.0).at(0.0, 0.29, -0.005);
    vec![on_the_head(Part::new(Head, dome, |_, _| paint::STEEL)), on_the_head(Part::new(Head, spike, |_, _| paint::BRASS))]
}

#[rustfmt::skip]
fn staff() -> Vec<Part> {
    let pole = Shape::lathe(6, &[(0.0, 0.7), (0.02, 0.7), (0.02, 0.7), (0.017, -0.5), (0.017, -0.5), (0.0, -0.5)]);
    let in_the_hand = |part: Part| part.turned(DVec3::Z, 14.0).turned(DVec3::X, 14.0).at(0.0, -0.05, 0.03);
    vec![
        in_the_hand(Part::new(Hand(Right), pole, |_, _| paint::HAIR)),
        in_the_hand(Part::new(Hand(Right), Shape::ball(9, [0.055; 3]), |_, _| paint::BRASS).at(0.0, 0.74, 0.0)),
    ]
}
