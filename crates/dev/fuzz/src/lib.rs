//! What the targets share: a scratch folder, a small bake, and mutators that keep JSON and text well-formed.

mod text;

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use serde_json::{Value, json};
use vatforge::BakeOptions;

pub use self::text::mutate_text;

pub fn scratch() -> &'static Path {
    static FOLDER: LazyLock<PathBuf> = LazyLock::new(|| tempfile::tempdir().expect("a scratch folder").keep());
    &FOLDER
}

pub fn write(name: &str, bytes: &[u8]) -> PathBuf {
    let path = scratch().join(name);
    std::fs::write(&path, bytes).expect("room in the scratch folder");
    path
}

/// A refusal must have a remedy, and a bake must decode.
pub fn bake_and_play(source: &Path, options: &BakeOptions) {
    match vatforge::bake(source, scratch(), options) {
        Ok(baked) => vatforge::sample(baked.path, scratch().join("pose.glb"), &Default::default()).unwrap(),
        Err(error) => assert!(!error.remedy().is_empty(), "{error}"),
    }
}

struct Random(u64);

impl Random {
    fn below(&mut self, count: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % count.max(1)
    }
}

/// Few frames and small textures, so that a run takes milliseconds whatever the file says.
pub fn small_bake() -> BakeOptions {
    serde_json::from_value(json!({"fps": 2, "max-size": 64, "rest-pose": true, "threads": 1})).expect("valid options")
}

/// Changes one value of a JSON or GLB file two times in three, and else its bytes. Changed bytes alone rarely parse.
pub fn mutate(data: &mut [u8], size: usize, max_size: usize, seed: u32) -> usize {
    let mutated = (!seed.is_multiple_of(3)).then(|| with_changed_value(&data[..size], seed)).flatten();
    replace_or_mutate(mutated, data, size, max_size)
}

fn replace_or_mutate(mutated: Option<Vec<u8>>, data: &mut [u8], size: usize, max_size: usize) -> usize {
    match mutated.filter(|mutated| mutated.len() <= max_size) {
        Some(mutated) => {
            data[..mutated.len()].copy_from_slice(&mutated);
            mutated.len()
        }
        None => libfuzzer_sys::fuzzer_mutate(data, size, max_size),
    }
}

fn with_changed_value(file: &[u8], seed: u32) -> Option<Vec<u8>> {
    if !file.starts_with(b"glTF") {
        return changed_json(file, seed);
    }
    let length = u32::from_le_bytes(*file.get(12..)?.first_chunk()?) as usize;
    let (json, rest) = file.get(20..)?.split_at_checked(length)?;
    let mut json = changed_json(json, seed)?;
    json.resize(json.len().next_multiple_of(4), b' ');
    let word = |number: usize| (number as u32).to_le_bytes();
    Some([&file[..8], &word(20 + json.len() + rest.len()), &word(json.len()), b"JSON", &json, rest].concat())
}

fn changed_json(json: &[u8], seed: u32) -> Option<Vec<u8>> {
    let mut random = Random(seed.into());
    let mut below = |count: usize| random.below(count);
    let mut root: Value = serde_json::from_slice(json).ok()?;
    let mut pointers = Vec::new();
    list_pointers(&root, String::new(), &mut pointers);
    let other = root.pointer(&pointers[below(pointers.len())])?.clone();
    let value = root.pointer_mut(&pointers[below(pointers.len())])?;
    let edges = json!([0, 1, 2, -1, 255, 32768, 65536, 2147483648u32, u32::MAX, u64::MAX, 1e-40, 1e9, -3e38, 1e300]);
    match (value, below(4)) {
        (value, 0) => *value = other,
        (Value::Array(items), 1) => items.truncate(below(items.len())),
        (Value::Array(items), _) => items.push(items.get(below(items.len()))?.clone()),
        (Value::Object(fields), _) => _ = fields.remove(&fields.keys().nth(below(fields.len()))?.clone()),
        (value @ Value::Number(_), 1) => *value = (value.as_f64()? as i64).saturating_add(below(9) as i64 - 4).into(),
        (value, _) => *value = edges[below(edges.as_array()?.len())].clone(),
    }
    serde_json::to_vec(&root).ok()
}

fn list_pointers(value: &Value, pointer: String, all: &mut Vec<String>) {
    match value {
        Value::Array(items) => {
            (0..).zip(items).for_each(|(at, item)| list_pointers(item, format!("{pointer}/{at}"), all))
        }
        Value::Object(fields) => {
            fields.iter().for_each(|(key, field)| list_pointers(field, format!("{pointer}/{key}"), all))
        }
        _ => {}
    }
    all.push(pointer);
}
