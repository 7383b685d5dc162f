//! `--mesh-format fbx` on our own packages.

use crate::engine::{fbx, fbx_corners, glb_corners};
use crate::model::SWAY;
use crate::workshop::{Workshop, faults};

#[test]
fn ufbx_finds_every_corner_of_the_glb_with_its_index_uv() {
    let workshop = Workshop::new();
    std::fs::copy(vatforge_testdata::scout::PATH, workshop.path("scout.glb")).unwrap();
    workshop.report("bake scout.glb -o glb --clip 0");
    workshop.report("bake scout.glb -o fbx --clip 0 --mesh-format fbx");
    let path = workshop.path("fbx/scout_mesh.fbx");
    let (found, wanted) = (fbx_corners(&path), glb_corners(&workshop.path("glb/scout_mesh.glb")));
    assert_eq!((found.len(), fbx(&path).settings.unit_meters), (wanted.len(), 1.0));
    for (found, wanted) in found.iter().zip(wanted) {
        assert_eq!((found.position, found.normal, found.index), (wanted.position, wanted.normal, wanted.index));
        assert!(found.uv.abs_diff_eq(wanted.uv, 1e-7));
    }
}

#[test]
fn the_package_works_with_every_command() {
    let workshop = Workshop::new();
    workshop.report("bake sheet.glb -o out");
    workshop.report("bake sheet.glb -o out --mesh-format fbx --tangents on --lods 0.5 --shadow-mesh");
    assert_eq!(workshop.json("out/sheet.vat.json")["mesh"]["file"], "sheet_mesh.fbx");
    assert!(!workshop.path("out/sheet_mesh.glb").exists());
    workshop.assert_plays("out/sheet.vat.json", SWAY, 1e-3, 0.5);
    workshop.assert_plays("out/sheet.vat.json --lod 1", SWAY, 1e-3, 0.5);
    let checked = workshop.report("check out --source sheet.glb --severity between-frames=note");
    assert!(faults(&checked).is_empty() && checked["metrics"]["maxError"].as_f64().unwrap() < 1.015e-3, "{checked}");
    for line in ["inspect out/sheet.vat.json", "convert out/sheet.vat.json -o blender --layout openvat --columns 1024"]
    {
        assert_eq!(faults(&workshop.report(line)), [""; 0], "{line}");
    }
}
