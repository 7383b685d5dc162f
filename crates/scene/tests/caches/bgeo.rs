//! Houdini's geometry. Its faces run clockwise, so the quad's corners are listed backwards.

use serde_json::{Value, json};
use vatforge_scene::{first_frame, sequence_files, source_name};

use crate::houdini::Detail;
use crate::*;

const TRIANGLE: [Point; 3] = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];
/// A quarter turn about Z, with a row for each axis.
const QUARTER: [f64; 9] = [0.0, 1.0, 0.0, -1.0, 0.0, 0.0, 0.0, 0.0, 1.0];

fn quad(height: f32) -> Detail {
    Detail::polygons(&moved(&QUAD, [0.0, height, 0.0]), &[&[0, 3, 2, 1]])
}

fn triangle() -> Detail {
    Detail::polygons(&TRIANGLE, &[&[0, 2, 1]])
}

fn drawing(key: &str) -> Value {
    json!(["parameters", {"embedded": key}])
}

/// The frames are numbered from 1, and play at one a second.
fn read(frames: &[Detail]) -> Result<Scene> {
    let folder = Folder::new();
    for (index, frame) in frames.iter().enumerate() {
        folder.write(&format!("sim.{}.bgeo", index + 1), frame.binary());
    }
    folder.read("sim.1.bgeo", &[], CacheOptions { fps: Some(1.0), ..CacheOptions::default() })
}

/// Two named triangles as fragments, in the order given.
pub fn fragments(pieces: &[(&str, Point)]) -> Detail {
    let points = [TRIANGLE.to_vec(), moved(&TRIANGLE, [5.0, 0.0, 0.0])].concat();
    let whole = Detail::polygons(&points, &[&[0, 2, 1], &[3, 5, 4]]).strings("name", &["a", "b"]);
    let whole =
        whole.group("inside", json!([1, false, 1, true])).numbers("primitive", "Cd", json!([[1, 0, 0], [0, 1, 0]]));
    pieces.iter().fold(Detail::default().embed("whole", &whole), |detail, (name, position)| {
        let parameters = json!({"embedded": "whole", "attribute": "name", "name": name});
        let pivot = if *name == "a" { [0, 0, 0] } else { [5, 0, 0] };
        detail.primitive(
            "PackedFragment",
            *position,
            json!(["parameters", parameters, "pivot", pivot, "transform", QUARTER]),
        )
    })
}

#[test]
fn each_encoding_plays_and_stated_times_give_the_rate() {
    let encodings =
        [("geo", Detail::text as fn(&Detail) -> Vec<u8>), ("bgeo", Detail::binary), ("bgeo.sc", Detail::compressed)];
    for (ending, encode) in encodings {
        let folder = Folder::new();
        for (frame, height) in [(9, 0.0), (10, 1.0), (11, 5.0)] {
            folder.write(&format!("flag_v2.{frame}.{ending}"), encode(&quad(height).at(f64::from(frame - 1) / 4.0)));
        }
        let scene = folder.scene(&format!("flag_v2.10.{ending}"), &[]);
        assert_eq!((&*scene.animations[0].name, scene.sources[0].side_files.len()), ("flag_v2", 2));
        assert_posed(&scene, 0, 10.5 / 4.0, &moved(&QUAD, [0.0, 3.0, 0.0]));
        assert_eq!(scene.notes, []);
    }
}

#[test]
fn frames_are_found_by_any_one_or_by_a_pattern() {
    let frames_of = |numbers: &[&str], named: &str| {
        let folder = Folder::new();
        numbers.iter().for_each(|number| drop(folder.write(&format!("sim.{number}.bgeo.sc"), "")));
        let first = first_frame(&folder.0.path().join(format!("sim.{named}.bgeo.sc")))?;
        let number = |path: &PathBuf| vatforge_core::file_name(path).replace("sim.", "").replace(".bgeo.sc", "");
        Ok(format!(
            "{}: {}",
            source_name(&first),
            sequence_files(&first)?.iter().map(number).collect::<Vec<_>>().join(" ")
        ))
    };
    for named in ["$F", "$F4", "${F4}", "0002"] {
        assert_eq!(frames_of(&["0010", "0002", "-001"], named), Ok("sim: -001 0002 0010".into()));
    }
    assert_eq!(frames_of(&["1.000", "1.500", "2.000"], "1.500"), Ok("sim: 1.000 1.500 2.000".into()));
    assert_eq!(frames_of(&["1", "1.25", "1.5", "1.75", "2"], "$FF"), Ok("sim: 1 1.25 1.5 1.75 2".into()));
    assert_eq!(frames_of(&["1.0001", "1.0002", "2.0001"], "1.$F4"), Ok("sim.1: 1.0001 1.0002".into()));
    assert_says(&frames_of(&[], "$F").unwrap_err(), "no file has a frame number");
}

#[test]
fn fragments_are_followed_by_name_and_hidden_while_they_are_gone() {
    let frames = [
        fragments(&[("a", [0.0; 3]), ("b", [0.0, 0.0, 10.0])]),
        fragments(&[("b", [0.0, 0.0, 20.0]), ("a", [2.0, 0.0, 0.0])]),
        fragments(&[("a", [2.0, 0.0, 0.0])]),
    ];
    let scene = read(&frames).unwrap();
    let turned = [[0.0, 1.0, 0.0], [-1.0, 0.0, 0.0], [0.0, 0.0, 1.0]];
    assert_posed(&scene, 0, 1.5, &[moved(&turned, [1.0, 0.0, 0.0]), moved(&turned, [0.0, 0.0, 15.0])].concat());
    assert!(scene.parts.iter().all(|part| part.geometry.cache.is_none()));
    let b = &scene.parts[1];
    assert_eq!([2.9, 3.0].map(|time| scene.pose(Some(0), time).is_hidden(b.node)), [false, true]);
    assert!(scene.nodes[b.node].name == "b" && b.geometry.labels.contains(&"inside".into()));
    assert_eq!(b.geometry.vertices.color_sets[0], [[0.0, 1.0, 0.0, 1.0]; 3]);
}

