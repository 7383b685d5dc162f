//! Fluids and particles, from arrays and from OBJ files. The scene crate's Python tests have the other formats.

use serde_json::{Value, json};
use vatforge::{CheckOptions, Error, Mode, Rule, Severity, Simulation, SimulationFrame, Spelling};
use vatforge_package::Package;
use vatforge_testdata::rig::TRIANGLE;

use crate::harness::{Baked, assert_directions, assert_positions, assert_within, corners, options};

/// At one frame a second, with exact positions. The package must pass its check.
fn bake(frames: Vec<SimulationFrame>, mut keys: Value) -> Result<Baked, Error> {
    keys["position-format"] = "exr32".into();
    let (folder, mut simulation) = (tempfile::tempdir().unwrap(), Simulation::new("sim", 1.0));
    simulation.frames = frames;
    let asset = vatforge::bake_and_check(simulation, folder.path().join("out"), &options(keys), &Default::default())
        .map_err(|error| error.spelled(Spelling::Flag))?;
    assert!(asset.findings.iter().all(|finding| finding.severity != Severity::Error), "{:?}", asset.findings);
    let manifest = Package::open(asset.path.as_ref()).unwrap().manifest;
    Ok(Baked { folder, asset, manifest })
}

fn raised(height: f32) -> [[f32; 3]; 3] {
    TRIANGLE.map(|[x, y, z]| [x, y + height, z])
}

fn triangles(heights: &[f32]) -> SimulationFrame {
    let mut frame = SimulationFrame::default();
    frame.positions = heights.iter().flat_map(|&height| raised(height)).collect();
    frame.triangles = (0..heights.len() as u32).map(|at| [3 * at, 3 * at + 1, 3 * at + 2]).collect();
    frame
}

/// Each has an id and a place on the X axis.
fn particles(all: &[(i64, f32)]) -> SimulationFrame {
    let mut frame = SimulationFrame::default();
    (frame.ids, frame.positions) = all.iter().map(|&(id, x)| (id, [x, 0.0, 0.0])).unzip();
    frame.radii = vec![0.5; all.len()];
    frame
}

/// The middle and the side of each card, from left to right.
fn cards(baked: &Baked, time: f64) -> Vec<[f32; 2]> {
    let card = |corners: &[[f32; 3]]| {
        let [left, right] = [f32::min, f32::max].map(|end| corners.iter().map(|at| at[0]).reduce(end).unwrap());
        [f32::midpoint(left, right), right - left]
    };
    let mut all: Vec<_> = baked.positions(time).chunks(6).map(card).collect();
    all.sort_by(|one, other| one[0].total_cmp(&other[0]));
    all
}

#[test]
fn a_fluid_holds_each_frame_and_never_blends_two() {
    let baked =
        bake(vec![triangles(&[0.0]), triangles(&[2.0, 4.0]), triangles(&[]), triangles(&[6.0])], json!({})).unwrap();
    assert_eq!(baked.asset.mode, Some(Mode::Fluid));
    assert_positions(&baked.positions(0.9), &raised(0.0));
    assert_positions(&baked.positions(1.5), &[raised(2.0), raised(4.0)].concat());
    assert_positions(&baked.positions(3.0), &raised(6.0));
    assert_directions(&baked.normals(1.0), &[[0.0, 0.0, 1.0]; 6]);
    let mut decoder = vatforge::Decoder::open(&baked.asset.path).unwrap();
    let unused = decoder.pose("sim", 2.5).unwrap().positions;
    assert_positions(&unused, &[unused[0]; 6]);
}

