use std::collections::BTreeMap;
use std::io;

use serde_json::json;
use vatforge::{Decoder, ErrorKind, Input, Mesh};
use vatforge_testdata::rig::{Rig, TRIANGLE};

use crate::harness::{Baked, assert_directions, assert_positions, contents, options};
use crate::reading::unpacked;

/// A triangle whose top corner falls backwards in two steps of a second.
fn falling() -> Mesh {
    let mut mesh = Mesh::new("v1.2", TRIANGLE.to_vec(), vec![[0, 1, 2]]);
    let tops = [[0.0, 1.0, 0.0], [0.0, 1.0, -1.0], [0.0, 0.0, -1.0]];
    mesh.add_clip("Fall", 1.0, tops.map(|top| [TRIANGLE[0], TRIANGLE[1], top]).concat());
    mesh
}

#[test]
fn bytes_with_a_resolver_to_memory_are_a_file_to_a_folder() {
    let (json, buffer) = unpacked(&Rig::sliding(), "my%20data.bin");
    let (text, keys) = (json.to_string(), json!({"target": "godot"}));
    let on_disk = Baked::from_files(&[("a.gltf", text.as_bytes()), ("my data.bin", &buffer)], json!({})).unwrap();
    let resolve =
        move |path: &str| (path == "my data.bin").then(|| buffer.clone()).ok_or(io::ErrorKind::NotFound.into());
    let input = Input::bytes_with_side_files("a.gltf", text.clone(), resolve);

    let baked = vatforge::bake_to_memory(input.clone(), &options(json!({}))).unwrap();
    let files: BTreeMap<_, _> = baked.files.into_iter().map(|(name, bytes)| (name.into(), bytes)).collect();
    assert_eq!((baked.asset.path.as_str(), files), ("a.vat.json", contents(&on_disk.file(""))));
    assert!(vatforge::bake_to_memory(input, &options(keys)).unwrap().files.keys().any(|name| name.ends_with(".tscn")));

    let error = vatforge::bake_to_memory(Input::bytes("a.gltf", text), &options(json!({}))).unwrap_err();
    assert!(error.file() == Some("a.gltf") && error.cause().contains("\"my data.bin\""), "{error}");
}

#[test]
fn a_layout_is_the_same_in_memory_as_on_disk() {
    let (folder, options) = (tempfile::tempdir().unwrap(), options(json!({"layout": "openvat"})));
    vatforge::bake(falling(), folder.path(), &options).unwrap();
    let files = vatforge::bake_to_memory(falling(), &options).unwrap().files;
    assert!(files.keys().any(|name| name.ends_with("remap_info.json")), "{:?}", files.keys());
    assert!(files.iter().all(|(name, bytes)| std::fs::read(folder.path().join(name)).unwrap() == *bytes));
}

#[test]
fn arrays_bake_check_and_decode_in_any_order_of_time() {
    let folder = tempfile::tempdir().unwrap();
    let asset =
        vatforge::bake_and_check(falling(), folder.path(), &options(json!({"fps": 2})), &Default::default()).unwrap();
    assert!(asset.path.ends_with("v1.2.vat.json") && asset.findings.is_empty(), "{asset:?}");
    let mut decoder = Decoder::open(&asset.path).unwrap();
    let top = decoder.triangles()[0][2] as usize;
    for (time, y, z) in [(0.25, 1.0, -0.25), (0.75, 1.0, -0.75), (0.0, 1.0, 0.0), (1.5, 0.5, -1.0), (9.0, 0.0, -1.0)] {
        assert_positions(&[decoder.pose("Fall", time).unwrap().positions[top]], &[[0.0, y, z]]);
    }
    assert_directions(&decoder.pose("0", 2.0).unwrap().normals, &[[0.0, 1.0, 0.0]; 3]);
    assert_eq!(decoder.pose("Fall", f64::NAN).unwrap_err().kind(), ErrorKind::Options);
    assert!(decoder.socket("hand", "Fall", 0.0).unwrap_err().remedy().contains("`sockets`"));
}

#[test]
fn the_decoder_gives_sockets_and_root_motion() {
    let with_socket = Baked::new(&Rig::sliding(), json!({"sockets": ["plate"]}));
    let [.., origin] = Decoder::open(&with_socket.asset.path).unwrap().socket("plate", "Slide", 0.25).unwrap();
    let in_place = Baked::new(&Rig::sliding(), json!({"root-motion": "extract", "root-joint": "plate"}));
    let [.., travel] = Decoder::open(&in_place.asset.path).unwrap().root_motion("Slide", 0.75).unwrap();
    crate::harness::assert_within(1e-4, &[origin, travel], &[[0.5, 0.0, 0.0, 1.0], [1.5, 0.0, 0.0, 1.0]]);
}

#[test]
fn arrays_that_do_not_fit_together_are_refused() {
    let refused = |edit: fn(&mut Mesh), words: &str| {
        let mut mesh = falling();
        edit(&mut mesh);
        let error = vatforge::bake_to_memory(mesh, &options(json!({}))).unwrap_err();
        assert!(error.kind() == ErrorKind::Input && error.to_string().contains(words), "{error}");
    };
    refused(|mesh| mesh.triangles.clear(), "no triangles");
    refused(|mesh| mesh.positions.clear(), "uses point 0, but there are 0");
    refused(|mesh| mesh.positions[1][0] = f32::NAN, "NaN");
    refused(|mesh| mesh.uvs.push([0.0; 2]), "there are 1 UVs");
    refused(|mesh| mesh.add_clip("Short", 30.0, vec![[0.0; 3]; 4]), "not whole frames of 3 points");
    refused(|mesh| mesh.add_clip("Still", 0.0, TRIANGLE.to_vec()), "its fps is 0");
    refused(|mesh| mesh.add_clip("Blown", 30.0, vec![[f32::INFINITY; 3]; 3]), "clip \"Blown\", frame 0");
}
