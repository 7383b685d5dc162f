//! Writes a GLB: JSON objects go in as they are, and data gets its views and accessors.

use serde_json::{Value, json};
use vatforge_core::{Error, Result};

use crate::compression::packing;
use crate::container::{BINARY_CHUNK, JSON_CHUNK, MAGIC};

/// A number type that an accessor can hold.
pub trait Component: Copy {
    const CODE: u32;
    fn append_to(values: &[Self], bytes: &mut Vec<u8>);
}

macro_rules! components {
    ($($kind:ty = $code:literal),*) => {$(
        impl Component for $kind {
            const CODE: u32 = $code;
            fn append_to(values: &[Self], bytes: &mut Vec<u8>) {
                bytes.extend(values.iter().flat_map(|value| value.to_le_bytes()));
            }
        }
    )*};
}
components!(i8 = 5120, u8 = 5121, i16 = 5122, u16 = 5123, u32 = 5125, f32 = 5126);

/// What a buffer view is for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Target {
    Vertices,
    Indices,
    Other,
}

#[derive(Debug, Clone)]
pub struct GlbBuilder {
    /// The document so far. It starts with one empty scene; `buffers` is added by [`Self::finish`].
    pub json: Value,
    binary: Vec<u8>,
    trailing_bytes: usize,
    /// When vertices and indices are compressed, what they would take if they were not.
    expanded_bytes: Option<usize>,
}

impl Default for GlbBuilder {
    fn default() -> Self {
        let json = json!({"asset": {"version": "2.0", "generator": "vatforge"}, "scene": 0, "scenes": [{}]});
        Self { json, binary: Vec::new(), trailing_bytes: 0, expanded_bytes: None }
    }
}

impl GlbBuilder {
    /// A builder that compresses the accessors of vertices and indices with meshopt.
    pub fn compressing() -> Self {
        Self { expanded_bytes: Some(0), ..Self::default() }
    }

    /// Appends to a top-level list, such as `"meshes"`, and gives the item's index.
    pub fn push(&mut self, list: &str, item: Value) -> usize {
        append(&mut self.json[list], item)
    }

    /// Adds a node under a parent, or to the scene.
    pub fn node(&mut self, parent: Option<usize>, node: Value) -> usize {
        let index = self.push("nodes", node);
        match parent {
            Some(parent) => append(&mut self.json["nodes"][parent]["children"], index.into()),
            None => append(&mut self.json["scenes"][0]["nodes"], index.into()),
        };
        index
    }

    pub fn view(&mut self, bytes: &[u8]) -> usize {
        self.view_of(Target::Other, |binary| binary.extend_from_slice(bytes))
    }

    /// A view whose bytes the caller writes after those of [`Self::finish`], so that they need not be in memory.
    /// Such views come after all others, and their lengths are multiples of 4.
    pub fn trailing_view(&mut self, length: usize) -> usize {
        let start = self.binary.len() + self.trailing_bytes;
        self.trailing_bytes += length;
        self.push("bufferViews", json!({"buffer": 0, "byteOffset": start, "byteLength": length}))
    }

    fn view_of(&mut self, target: Target, fill: impl FnOnce(&mut Vec<u8>)) -> usize {
        let start = self.binary.len();
        fill(&mut self.binary);
        let mut view = json!({"buffer": 0, "byteOffset": start, "byteLength": self.binary.len() - start});
        self.binary.resize(self.binary.len().next_multiple_of(4), 0);
        match target {
            Target::Vertices => view["target"] = 34962.into(),
            Target::Indices => view["target"] = 34963.into(),
            Target::Other => {}
        }
        self.push("bufferViews", view)
    }

