//! Primvars of any type of number, read as triples.

use vatforge_core::Result;

use crate::cache::attributes::check_width;
use crate::cache::sampled::Scope;
use crate::cache::transient::{Counts, Look, Values};
use crate::cache::usd::clock::OFF_FRAME;
use crate::cache::usd::errors::unreadable;
use crate::cache::usd::prim::Prim;
use crate::cache::usd::primvars::{self, Place, Primvar};
use crate::simulation::Snapshot;

const PREFIX: &str = "primvars:";

pub(in crate::cache::usd) struct Column {
    primvar: Primvar,
    pub components: usize,
}

/// The names of a prim's primvars, as `--attribute` takes them.
pub(super) fn numeric_primvars(prim: &Prim) -> Result<Vec<String>> {
    let mut names = Vec::new();
    for name in prim.property_names()? {
        let Some(short) = name.strip_prefix(PREFIX).filter(|short| !short.ends_with(":indices")) else { continue };
        names.extend(components(prim, &name)?.map(|_| short.to_owned()));
    }
    Ok(names)
}

/// How many numbers each element of an array has, by the name of its type.
fn components(prim: &Prim, name: &str) -> Result<Option<usize>> {
    let kind = prim.in_library().attribute(name).type_name().map_err(unreadable)?;
    Ok(kind.as_ref().and_then(|kind| match kind.as_str().strip_suffix("[]")? {
        "float" | "double" | "half" | "int" | "int64" => Some(1),
        other if other.starts_with("int") => None,
        other if other.starts_with("quat") => Some(4),
        other => other.chars().find_map(|letter| letter.to_digit(10)).map(|digit| digit as usize),
    }))
}

/// The time code of the sample that holds at another, since lists of different samples do not match.
pub(super) fn held(times: &[f64], code: f64) -> f64 {
    times.get(times.partition_point(|&own| own <= code + OFF_FRAME).saturating_sub(1)).copied().unwrap_or(code)
}

impl Column {
    /// Of the primvar or attribute with this full name, from the prim or from above it.
    pub fn open(prim: &Prim, name: &str, components: usize) -> Result<Option<Self>> {
        let found = if components == 1 {
            Primvar::inherited::<f32>(prim, name)
        } else {
            Primvar::inherited::<[f32; 3]>(prim, name)
        };
        Ok(found?.map(|primvar| Self { primvar, components }))
    }

    /// The first of some names that the prim has.
    pub(super) fn first_of(prim: &Prim, names: &[&str], components: usize) -> Result<Option<Self>> {
        names.iter().find_map(|name| Self::open(prim, name, components).transpose()).transpose()
    }

    /// One for each attribute that the user asked for.
    pub fn carried(prim: &Prim, attributes: &[String]) -> Result<Vec<Option<Self>>> {
        let known = if attributes.is_empty() { Vec::new() } else { numeric_primvars(prim)? };
        let open = |short: &String| {
            let name = format!("{PREFIX}{short}");
            let found = if known.contains(short) { components(prim, &name)? } else { None };
            found.map_or(Ok(None), |count| check_width(short, count).and_then(|()| Self::open(prim, &name, count)))
        };
        attributes.iter().map(open).collect()
    }

    pub fn times(&self) -> Vec<f64> {
        self.primvar.times()
    }

    pub fn at(&self, code: f64, counts: Counts, out: &mut Snapshot) -> Result<Option<Values>> {
        let any = Place { face: 0, point: 0, corner: 0 };
        let triples = if self.components == 1 {
            self.primvar.at::<f32>(code, any)?.into_iter().flatten().map(|value| [value, 0.0, 0.0]).collect()
        } else {
            self.primvar.at::<[f32; 3]>(code, any)?.unwrap_or_default()
        };
        let stated = match self.primvar.scope {
            primvars::Scope::Whole => Scope::Mesh,
            primvars::Scope::Face => Scope::Face,
            primvars::Scope::Point => Scope::Point,
            primvars::Scope::Corner => Scope::Corner,
        };
        Ok(counts.fit(Some(stated), triples, out))
    }
}

/// The columns that surfaces and particles both have.
pub(super) struct Shading {
    pub colors: Option<Column>,
    pub alphas: Option<Column>,
    pub velocities: Option<Column>,
    pub carried: Vec<Option<Column>>,
}

impl Shading {
    pub fn times(&self) -> impl Iterator<Item = f64> {
        [&self.colors, &self.alphas].into_iter().chain(&self.carried).flatten().flat_map(Column::times)
    }

    pub fn at(&self, code: f64, counts: Counts, out: &mut Snapshot) -> Result<Look> {
        let mut attributes = Vec::new();
        for column in &self.carried {
            attributes.push(column.as_ref().map(|column| column.components).zip(values(column, code, counts, out)?));
        }
        Ok(Look {
            velocities: values(&self.velocities, code, counts, out)?,
            colors: values(&self.colors, code, counts, out)?,
            alphas: values(&self.alphas, code, counts, out)?,
            attributes,
            ..Default::default()
        })
    }
}

pub(super) fn values(column: &Option<Column>, code: f64, counts: Counts, out: &mut Snapshot) -> Result<Option<Values>> {
    column.as_ref().map_or(Ok(None), |column| column.at(code, counts, out))
}
