//! Writes small Alembic archives, with every sample stored and equal blocks shared.

use std::collections::HashMap;

use crate::Point;

const U8: u32 = 1;
const I8: u32 = 2;
const I32: u32 = 6;
const F32: u32 = 10;
const F64: u32 = 11;
const TEXT: u32 = 12;
const INLINE_METADATA: u32 = 255;

#[derive(Clone, Default)]
pub struct Property {
    name: String,
    metadata: String,
    /// 0 for a compound, 1 for a scalar and 2 for an array.
    kind: u32,
    number_type: u32,
    extent: u32,
    sampling: u32,
    samples: Vec<Vec<u8>>,
    members: Vec<Property>,
}

#[derive(Clone, Default)]
pub struct Object {
    name: String,
    metadata: String,
    properties: Vec<Property>,
    children: Vec<Object>,
}

fn sampled<T, const N: usize>(
    name: &str,
    number_type: u32,
    samples: &[impl AsRef<[T]>],
    bytes: fn(&T) -> [u8; N],
) -> Property {
    let samples = samples.iter().map(|sample| sample.as_ref().iter().flat_map(bytes).collect()).collect();
    Property { name: name.into(), kind: 2, number_type, extent: 1, sampling: 1, samples, ..Property::default() }
}

pub fn floats<const N: usize>(name: &str, samples: &[Vec<[f32; N]>]) -> Property {
    let flat: Vec<_> = samples.iter().map(|sample| sample.as_flattened()).collect();
    Property { extent: N as u32, ..sampled(name, F32, &flat, |value: &f32| value.to_le_bytes()) }
}

pub fn byte_color(name: &str, rgba: [u8; 4]) -> Property {
    Property { extent: 4, ..sampled(name, U8, &[rgba], |&byte: &u8| [byte]).noted("interpretation=rgba") }
}

pub fn integers(name: &str, samples: &[&[i32]]) -> Property {
    sampled(name, I32, samples, |value: &i32| value.to_le_bytes())
}

pub fn texts(name: &str, texts: &[&str]) -> Property {
    sampled(name, TEXT, &[texts.join("\0") + "\0"], |&byte: &u8| [byte])
}

pub fn compound(name: &str, members: Vec<Property>) -> Property {
    Property { name: name.into(), members, ..Property::default() }
}

impl Property {
    pub fn noted(self, metadata: &str) -> Self {
        Self { metadata: metadata.into(), ..self }
    }

    /// Sampling 1 is at 1, 2, 3 s and so on, and sampling 2 is at 1, 1.5 and 4 s.
    pub fn timed(self, sampling: u32) -> Self {
        Self { sampling, ..self }
    }

    fn scalar(self, extent: usize) -> Self {
        Self { kind: 1, extent: extent as u32, ..self }
    }
}

fn object(name: &str, schema: &str, properties: Vec<Property>) -> Object {
    Object { name: name.into(), metadata: format!("schema=AbcGeom_{schema}"), properties, children: Vec::new() }
}

/// `schema` is such as `PolyMesh_v1`.
pub fn shape(name: &str, schema: &str, geometry: Vec<Property>) -> Object {
    object(name, schema, vec![compound(".geom", geometry)])
}

pub fn mesh(name: &str, frames: &[Vec<Point>], faces: &[&[i32]], more: Vec<Property>) -> Object {
    let sizes: Vec<i32> = faces.iter().map(|face| face.len() as i32).collect();
    let own = [floats("P", frames), integers(".faceCounts", &[&sizes]), integers(".faceIndices", &[&faces.concat()])];
    shape(name, "PolyMesh_v1", more.into_iter().chain(own).collect())
}

pub fn xform(name: &str, inherits: bool, operations: &[u8], samples: &[&[f64]]) -> Object {
    let schema = vec![
        sampled(".inherits", 0, &[[u8::from(inherits)]], |&byte: &u8| [byte]).scalar(1),
        sampled(".ops", U8, &[operations], |&byte: &u8| [byte]).scalar(operations.len()),
        sampled(".vals", F64, samples, |value: &f64| value.to_le_bytes()).scalar(samples[0].len()),
    ];
    object(name, "Xform_v3", vec![compound(".xform", schema)])
}

pub fn face_set(name: &str, faces: &[i32]) -> Object {
    object(name, "FaceSet_v1", vec![compound(".faceset", vec![integers(".faces", &[faces])])])
}

