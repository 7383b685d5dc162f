//! Normals, UVs, colours and named values, each stored once per shape, face, point or corner.

use vatforge_core::Result;

use crate::ogawa::damaged;
use crate::{Compound, Metadata, Property};

/// What an attribute has a value for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    Shape,
    Face,
    Point,
    Corner,
}

#[derive(Debug, Clone)]
pub struct Attribute {
    pub metadata: Metadata,
    values: Property,
    /// With these, `values` is a table that they pick from.
    indices: Option<Property>,
}

impl Attribute {
    pub(crate) fn find(parent: &Compound, name: &str) -> Result<Option<Self>> {
        let Some((_, metadata)) = parent.members().find(|member| member.0 == name) else { return Ok(None) };
        let (values, indices) = match parent.compound(name)? {
            Some(indexed) => (indexed.property(".vals")?, indexed.property(".indices")?),
            None => (parent.property(name)?, None),
        };
        Ok(values.map(|values| Self { metadata: metadata.clone(), values, indices }))
    }

    /// Some exporters leave the scope out, or name one that the number of values does not fit.
    pub fn stated_scope(&self) -> Option<Scope> {
        match self.metadata.get("geoScope")? {
            "con" => Some(Scope::Shape),
            "uni" => Some(Scope::Face),
            "var" | "vtx" => Some(Scope::Point),
            "fvr" => Some(Scope::Corner),
            _ => None,
        }
    }

    pub fn is_text(&self) -> bool {
        self.values.is_text()
    }

    /// The numbers in one value.
    pub fn width(&self) -> usize {
        let repeats = self.metadata.get("arrayExtent").and_then(|count| count.parse::<u8>().ok());
        self.values.extent() * usize::from(repeats.unwrap_or(1).max(1))
    }

    /// Each sample's time in seconds.
    pub fn times(&self) -> Result<Vec<f64>> {
        let longer = self.indices.as_ref().filter(|indices| indices.sample_count() > self.values.sample_count());
        longer.unwrap_or(&self.values).times()
    }

    /// The first sample, and each that may differ from the one before it.
    pub fn changes(&self) -> Vec<usize> {
        let mut samples: Vec<_> =
            self.values.changes().chain(self.indices.iter().flat_map(Property::changes)).collect();
        samples.sort_unstable();
        samples.dedup();
        samples
    }

    /// The values in a sample of numbers, found without reading them.
    pub fn count(&self, sample: usize) -> Result<usize> {
        match &self.indices {
            Some(indices) => indices.count(sample),
            None => Ok(self.values.count(sample)?.saturating_mul(self.values.extent()) / self.width()),
        }
    }

    /// Three numbers of each value, from the `first` on. Those that it lacks are zero. A colour in bytes runs to 1.
    pub fn triples(&self, sample: usize, first: usize) -> Result<Vec<[f32; 3]>> {
        let is_color = matches!(self.metadata.get("interpretation"), Some("rgb" | "rgba"));
        let full = if is_color && self.values.is_bytes() { 255.0 } else { 1.0 };
        if first == 0 && full == 1.0 && self.values.extent() == 3 && self.width() == 3 {
            return self.picked(self.values.vectors(sample)?, sample);
        }
        let triple = |value: &[f32]| std::array::from_fn(|part| value.get(first + part).map_or(0.0, |it| it / full));
        self.picked(self.values.floats(sample)?.chunks_exact(self.width()).map(triple).collect(), sample)
    }

    /// The distinct texts of a sample, and which of them each element has.
    pub fn strings(&self, sample: usize) -> Result<(Vec<String>, Vec<u32>)> {
        let table = self.values.strings(sample)?;
        let picks = self.picked((0..table.len() as u32).collect(), sample)?;
        Ok((table, picks))
    }

    fn picked<T: Copy>(&self, table: Vec<T>, sample: usize) -> Result<Vec<T>> {
        let Some(indices) = &self.indices else { return Ok(table) };
        let missing = |index: u32| damaged(format!("it names value {} of {}", index.cast_signed(), table.len()));
        let pick = |index: u32| table.get(index as usize).copied().ok_or_else(|| missing(index));
        indices.indices(sample)?.into_iter().map(pick).collect()
    }
}
