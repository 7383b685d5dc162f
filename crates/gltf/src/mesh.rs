//! A primitive's triangles and the vertex attributes that a static mesh keeps.

use serde_json::{Value, json};
use vatforge_core::{Context, Error, Result};

use crate::json::{Primitive, Whole};
use crate::{Document, GlbBuilder, Target};

/// More UV or colour sets than any engine loads.
const MAX_SETS: usize = 16;

/// Vertex attributes as floats. Each list is as long as `positions`, except that normals and tangents may be empty.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Vertices {
    pub positions: Vec<[f32; 3]>,
    pub normals: Vec<[f32; 3]>,
    pub tangents: Vec<[f32; 4]>,
    pub uv_sets: Vec<Vec<[f32; 2]>>,
    pub color_sets: Vec<Vec<[f32; 4]>>,
    /// These are written, but not read.
    pub custom: Vec<Custom>,
}

/// An attribute that glTF does not define.
#[derive(Debug, Clone, PartialEq)]
pub struct Custom {
    pub name: String,
    /// From 1 to 4.
    pub components: usize,
    /// That many numbers for each vertex.
    pub values: Vec<f32>,
}

impl Vertices {
    /// The vertices with these numbers, without any custom attributes.
    #[must_use]
    pub fn picked(&self, numbers: &[u32]) -> Self {
        fn pick<T: Copy>(list: &[T], numbers: &[u32]) -> Vec<T> {
            numbers.iter().filter_map(|&number| list.get(number as usize).copied()).collect()
        }
        Self {
            positions: pick(&self.positions, numbers),
            normals: pick(&self.normals, numbers),
            tangents: pick(&self.tangents, numbers),
            uv_sets: self.uv_sets.iter().map(|set| pick(set, numbers)).collect(),
            color_sets: self.color_sets.iter().map(|set| pick(set, numbers)).collect(),
            custom: Vec::new(),
        }
    }
}

impl Document<'_> {
    /// Reads an attribute, if the primitive has it, after checking that it has an element for every vertex.
    pub fn attribute<T>(
        &self,
        primitive: &Primitive,
        name: &str,
        read: impl FnOnce(Whole) -> Result<T>,
    ) -> Result<Option<T>> {
        let Some(&accessor) = primitive.attributes.get(name) else { return Ok(None) };
        self.expect_vertex_count(primitive, accessor).and_then(|()| read(accessor)).map(Some).at(name)
    }

    pub fn expect_vertex_count(&self, primitive: &Primitive, accessor: Whole) -> Result<()> {
        let (count, vertices) = (self.count(accessor)?, self.vertex_count(primitive)?);
        if count == vertices {
            return Ok(());
        }
        Err(Error::malformed(format!(
            "accessors[{accessor}] has a count of {count}, but there are {vertices} vertices"
        )))
    }

    pub fn vertex_count(&self, primitive: &Primitive) -> Result<usize> {
        primitive.attributes.get("POSITION").map_or(Ok(0), |&accessor| self.count(accessor))
    }

    pub fn vertices(&self, primitive: &Primitive) -> Result<Vertices> {
        Ok(Vertices {
            positions: self.attribute(primitive, "POSITION", |index| self.vectors(index))?.unwrap_or_default(),
            normals: self.attribute(primitive, "NORMAL", |index| self.vectors(index))?.unwrap_or_default(),
            tangents: self.attribute(primitive, "TANGENT", |index| self.vectors(index))?.unwrap_or_default(),
            uv_sets: self.sets(primitive, "TEXCOORD_", [0.0; 2], |index| self.vectors(index))?,
            color_sets: self.sets(primitive, "COLOR_", [1.0; 4], |index| self.colors(index))?,
            custom: Vec::new(),
        })
    }

    /// Numbered attributes. A gap in the numbers is filled, so that each set keeps its own.
    fn sets<T: Clone>(
        &self,
        primitive: &Primitive,
        prefix: &str,
        neutral: T,
        read: impl Fn(Whole) -> Result<Vec<T>>,
    ) -> Result<Vec<Vec<T>>> {
        let numbers = primitive.attributes.keys().filter_map(|name| name.strip_prefix(prefix)?.parse::<usize>().ok());
        let Some(last) = numbers.max() else { return Ok(Vec::new()) };
        if last >= MAX_SETS {
            let cause = format!("{prefix}{last} is past the limit of {MAX_SETS} sets");
            return Err(Error::new(cause, "remove the unused sets"));
        }
        let count = self.vertex_count(primitive)?;
        (0..=last)
            .map(|set| match self.attribute(primitive, &format!("{prefix}{set}"), &read)? {
                Some(values) => Ok(values),
                None => self.charge((count * size_of::<T>()) as u64).map(|()| vec![neutral.clone(); count]),
            })
            .collect()
    }

    /// An accessor of RGB or RGBA, as RGBA.
    pub fn colors(&self, index: Whole) -> Result<Vec<[f32; 4]>> {
        if self.width(index)? == 3 {
            return Ok(self.vectors(index)?.into_iter().map(|[r, g, b]| [r, g, b, 1.0]).collect());
        }
        self.vectors(index)
    }

    /// A primitive's triangles, with strips and fans unrolled. Points and lines give none.
    pub fn triangles(&self, primitive: &Primitive) -> Result<Vec<[u32; 3]>> {
        let vertices = self.vertex_count(primitive)?;
        let order = match primitive.indices {
            Some(accessor) => self.integers(accessor, 1).at("indices")?,
            None => self.charge((vertices as u64).saturating_mul(4)).map(|()| (0..vertices as u32).collect())?,
        };
        if let Some(index) = order.iter().find(|&&index| index as usize >= vertices) {
            return Err(Error::malformed(format!("vertex index {index} is past the {vertices} vertices")).at("indices"));
        }
        let steps = 0..order.len().saturating_sub(2);
        Ok(match primitive.mode.map_or(4, |mode| mode.0) {
            0..=3 => Vec::new(),
            4 => order.as_chunks().0.to_vec(),
            5 => steps.map(|k| [order[k], order[k + 1 + k % 2], order[k + 2 - k % 2]]).collect(),
            6 => steps.map(|k| [order[k + 1], order[k + 2], order[0]]).collect(),
            mode => return Err(Error::malformed(format!("{mode} is not a primitive mode"))),
        })
    }
}

