//! Normals, UVs and colours, each stored once per mesh, face, point or corner.

use vatforge_core::{Context, Error, Result};

use super::attribute::Attribute;
use super::clock::merged;
use super::errors::unreadable;
use super::prim::Prim;
use super::values::Typed;
use crate::limits;

/// One corner's face, point and own number; or how many there are of each.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub face: usize,
    pub point: usize,
    pub corner: usize,
}

/// What a primvar has one value for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Scope {
    Whole,
    Face,
    Point,
    Corner,
}

impl Scope {
    pub fn index(self, place: Place) -> usize {
        match self {
            Self::Whole => 0,
            Self::Face => place.face,
            Self::Point => place.point,
            Self::Corner => place.corner,
        }
    }
}

pub(super) struct Primvar {
    name: String,
    values: Attribute,
    indices: Attribute,
    pub scope: Scope,
}

impl Primvar {
    /// Nothing if it has no value of this type, since renderers leave such a one out.
    pub fn own<T>(prim: &Prim, name: &str) -> Result<Option<Self>>
    where
        Vec<T>: Typed,
    {
        let values = prim.attribute(name)?;
        if !values.first::<Vec<T>>().is_ok_and(|first| first.is_some() || values.is_keyed()) {
            return Ok(None);
        }
        let usual = if name == "normals" { "vertex" } else { "constant" };
        let scope = match prim.metadata::<String>(name, "interpolation")?.as_deref().unwrap_or(usual) {
            "uniform" => Scope::Face,
            "vertex" | "varying" => Scope::Point,
            "faceVarying" => Scope::Corner,
            _ => Scope::Whole,
        };
        Ok(Some(Self { name: name.to_owned(), values, indices: prim.attribute(&format!("{name}:indices"))?, scope }))
    }

    /// The prim's own, or else a constant one from above it.
    pub fn inherited<T>(prim: &Prim, name: &str) -> Result<Option<Self>>
    where
        Vec<T>: Typed,
    {
        for (height, prim) in prim.lineage().enumerate() {
            if let Some(found) = Self::own::<T>(prim, name)? {
                return Ok((height == 0 || found.scope == Scope::Whole).then_some(found));
            }
        }
        Ok(None)
    }

    pub fn times(&self) -> Vec<f64> {
        let keyed = [&self.values, &self.indices].into_iter().filter(|attribute| attribute.is_keyed());
        merged(keyed.flat_map(|attribute| attribute.times.clone()))
    }

    /// Its values in the order of its scope. Nothing if there are too few, since renderers leave such a one out.
    pub fn at<T: Copy>(&self, time: f64, counts: Place) -> Result<Option<Vec<T>>>
    where
        Vec<T>: Typed,
    {
        let values = picked(self.values.at(time)?.unwrap_or_default(), self.indices.at(time)?, 1).at(&self.name)?;
        Ok((values.len() >= self.scope.index(counts).max(1)).then_some(values))
    }
}

/// A constant primvar whose indices, if it has any, each pick `size` values.
pub(super) fn indexed<T: Copy + PartialEq>(prim: &Prim, name: &str, size: usize) -> Result<Vec<T>>
where
    Vec<T>: Typed,
{
    picked(prim.constant(name)?.unwrap_or_default(), prim.constant(&format!("{name}:indices"))?, size).at(name)
}

fn picked<T: Copy>(values: Vec<T>, indices: Option<Vec<u32>>, size: usize) -> Result<Vec<T>> {
    let Some(indices) = indices.filter(|indices| !indices.is_empty() && !values.is_empty()) else { return Ok(values) };
    limits::check(indices.len().saturating_mul(size), 4 * limits::DEFORMER_ENTRIES, "values")?;
    let mut all = Vec::with_capacity(indices.len());
    for index in indices {
        let element = values.chunks_exact(size).nth(index as usize);
        all.extend_from_slice(element.ok_or_else(|| Error::malformed("an index is out of range"))?);
    }
    Ok(all)
}

/// `st` by convention, or else whatever is named or typed like a UV set.
pub(super) fn uv_name(prim: &Prim) -> Result<Option<String>> {
    let names = prim.property_names()?;
    let primvars = || names.iter().filter(|name| name.starts_with("primvars:"));
    let usual = ["primvars:st", "primvars:uv", "primvars:st0", "primvars:UVMap", "primvars:map1"];
    if let Some(found) = usual.into_iter().find(|wanted| primvars().any(|name| name == wanted)) {
        return Ok(Some(found.to_owned()));
    }
    for name in primvars() {
        let kind = prim.in_library().attribute(name.as_str()).type_name().map_err(unreadable)?;
        if kind.is_some_and(|kind| kind.as_str().starts_with("texCoord")) {
            return Ok(Some(name.clone()));
        }
    }
    Ok(None)
}