    /// Replaces the bytes with their stream. The view then lies in a second buffer, which has a length and no data.
    fn compress_last_view(&mut self, view: usize, stride: usize, count: usize, target: Target) {
        let Some(expanded) = self.expanded_bytes.as_mut().filter(|_| count > 0) else { return };
        let room = (stride * count).next_multiple_of(4);
        let start = self.binary.len() - room;
        let Some((mode, stream)) = packing::pack(&self.binary[start..][..stride * count], stride, target) else {
            return;
        };
        let view = &mut self.json["bufferViews"][view];
        view["buffer"] = 1.into();
        view["byteOffset"] = (*expanded).into();
        view["extensions"][packing::EXTENSION] = json!({
            "buffer": 0, "byteOffset": start, "byteLength": stream.len(),
            "byteStride": stride, "count": count, "mode": mode,
        });
        *expanded += room;
        self.binary.truncate(start);
        self.binary.extend(stream);
        self.binary.resize(self.binary.len().next_multiple_of(4), 0);
    }

    /// An accessor in a view of its own. `N` is 1 to 4, or 16 for matrices.
    pub fn accessor<T: Component, const N: usize>(&mut self, elements: &[[T; N]], target: Target) -> usize {
        let shape = const {
            match N {
                1 => "SCALAR",
                2 => "VEC2",
                3 => "VEC3",
                4 => "VEC4",
                16 => "MAT4",
                _ => panic!("glTF has no accessor of this width"),
            }
        };
        let view = self.view_of(target, |binary| T::append_to(elements.as_flattened(), binary));
        self.compress_last_view(view, size_of::<[T; N]>(), elements.len(), target);
        self.push(
            "accessors",
            json!({"bufferView": view, "componentType": T::CODE, "count": elements.len(), "type": shape}),
        )
    }

    /// An accessor with `min` and `max`, which positions and key times need.
    pub fn bounded_accessor<const N: usize>(&mut self, elements: &[[f32; N]], target: Target) -> usize {
        let index = self.accessor(elements, target);
        let (mut min, mut max) = ([f32::MAX; N], [f32::MIN; N]);
        for element in elements {
            for axis in 0..N {
                min[axis] = min[axis].min(element[axis]);
                max[axis] = max[axis].max(element[axis]);
            }
        }
        self.json["accessors"][index]["min"] = min.as_slice().into();
        self.json["accessors"][index]["max"] = max.as_slice().into();
        index
    }

    pub fn finish(mut self) -> Result<Vec<u8>> {
        let binary_length = self.binary.len() + self.trailing_bytes;
        if binary_length > 0 {
            self.json["buffers"] = json!([{"byteLength": binary_length}]);
        }
        if let Some(length) = self.expanded_bytes.filter(|&length| length > 0) {
            self.push("buffers", json!({"byteLength": length, "extensions": {packing::EXTENSION: {"fallback": true}}}));
            self.push("extensionsUsed", packing::EXTENSION.into());
            self.push("extensionsRequired", packing::EXTENSION.into());
        }
        let mut text = self.json.to_string().into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');
        let chunks = [(JSON_CHUNK, &text, text.len()), (BINARY_CHUNK, &self.binary, binary_length)]
            .into_iter()
            .filter(|&(.., length)| length > 0);
        let length = 12 + chunks.clone().map(|(.., length)| 8 + length).sum::<usize>();
        let length = u32::try_from(length).map_err(|_| {
            Error::new("the GLB would exceed the format's 4 GiB", "use fewer vertices or smaller images")
        })?;
        let mut bytes = Vec::with_capacity(length as usize - self.trailing_bytes);
        bytes.extend([*MAGIC, 2u32.to_le_bytes(), length.to_le_bytes()].as_flattened());
        for (kind, data, length) in chunks {
            bytes.extend([(length as u32).to_le_bytes(), *kind].as_flattened());
            bytes.extend_from_slice(data);
        }
        Ok(bytes)
    }
}

fn append(list: &mut Value, item: Value) -> usize {
    match list.as_array_mut() {
        Some(items) => {
            items.push(item);
            items.len() - 1
        }
        None => {
            *list = Value::Array(vec![item]);
            0
        }
    }
}
