//! A folder with a small package, in which plans are run.

use std::fs;
use std::path::PathBuf;

use glam::{DQuat, DVec3};
use serde_json::{Value, json};
use vatforge_gltf::Vertices;
use vatforge_package::{Primitive, StaticMesh};
use vatforge_scatter::{Field, Outputs, Plan, Rounding, Tally};

pub struct Site(tempfile::TempDir);

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Placed {
    pub variant: usize,
    pub at: DVec3,
    pub rotation: DQuat,
    pub scale: f64,
    pub clip: usize,
    pub phase: f64,
    pub speed: f64,
}

pub struct Scattered {
    pub bytes: Vec<u8>,
    pub json: Value,
    pub tallies: Vec<Tally>,
    pub rounding: Rounding,
}

impl Site {
    /// `fan.vat.json` has three clips of 2 seconds, and bounds from (-0.2, 0, -0.1) to (0.2, 2, 0.5).
    pub fn new() -> Self {
        let site = Self(tempfile::tempdir().unwrap());
        let vertices = Vertices { positions: vec![[0.0; 3], [0.2, 0.0, 0.0], [0.0, 2.0, 0.0]], ..Vertices::default() };
        let primitives = vec![Primitive { vertices, triangles: vec![[0, 1, 2]], material: None }];
        fs::write(site.path("mesh.glb"), StaticMesh { primitives, ..StaticMesh::default() }.to_glb().unwrap()).unwrap();
        let bounds = json!({"min": [-0.2, 0, -0.1], "max": [0.2, 2, 0.5]});
        let clips = ["Idle", "Cheer", "=1+\"é\",2"].map(|name| {
            json!({"name": name, "firstFrame": 0, "frameCount": 2, "duration": 2, "loop": true, "interpolate": true,
                   "range": bounds, "bounds": bounds})
        });
        let manifest = json!({
            "format": "vatforge", "version": 1, "mode": "soft", "fps": 30, "frameCount": 2, "bounds": bounds,
            "mesh": {"file": "mesh.glb", "indexUv": 1}, "position": {"files": ["pos.exr"], "format": "exr16"},
            "layout": {"points": 3, "columns": 3, "rowsPerFrame": 1, "framesPerRow": 1, "width": 3, "height": 2},
            "clips": clips,
        });
        fs::write(site.path("fan.vat.json"), manifest.to_string()).unwrap();
        site
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn paint(&self, name: &str, side: u32, grey: impl Fn(u32, u32) -> u8) {
        let pixels: Vec<_> = (0..side * side).map(|index| grey(index % side, index / side)).collect();
        let encoder = png::Encoder::new(fs::File::create(self.path(name)).unwrap(), side, side);
        encoder.write_header().unwrap().write_image_data(&pixels).unwrap();
    }

    /// Each variant is the inside of a flow map, without its package.
    pub fn plan(&self, top: &str, variants: &[&str]) -> Plan {
        let variants = variants.iter().map(|keys| format!("  - {{package: fan.vat.json, {keys}}}\n"));
        self.read(&format!("{top}\nvariants:\n{}", variants.collect::<String>())).unwrap()
    }

    pub fn read(&self, text: &str) -> vatforge_core::Result<Plan> {
        fs::write(self.path("plan.yaml"), text).unwrap();
        Plan::read(&self.path("plan.yaml"))
    }

    pub fn scatter(&self, top: &str, variants: &[&str]) -> Scattered {
        self.write(&self.plan(top, variants), 2)
    }

    pub fn write(&self, plan: &Plan, threads: usize) -> Scattered {
        let field = Field::scatter(plan, threads);
        field.write(Outputs { glb: &self.path("out/field.glb"), csv: None, map: None, force: false }).unwrap();
        let bytes = fs::read(self.path("out/field.glb")).unwrap();
        let json = serde_json::from_slice(&bytes[20..20 + word(&bytes, 12)]).unwrap();
        assert_eq!(word(&bytes, 8), bytes.len());
        Scattered { bytes, json, rounding: field.rounding(), tallies: field.tallies }
    }
}

fn word(bytes: &[u8], at: usize) -> usize {
    u32::from_le_bytes(bytes[at..at + 4].try_into().unwrap()) as usize
}

pub fn whole(value: &Value) -> usize {
    value.as_u64().unwrap() as usize
}

impl Scattered {
    pub fn cells(&self) -> &[Value] {
        self.json["extras"]["vatforgeScatter"]["cells"].as_array().unwrap()
    }

    pub fn all(&self) -> Vec<Placed> {
        self.cells().iter().flat_map(|cell| self.in_cell(cell)).collect()
    }

    /// Reads nothing but the cell's own range of the file.
    pub fn in_cell(&self, cell: &Value) -> Vec<Placed> {
        let nodes = cell["nodes"].as_array().unwrap().iter().map(|node| &self.json["nodes"][whole(node)]);
        nodes.flat_map(|node| self.in_node(node, self.view(&cell["bufferView"]))).collect()
    }

    /// One attribute of all the nodes that have it, end to end.
    pub fn attribute(&self, name: &str) -> Vec<f64> {
        let nodes = self.json["nodes"].as_array().unwrap().iter();
        let indices = nodes.filter_map(|node| node["extensions"]["EXT_mesh_gpu_instancing"]["attributes"].get(name));
        let accessors = indices.map(|index| &self.json["accessors"][whole(index)]);
        accessors.flat_map(|accessor| numbers(accessor, self.view(&accessor["bufferView"]))).collect()
    }

    fn view(&self, index: &Value) -> &[u8] {
        let view = &self.json["bufferViews"][whole(index)];
        &self.bytes[28 + word(&self.bytes, 12) + whole(&view["byteOffset"])..][..whole(&view["byteLength"])]
    }

    fn in_node(&self, node: &Value, range: &[u8]) -> Vec<Placed> {
        let attributes = &node["extensions"]["EXT_mesh_gpu_instancing"]["attributes"];
        let [translation, rotation, scale, playback] = ["TRANSLATION", "ROTATION", "SCALE", "_VAT_PLAYBACK"]
            .map(|name| numbers(&self.json["accessors"][whole(&attributes[name])], range));
        let placed = |i: usize| Placed {
            variant: whole(&node["mesh"]),
            at: DVec3::from_slice(&translation[3 * i..]),
            rotation: DQuat::from_slice(&rotation[4 * i..]).normalize(),
            scale: scale[3 * i],
            clip: playback[3 * i] as usize,
            phase: playback[3 * i + 1] / 32767.0,
            speed: playback[3 * i + 2] / 1000.0,
        };
        (0..translation.len() / 3).map(placed).collect()
    }
}

fn numbers(accessor: &Value, range: &[u8]) -> Vec<f64> {
    let count = whole(&accessor["count"]) * if accessor["type"] == "VEC4" { 4 } else { 3 };
    let bytes = &range[whole(&accessor["byteOffset"])..];
    match whole(&accessor["componentType"]) {
        5126 => bytes.as_chunks().0[..count].iter().map(|bytes| f32::from_le_bytes(*bytes).into()).collect(),
        5122 => bytes.as_chunks().0[..count].iter().map(|bytes| i16::from_le_bytes(*bytes).into()).collect(),
        other => panic!("component type {other}"),
    }
}
