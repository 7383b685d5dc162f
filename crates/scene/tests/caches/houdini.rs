//! Writes small files of Houdini's geometry, in each of its three encodings.

use serde_json::{Value, json};

use crate::Point;

/// One detail, built up a primitive and an attribute at a time.
#[derive(Clone, Default)]
pub struct Detail {
    points: Vec<Point>,
    vertex_points: Vec<usize>,
    primitives: Vec<Value>,
    /// Each with its class, such as `point`.
    attributes: Vec<(&'static str, Value)>,
    groups: Vec<Value>,
    embedded: Vec<Value>,
    time: Option<f64>,
}

fn numeric(name: &str, tuples: Value) -> Value {
    let size = tuples[0].as_array().map_or(3, Vec::len);
    json!([["type", "numeric", "name", name], ["size", size, "values", ["size", size, "tuples", tuples]]])
}

impl Detail {
    pub fn polygons(points: &[Point], faces: &[&[usize]]) -> Self {
        let mut detail = Self { points: points.into(), ..Self::default() };
        for face in faces {
            let run = json!(["s_v", detail.vertex_points.len(), "n_p", 1, "r_v", [face.len(), 1]]);
            detail.primitives.push(json!([["type", "p_r"], run]));
            detail.vertex_points.extend(*face);
        }
        detail
    }

    /// A primitive of one vertex, on a new point.
    pub fn primitive(mut self, kind: &str, position: Point, mut fields: Value) -> Self {
        fields.as_array_mut().unwrap().extend([json!("vertex"), json!(self.vertex_points.len())]);
        self.primitives.push(json!([["type", kind], fields]));
        self.vertex_points.push(self.points.len());
        self.points.push(position);
        self
    }

    pub fn numbers(mut self, class: &'static str, name: &str, tuples: Value) -> Self {
        self.attributes.push((class, numeric(name, tuples)));
        self
    }

    pub fn strings(mut self, name: &str, of_primitives: &[&str]) -> Self {
        let indices: Vec<usize> = (0..of_primitives.len()).collect();
        let body = json!(["size", 1, "strings", of_primitives, "indices", ["size", 1, "arrays", [indices]]]);
        self.attributes.push(("primitive", json!([["type", "string", "name", name], body])));
        self
    }

    pub fn group(mut self, name: &str, runs: Value) -> Self {
        self.groups.push(json!([["name", name], ["selection", ["unordered", ["boolRLE", runs]]]]));
        self
    }

    pub fn embed(mut self, key: &str, inner: &Self) -> Self {
        self.embedded.extend([json!("PackedGeometry"), json!(["gu:embeddedgeo", key, inner.tree()])]);
        self
    }

    pub fn at(self, time: f64) -> Self {
        Self { time: Some(time), ..self }
    }

    fn tree(&self) -> Value {
        let positions = [("point", numeric("P", json!(self.points)))];
        let of = |class: &str| {
            let all = positions.iter().chain(&self.attributes);
            all.filter(|(own, _)| *own == class).map(|(_, attribute)| attribute.clone()).collect::<Value>()
        };
        let attributes =
            ["vertex", "point", "primitive", "global"].map(|it| [json!(format!("{it}attributes")), of(it)]);
        let fields = [
            ("pointcount", json!(self.points.len())),
            ("vertexcount", json!(self.vertex_points.len())),
            ("primitivecount", json!(self.primitives.len())),
            ("info", json!({"time": self.time})),
            ("topology", json!(["pointref", ["indices", self.vertex_points]])),
            ("attributes", json!(attributes.as_flattened())),
            ("primitives", json!(self.primitives)),
            ("sharedprimitivedata", json!(self.embedded)),
            ("primitivegroups", json!(self.groups)),
        ];
        fields.into_iter().flat_map(|(key, value)| [json!(key), value]).collect()
    }

    pub fn text(&self) -> Vec<u8> {
        self.tree().to_string().into()
    }

    pub fn binary(&self) -> Vec<u8> {
        [b"\x7FNSJb".into(), tokens(&self.tree())].concat()
    }

    /// One Blosc chunk of one LZ4 block, which holds nothing but literals.
    pub fn compressed(&self) -> Vec<u8> {
        let plain = self.binary();
        let beyond = plain.len() - 15;
        let block = [&[0xF0][..], &vec![255; beyond / 255], &[(beyond % 255) as u8], &plain].concat();
        let words =
            [plain.len(), plain.len(), 24 + block.len(), 20, block.len()].map(|word| (word as u32).to_le_bytes());
        [&b"scf1"[..], &[0; 8], &[2, 1, 0x30, 1], words.as_flattened(), &block, &[0; 8], b"1fcs"].concat()
    }
}

fn tokens(value: &Value) -> Vec<u8> {
    let text = |text: &str| [&[0x27, text.len() as u8], text.as_bytes()].concat();
    match value {
        Value::Null => vec![0],
        Value::Bool(flag) => vec![0x30 + u8::from(*flag)],
        Value::Number(number) => [&[0x1A][..], &number.as_f64().unwrap().to_le_bytes()].concat(),
        Value::String(own) => text(own),
        Value::Array(items) if items.iter().all(Value::is_number) => {
            let floats = items.iter().flat_map(|item| (item.as_f64().unwrap() as f32).to_le_bytes());
            [0x40, 0x19, items.len() as u8].into_iter().chain(floats).collect()
        }
        Value::Array(items) => [b"[".into(), items.iter().flat_map(tokens).collect(), b"]".to_vec()].concat(),
        Value::Object(map) => {
            let pairs = map.iter().flat_map(|(key, value)| [text(key), tokens(value)].concat());
            [b"{".into(), pairs.collect(), b"}".to_vec()].concat()
        }
    }
}
