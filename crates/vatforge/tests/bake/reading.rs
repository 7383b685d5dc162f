use serde_json::{Value, json};
use vatforge_testdata::rig::{Rig, TRIANGLE};

use crate::harness::{Baked, assert_directions, assert_positions};

/// The JSON and the buffer of a model, as a .gltf has them.
pub fn unpacked(rig: &Rig, uri: &str) -> (Value, Vec<u8>) {
    let glb = rig.to_glb();
    let end = 20 + u32::from_le_bytes(glb[12..16].try_into().unwrap()) as usize;
    let mut json: Value = serde_json::from_slice(&glb[20..end]).unwrap();
    json["buffers"][0]["uri"] = uri.into();
    (json, glb[end + 8..].to_vec())
}

#[test]
fn quantized_and_strided_attributes_are_read() {
    let mut rig = Rig::skinned(&[([[0, 1, 0, 0]; 3], [[0.0; 4]; 3])]);
    rig.glb.json["extensionsRequired"] = json!(["KHR_mesh_quantization"]);
    let mut padded = |accessor: &mut dyn FnMut(&mut Rig) -> &mut Value, stride: usize| {
        let accessor = accessor(&mut rig);
        (accessor["type"], accessor["normalized"]) = ("VEC3".into(), true.into());
        rig.newest("bufferViews")["byteStride"] = stride.into();
    };
    padded(&mut |rig| rig.attribute("POSITION", &[[0, 0, -32768, 9], [32767, 0, 0, 9], [0, 32767, 0, 9i16]]), 8);
    padded(&mut |rig| rig.attribute("NORMAL", &[[0, -127, 0, 9i8]; 3]), 4);
    rig.attribute("WEIGHTS_0", &[[51, 204, 0, 0u8]; 3])["normalized"] = true.into();
    let baked = Baked::new(&rig, json!({}));
    assert_positions(&baked.positions(1.0), &[[0.2, 0.8, -1.0], [1.2, 0.8, 0.0], [0.2, 1.8, 0.0]]);
    assert_directions(&baked.normals(1.0), &[[0.0, -1.0, 0.0]; 3]);
}

#[test]
fn strips_and_fans_become_triangles_that_face_the_same_way() {
    let square = [[0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [1.0, 1.0, 0.0]];
    for (mode, indices) in [(5, [0, 1, 2, 3]), (6, [0, 1, 3, 2])] {
        let mut rig = Rig::default();
        rig.mesh_node(None, json!({}), &square);
        rig.indices(&indices);
        rig.primitive()["mode"] = mode.into();
        assert_directions(&Baked::new(&rig, json!({"rest-pose": true})).normals(0.0), &[[0.0, 0.0, 1.0]; 6]);
    }
}

#[test]
fn lines_and_other_scenes_are_left_out() {
    let mut rig = Rig::sliding();
    rig.mesh_node(None, json!({}), &TRIANGLE);
    rig.primitive()["mode"] = 3.into();
    let elsewhere = rig.glb.push("nodes", json!({"mesh": 0}));
    rig.glb.push("scenes", json!({"nodes": [elsewhere]}));
    let baked = Baked::new(&rig, json!({}));
    assert_eq!((baked.asset.metrics.triangles, baked.finding("dropped-geometry").unwrap().count), (Some(1), 1));
}

#[test]
fn a_gltf_gives_the_same_textures_however_it_was_saved() {
    let rig = Rig::sliding();
    let hashes = |files: &[(&str, &[u8])]| Baked::from_files(files, json!({"name": "a"})).unwrap().manifest.hashes;
    let clean = hashes(&[("a.glb", &rig.to_glb())]);
    assert_eq!(hashes(&[("a.VRM", &rig.to_glb())]), clean);

    let (json, buffer) = unpacked(&rig, "side%20f%C3%AFle.bin");
    let text = format!("\u{feff}{json:#}").replace('\n', "\r\n");
    let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [text.as_bytes(), &utf16] {
        assert_eq!(hashes(&[("a.gltf", bytes), ("side fïle.bin", &buffer)]), clean);
    }
    let escaped: String = buffer.iter().map(|byte| format!("%{byte:02X}")).collect();
    let (json, _) = unpacked(&rig, &format!("data:application/octet-stream,{escaped}"));
    assert_eq!(hashes(&[("a.gltf", json.to_string().as_bytes())]), clean);
}