#[test]
fn a_fluid_follows_its_velocities_with_its_own_colours_and_uvs() {
    let mut first = triangles(&[0.0]);
    first.velocities = vec![[0.0, 2.0, 0.0]; 3];
    first.colors = vec![[1.0, 0.2, 0.0, 0.6]; 3];
    first.uvs = vec![[-1.0, 0.0], [3.0, 0.25], [0.5, 1.0]];
    let baked = bake(vec![first.clone(), triangles(&[9.0, 5.0])], json!({})).unwrap();
    assert_positions(&baked.positions(0.75), &raised(1.5));
    let posed = baked.posed("0", 0.5);
    assert_within(1e-3, &corners(&posed, |vertices| &vertices.color_sets[0]), &first.colors);
    assert_within(1e-4, &corners(&posed, |vertices| &vertices.uv_sets[0]), &first.uvs);
    assert!(baked.manifest.bounds.max[1] >= 10.0);
}

#[test]
fn a_frame_of_more_points_than_two_bytes_count_is_indexed_by_four() {
    let heights: Vec<f32> = (0..22_000).map(|at| at as f32 / 1000.0).collect();
    let baked = bake(vec![triangles(&[1.0]), triangles(&heights)], json!({"normals": "none"})).unwrap();
    assert_eq!(baked.manifest.fluid.as_ref().unwrap().index_bytes, 4);
    assert_positions(&baked.positions(1.0)[65_997..], &raised(21.999));
}

#[test]
fn particles_follow_their_ids_and_grow_and_shrink_in_place() {
    let frames = [&[(7, 0.0), (3, 10.0)][..], &[(3, 12.0), (7, 2.0)], &[(7, 4.0), (9, 30.0)]];
    let baked = bake(frames.map(particles).into(), json!({})).unwrap();
    assert_eq!(baked.asset.mode, Some(Mode::Sprite));
    assert_within(1e-4, &cards(&baked, 0.5), &[[1.0, 1.0], [11.0, 1.0]]);
    assert_within(1e-4, &cards(&baked, 1.25), &[[2.5, 1.0], [12.0, 0.75], [30.0, 0.25]]);
}

#[test]
fn a_slot_is_used_again_and_no_particle_streaks_to_the_next() {
    let frames: Vec<_> = (0..30).map(|frame| particles(&[(frame / 3, 10.0 * (frame / 3) as f32)])).collect();
    let baked = bake(frames, json!({"particle-scale": 2})).unwrap();
    assert_eq!(baked.manifest.layout.points, 2);
    assert_within(1e-3, &cards(&baked, 26.5), &[[80.0, 1.0], [90.0, 1.0]]);
}

#[test]
fn particles_that_come_and_go_without_ids_are_held_with_a_warning() {
    let mut frames = vec![particles(&[(0, 0.0), (1, 5.0)]), particles(&[(1, 6.0)])];
    frames.iter_mut().for_each(|frame| frame.ids.clear());
    let baked = bake(frames, json!({})).unwrap();
    assert_within(1e-4, &cards(&baked, 0.5), &[[0.0, 1.0], [5.0, 1.0]]);
    assert_eq!(baked.finding("cache-assumption").unwrap().severity, Severity::Warning);
}

#[test]
fn a_particle_mesh_is_scaled_and_turned() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("chip.obj");
    std::fs::write(&path, "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3").unwrap();
    let mut frames = vec![particles(&[(1, 4.0)]); 2];
    frames[0].orientations = vec![[0.0, 0.0, 0.0, 1.0]];
    // Half a turn about Z.
    frames[1].orientations = vec![[0.0, 0.0, 1.0, 0.0]];
    let baked = bake(frames, json!({"particle-mesh": path})).unwrap();
    assert_within(1e-3, &baked.positions(1.0), &[[4.0, 0.0, 0.0], [3.5, 0.0, 0.0], [4.0, -0.5, 0.0]]);
}

