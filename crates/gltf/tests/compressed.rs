//! The streams here came from meshoptimizer's and Google's own encoders, given the values that each test expects.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};
use vatforge_core::{Folder, Result};
use vatforge_gltf::Document;
use vatforge_gltf::json::Whole;

const EXPONENTIAL: &str =
    "oAABMAAAAF8BEAAAAAEgAAAAAAEwAAAANwABIAAAAAAAAAEgAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAEAD0ACAA9AAwAPQ=";
const OCTAHEDRAL: &str = "oaqqAAAAAAAAAAAAAAAAAAAkSf9//38BgAAA";
const QUATERNION: &str = "oAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAnGwAAAAA/38=";
const COLOR: &str = "oaqqAAAAAAAAAAAAAAAAAAAAkP9fAfD//wAA";
const DRACO: &str = "RFJBQ08CAgEBAAAAAwECAQAAAQf/AREBAQABAQAD/wAAAAAAAQAAAQAJAwAAAgEEBAQAAQEBBAIEAAIBAQEBAAMDVRWtKgMEcIEx\
                     EAAAAAD/PwAAAAAAAAAAAAAAAAAAAAAAQA4BAQEABQtVFa0qAwRwgQRQDkANAAAAAAAsAQAAAQEBAQJnVSVVBf+LrQqtCgX5vpsp\
                     ggAAAAD/AAAA";

fn decoded(text: &str) -> Vec<u8> {
    STANDARD.decode(text).unwrap()
}

fn buffer(bytes: &[u8]) -> Value {
    json!({"byteLength": bytes.len(), "uri": format!("data:;base64,{}", STANDARD.encode(bytes))})
}

fn open<T>(file: &Value, read: impl FnOnce(&Document) -> Result<T>) -> Result<T> {
    read(&Document::parse(file.to_string().as_bytes(), &Folder("no such folder".into()))?)
}

/// One accessor in one compressed view. Its fallback file does not exist.
fn meshopt_file(extension: &str, bytes: &[u8], mut stream: Value, mut accessor: Value) -> Value {
    (stream["buffer"], stream["byteLength"]) = (0.into(), bytes.len().into());
    (accessor["bufferView"], accessor["count"]) = (0.into(), stream["count"].clone());
    json!({
        "asset": {"version": "2.0"},
        "buffers": [buffer(bytes), {"byteLength": 24, "uri": "fallback.bin", "extensions": {extension: {"fallback": true}}}],
        "bufferViews": [{"buffer": 1, "byteLength": 24, "extensions": {extension: stream}}],
        "accessors": [accessor],
    })
}

fn exponential_file(bytes: &[u8], count: u64) -> Value {
    let stream = json!({"mode": "ATTRIBUTES", "filter": "EXPONENTIAL", "byteStride": 12, "count": count});
    meshopt_file("EXT_meshopt_compression", bytes, stream, json!({"componentType": 5126, "type": "VEC3"}))
}

/// The accessors' counts are stale, as some encoders leave them.
fn draco_file(bytes: &[u8]) -> Value {
    let stream = json!({"bufferView": 0, "attributes": {"POSITION": 0, "JOINTS_0": 1, "WEIGHTS_0": 2}});
    json!({
        "asset": {"version": "2.0"},
        "buffers": [buffer(bytes)],
        "bufferViews": [{"buffer": 0, "byteLength": bytes.len()}],
        "accessors": [
            {"type": "VEC3", "componentType": 5126, "count": 2},
            {"type": "VEC4", "componentType": 5123, "count": 2},
            {"type": "VEC4", "componentType": 5121, "count": 2, "normalized": true},
        ],
        "meshes": [{"primitives": [{
            "attributes": {"POSITION": 0, "JOINTS_0": 1, "WEIGHTS_0": 2},
            "extensions": {"KHR_draco_mesh_compression": stream},
        }]}],
    })
}

