//! Alembic archives. Their faces run clockwise, so the quad's corners are listed backwards.

use crate::ogawa::{
    Object, Property, archive, byte_color, compound, face_set, floats, instance, integers, mesh, shape, texts, xform,
};
use crate::*;

const BACKWARDS: &[i32] = &[0, 3, 2, 1];
const TRIANGLE: [Point; 3] = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];
const SCALE: u8 = 0x00;
const TRANSLATE: u8 = 0x10;
const MATRIX: u8 = 0x30;
const ROTATE_Z: u8 = 0x60;

fn quad(name: &str, frames: &[Vec<Point>], more: Vec<Property>) -> Object {
    mesh(name, frames, &[BACKWARDS], more)
}

fn triangle(name: &str) -> Object {
    mesh(name, &[TRIANGLE.into()], &[&[0, 2, 1]], Vec::new())
}

fn rising(heights: &[f32]) -> Vec<Vec<Point>> {
    heights.iter().map(|&height| moved(&QUAD, [0.0, height, 0.0])).collect()
}

fn read(objects: impl Into<Vec<Object>>) -> Result<Scene> {
    let folder = Folder::new();
    folder.write("sim.abc", archive(objects));
    folder.read("sim.abc", &[], CacheOptions::default())
}

/// Has a little of everything, for the test that damages it.
pub fn varied() -> Vec<u8> {
    let normals = floats("N", &[vec![[0.0, 0.0, 1.0]; 4], vec![[0.0, 1.0, 0.0]; 4]]).noted("geoScope=fvr");
    let uvs =
        compound("uv", vec![floats(".vals", &[vec![[0.0, 1.0], [1.0, 0.5]]]), integers(".indices", &[&[0, 1, 1, 0]])]);
    let named = vec![floats("Cd", &[vec![[1.0, 0.0, 0.0]], vec![[0.0; 3]]]), texts("name", &["left"])];
    let flag = quad("flag", &rising(&[0.0, 1.0, 3.0]), vec![normals, uvs, compound(".arbGeomParams", named)]);
    let pole = xform("pole", true, &[TRANSLATE, ROTATE_Z], &[&[0.0; 4], &[1.0, 2.0, 3.0, 400.0]]).visible(&[1, 0]);
    archive([pole.over([flag.over([face_set("cloth", &[0])])]), instance("copy", "/pole/flag")])
}

#[test]
fn each_mesh_follows_its_own_times() {
    let uneven = floats("P", &rising(&[0.0, 1.0, 6.0])).timed(2);
    let scene = read([quad("even", &rising(&[0.0, 2.0]), vec![]), quad("uneven", &[], vec![uneven])]).unwrap();
    assert_eq!((&*scene.animations[0].name, scene.animations[0].start, scene.animations[0].end), ("sim", 1.0, 4.0));
    assert_posed(&scene, 0, 1.25, &rising(&[0.5, 0.5]).concat());
    assert_posed(&scene, 0, 3.0, &rising(&[2.0, 4.0]).concat());
    assert_eq!(scene.parts[0].geometry.triangles, [[0, 1, 2], [0, 2, 3]]);
}

#[test]
fn a_colour_in_bytes_runs_to_one() {
    let named = compound(".arbGeomParams", vec![byte_color("paint", [255, 51, 0, 102])]);
    let scene = read([quad("flag", &rising(&[0.0, 1.0]), vec![named])]).unwrap();
    assert_eq!(corner_colors(&scene, 1.0)[0], [1.0, 0.2, 0.0, 0.4]);
}

#[test]
fn the_options_set_the_rate_the_unit_and_the_up_axis() {
    let folder = Folder::new();
    folder.write("sim.abc", archive([mesh("a", &[vec![[0.0; 3]; 3], TRIANGLE.into()], &[&[0, 2, 1]], vec![])]));
    let options = CacheOptions { fps: Some(4.0), unit: Some(2.0), up: vatforge_scene::UpAxis::Z, ..Default::default() };
    let scene = folder.read("sim.abc", &[], options).unwrap();
    assert_eq!(scene.animations[0].end, 0.5);
    assert_posed(&scene, 0, 0.5, &[[2.0, 0.0, 0.0], [0.0, 0.0, -2.0], [0.0, 2.0, 0.0]]);
}

