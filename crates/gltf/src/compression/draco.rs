//! Primitives compressed with `KHR_draco_mesh_compression`.

use std::collections::HashMap;

use draco_core::{DataType, DecodeLimits, DecoderBuffer, Mesh, MeshDecoder, PointAttribute};
use serde::Deserialize;
use vatforge_core::{Context, Error, Result, excerpt};

use super::errors::{check_room, damaged, parse_extension};
use super::names::DRACO;
use crate::json::{Accessor, Attributes, Primitive, Whole};
use crate::{Component, Document};

const TRIANGLES: Whole = Whole(4);

#[derive(Deserialize, PartialEq, Eq, Hash)]
#[serde(rename_all = "camelCase")]
struct Stream {
    buffer_view: Whole,
    /// Draco's id for each attribute.
    attributes: Attributes,
}

/// New accessors that hold a stream's data. The file's own stay, because other primitives may share them.
struct Expanded {
    indices: Whole,
    attributes: Attributes,
}

pub(super) fn decompress(document: &mut Document) -> Result<()> {
    let mut meshes = std::mem::take(&mut document.root.meshes);
    let mut known = HashMap::new();
    for (mesh_index, mesh) in meshes.iter_mut().enumerate() {
        for (index, primitive) in mesh.primitives.iter_mut().enumerate() {
            redirect(document, primitive, &mut known)
                .at(format_args!("meshes[{mesh_index}].primitives[{index}], {DRACO}"))?;
        }
    }
    document.root.meshes = meshes;
    Ok(())
}

fn redirect(document: &mut Document, primitive: &mut Primitive, known: &mut HashMap<Stream, Expanded>) -> Result<()> {
    // Points and lines are left out of a bake, so they need no decoding.
    let has_faces = primitive.mode.is_none_or(|mode| mode >= TRIANGLES);
    let Some(extension) = primitive.extensions.get(DRACO).filter(|_| has_faces) else { return Ok(()) };
    let stream: Stream = parse_extension(extension)?;
    let expanded = match known.remove(&stream) {
        Some(expanded) => expanded,
        None => expand(document, &stream, primitive)?,
    };
    primitive.attributes.extend(expanded.attributes.clone());
    primitive.indices = Some(expanded.indices);
    primitive.mode = Some(TRIANGLES);
    known.insert(stream, expanded);
    Ok(())
}

fn expand(document: &mut Document, stream: &Stream, primitive: &Primitive) -> Result<Expanded> {
    let mesh = decode(document.view(stream.buffer_view)?.0, document.room_to_decompress())?;
    let corners: Vec<u32> = mesh.faces().as_flattened().iter().map(|point| point.0).collect();
    let indices = add_accessor(document, &corners, corners.len(), "SCALAR".into());
    let mut attributes = Attributes::new();
    for (name, id) in &stream.attributes {
        let Some(&declared) = primitive.attributes.get(name) else { continue };
        let accessor = expand_attribute(document, &mesh, *id, declared).at(excerpt(name))?;
        attributes.insert(name.clone(), accessor);
    }
    Ok(Expanded { indices, attributes })
}

fn decode(bytes: &[u8], room: u64) -> Result<Mesh> {
    let limits =
        DecodeLimits::default().with_max_points(room / 12).with_max_faces(room / 12).with_max_decoded_bytes(room);
    let mut mesh = Mesh::new();
    MeshDecoder::new().decode(&mut DecoderBuffer::new(bytes).with_limits(limits), &mut mesh).map_err(damaged)?;
    Ok(mesh)
}

/// The point count is the stream's: encoders split vertices, and some leave the old count in the accessor.
fn expand_attribute(document: &mut Document, mesh: &Mesh, id: Whole, declared: Whole) -> Result<Whole> {
    let attribute = u32::try_from(id.0).ok().and_then(|id| mesh.attribute_by_unique_id(id));
    let attribute = attribute.ok_or_else(|| Error::malformed(format!("the compressed data has no attribute {id}")))?;
    let (count, width) = (mesh.num_points(), document.width(declared)?);
    if usize::from(attribute.num_components()) < width {
        let cause = format!("it needs {width} components, but the compressed data has {}", attribute.num_components());
        return Err(Error::malformed(cause));
    }
    check_room((count as u64).saturating_mul(4 * width as u64), document.room_to_decompress())?;
    let mut values = attribute.read_f32s(count, width);
    let declared = &document.root.accessors[declared.0];
    let (shape, code) = (declared.shape.clone(), declared.component_type.0);
    let is_fraction = declared.normalized || (code == f32::CODE as usize && attribute.normalized());
    if is_fraction {
        let most = largest_value(attribute);
        values.iter_mut().for_each(|value| *value = (*value / most).max(-1.0));
    } else if [u8::CODE, u16::CODE, u32::CODE].iter().any(|&unsigned| code == unsigned as usize) {
        // Joint numbers are sometimes compressed as quantized floats.
        let integers: Vec<u32> = values.iter().map(|value| value.round() as u32).collect();
        return Ok(add_accessor(document, &integers, count, shape));
    }
    Ok(add_accessor(document, &values, count, shape))
}

/// What stands for 1 in a normalized attribute.
fn largest_value(attribute: &PointAttribute) -> f32 {
    match attribute.data_type() {
        DataType::Int8 => i8::MAX.into(),
        DataType::Uint8 => u8::MAX.into(),
        DataType::Int16 => i16::MAX.into(),
        DataType::Uint16 => u16::MAX.into(),
        _ => 1.0,
    }
}

fn add_accessor<T: Component>(document: &mut Document, values: &[T], count: usize, shape: String) -> Whole {
    let mut bytes = Vec::with_capacity(size_of_val(values));
    T::append_to(values, &mut bytes);
    let view = document.adopt(bytes);
    let root = &mut document.root;
    root.accessors.push(Accessor {
        buffer_view: Some(Whole(root.buffer_views.len())),
        byte_offset: Whole(0),
        component_type: Whole(T::CODE as usize),
        normalized: false,
        count: Whole(count),
        shape,
        sparse: None,
    });
    root.buffer_views.push(view);
    Whole(root.accessors.len() - 1)
}
