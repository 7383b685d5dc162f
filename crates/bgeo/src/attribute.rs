//! Named values on vertices, points, primitives or a whole detail.

use std::sync::Arc;

use vatforge_core::Result;

use crate::pages;
use crate::value::{Number, Value, damaged};

/// A 4 by 4 matrix is the widest value that means anything here.
const MAX_SIZE: usize = 16;

/// What an attribute has a value for. Where a name is used twice, Houdini takes the earlier of these.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Owner {
    /// One corner of one primitive.
    Vertex,
    Point,
    Primitive,
    Detail,
}

#[derive(Debug, Clone)]
pub struct Numbers<T> {
    pub owner: Owner,
    /// The numbers in one value, at least one.
    pub size: usize,
    pub values: Vec<T>,
}

impl<T> Numbers<T> {
    pub fn get(&self, element: usize) -> &[T] {
        &self.values[element * self.size..][..self.size]
    }
}

impl Numbers<f32> {
    /// The first three numbers of a value, with zero for those that it lacks.
    pub fn triple(&self, element: usize) -> [f32; 3] {
        let value = self.get(element);
        std::array::from_fn(|part| value.get(part).copied().unwrap_or(0.0))
    }
}

#[derive(Debug, Clone)]
pub struct Strings {
    pub owner: Owner,
    table: Vec<Arc<str>>,
    indices: Numbers<u32>,
}

impl Strings {
    /// Empty text counts as none.
    pub fn get(&self, element: usize) -> Option<&Arc<str>> {
        self.table.get(self.indices.get(element)[0] as usize).filter(|text| !text.is_empty())
    }
}

/// An attribute that has not been decoded. A simulation leaves dozens that nothing asks for.
#[derive(Debug)]
pub(crate) struct Stored {
    pub owner: Owner,
    pub count: usize,
    pub header: Value,
    pub body: Value,
}

impl Stored {
    pub fn is(&self, name: &str, kind: &str) -> bool {
        let field = |key| self.header.get(key).and_then(Value::text);
        field("name") == Some(name) && field("type") == Some(kind)
    }

    pub fn numbers<T: Number>(&self, key: &str) -> Result<Numbers<T>> {
        let size = self.body.required("size")?.count()?;
        if !(1..=MAX_SIZE).contains(&size) {
            return Err(damaged(format!("its values have {size} numbers each")));
        }
        let values =
            if self.count == 0 { Vec::new() } else { pages::decode(self.body.required(key)?, size, self.count)? };
        Ok(Numbers { owner: self.owner, size, values })
    }

    pub fn strings(&self) -> Result<Strings> {
        let text = |item: &Value| if let Value::Text(text) = item { text.clone() } else { Arc::default() };
        let table = self.body.get("strings").map_or(&[][..], Value::items).iter().map(text).collect();
        Ok(Strings { owner: self.owner, table, indices: self.numbers("indices")? })
    }
}