#[test]
fn stacks_apply_their_last_operation_first_and_may_ignore_their_parent() {
    let stack = xform("arm", true, &[TRANSLATE, ROTATE_Z, SCALE], &[&[10.0, 0.0, 0.0, 90.0, 2.0, 3.0, 4.0]]);
    let free = xform("free", false, &[TRANSLATE], &[&[0.0, 0.0, 5.0]]).over([triangle("b")]);
    let base = xform("base", true, &[TRANSLATE], &[&[0.0; 3], &[0.0, 100.0, 0.0]]);
    let scene = read([base.over([stack.over([triangle("a")]), free])]).unwrap();
    let expected = [[10.0, 102.0, 0.0], [7.0, 100.0, 0.0], [10.0, 100.0, 4.0]];
    assert_posed(&scene, 0, 2.0, &[&expected[..], &moved(&TRIANGLE, [0.0, 0.0, 5.0])].concat());
    assert_eq!(scene.parts[0].geometry.labels, ["base".into(), "arm".into()]);
}

#[test]
fn a_moving_matrix_keeps_its_shear() {
    let sheared = [1.0, 0.0, 0.0, 0.0, 2.0, 1.0, 0.0, 0.0, 0.0, 3.0, -1.0, 0.0, 0.0, 0.0, 7.0, 1.0];
    let samples: [&[f64]; 2] = [&glam::DMat4::IDENTITY.to_cols_array(), &sheared];
    let scene = read([xform("lean", true, &[MATRIX], &samples).over([triangle("a")])]).unwrap();
    assert_posed(&scene, 0, 1.0, &TRIANGLE);
    assert_posed(&scene, 0, 2.0, &[[1.0, 0.0, 7.0], [2.0, 1.0, 7.0], [0.0, 3.0, 6.0]]);
}

#[test]
fn an_angle_that_counts_turns_goes_the_long_way_and_a_wrapped_one_the_short() {
    let spun = |angles: &[&[f64]]| read([xform("top", true, &[ROTATE_Z], angles).over([triangle("a")])]).unwrap();
    let half_turned = [[-1.0, 0.0, 0.0], [0.0, -1.0, 0.0], [0.0, 0.0, 1.0]];
    assert_posed(&spun(&[&[0.0], &[270.0], &[540.0]]), 0, 1.0 + 2.0 / 3.0, &half_turned);
    assert_posed(&spun(&[&[170.0], &[-170.0]]), 0, 1.5, &half_turned);
}

#[test]
fn an_instance_draws_its_source_with_all_below_it() {
    let source = xform("tree", true, &[TRANSLATE], &[&[0.0; 3], &[0.0, 1.0, 0.0]]).over([triangle("leaf")]);
    let far = xform("far", true, &[TRANSLATE], &[&[5.0, 0.0, 0.0]]).over([instance("copy", "/tree")]);
    let expected = [moved(&TRIANGLE, [5.0, 1.0, 0.0]), moved(&TRIANGLE, [0.0, 1.0, 0.0])].concat();
    assert_posed(&read([far, source]).unwrap(), 0, 2.0, &expected);
    let endless = xform("loop", true, &[TRANSLATE], &[&[0.0; 3]]).over([instance("again", "/loop")]);
    assert_says(&read([endless]).unwrap_err(), "levels of objects");
    assert_says(&read([instance("lost", "/nowhere")]).unwrap_err(), "/nowhere");
}

#[test]
fn a_mesh_is_hidden_as_its_nearest_opinion_says_and_while_it_is_empty() {
    let late = quad("late", &[vec![], QUAD.into(), vec![]], vec![]).visible(&[1]);
    let children = [triangle("follows").visible(&[-1]), triangle("insists").visible(&[1]), late];
    let scene = read([xform("lamp", true, &[TRANSLATE], &[&[0.0; 3]]).visible(&[-1, 0, 1]).over(children)]).unwrap();
    let hidden =
        |time| scene.parts.iter().map(|part| scene.pose(Some(0), time).is_hidden(part.node)).collect::<Vec<_>>();
    assert_eq!([1.9, 2.0, 3.0].map(hidden), [[false, false, true], [true, false, false], [false, false, true]]);
}

