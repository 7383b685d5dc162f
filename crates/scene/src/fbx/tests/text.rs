//! Writes small ASCII FBX files.

use std::collections::HashMap;
use std::fmt::Display;

use vatforge_core::{Error, Result, SideFiles};

use crate::Scene;

pub const ROOT: u64 = 0;
const TICKS_PER_SECOND: f64 = 46_186_158_000.0;
/// Key flags.
pub const STEP: u32 = 2;
pub const LINEAR: u32 = 4;

#[derive(Default)]
pub struct Fbx {
    pub settings: String,
    pub creator: &'static str,
    pub files: HashMap<String, Vec<u8>>,
    objects: String,
    connections: String,
    last_id: u64,
}

pub fn array<T: Display>(name: &str, values: impl IntoIterator<Item = T>) -> String {
    let values: Vec<String> = values.into_iter().map(|value| value.to_string()).collect();
    format!("{name}: *{} {{\na: {}\n}}\n", values.len(), values.join(","))
}

pub fn vector(name: &str, [x, y, z]: [f64; 3]) -> String {
    format!("P: \"{name}\", \"Vector3D\", \"Vector\", \"A\",{x},{y},{z}\n")
}

pub fn number(name: &str, value: impl Display) -> String {
    format!("P: \"{name}\", \"Number\", \"\", \"A\",{value}\n")
}

pub fn properties(lines: &str) -> String {
    format!("Properties70: {{\n{lines}}}\n")
}

fn ticks(seconds: f64) -> i64 {
    (seconds * TICKS_PER_SECOND).round() as i64
}

impl Fbx {
    pub fn in_metres() -> Self {
        Self { settings: number("UnitScaleFactor", 100), ..Self::default() }
    }

    pub fn object(&mut self, class: &str, name: &str, kind: &str, body: &str) -> u64 {
        self.last_id += 1;
        self.objects += &format!("{class}: {}, \"{class}::{name}\", \"{kind}\" {{\n{body}}}\n", self.last_id);
        self.last_id
    }

    pub fn connect(&mut self, child: u64, parent: u64) -> u64 {
        self.connections += &format!("C: \"OO\",{child},{parent}\n");
        child
    }

    pub fn drive(&mut self, child: u64, parent: u64, property: &str) {
        self.connections += &format!("C: \"OP\",{child},{parent}, \"{property}\"\n");
    }

    pub fn link(&mut self, source: u64, from: &str, target: u64, to: &str) {
        self.connections += &format!("C: \"PP\",{source}, \"{from}\",{target}, \"{to}\"\n");
    }

    pub fn constrain(&mut self, kind: &str, node: u64, target: u64) {
        let constraint = self.object("Constraint", "", kind, &format!("Type: \"{kind}\"\n"));
        self.drive(node, constraint, "Constrained Object");
        self.drive(target, constraint, "Source");
    }

    pub fn child(&mut self, parent: u64, class: &str, name: &str, kind: &str, body: &str) -> u64 {
        let id = self.object(class, name, kind, body);
        self.connect(id, parent)
    }

    pub fn node(&mut self, name: &str, parent: u64, lines: &str) -> u64 {
        let inherit = if lines.contains("InheritType") { String::new() } else { number("InheritType", 1) };
        self.child(parent, "Model", name, "Null", &properties(&(inherit + lines)))
    }

    /// The last corner of each polygon is written as `-1 - index`.
    pub fn mesh(&mut self, node: u64, points: &[f64], corners: &[i32], layers: &str) -> u64 {
        let body = array("Vertices", points) + &array("PolygonVertexIndex", corners) + layers;
        self.child(node, "Geometry", "", "Mesh", &body)
    }

    /// Through the origin, X = 1 and Y = 1.
    pub fn triangle(&mut self, node: u64) -> u64 {
        self.mesh(node, &[0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0], &[0, 1, -3], "")
    }

    pub fn skin(&mut self, mesh: u64, method: &str, clusters: &[(u64, &[(u32, f64)])]) {
        let skin = self.child(mesh, "Deformer", "", "Skin", &format!("SkinningType: \"{method}\"\n"));
        let identity = glam::DMat4::IDENTITY.to_cols_array();
        for &(joint, weights) in clusters {
            let body = array("Indexes", weights.iter().map(|it| it.0))
                + &array("Weights", weights.iter().map(|it| it.1))
                + &array("Transform", identity)
                + &array("TransformLink", identity);
            let cluster = self.child(skin, "Deformer", "", "Cluster", &body);
            self.connect(joint, cluster);
        }
    }

    /// Each shape is its place in percent, a control point and its offset. Gives the channel.
    pub fn blend(&mut self, mesh: u64, name: &str, shapes: &[(f64, u32, [f64; 3])]) -> u64 {
        let deformer = self.child(mesh, "Deformer", "shapes", "BlendShape", "");
        let body = properties(&number("DeformPercent", 0)) + &array("FullWeights", shapes.iter().map(|it| it.0));
        let channel = self.child(deformer, "Deformer", &format!("shapes.{name}"), "BlendShapeChannel", &body);
        for &(_, point, offset) in shapes {
            self.child(channel, "Geometry", name, "Shape", &(array("Indexes", [point]) + &array("Vertices", offset)));
        }
        channel
    }

    /// Gives its layer.
    pub fn take(&mut self, name: &str, start: f64, end: f64) -> u64 {
        let range = number("LocalStart", ticks(start)) + &number("LocalStop", ticks(end));
        let stack = self.object("AnimationStack", name, "", &properties(&range));
        self.child(stack, "AnimationLayer", "", "", "")
    }

    /// Keys each of a property's first components, as seconds and values.
    pub fn keys(&mut self, layer: u64, target: u64, property: &str, flags: u32, components: &[&[(f64, f64)]]) {
        let value = self.child(layer, "AnimationCurveNode", "", "", "");
        self.drive(value, target, property);
        for (keys, axis) in components.iter().zip(["d|X", "d|Y", "d|Z"]) {
            let body = array("KeyTime", keys.iter().map(|key| ticks(key.0)))
                + &array("KeyValueFloat", keys.iter().map(|key| key.1))
                + &array("KeyAttrFlags", [flags])
                + &array("KeyAttrDataFloat", [0; 4])
                + &array("KeyAttrRefCount", [keys.len()]);
            let curve = self.object("AnimationCurve", "", "", &body);
            self.drive(curve, value, axis);
        }
    }

    pub fn text(&self) -> String {
        format!(
            "; FBX 7.4.0 project file\nFBXHeaderExtension: {{\nFBXVersion: 7400\nCreator: \"{}\"\n}}\n\
             GlobalSettings: {{\n{}}}\nObjects: {{\n{}}}\nConnections: {{\n{}}}\n",
            self.creator,
            properties(&self.settings),
            self.objects,
            self.connections
        )
    }

    pub fn read(&self) -> Result<Scene> {
        crate::read_bytes("model.fbx", self.text().as_bytes(), self)
    }
}

impl SideFiles for Fbx {
    fn read(&self, path: &str) -> Result<Vec<u8>> {
        self.files.get(path).cloned().ok_or_else(|| Error::new("no such file", "add it"))
    }
}