#[test]
fn nested_geometry_follows_its_point_and_may_bend() {
    let frame = |height| {
        let inner = Detail::default().embed("quad", &quad(height)).primitive(
            "PackedGeometry",
            [1.0, 0.0, 0.0],
            drawing("quad"),
        );
        let fields = json!(["parameters", {"embedded": "inner", "pointinstancetransform": true}]);
        let outer = Detail::default().embed("inner", &inner).primitive("PackedGeometry", [0.0, 0.0, 9.0], fields);
        let outer = outer.numbers("point", "orient", json!([[0, 0, 1, 0]])).numbers("point", "pscale", json!([[2]]));
        outer.numbers("point", "Cd", json!([[height, 0, 0]])).strings("shop_materialpath", &["/mat/silk"])
    };
    let scene = read(&[frame(0.0), frame(1.0)]).unwrap();
    assert_posed(&scene, 0, 2.0, &QUAD.map(|[x, y, z]| [-2.0 * (x + 1.0), -2.0 * (y + 1.0), 2.0 * z + 9.0]));
    assert_eq!(corner_colors(&scene, 1.25)[0], [0.25, 0.0, 0.0, 1.0]);
    assert_eq!(scene.appearance.materials[0]["name"], "/mat/silk");
}

#[test]
fn a_spin_of_over_half_a_turn_goes_the_way_that_w_says() {
    let frame = |transform: [f64; 9], spin: f64| {
        let fields = json!(["parameters", {"embedded": "top"}, "transform", transform]);
        let detail = Detail::default().embed("top", &triangle()).primitive("PackedGeometry", [0.0; 3], fields);
        detail.numbers("point", "w", json!([[0, 0, spin.to_radians()]]))
    };
    let spun =
        |spins: [f64; 2]| read(&[frame(glam::DMat3::IDENTITY.to_cols_array(), spins[0]), frame(QUARTER, spins[1])]);
    assert_posed(
        &spun([-270.0; 2]).unwrap(),
        0,
        1.0 + 1.0 / 3.0,
        &[[0.0, -1.0, 0.0], [1.0, 0.0, 0.0], [0.0, 0.0, 1.0]],
    );
    // A collision has changed the spin, so it says nothing of the turn.
    let (sine, cosine) = 30f32.to_radians().sin_cos();
    assert_posed(
        &spun([-270.0, 0.0]).unwrap(),
        0,
        1.0 + 1.0 / 3.0,
        &[[cosine, sine, 0.0], [-sine, cosine, 0.0], [0.0, 0.0, 1.0]],
    );
}

#[test]
fn a_vertex_attribute_beats_a_points_and_a_still_mesh_gets_cusps() {
    let detail =
        Detail::polygons(&[[0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]], &[&[0, 2, 1], &[0, 1, 3]]);
    let detail =
        detail.numbers("point", "Alpha", json!([[1], [1], [1], [1]])).numbers("global", "Cd", json!([[0, 0, 1]]));
    let scene = read(&[detail.numbers("vertex", "Alpha", json!([[0], [0.25], [0.5], [1], [1], [1]]))]).unwrap();
    assert_eq!(corner_colors(&scene, 0.0)[..3], [0.0, 0.5, 0.25].map(|alpha| [0.0, 0.0, 1.0, alpha]));
    assert_eq!(scene.parts[0].geometry.vertices.normals, [[[0.0, 0.0, 1.0]; 3], [[0.0, 1.0, 0.0]; 3]].concat());
}

#[test]
fn what_cannot_be_baked_is_refused_with_its_cause_file_and_frame() {
    let changed = read(&[quad(0.0), quad(1.0), triangle()]).unwrap_err();
    assert_says(&changed, "sim.3.bgeo: the topology changes at frame 3: it has 3 points, and frame 1 has 4");
    let sparks = |height| Detail::polygons(&[[0.0, height, 0.0]; 5], &[]);
    assert_says(
        &read(&[sparks(0.0), sparks(1.0)]).unwrap_err(),
        "it has no polygons, only what this mode does not bake: loose points (5)",
    );
    let ball = |height| quad(0.0).primitive("Sphere", [0.0, height, 0.0], json!([]));
    assert_says(&read(&[ball(0.0), ball(1.0)]).unwrap_err(), "its polygons stand still");
    let copies = |count| {
        (0..count).fold(Detail::default().embed("a", &triangle()), |all, _| {
            all.primitive("PackedGeometry", [0.0; 3], drawing("a"))
        })
    };
    assert_says(&read(&[copies(3), copies(2)]).unwrap_err(), "own `name` or `id`");
    let painted = quad(0.0).numbers("global", "Cd", json!([[1, 0, 0]]));
    assert_says(&read(&[quad(0.0), painted]).unwrap_err(), "the attribute Cd comes");

    let folder = Folder::new();
    folder.write("sim.1.bgeo.sc", quad(0.0).compressed());
    folder.write("sim.2.bgeo.sc", &quad(1.0).compressed()[..100]);
    assert_says(&folder.error("sim.1.bgeo.sc", &[]), "sim.2.bgeo.sc: frame 2: the geometry is damaged");
    folder.write("old.geo", "PGEOMETRY V5");
    assert_says(&folder.error("old.geo", &[]), "classic");
}
