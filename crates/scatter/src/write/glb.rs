//! The GLB: each variant's mesh, then one buffer view for each cell.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};
use serde_json::{Value, json};
use vatforge_core::{MAX_FILE_BYTES, Result, StagedFile, head_has, read_file};
use vatforge_gltf::{Component, GlbBuilder};
use vatforge_package::manifest::Box3;

use super::picture::color_of;
use crate::field::Cell;
use crate::instance::Instance;
use crate::look::{Look, Wardrobe};
use crate::{Field, Plan};

const EXTENSION: &str = "EXT_mesh_gpu_instancing";
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');

struct Attribute<Of> {
    name: &'static str,
    component: u32,
    shape: &'static str,
    normalized: bool,
    bytes: usize,
    append: fn(&Of, &mut Vec<u8>),
}

/// The extension allows only floats for translation and scale.
const ATTRIBUTES: [Attribute<Instance>; 4] = [
    Attribute {
        name: "TRANSLATION",
        component: f32::CODE,
        shape: "VEC3",
        normalized: false,
        bytes: 12,
        append: |instance, out| f32::append_to(&instance.translation, out),
    },
    Attribute {
        name: "SCALE",
        component: f32::CODE,
        shape: "VEC3",
        normalized: false,
        bytes: 12,
        append: |instance, out| f32::append_to(&[instance.scale; 3], out),
    },
    Attribute {
        name: "ROTATION",
        component: i16::CODE,
        shape: "VEC4",
        normalized: true,
        bytes: 8,
        append: |instance, out| i16::append_to(&instance.rotation, out),
    },
    Attribute {
        name: "_VAT_PLAYBACK",
        component: i16::CODE,
        shape: "VEC3",
        normalized: false,
        bytes: 6,
        append: |instance, out| i16::append_to(&instance.playback, out),
    },
];

const PARTS: Attribute<Look> = Attribute {
    name: "_VAT_PARTS",
    component: f32::CODE,
    shape: "VEC4",
    normalized: false,
    bytes: 16,
    append: |look, out| f32::append_to(&look.parts.to_floats(), out),
};

/// three.js's own glTF loader takes an attribute of this name as the instances' colours.
const TINT: Attribute<Look> = Attribute {
    name: "_COLOR_0",
    component: f32::CODE,
    shape: "VEC3",
    normalized: false,
    bytes: 12,
    append: |look, out| f32::append_to(&look.tint.linear(), out),
};

/// The attributes that a variant has after the usual four.
fn look_attributes(wardrobe: &Wardrobe) -> impl Iterator<Item = &'static Attribute<Look>> {
    [wardrobe.groups.is_some().then_some(&PARTS), wardrobe.tints.is_some().then_some(&TINT)].into_iter().flatten()
}

impl<Of> Attribute<Of> {
    /// Adds an accessor at `offset`, and moves that past it.
    fn add_accessor(&self, builder: &mut GlbBuilder, view: usize, offset: &mut usize, count: usize) -> usize {
        let mut accessor = json!({
            "bufferView": view, "byteOffset": offset, "componentType": self.component, "count": count, "type": self.shape,
        });
        if self.normalized {
            accessor["normalized"] = true.into();
        }
        *offset += count * self.bytes;
        builder.push("accessors", accessor)
    }
}