pub fn instance(name: &str, source: &str) -> Object {
    let properties = vec![texts(".instanceSource", &[source]).scalar(1)];
    Object { name: name.into(), metadata: "isInstance=1".into(), properties, children: Vec::new() }
}

impl Object {
    pub fn over(self, children: impl Into<Vec<Self>>) -> Self {
        Self { children: children.into(), ..self }
    }

    pub fn visible(mut self, states: &[i8]) -> Self {
        let samples: Vec<[i8; 1]> = states.iter().map(|&state| [state]).collect();
        self.properties.push(sampled("visible", I8, &samples, |state: &i8| state.to_le_bytes()).scalar(1));
        self
    }
}

#[derive(Default)]
struct Writer {
    bytes: Vec<u8>,
    blocks: HashMap<Vec<u8>, u64>,
}

fn push_text(header: &mut Vec<u8>, text: &str) {
    header.extend((text.len() as u32).to_le_bytes());
    header.extend(text.bytes());
}

impl Writer {
    fn counted(&mut self, count: usize, bytes: &[u8]) -> u64 {
        let offset = self.bytes.len() as u64;
        self.bytes.extend((count as u64).to_le_bytes().iter().chain(bytes));
        offset
    }

    fn block(&mut self, bytes: &[u8]) -> u64 {
        let link = self.blocks.get(bytes).copied().unwrap_or_else(|| self.counted(bytes.len(), bytes) | 1 << 63);
        self.blocks.insert(bytes.into(), link);
        link
    }

    fn group(&mut self, links: &[u64]) -> u64 {
        self.counted(links.len(), &links.iter().flat_map(|link| link.to_le_bytes()).collect::<Vec<_>>())
    }

    fn compound(&mut self, members: &[Property]) -> u64 {
        let (mut links, mut headers) = (Vec::new(), Vec::new());
        for member in members {
            // Its numbers are four bytes wide, and it names its time sampling.
            let info = member.kind | 2 << 2 | member.number_type << 4 | 1 << 8 | member.extent << 12;
            headers.extend((info | INLINE_METADATA << 20).to_le_bytes());
            if member.kind == 0 {
                links.push(self.compound(&member.members));
            } else {
                headers.extend([member.samples.len() as u32, member.sampling].map(u32::to_le_bytes).as_flattened());
                let blocks =
                    member.samples.iter().map(|sample| [self.block(&[&[0; 16], &sample[..]].concat()), 1 << 63]);
                let blocks: Vec<u64> = blocks.flat_map(|pair| pair.into_iter().take(member.kind as usize)).collect();
                links.push(self.group(&blocks));
            }
            push_text(&mut headers, &member.name);
            push_text(&mut headers, &member.metadata);
        }
        links.push(self.block(&headers));
        self.group(&links)
    }

    fn object(&mut self, object: &Object) -> u64 {
        let (mut links, mut headers) = (vec![self.compound(&object.properties)], Vec::new());
        for child in &object.children {
            links.push(self.object(child));
            push_text(&mut headers, &child.name);
            headers.push(INLINE_METADATA as u8);
            push_text(&mut headers, &child.metadata);
        }
        headers.extend([0; 32]);
        links.push(self.block(&headers));
        self.group(&links)
    }
}

pub fn archive(objects: impl Into<Vec<Object>>) -> Vec<u8> {
    let mut writer = Writer { bytes: b"Ogawa\xFF\0\x01\0\0\0\0\0\0\0\0".into(), ..Writer::default() };
    let top = writer.object(&Object::default().over(objects));
    let mut samplings = Vec::new();
    for (most, cycle, times) in [(1u32, 1.0, &[0.0][..]), (9, 1.0, &[1.0]), (3, f64::MAX / 32.0, &[1.0, 1.5, 4.0])] {
        samplings.extend([&most.to_le_bytes()[..], &cycle.to_le_bytes(), &(times.len() as u32).to_le_bytes()].concat());
        samplings.extend(times.iter().flat_map(|time: &f64| time.to_le_bytes()));
    }
    let [version, nothing, samplings] = [&[0; 4][..], &[], &samplings].map(|bytes| writer.block(bytes));
    let root = writer.group(&[version, version, top, nothing, samplings, nothing]);
    writer.bytes[8..16].copy_from_slice(&root.to_le_bytes());
    writer.bytes
}
