//! The `gltf` crate, which shares no code with ours, validates and reads every kind of GLB that we write.

use std::fs;

use gltf::json::validation::Validate;
use gltf::{Gltf, Semantic};

use crate::engine::glb_corners;
use crate::workshop::Workshop;

/// Gives the position of every corner of every triangle.
fn corners(workshop: &Workshop, name: &str) -> Vec<[f32; 3]> {
    let file = Gltf::from_slice_without_validation(&fs::read(workshop.path(name)).unwrap()).unwrap();
    let (root, mut faults) = (file.as_json(), Vec::new());
    root.validate(root, gltf::json::Path::new, &mut |path, error| faults.push(format!("{}: {error}", path())));
    // The crate does not know this extension, which only a scatter has.
    faults.retain(|fault| !fault.contains("EXT_mesh_gpu_instancing"));
    assert_eq!(faults, [""; 0], "{name}");
    let blob = file.blob.as_deref().unwrap();
    assert!(file.views().all(|view| view.offset() + view.length() <= blob.len()), "{name}");
    let mut corners = Vec::new();
    for primitive in file.meshes().flat_map(|mesh| mesh.primitives()) {
        let reader = primitive.reader(|_| Some(blob));
        let positions: Vec<_> = reader.read_positions().unwrap().collect();
        assert!(primitive.attributes().all(|(_, accessor)| accessor.count() == positions.len()), "{name}");
        assert!(primitive.get(&Semantic::TexCoords(0)).is_some(), "{name}");
        corners.extend(reader.read_indices().unwrap().into_u32().map(|index| positions[index as usize]));
    }
    corners
}

#[test]
fn every_kind_of_glb_is_valid_and_has_its_triangles() {
    let workshop = Workshop::new();
    fs::copy(vatforge_testdata::scout::PATH, workshop.path("scout.glb")).unwrap();
    fs::write(workshop.path("plan.yaml"), "{area: {size: 4}, variants: [{package: soft/scout.vat.json, density: 1}]}")
        .unwrap();
    let bake = |flags: &str| workshop.report(&format!("bake scout.glb --clip 0 --fps 2 {flags}"));
    bake("-o soft --lods 0.5 --shadow-mesh");
    bake("-o bone --mode bone");
    workshop.report("bake sheet.glb -o openvat --layout openvat");
    workshop.report("bake sheet.glb -o labs --layout labs3-unity --mesh-format glb");
    workshop.exits(0, "sample soft/scout.vat.json -o pose.glb");
    workshop.exits(0, "scatter plan.yaml -o field.glb");

    let count = |name: &str| corners(&workshop, name).len();
    let full = corners(&workshop, "soft/scout_mesh.glb");
    let ours: Vec<_> =
        glb_corners(&workshop.path("soft/scout_mesh.glb")).iter().map(|corner| corner.position.to_array()).collect();
    assert!(full == ours && full == corners(&workshop, "field.glb"));
    assert_eq!(["bone/scout_mesh.glb", "pose.glb"].map(count), [count("scout.glb"); 2]);
    for name in ["soft/scout_lod1.glb", "soft/scout_shadow.glb"] {
        assert!((3..=full.len()).contains(&count(name)), "{name}");
    }
    assert_eq!(count("openvat/sheet_vat/sheet.glb"), count("sheet.glb"));
    // Labs keeps its bounds in two more triangles.
    assert_eq!(count("labs/geo/sheet_mesh.glb"), count("sheet.glb") + 6);
}
