use serde_json::json;
use vatforge_gltf::{GlbBuilder, Vertices};
use vatforge_scene::UpAxis;

use crate::*;

/// Positions, triangles and the node's translation.
type Mesh<'a> = (&'a [Point], &'a [[u32; 3]], Point);

fn glb(meshes: &[Mesh]) -> Vec<u8> {
    let mut builder = GlbBuilder::default();
    for (positions, triangles, translation) in meshes {
        let vertices = Vertices { positions: positions.to_vec(), ..Vertices::default() };
        let primitive = builder.primitive(&vertices, triangles, None);
        let mesh = builder.push("meshes", json!({"primitives": [primitive]}));
        builder.node(None, json!({"mesh": mesh, "translation": translation}));
    }
    builder.finish().unwrap()
}

fn picked(points: &[Point], order: &[usize]) -> Vec<Point> {
    order.iter().map(|&index| points[index]).collect()
}

fn quad_folder() -> Folder {
    let folder = Folder::new();
    folder.write("quad.obj", obj(&QUAD, "f 1 2 3 4"));
    folder
}

/// Only its third point moves, so a wrong pairing shows.
fn bent() -> Vec<Point> {
    [QUAD[0], QUAD[1], [2.0, 1.0, 2.5], QUAD[3]].into()
}

#[test]
fn pc2_frames_are_placed_by_start_and_step_and_blended() {
    let folder = quad_folder();
    folder.write("wave.pc2", pc2(10.0, 2.0, &[QUAD.into(), moved(&QUAD, [0.0, 4.0, 0.0])]));
    let scene = folder.read("quad.obj", &["wave.pc2"], CacheOptions { fps: Some(4.0), ..Default::default() }).unwrap();
    let clip = &scene.animations[0];
    assert_eq!((clip.name.as_str(), clip.start, clip.end, clip.file), ("wave", 2.5, 3.0, 1));
    assert_posed(&scene, 0, 2.625, &moved(&QUAD, [0.0, 1.0, 0.0]));
    assert_posed(&scene, 0, 9.0, &moved(&QUAD, [0.0, 4.0, 0.0]));
    assert!(matches!(&scene.notes[..], [only] if only.message.contains("3.00 m across")), "{:?}", scene.notes);
    assert_noted(&folder.scene("quad.obj", &["wave.pc2"]), "30 frames a second");
}

#[test]
fn each_mdd_is_a_clip_with_its_own_times_in_either_byte_order() {
    let folder = quad_folder();
    folder.write("a.mdd", mdd(&[0.0, 0.5], &[QUAD.into(), bent(), QUAD.into()]));
    let mut swapped = mdd(&[0.0, 0.0], &[bent(), QUAD.into()]);
    swapped.chunks_mut(4).for_each(<[u8]>::reverse);
    folder.write("b.mdd", swapped);
    let scene = folder.scene("quad.obj", &["a.mdd", "b.mdd"]);
    assert_eq!([scene.animations[0].end, scene.animations[1].end], [0.5, 1.0 / 30.0]);
    assert_posed(&scene, 0, 0.5, &bent());
    assert_posed(&scene, 1, 0.0, &bent());
    assert_noted(&scene, "declares 2 frames and holds 1 more");
}

#[test]
fn a_split_and_reordered_gltf_finds_its_points_in_a_z_up_centimetre_cache() {
    let (folder, order) = (Folder::new(), [2, 3, 0, 0, 1, 2]);
    folder.write("quad.glb", glb(&[(&picked(&QUAD, &order), &[[0, 1, 2], [3, 4, 5]], [5.0, 0.0, 0.0])]));
    let z_up = |points: &[Point]| points.iter().map(|&[x, y, z]| [x, -z, y].map(|part| 100.0 * part)).collect();
    for (name, origin) in [("local.mdd", [0.0; 3]), ("world.mdd", [5.0, 0.0, 0.0])] {
        folder.write(name, mdd(&[0.0, 1.0], &[z_up(&moved(&QUAD, origin)), z_up(&moved(&bent(), origin))]));
        let scene = folder.scene("quad.glb", &[name]);
        assert_posed(&scene, 0, 1.0, &moved(&picked(&bent(), &order), [5.0, 0.0, 0.0]));
        assert_noted(&scene, "turned from Z up, scaled by 0.01");
    }
}

