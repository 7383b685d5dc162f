use glam::Vec3;
use serde_json::json;
use vatforge_package::texture::Format;

use crate::fixture::*;

fn unreal(v: Vec3) -> Vec3 {
    Vec3::new(v.x, v.z, v.y)
}

fn version_1(mesh: &str) -> Folder {
    let folder = Folder::new();
    folder.mesh(mesh, labs_sheet(), 100.0);
    folder.labs_image("a_pos", Format::Exr32, LABS_SIZE, |point, frame| {
        ((100.0 * unreal(offset(point, frame)) + 60.0) / 150.0).extend(packed_by_labs(unreal(normal(point, frame))))
    });
    folder
}

#[test]
fn version_1_needs_its_range_and_assumes_24_fps() {
    for mesh in ["a_mesh.fbx", "a_mesh.glb"] {
        let folder = version_1(mesh);
        assert!(folder.refusal().ends_with("--export-bounds=MIN,MAX"));
        let import = folder.read_with(serde_json::json!({"export-bounds": [-60, 90]})).unwrap();
        assert_plays(&import, 1e-5, 20.0);
        assert_eq!((faults(&import), fps(&import)), (vec!["export-assumed"], 24.0));
    }
}

#[test]
fn version_1_takes_the_range_file_and_a_normal_texture() {
    let folder = version_1("a_mesh.fbx");
    folder.write("a_minmax.txt", "\u{FEFF}90\r\n-60\r\n");
    folder.labs_image("a_norm", Format::Exr32, LABS_SIZE, |p, f| (0.5 * unreal(normal(p, f)) + 0.5).extend(1.0));
    let import = folder.read_with(serde_json::json!({"fps": 50})).unwrap();
    assert_plays(&import, 1e-5, 0.1);
    assert_eq!((faults(&import), fps(&import)), (vec![], 50.0));
}

#[test]
fn version_2_for_unity_is_padded_split_and_has_raw_normals() {
    for mesh in ["a_mesh.fbx", "a_mesh.glb"] {
        let (folder, unity) = (Folder::new(), |v: Vec3| v * Vec3::new(-1.0, 1.0, 1.0));
        let value = |point, frame| 100.0 * (unity(offset(point, frame)) + 0.6) / 1.5;
        folder.mesh(mesh, labs_sheet(), 1.0);
        folder.labs_image("a_pos", Format::Exr32, [16, 32], |p, f| (value(p, f).floor() / 100.0).extend(1.0));
        folder.labs_image("a_pos2", Format::Exr32, [16, 32], |p, f| value(p, f).fract_gl().extend(1.0));
        folder.labs_image("a_norm", Format::Exr32, [16, 32], |p, f| unity(normal(p, f)).extend(1.0));
        folder.json(
            "a_data.json",
            json!({"a": [{
                "_numOfFrames": "7", "_speed": "4.28571", "_posMin": "-0.6", "_posMax": "0.9", "_packNorm": "0",
                "_normData": "1", "_doubleTex": "1", "_paddedX": "0.625", "_paddedY": "0.875",
            }]}),
        );
        let import = folder.read();
        assert_plays(&import, 1e-5, 0.1);
        assert_eq!((faults(&import), fps(&import)), (vec![], 30.0));
    }
}

#[test]
fn raw_offsets_need_no_range() {
    let folder = version_1("a_mesh.fbx");
    folder.labs_image("a_pos", Format::Exr32, LABS_SIZE, |p, f| {
        (100.0 * unreal(offset(p, f))).extend(packed_by_labs(unreal(normal(p, f))))
    });
    assert_plays(&folder.read(), 1e-5, 20.0);
}