impl GlbBuilder {
    /// Stores the vertices and triangles, and gives the JSON of a primitive that draws them.
    pub fn primitive(&mut self, vertices: &Vertices, triangles: &[[u32; 3]], material: Option<usize>) -> Value {
        let mut attributes = json!({"POSITION": self.bounded_accessor(&vertices.positions, Target::Vertices)});
        if !vertices.normals.is_empty() {
            attributes["NORMAL"] = self.accessor(&vertices.normals, Target::Vertices).into();
        }
        if !vertices.tangents.is_empty() {
            attributes["TANGENT"] = self.accessor(&vertices.tangents, Target::Vertices).into();
        }
        for (set, uvs) in vertices.uv_sets.iter().enumerate() {
            attributes[format!("TEXCOORD_{set}")] = self.accessor(uvs, Target::Vertices).into();
        }
        for (set, colors) in vertices.color_sets.iter().enumerate() {
            attributes[format!("COLOR_{set}")] = self.accessor(colors, Target::Vertices).into();
        }
        for Custom { name, components, values } in &vertices.custom {
            let accessor = match components {
                1 => self.accessor(values.as_chunks::<1>().0, Target::Vertices),
                2 => self.accessor(values.as_chunks::<2>().0, Target::Vertices),
                3 => self.accessor(values.as_chunks::<3>().0, Target::Vertices),
                _ => self.accessor(values.as_chunks::<4>().0, Target::Vertices),
            };
            attributes[format!("_{}", name.to_uppercase())] = accessor.into();
        }
        let order = triangles.as_flattened();
        // The largest value of each type means "restart", so it cannot be an index.
        let indices = if vertices.positions.len() <= usize::from(u16::MAX) {
            self.accessor(&order.iter().map(|&index| [index as u16]).collect::<Vec<_>>(), Target::Indices)
        } else {
            self.accessor(order.as_chunks::<1>().0, Target::Indices)
        };
        let mut primitive = json!({"attributes": attributes, "indices": indices});
        if let Some(material) = material {
            primitive["material"] = material.into();
        }
        primitive
    }
}