#[test]
fn attributes_are_read_at_every_scope() {
    let faces: &[&[i32]] = &[&[0, 2, 1], &[0, 3, 2]];
    let reds = |scope: &str, reds: &[f32]| {
        let set = floats("paint", &[reds.iter().map(|&red| [red, 0.0, 0.0, 0.5]).collect()]);
        let named = compound(".arbGeomParams", vec![set.noted(&format!("geoScope={scope};interpretation=rgba"))]);
        let scene = read([mesh("a", &[QUAD.into()], faces, vec![named])]).unwrap();
        assert_eq!(scene.appearance.materials[0]["alphaMode"], "BLEND");
        let colors = corner_colors(&scene, 0.0);
        assert!(colors.iter().all(|color| color[3] == 0.5));
        colors.iter().map(|color| color[0]).collect::<Vec<_>>()
    };
    assert_eq!(reds("con", &[0.1]), [0.1; 6]);
    assert_eq!(reds("uni", &[0.1, 0.2]), [0.1, 0.1, 0.1, 0.2, 0.2, 0.2]);
    assert_eq!(reds("vtx", &[0.0, 0.1, 0.2, 0.3]), [0.0, 0.1, 0.2, 0.0, 0.2, 0.3]);
    assert_eq!(reds("fvr", &[0.0, 0.1, 0.2, 0.3, 0.4, 0.5]), [0.0, 0.2, 0.1, 0.3, 0.5, 0.4]);
}

#[test]
fn stored_normals_and_colours_play_and_uvs_that_change_are_reported() {
    let folder = Folder::new();
    folder.write("sim.abc", varied());
    let scene = folder.scene("sim.abc", &[]);
    let geometry = &scene.parts[0].geometry;
    assert_eq!(geometry.vertices.uv_sets[0], [[0.0, 0.0], [0.0, 0.0], [1.0, 0.5], [1.0, 0.5]]);
    let mut frame = CacheFrame::default();
    geometry.cache.as_ref().unwrap().cache.sample(&scene.pose(Some(0), 2.0), &mut frame).unwrap();
    assert_eq!(frame.normals, [[0.0, 1.0, 0.0]; 4]);
    assert_eq!(corner_colors(&scene, 1.25)[0], [0.75, 0.0, 0.0, 1.0]);
    assert_eq!(scene.notes, []);
    let sliding = floats("uv", &[vec![[0.0, 0.0]; 4], vec![[0.0, 0.5]; 4]]);
    assert_noted(&read([quad("a", &[QUAD.into()], vec![sliding])]).unwrap(), "UVs that change");
}

#[test]
fn face_sets_are_materials_and_a_cage_keeps_its_holes() {
    let faces = [integers(".faceCounts", &[&[3, 3, 3]]), integers(".faceIndices", &[&[0, 2, 1, 0, 3, 2, 1, 2, 3]])];
    let cage = faces.into_iter().chain([floats("P", &[QUAD.into()]), integers(".holes", &[&[2]])]).collect();
    let scene = read([shape("cage", "SubD_v1", cage).over([face_set("steel", &[1])])]).unwrap();
    let parts: Vec<_> = scene.parts.iter().map(|part| (part.material, part.geometry.triangles.len())).collect();
    assert_eq!(parts, [(None, 1), (Some(0), 1)]);
    assert_eq!(scene.appearance.materials[0]["name"], "steel");
}

#[test]
fn what_cannot_be_baked_is_refused_with_its_cause_and_frame() {
    let fluid = quad("fluid", &[QUAD.into(), QUAD.into(), [QUAD, QUAD].concat()], vec![]);
    assert_says(&read([fluid.clone()]).unwrap_err(), "topology changes at frame 3: it has 8 points, and frame 1 has 4");
    assert_says(&read([fluid, triangle("cup")]).unwrap().faulty[0].error, "--exclude \"fluid\"");
    let flipped = quad("flip", &rising(&[0.0, 1.0]), vec![integers(".faceIndices", &[BACKWARDS, &[0, 1, 2, 3]])]);
    assert_says(&read([flipped]).unwrap_err(), "at frame 2: its faces join other points");

    let sparks = shape("sparks", "Points_v1", vec![floats("P", &rising(&[0.0, 1.0]))]);
    assert_says(&read([sparks.clone()]).unwrap_err(), "it has no polygons");
    assert_says(&read([sparks.clone(), triangle("cup")]).unwrap_err(), "its polygons stand still");
    assert_noted(&read([sparks, quad("flag", &rising(&[0.0, 1.0]), vec![])]).unwrap(), "point clouds (1)");

    let folder = Folder::new();
    folder.write("burst.abc", archive([quad("flag", &rising(&[0.0, 1.0, f32::NAN]), vec![])]));
    assert_says(&folder.error("burst.abc", &[]), "burst.abc: frame 3, P of \"flag\": point 0");
    folder.write("old.abc", b"\x89HDF\r\n\x1A\n");
    assert_says(&folder.error("old.abc", &[]), "HDF5");
    folder.write("open.abc", b"Ogawa\0\0\x01\0\0\0\0\0\0\0\0");
    assert_says(&folder.error("open.abc", &[]), "never closed");
}