#[test]
fn a_cache_of_one_mesh_leaves_the_others_still() {
    let (folder, pole) = (Folder::new(), [[9.0, 0.0, 0.0], [9.0, 1.0, 0.0], [9.0, 0.0, 1.0]]);
    folder.write("flag.glb", glb(&[(&pole, &[[0, 1, 2]], [0.0; 3]), (&QUAD, &[[0, 1, 2], [0, 2, 3]], [0.0; 3])]));
    folder.write("flag.mdd", mdd(&[0.0, 1.0], &[QUAD.into(), bent()]));
    let scene = folder.scene("flag.glb", &["flag.mdd"]);
    assert_posed(&scene, 0, 1.0, &[pole.to_vec(), bent()].concat());
    assert_noted(&scene, "moves only the mesh \"node1\"");
}

#[test]
fn a_cache_that_never_touches_the_mesh_is_taken_in_order_with_the_given_axes() {
    let folder = quad_folder();
    folder.write("far.mdd", mdd(&[0.0], &[moved(&QUAD, [0.0, 0.0, 7.0])]));
    let options = CacheOptions { up: UpAxis::Z, unit: Some(2.0), ..Default::default() };
    let scene = folder.read("quad.obj", &["far.mdd"], options).unwrap();
    assert_posed(&scene, 0, 0.0, &QUAD.map(|[x, y, z]| [2.0 * x, 2.0 * (z + 7.0), -2.0 * y]));
    assert_noted(&scene, "taken in order");
}

#[test]
fn a_pairing_that_would_tear_the_mesh_is_refused() {
    let folder = Folder::new();
    let strip: Vec<Point> = (0..60).map(|index| [(index / 2) as f32, (index % 2) as f32, 0.0]).collect();
    let triangles: Vec<_> = (0..58).map(|index| [index, index + 1, index + 2]).collect();
    folder.write("strip.glb", glb(&[(&strip, &triangles, [0.0; 3])]));
    let shuffled = picked(&strip, &(0..60).map(|index| index * 23 % 60).collect::<Vec<_>>());
    folder.write("shuffled.mdd", mdd(&[0.0], &[moved(&shuffled, [0.0, 0.0, 7.0])]));
    folder.write("short.mdd", mdd(&[0.0], &[QUAD.into()]));
    assert_says(&folder.error("strip.glb", &["shuffled.mdd"]), "another order");
    assert_says(&folder.error("strip.glb", &["short.mdd"]), "has 4 points and the mesh has 60 vertices");
}

#[test]
fn points_that_start_together_and_part_are_not_guessed_at() {
    let folder = Folder::new();
    folder.write("quad.glb", glb(&[(&QUAD, &[[0, 1, 2], [0, 2, 3]], [0.0; 3])]));
    let with_twin = |twin: Point| [&QUAD[..], &[twin]].concat();
    folder.write("sewn.mdd", mdd(&[0.0, 1.0], &[with_twin(QUAD[1]), with_twin(QUAD[1])]));
    folder.write("torn.mdd", mdd(&[0.0, 1.0], &[with_twin(QUAD[1]), with_twin([3.0, 0.0, 0.0])]));
    assert_posed(&folder.scene("quad.glb", &["sewn.mdd"]), 0, 1.0, &QUAD);
    assert_says(&folder.error("quad.glb", &["torn.mdd"]), "points 1 and 4 start in one place");
}

#[test]
fn damaged_point_caches_name_their_fault() {
    let folder = quad_folder();
    let whole = pc2(0.0, 1.0, &[QUAD.into(), bent()]);
    for (name, bytes, words) in [
        ("cut.pc2", whole[..whole.len() - 1].to_vec(), "declares 2 frames of 4 points, and holds 1"),
        ("header.pc2", whole[..20].to_vec(), "whole header"),
        ("still.pc2", pc2(0.0, 0.0, &[QUAD.into(), bent()]), "steps by 0"),
        ("huge.mdd", vec![0xFF; 64], "truncated"),
        ("nan.pc2", pc2(0.0, 1.0, &[QUAD.into(), moved(&QUAD, [f32::NAN; 3])]), "nan.pc2: frame 2 of 2: point 0"),
    ] {
        folder.write(name, bytes);
        assert_says(&folder.error("quad.obj", &[name]), words);
    }
}
