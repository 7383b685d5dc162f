use std::f64::consts::FRAC_1_SQRT_2;

use glam::Vec3;

use super::text::{Fbx, LINEAR, ROOT, number, properties, vector};
use super::{assert_near, fault, place};

/// Point 1 is shared by a still joint and one that makes a quarter turn. Point 2 has no weight.
pub fn bent(method: &str) -> Fbx {
    let mut fbx = Fbx::in_metres();
    let node = fbx.node("arm", ROOT, &vector("Lcl Translation", [0.0, 0.0, 5.0]));
    let mesh = fbx.triangle(node);
    let (still, turning) = (fbx.node("still", ROOT, ""), fbx.node("turning", ROOT, ""));
    fbx.skin(mesh, method, &[(still, &[(0, 1.0), (1, 0.25)]), (turning, &[(1, 0.25)])]);
    let layer = fbx.take("bend", 0.0, 1.0);
    fbx.keys(layer, turning, "Lcl Rotation", LINEAR, &[&[], &[], &[(0.0, 0.0), (1.0, 90.0)]]);
    fbx
}

#[test]
fn a_linear_skin_cuts_the_corner_and_stays_a_skin() {
    let scene = bent("Linear").read().unwrap();
    assert!(scene.parts[0].skin.is_some() && scene.parts[0].geometry.cache.is_none());
    assert_near(place(&scene, 1.0, 1), [0.5, 0.5, 0.0]);
    assert_near(place(&scene, 1.0, 2), [0.0, 1.0, 5.0]);
}

#[test]
fn a_dual_quaternion_skin_follows_the_arc() {
    let scene = bent("DualQuaternion").read().unwrap();
    assert_near(place(&scene, 1.0, 1), [FRAC_1_SQRT_2, FRAC_1_SQRT_2, 0.0]);
    assert_near(place(&scene, 1.0, 2), [0.0, 1.0, 5.0]);
    // At rest no cache plays, so the vertices themselves make up for the node's 5 m.
    assert_eq!(scene.parts[0].geometry.vertices.positions[1], [1.0, 0.0, -5.0]);
}

#[test]
fn a_blend_shape_passes_through_its_in_between_and_turns_normals() {
    let mut fbx = Fbx::in_metres();
    let node = fbx.node("face", ROOT, "");
    let mesh = fbx.triangle(node);
    let channel = fbx.blend(mesh, "smile", &[(50.0, 1, [3.0, 0.0, 0.0]), (100.0, 1, [0.0, 0.0, 1.0])]);
    let layer = fbx.take("talk", 0.0, 1.0);
    fbx.keys(layer, channel, "DeformPercent", LINEAR, &[&[(0.0, 0.0), (1.0, 100.0)]]);
    let scene = fbx.read().unwrap();
    assert_near(place(&scene, 0.25, 1), [2.5, 0.0, 0.0]);
    assert_near(place(&scene, 0.75, 1), [2.5, 0.0, 0.5]);
    assert_eq!(*scene.nodes[scene.parts[0].node].morph_names, ["smile 0.500", "smile"]);
    // The full shape tilts the face by 45 degrees, so a vertex that stays put still turns.
    let unmoved = scene.parts[0].geometry.morphs[1][0];
    assert_eq!(unmoved.position, [0.0; 3]);
    assert_near((Vec3::Z + Vec3::from(unmoved.normal)).as_dvec3(), [-FRAC_1_SQRT_2, 0.0, FRAC_1_SQRT_2]);
}

/// A centimetre file at 30 fps, whose cache has every coordinate at 100 on frame 30 and at 300 on frame 31.
fn cached(points: u32) -> Fbx {
    let mut fbx = Fbx::default();
    fbx.settings = number("TimeMode", 6);
    let node = fbx.node("cloth", ROOT, "");
    let mesh = fbx.triangle(node);
    let deformer = fbx.child(mesh, "Deformer", "", "VertexCacheDeformer", "");
    let name = "P: \"CacheFileName\", \"KString\", \"\", \"\", \"C:\\sim\\cloth.pc2\"\n";
    fbx.child(deformer, "Cache", "", "", &properties(name));
    let header = [1, points, 30f32.to_bits(), 1f32.to_bits(), 2];
    let frames = [100f32, 300.0].into_iter().flat_map(|value| vec![value.to_bits(); 3 * points as usize]);
    let numbers = header.into_iter().chain(frames).flat_map(u32::to_le_bytes);
    fbx.files.insert("cloth.pc2".into(), b"POINTCACHE2\0".iter().copied().chain(numbers).collect());
    fbx
}

#[test]
fn a_geometry_cache_is_found_beside_the_model_and_makes_a_clip() {
    let scene = cached(3).read().unwrap();
    assert_eq!((scene.animations[0].start, scene.animations[0].end), (1.0, 31.0 / 30.0));
    assert_near(place(&scene, 30.25 / 30.0, 2), [1.5; 3]);
    assert_eq!(scene.sources[0].side_files[0].path, "cloth.pc2");
}

#[test]
fn a_cache_that_is_missing_short_or_for_another_mesh_is_refused() {
    let (mut missing, mut short) = (cached(3), cached(3));
    missing.files.clear();
    short.files.values_mut().for_each(|bytes| bytes.truncate(80));
    for (fbx, cause) in [(missing, "not found"), (short, "cut short"), (cached(4), "4 points, but the mesh has 3")] {
        let message = fault(fbx.read()).to_string();
        assert!(message.contains(cause) && message.contains("cloth.pc2"), "{message}");
    }
}