#[test]
fn an_obj_sequence_that_changes_picks_fluid_mode_and_a_changed_frame_fails_its_check() {
    let (one, two) = ("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n", "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 1 1 0\nf 1 2 3\nf 2 4 3\n");
    let files = [("sea.1.obj", one.as_bytes()), ("sea.2.obj", two.as_bytes()), ("sea.3.obj", b"# dry\n")];
    let refusal = Baked::from_files(&files, json!({"mode": "soft"})).err().unwrap();
    assert!(refusal.remedy().contains("--mode fluid"), "{refusal}");
    let baked = Baked::from_files(&files, json!({})).unwrap();
    assert_eq!((baked.asset.mode, baked.manifest.frame_count), (Some(Mode::Fluid), 3));

    let source = baked.folder.path().join("sea.1.obj");
    let fails = || {
        let checked =
            vatforge::check(&baked.asset.path, std::slice::from_ref(&source), &CheckOptions::default()).unwrap();
        checked.findings.iter().any(|finding| finding.rule == Rule::PositionError)
    };
    assert!(!fails());
    std::fs::write(baked.folder.path().join("sea.2.obj"), two.replace("v 1 1 0", "v 1 1 0.1")).unwrap();
    assert!(fails());
}

#[test]
fn what_cannot_be_baked_is_refused_with_its_cause() {
    let mut torn = triangles(&[0.0]);
    torn.triangles[0][2] = 3;
    let mut hot = triangles(&[0.0]);
    hot.attributes.insert("heat".into(), vec![1.0; 9]);
    hot.attributes.insert("flow".into(), vec![1.0; 6]);
    for (frame, keys, words) in [
        (torn, json!({}), "a triangle uses point 3"),
        (triangles(&[f32::NAN]), json!({}), "point 0"),
        (triangles(&[]), json!({}), "nothing is drawn"),
        (triangles(&[0.0]), json!({"mode": "bone"}), "use --mode fluid"),
        (triangles(&[0.0]), json!({"lods": [0.5]}), "does not work in fluid mode"),
        (hot.clone(), json!({"attributes": ["haet"]}), "heat"),
        (hot, json!({"attributes": ["heat", "flow"]}), "5 numbers"),
    ] {
        let refusal = bake(vec![frame], keys).err().expect(words).to_string();
        assert!(refusal.contains(words), "{refusal}");
    }
}

/// A stage of four frames at two a second, whose `Points` are under a transform.
fn stage(transform: &str, points: &str) -> Baked {
    let text = format!(
        "#usda 1.0\n(metersPerUnit = 1\ntimeCodesPerSecond = 2)\ndef Xform \"x\" {{\n{transform}\ndef Points \"p\" {{\n{points}\n}}\n}}\n"
    );
    Baked::from_files(&[("stage.usda", text.as_bytes())], json!({"position-format": "exr32"})).unwrap()
}

#[test]
fn usd_particles_that_only_grow_are_played_and_do_not_loop() {
    let baked = stage("", "point3f[] points = [(1, 0, 0)]\nfloat[] widths.timeSamples = {0: [1], 2: [3]}");
    assert_within(1e-3, &cards(&baked, 0.5), &[[1.0, 2.0]]);
    assert!(!baked.manifest.clips[0].looping);
}

#[test]
fn a_transform_and_visibility_count_between_sparse_samples_of_usd_particles() {
    let transform = "double3 xformOp:translate.timeSamples = {0: (0, 0, 0), 1: (5, 0, 0), 2: (0, 0, 0)}\n\
                     uniform token[] xformOpOrder = [\"xformOp:translate\"]\n\
                     token visibility.timeSamples = {0: \"inherited\", 3: \"invisible\", 4: \"inherited\"}";
    let baked =
        stage(transform, "point3f[] points.timeSamples = {0: [(0, 0, 0)], 4: [(4, 0, 0)]}\nfloat[] widths = [1]");
    assert_within(1e-3, &cards(&baked, 0.5), &[[6.0, 1.0]]);
    let hidden = vatforge::Decoder::open(&baked.asset.path).unwrap().pose("0", 1.5).unwrap();
    assert!(hidden.positions.chunks(4).all(|card| card == [card[0]; 4]), "{hidden:?}");
}
