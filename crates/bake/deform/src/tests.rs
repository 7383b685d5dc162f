use fearless_simd::Level;
use vatforge_core::Folder;
use vatforge_scene::{MorphDelta, Scene, Transform};

use crate::rig::Palette;
use crate::{Deformer, Detail, Model, Settings, scalar};

/// Every level that this CPU can run.
fn levels() -> Vec<Level> {
    let best = Level::new();
    let mut levels = vec![best, Level::baseline()];
    #[cfg(target_arch = "x86_64")]
    levels.extend(best.as_avx2().map(Level::Avx2).into_iter().chain(best.as_sse4_2().map(Level::Sse4_2)));
    levels
}

/// The scout with a patchy morph target, a stretched joint and a hidden one, to reach every branch.
fn troubled_scout() -> Scene {
    let scout = vatforge_scene::read_bytes("scout.glb", &vatforge_testdata::scout::glb(), &Folder("".into()));
    let mut data = scout.unwrap().into_data();
    let part = &mut data.parts[0];
    let geometry = std::sync::Arc::make_mut(&mut part.geometry);
    let moved = (0..geometry.vertices.positions.len() as u32).filter(|vertex| vertex % 23 < 9 && vertex % 4 != 0);
    geometry.morphs.push(moved.map(|vertex| {
        let wave = (vertex as f32).sin();
        MorphDelta { vertex, position: [0.01, wave * 0.02, 0.0], normal: [wave * 0.3, 0.0, 0.1], tangent: [0.0; 3] }
    }));
    data.nodes[part.node].morph_weights = vec![0.7];
    for (name, scale) in [("hips", [1.0, 0.5, 2.0]), ("hand.R", [0.0; 3])] {
        let node = data.nodes.iter_mut().find(|node| node.name == name).unwrap();
        let Transform::Trs(trs) = &mut node.transform else { panic!("{name} has a matrix") };
        trs.scale = scale.into();
    }
    Scene::new(data).unwrap()
}

#[test]
fn every_simd_level_matches_the_scalar_twin_to_the_bit() {
    let scene = troubled_scout();
    let parts: Vec<_> = (0..scene.parts.len()).map(crate::Drawing::from).collect();
    for level in levels() {
        let settings = Settings { normals: true, tangents: true, hard_edge_degrees: None, level };
        let model = Model::new(&scene, &parts, settings).unwrap();
        let mut deformer = Deformer::new(&model, Detail::Shading);
        for pose in [scene.pose(Some(1), 0.31), scene.pose(Some(2), 0.9), model.mesh_pose.clone()] {
            let palette = Palette::new(&scene, &model.rig, &pose).unwrap();
            deformer.set_pose(&pose).unwrap();
            // An odd length, so that spans start and end inside blocks and morph runs.
            for first in (0..model.point_count()).step_by(101) {
                let points = first..model.point_count().min(first + 101);
                let span = deformer.span(points.clone());
                for (index, point) in points.enumerate() {
                    let own = model.points[point];
                    let got = [span.position(index), span.normal(index).unwrap(), span.tangent(index).unwrap()];
                    assert_eq!(
                        got,
                        scalar::deform(model.control_point(point), own.normal, own.tangent, &palette),
                        "{level:?}"
                    );
                }
            }
        }
    }
}