#[test]
fn every_meshopt_filter_gives_back_its_values() {
    let floats = open(&exponential_file(&decoded(EXPONENTIAL), 2), |document| document.floats(Whole(0), 3));
    assert_eq!(floats.unwrap(), [1.0, 2.0, 3.0, -4.0, 0.5, 6.0]);
    for (filter, bytes, kind, expected) in [
        ("OCTAHEDRAL", OCTAHEDRAL, 5122, [0.0, 0.6, -0.8, -1.0]),
        ("QUATERNION", QUATERNION, 5122, [0.6, 0.0, 0.0, 0.8]),
        ("COLOR", COLOR, 5123, [1.0, 0.5, 0.25, 1.0]),
    ] {
        let stream = json!({"mode": "ATTRIBUTES", "filter": filter, "byteStride": 8, "count": 1});
        let accessor = json!({"componentType": kind, "type": "VEC4", "normalized": true});
        let file = meshopt_file("KHR_meshopt_compression", &decoded(bytes), stream, accessor);
        let found = open(&file, |document| document.floats(Whole(0), 4)).unwrap();
        assert!(found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-4), "{filter}: {found:?}");
    }
}

#[test]
fn both_meshopt_index_modes_give_back_their_indices() {
    let read = |mode: &str, bytes: &str, count: usize, stride: usize, kind: usize| {
        let stream = json!({"mode": mode, "byteStride": stride, "count": count});
        let accessor = json!({"componentType": kind, "type": "SCALAR"});
        let file = meshopt_file("EXT_meshopt_compression", &decoded(bytes), stream, accessor);
        open(&file, |document| document.integers(Whole(0), 1)).unwrap()
    };
    assert_eq!(read("TRIANGLES", "4fAQAHaHVmd4qYZliWiYAWkAAA==", 6, 2, 5123), [0, 1, 2, 2, 1, 3]);
    assert_eq!(read("INDICES", "0RQQwYsRAAAAAA==", 3, 4, 5125), [5, 9, 70000]);
}

#[test]
fn a_draco_primitive_keeps_its_joints_and_normalized_weights() {
    let corners = open(&draco_file(&decoded(DRACO)), |document| {
        let primitive = &document.root.meshes[0].primitives[0];
        let positions = document.vertices(primitive)?.positions;
        let joints = document.integers(primitive.attributes["JOINTS_0"], 4)?;
        let weights = document.floats(primitive.attributes["WEIGHTS_0"], 4)?;
        let corner = |vertex: usize| (positions[vertex], joints[4 * vertex], weights[4 * vertex]);
        Ok(document
            .triangles(primitive)?
            .concat()
            .into_iter()
            .map(|vertex| corner(vertex as usize))
            .collect::<Vec<_>>())
    });
    let mut corners = corners.unwrap();
    let first = corners.iter().position(|corner| corner.1 == 1).unwrap();
    corners.rotate_left(first);
    assert_eq!(corners, [([0.0; 3], 1, 1.0), ([2.0, 0.0, 0.0], 2, 1.0), ([0.0, 2.0, 0.0], 300, 0.8)]);
}

#[test]
fn a_huge_count_is_refused_before_it_is_allocated() {
    let error = open(&exponential_file(&decoded(EXPONENTIAL), 1 << 40), |_| Ok(())).unwrap_err();
    assert_eq!(error.place.unwrap(), "bufferViews[0], EXT_meshopt_compression");
    assert!(error.cause.contains("too much for a file of this size"), "{}", error.cause);
}

#[test]
fn a_cut_stream_is_refused_and_a_changed_byte_does_not_panic() {
    let meshopt: fn(&[u8]) -> Value = |bytes| exponential_file(bytes, 2);
    for (bytes, file) in [(decoded(EXPONENTIAL), meshopt), (decoded(DRACO), draco_file)] {
        let error = open(&file(&bytes[..bytes.len() / 2]), |_| Ok(())).unwrap_err();
        assert!(error.cause.contains("damaged"), "{error}");
        for (at, value) in (0..bytes.len()).flat_map(|at| [0, 0x7F, 0xFF].map(|value| (at, value))) {
            let mut changed = bytes.clone();
            changed[at] = value;
            if let Err(error) = open(&file(&changed), |_| Ok(())) {
                assert!(error.place.is_some(), "{error}");
            }
        }
    }
}
