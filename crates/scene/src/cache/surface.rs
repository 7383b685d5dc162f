//! The simple materials of OBJ and USD, written as glTF's.

use std::collections::HashMap;

use serde_json::{Map, Value, json};
use vatforge_core::{Finding, Result, Rule, excerpt};
use vatforge_gltf::{Appearance, Image};

#[derive(Clone)]
pub(super) struct Surface {
    pub name: String,
    pub color: [f32; 3],
    pub opacity: f32,
    pub emission: [f32; 3],
    pub metallic: f32,
    pub roughness: f32,
    pub is_double_sided: bool,
    /// Paths, as the reader's loader takes them.
    pub color_map: Option<String>,
    pub normal_map: Option<String>,
}

impl Surface {
    pub fn named(name: &str) -> Self {
        Self {
            name: name.to_owned(),
            color: [0.8; 3],
            opacity: 1.0,
            emission: [0.0; 3],
            metallic: 0.0,
            roughness: 0.5,
            is_double_sided: false,
            color_map: None,
            normal_map: None,
        }
    }
}

/// Motion is what these formats are used for, and their side files often stay behind, so a missing one is only noted.
#[derive(Default)]
pub(super) struct Materials {
    appearance: Appearance,
    textures: HashMap<String, Option<usize>>,
    missing: Vec<String>,
}

impl Materials {
    /// Gives the material's index.
    pub fn add(&mut self, surface: &Surface, mut load: impl FnMut(&str) -> Result<Vec<u8>>) -> usize {
        let share = |value: f32| if value.is_nan() { 0.0 } else { value.clamp(0.0, 1.0) };
        let color_map = surface.color_map.as_ref().and_then(|path| self.texture(path, &mut load));
        let [r, g, b] = if color_map.is_some() { [1.0; 3] } else { surface.color };
        let mut material = json!({
            "name": surface.name,
            "pbrMetallicRoughness": {
                "baseColorFactor": ([r, g, b, surface.opacity].map(share)),
                "metallicFactor": share(surface.metallic),
                "roughnessFactor": share(surface.roughness),
            },
            "emissiveFactor": surface.emission.map(share),
            "alphaMode": if surface.opacity < 1.0 { "BLEND" } else { "OPAQUE" },
            "doubleSided": surface.is_double_sided,
        });
        if let Some(index) = color_map {
            material["pbrMetallicRoughness"]["baseColorTexture"] = json!({"index": index});
        }
        if let Some(index) = surface.normal_map.as_ref().and_then(|path| self.texture(path, &mut load)) {
            material["normalTexture"] = json!({"index": index});
        }
        self.appearance.materials.push(object(material));
        self.appearance.materials.len() - 1
    }

    /// Makes a material heed the opacity of its vertex colours.
    #[cfg(feature = "usd")]
    pub fn blend(&mut self, material: usize) {
        self.appearance.materials[material].insert("alphaMode".into(), "BLEND".into());
    }

    fn texture(&mut self, path: &str, load: impl FnOnce(&str) -> Result<Vec<u8>>) -> Option<usize> {
        if let Some(&known) = self.textures.get(path) {
            return known;
        }
        let image = load(path).and_then(|bytes| Image::new(&bytes, Map::new())).ok();
        let index = image.filter(|image| matches!(image.mime_type, "image/png" | "image/jpeg")).map(|image| {
            let index = self.appearance.images.len();
            self.appearance.images.push(image);
            self.appearance.textures.push(object(json!({"source": index})));
            index
        });
        if index.is_none() {
            self.miss(path);
        }
        self.textures.insert(path.to_owned(), index);
        index
    }

    pub fn miss(&mut self, path: &str) {
        self.missing.push(excerpt(path.rsplit(['/', '\\']).next().unwrap_or(path)));
    }

    pub fn finish(self, notes: &mut Vec<Finding>) -> Appearance {
        if !self.missing.is_empty() {
            let names = self.missing[..self.missing.len().min(12)].join(", ");
            let message = format!("materials lack files that are missing or unusable: {names}");
            let fix = "put them beside the model, with relative paths and images as PNG or JPEG";
            notes.push(Finding::new(Rule::DroppedTexture, self.missing.len(), message, fix));
        }
        self.appearance
    }
}

fn object(value: Value) -> Map<String, Value> {
    if let Value::Object(object) = value { object } else { Map::new() }
}