/// The index comes at the end of the JSON, so the whole file is searched.
pub(super) fn is_field(path: &Path, head: &[u8]) -> bool {
    let has_index = |bytes: Vec<u8>| head_has(&bytes, r#""vatforgeScatter":"#);
    head_has(head, r#""generator":"vatforge""#) && read_file(path, MAX_FILE_BYTES).is_ok_and(has_index)
}

pub(super) fn write(field: &Field, path: &Path, file: &mut StagedFile) -> Result<()> {
    let mut builder = GlbBuilder::default();
    add_meshes(&mut builder, field.plan);
    let cells: Vec<_> = field.cells.iter().map(|cell| add_cell(&mut builder, field.plan, cell)).collect();
    if !cells.is_empty() {
        builder.push("extensionsUsed", EXTENSION.into());
        builder.push("extensionsRequired", EXTENSION.into());
    }
    builder.json["extras"]["vatforgeScatter"] = index(field, path, cells);
    file.append(&builder.finish().map_err(|error| error.in_file(path).of_kind(vatforge_core::ErrorKind::Write))?)?;
    let mut bytes = Vec::new();
    for cell in &field.cells {
        bytes.clear();
        for (variant, instances) in cell.batches() {
            for attribute in &ATTRIBUTES {
                instances.iter().for_each(|instance| (attribute.append)(instance, &mut bytes));
            }
            bytes.resize(bytes.len().next_multiple_of(4), 0);
            for attribute in look_attributes(&field.plan.variants[variant].wardrobe) {
                cell.looks[variant].iter().for_each(|look| (attribute.append)(look, &mut bytes));
            }
        }
        file.append(&bytes)?;
    }
    Ok(())
}

/// Mesh `i` is variant `i`'s. Its materials are stand-ins under the real names, since the images stay in the package.
fn add_meshes(builder: &mut GlbBuilder, plan: &Plan) {
    for (index, variant) in plan.variants.iter().enumerate() {
        let mesh = &variant.model.mesh;
        let twin = plan.variants[..index].iter().position(|other| Arc::ptr_eq(&other.model, &variant.model));
        let [red, green, blue] = color_of(index).map(|byte| libm::powf(f32::from(byte) / 255.0, 2.2));
        let mut primitives = Vec::new();
        for (part, source) in mesh.primitives.iter().enumerate() {
            let mut primitive = match twin {
                Some(twin) => builder.json["meshes"][twin]["primitives"][part].clone(),
                None => builder.primitive(&source.vertices, &source.triangles, None),
            };
            let name = source.material.and_then(|material| mesh.appearance.materials[material].get("name")?.as_str());
            let material = json!({
                "name": name.unwrap_or(&variant.name),
                "doubleSided": true,
                "pbrMetallicRoughness": {"baseColorFactor": [red, green, blue, 1], "metallicFactor": 0},
            });
            primitive["material"] = builder.push("materials", material).into();
            primitives.push(primitive);
        }
        builder.push("meshes", json!({"name": variant.name, "primitives": primitives}));
        if let Some(copyright) = mesh.appearance.copyright.as_ref().filter(|_| twin.is_none()) {
            let earlier = builder.json["asset"]["copyright"].as_str().map(|text| format!("{text}; "));
            builder.json["asset"]["copyright"] = (earlier.unwrap_or_default() + copyright).into();
        }
    }
}

/// Adds a cell's view and nodes, and gives its entry in the index.
fn add_cell(builder: &mut GlbBuilder, plan: &Plan, cell: &Cell) -> Value {
    let instance_bytes: usize = ATTRIBUTES.iter().map(|attribute| attribute.bytes).sum();
    let node_bytes = |(variant, instances): (usize, &[Instance])| {
        let look_bytes: usize =
            look_attributes(&plan.variants[variant].wardrobe).map(|attribute| attribute.bytes).sum();
        (instances.len() * instance_bytes).next_multiple_of(4) + instances.len() * look_bytes
    };
    let view = builder.trailing_view(cell.batches().map(node_bytes).sum());
    let (mut nodes, mut offset) = (Vec::new(), 0usize);
    for (variant, instances) in cell.batches() {
        let mut attributes = json!({});
        for attribute in &ATTRIBUTES {
            attributes[attribute.name] = attribute.add_accessor(builder, view, &mut offset, instances.len()).into();
        }
        offset = offset.next_multiple_of(4);
        for attribute in look_attributes(&plan.variants[variant].wardrobe) {
            attributes[attribute.name] = attribute.add_accessor(builder, view, &mut offset, instances.len()).into();
        }
        let name = format!("cell_{}_{}_{variant}", cell.column, cell.row);
        let node = json!({"name": name, "mesh": variant, "extensions": {EXTENSION: {"attributes": attributes}}});
        nodes.push(builder.node(None, node));
    }
    let bounds = in_millimetres(cell.bounds);
    json!({"column": cell.column, "row": cell.row, "bounds": bounds, "bufferView": view, "nodes": nodes})
}

/// Rounded outwards, to keep the JSON short.
fn in_millimetres(bounds: Box3) -> Value {
    json!({
        "min": bounds.min.map(|low| (f64::from(low) * 1000.0).floor() / 1000.0),
        "max": bounds.max.map(|high| (f64::from(high) * 1000.0).ceil() / 1000.0),
    })
}

fn index(field: &Field, path: &Path, cells: Vec<Value>) -> Value {
    let plan = field.plan;
    let variants = plan.variants.iter().zip(&field.tallies).map(|(variant, tally)| {
        let package = relative_uri(path, &variant.model.package.path);
        let mut entry =
            json!({"name": variant.name, "package": package, "count": tally.placed, "maxScale": variant.rules.scale[1]});
        if variant.wardrobe.groups.is_some() {
            entry["parts"] = variant.model.package.manifest.part_names().into();
        }
        entry
    });
    let [columns, rows] = plan.cells();
    // A player from before parts and tints would show every part, and the higher number makes it refuse the file.
    let version = if plan.is_varied() { 2 } else { 1 };
    let mut index = json!({
        "version": version, "origin": (-plan.size / 2.0).to_array(), "size": plan.size.to_array(), "cell": plan.cell,
        "columns": columns, "rows": rows, "variants": variants.collect::<Vec<_>>(),
    });
    index["cells"] = cells.into();
    index
}

/// The URI that leads from one file to another.
fn relative_uri(from: &Path, to: &Path) -> String {
    let (from, to) = (resolved(from), resolved(to));
    let folder = from.parent().unwrap_or(&from);
    let shared = folder.iter().zip(&to).take_while(|(a, b)| a == b).count();
    let up = folder.iter().skip(shared).map(|_| "..".to_owned());
    let down = to.iter().skip(shared).map(|part| percent_encode(part.as_encoded_bytes(), ESCAPED).to_string());
    up.chain(down).collect::<Vec<_>>().join("/")
}

/// An absolute path without `..`, worked out as a URL would be, because the file need not exist yet.
pub(super) fn resolved(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for component in std::path::absolute(path).as_deref().unwrap_or(path).components() {
        match component {
            std::path::Component::ParentDir => drop(plain.pop()),
            _ => plain.push(component),
        }
    }
    plain
}
