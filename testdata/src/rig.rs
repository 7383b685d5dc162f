//! Builds tiny glTF models whose poses can be worked out by hand.

use serde_json::{Value, json};
use vatforge_gltf::{GlbBuilder, Target};

/// A right triangle that faces +Z.
pub const TRIANGLE: [[f32; 3]; 3] = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];

/// The JOINTS and WEIGHTS of three vertices.
pub type InfluenceSet = ([[u16; 4]; 3], [[f32; 4]; 3]);

/// The quaternion of a turn about +Z.
pub fn turn(degrees: f32) -> [f32; 4] {
    let (sine, cosine) = libm::sincosf(degrees.to_radians() / 2.0);
    [0.0, 0.0, sine, cosine]
}

/// A document in the making. Whatever the helpers do not cover is set through `glb.json`.
#[derive(Debug, Clone, Default)]
pub struct Rig {
    pub glb: GlbBuilder,
}

impl Rig {
    /// [`TRIANGLE`] on node 0, with one clip, `Slide`, that moves it 2 m along X in 1 s.
    pub fn sliding() -> Self {
        let mut rig = Self::default();
        let node = rig.triangle_node(None, json!({"name": "plate"}));
        rig.clip("Slide").keys(node, "translation", &[0.0, 1.0], &[[0.0; 3], [2.0, 0.0, 0.0]]);
        rig
    }

    /// [`TRIANGLE`] on node 2, skinned to joints 0 and 1. The clip `Part` moves them 1 m along X and along Y in 1 s.
    pub fn skinned(sets: &[InfluenceSet]) -> Self {
        let mut rig = Self::default();
        let joints = ["right", "up"].map(|name| rig.glb.node(None, json!({"name": name})));
        rig.glb.push("skins", json!({"joints": joints}));
        rig.triangle_node(None, json!({"name": "skin", "skin": 0}));
        for (set, (joints, weights)) in sets.iter().enumerate() {
            rig.attribute(&format!("JOINTS_{set}"), joints);
            rig.attribute(&format!("WEIGHTS_{set}"), weights);
        }
        rig.clip("Part").keys(0, "translation", &[0.0, 1.0], &[[0.0; 3], [1.0, 0.0, 0.0]]);
        rig.keys(1, "translation", &[0.0, 1.0], &[[0.0; 3], [0.0, 1.0, 0.0]]);
        rig
    }

    /// Adds a mesh of one primitive with only positions, and a node that draws it.
    pub fn mesh_node(&mut self, parent: Option<usize>, mut node: Value, positions: &[[f32; 3]]) -> usize {
        let positions = self.glb.bounded_accessor(positions, Target::Vertices);
        node["mesh"] = self.glb.push("meshes", json!({"primitives": [{"attributes": {"POSITION": positions}}]})).into();
        self.glb.node(parent, node)
    }

    pub fn triangle_node(&mut self, parent: Option<usize>, node: Value) -> usize {
        let node = self.mesh_node(parent, node, &TRIANGLE);
        self.attribute("NORMAL", &[[0f32, 0.0, 1.0]; 3]);
        node
    }

    /// The newest mesh's primitive.
    pub fn primitive(&mut self) -> &mut Value {
        &mut self.newest("meshes")["primitives"][0]
    }

    /// Sets an attribute of the newest mesh, and gives its accessor.
    pub fn attribute<T: vatforge_gltf::Component, const N: usize>(
        &mut self,
        name: &str,
        values: &[[T; N]],
    ) -> &mut Value {
        self.primitive()["attributes"][name] = self.glb.accessor(values, Target::Vertices).into();
        self.newest("accessors")
    }

    pub fn indices(&mut self, indices: &[u32]) {
        self.primitive()["indices"] = self.glb.accessor(indices.as_chunks::<1>().0, Target::Indices).into();
    }

    /// Starts a clip, which the next keys go into.
    pub fn clip(&mut self, name: &str) -> &mut Self {
        self.glb.push("animations", json!({"name": name, "samplers": [], "channels": []}));
        self
    }

    /// Adds a linear channel to the newest clip, and gives its sampler.
    pub fn keys<const N: usize>(&mut self, node: usize, path: &str, times: &[f32], values: &[[f32; N]]) -> &mut Value {
        let input = self.glb.bounded_accessor(times.as_chunks::<1>().0, Target::Other);
        let output = self.glb.accessor(values, Target::Other);
        let clip = self.newest("animations");
        let sampler = clip["samplers"].as_array().map_or(0, Vec::len);
        let channel = json!({"sampler": sampler, "target": {"node": node, "path": path}});
        for (list, item) in [("channels", channel), ("samplers", json!({"input": input, "output": output}))] {
            clip[list].as_array_mut().expect("a clip was started").push(item);
        }
        &mut clip["samplers"][sampler]
    }

    pub fn newest(&mut self, list: &str) -> &mut Value {
        self.glb.json[list].as_array_mut().and_then(|items| items.last_mut()).expect("the list has an item")
    }

    pub fn to_glb(&self) -> Vec<u8> {
        self.glb.clone().finish().expect("a test model is small")
    }
}
