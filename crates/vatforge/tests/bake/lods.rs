use glam::Vec3;
use serde_json::json;
use vatforge::SampleOptions;
use vatforge_package::StaticMesh;
use vatforge_package::play::{Playback, UniqueVertices};
use vatforge_testdata::rig::Rig;
use vatforge_testdata::scout;

use crate::harness::{Baked, assert_positions, contents, corners, read_mesh, refusal};

fn scout_with(keys: serde_json::Value) -> Baked {
    Baked::from_files(&[("scout.glb", &std::fs::read(scout::PATH).unwrap())], keys).unwrap()
}

fn posed_lod(baked: &Baked, lod: usize, time: f64) -> vatforge::Result<StaticMesh> {
    let (path, mut options) = (baked.folder.path().join("lod.glb"), SampleOptions::default());
    (options.lod, options.time) = (lod, time);
    vatforge::sample(&baked.asset.path, &path, &options).map(|()| read_mesh(&path))
}

/// Four triangles around the middle of a square, which rises 0.5 m only in motion.
fn tent() -> Rig {
    let mut rig = Rig::default();
    rig.mesh_node(None, json!({}), &[[0.0; 3], [4.0, 0.0, 0.0], [4.0, 4.0, 0.0], [0.0, 4.0, 0.0], [2.0, 2.0, 0.0]]);
    rig.attribute("NORMAL", &[[0f32, 0.0, 1.0]; 5]);
    rig.indices(&[0, 1, 4, 1, 2, 4, 2, 3, 4, 3, 0, 4]);
    let lift = rig
        .glb
        .bounded_accessor(&[[0.0; 3], [0.0; 3], [0.0; 3], [0.0; 3], [0.0, 0.0, 0.5]], vatforge_gltf::Target::Vertices);
    rig.primitive()["targets"] = json!([{"POSITION": lift}]);
    rig.clip("Rise").keys(0, "weights", &[0.0, 0.5, 1.0], &[[0.0], [1.0], [0.0]]);
    rig
}

#[test]
fn the_error_is_measured_in_motion_and_sets_the_distance() {
    let baked = Baked::new(&tent(), json!({"lods": [0.5], "lod-fov": 90, "lod-height": 1000}));
    let (lod, levels) = (&baked.asset.lods[0], &baked.manifest.levels);
    // The view is twice as high as it is far, so a metre is one pixel from 500 m. The size is the root of 32.25.
    assert_eq!((lod.triangles, lod.error, lod.distance as f32), (2, 0.5, 250.0));
    assert_eq!(levels.cull_distance.map(f64::round), Some((32.25f64.sqrt() * 500.0 / 4.0).round()));
    assert!(posed_lod(&baked, 2, 0.0).unwrap_err().remedy().contains("`lod` 1"));
    assert_eq!(Baked::new(&tent(), json!({"cull-distance": "80m"})).manifest.levels.cull_distance, Some(80.0));
}

#[test]
fn a_lod_is_some_of_the_full_mesh_s_vertices_in_its_materials() {
    let baked = scout_with(json!({"lods": [0.5, 0.2], "clips": [{"name": "Walk"}]}));
    let full = posed_lod(&baked, 0, 0.3).unwrap();
    for (level, share) in [(1, 0.5), (2, 0.2)] {
        let lod = posed_lod(&baked, level, 0.3).unwrap();
        let kept = lod.triangle_count() as f64 / full.triangle_count() as f64;
        assert!(kept <= share * 1.1 && kept > share * 0.8, "{kept}");
        assert_eq!((&lod.appearance, lod.primitives.len()), (&full.appearance, full.primitives.len()));
        for (small, whole) in lod.primitives.iter().zip(&full.primitives) {
            assert!(small.vertices.positions.iter().all(|position| whole.vertices.positions.contains(position)));
        }
    }
    assert!(read_mesh(&baked.file("scout_lod1.glb")).appearance.images.is_empty());
}

#[test]
fn triangles_are_in_cache_order_and_the_bytes_do_not_depend_on_threads() {
    let [one, many] = [1, 3].map(|threads| scout_with(json!({"lods": [0.5, 0.2], "fps": 5, "threads": threads})));
    assert!(contents(&one.file("")) == contents(&many.file("")));
    let shaded = |mesh: StaticMesh| {
        let mut cache = Vec::new();
        for (index, primitive) in mesh.primitives.iter().enumerate() {
            for &vertex in primitive.triangles.as_flattened() {
                if !cache[cache.len().saturating_sub(16)..].contains(&(index, vertex)) {
                    cache.push((index, vertex));
                }
            }
        }
        cache.len()
    };
    assert!(shaded(one.mesh()) < shaded(scout_with(json!({"fps": 5})).mesh()));
}

#[test]
fn the_shadow_mesh_joins_seams_but_not_parts_that_move_apart() {
    let mut rig = Rig::sliding();
    rig.glb.node(None, json!({"mesh": 0}));
    rig.triangle_node(None, json!({}));
    rig.attribute("NORMAL", &[[1f32, 0.0, 0.0]; 3]);
    rig.primitive()["material"] = rig.glb.push("materials", json!({})).into();
    let baked = Baked::new(&rig, json!({"shadow-mesh": true}));
    let shadow = read_mesh(&baked.file("model_shadow.glb"));
    assert_eq!((baked.mesh().vertex_count(), shadow.vertex_count(), shadow.primitives.len()), (9, 6, 1));

    let package = vatforge_package::Package::open(baked.asset.path.as_ref()).unwrap();
    let player = package.player(UniqueVertices::of_mesh(&baked.manifest, &shadow)).unwrap();
    let shadow = Playback::new(player).unwrap().draw(shadow, 0, 1.0).unwrap();
    let sum = corners(&shadow, |vertices| &vertices.positions).into_iter().map(Vec3::from).sum::<Vec3>();
    assert_positions(&[sum.into()], &[[3.0 + 3.0 * 2.0, 3.0, 0.0]]);
}

#[test]
fn shares_must_fall_and_one_out_of_reach_is_reported() {
    for shares in [json!([0.25, 0.5]), json!([1]), json!([50]), json!([0])] {
        assert!(refusal(&tent(), json!({"lods": shares})).remedy().contains("0.5,0.25,0.1"));
    }
    let mut rig = Rig::sliding();
    rig.triangle_node(None, json!({"translation": [5, 0, 0]}));
    rig.primitive()["material"] = rig.glb.push("materials", json!({})).into();
    let baked = Baked::new(&rig, json!({"lods": [0.5]}));
    assert_eq!(baked.finding("lod-share").unwrap().message, "LOD 1 has 2 triangles, not 1");
}
