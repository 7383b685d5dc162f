//! Normals, UVs and colours, each stored once per mesh, face, point or corner.

use openusd::sdf::Value;
use openusd::usd::Prim;
use vatforge_core::{Context, Error, Result};

use super::arrays::Arrays;
use super::errors::unreadable;
use super::values::Sampled;

/// One corner's face, point and own number; or how many there are of each.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub face: usize,
    pub point: usize,
    pub corner: usize,
}

pub(super) struct Primvar {
    values: Vec<[f32; 3]>,
    index: fn(Place) -> usize,
}

impl Primvar {
    /// One of another type or with too few values is left out, as renderers do.
    pub fn read(prim: &Prim, arrays: &Arrays, name: &str, time: f64, counts: Place) -> Result<Option<Self>> {
        let Ok(Some(mut values)) = arrays.vectors(&Sampled::new(prim, name)?, time) else { return Ok(None) };
        if let Some(order) =
            arrays.constant_indices(prim, &format!("{name}:indices"))?.filter(|order| !order.is_empty())
        {
            let picked = order.iter().map(|&index| values.get(index as usize).copied()).collect::<Option<_>>();
            values = picked.ok_or_else(|| Error::malformed("an index is out of range")).at(name)?;
        }
        let interpolation = prim.attribute(name).get_metadata::<Value>("interpolation").map_err(unreadable)?;
        let usual = if name == "normals" { "vertex" } else { "constant" };
        let (index, needed): (fn(Place) -> usize, _) =
            match interpolation.as_ref().and_then(Value::as_str).unwrap_or(usual) {
                "uniform" => (|place| place.face, counts.face),
                "vertex" | "varying" => (|place| place.point, counts.point),
                "faceVarying" => (|place| place.corner, counts.corner),
                _ => (|_| 0, 1),
            };
        Ok((values.len() >= needed).then_some(Self { values, index }))
    }

    pub fn at(&self, place: Place) -> [f32; 3] {
        self.values[(self.index)(place)]
    }
}

/// `st` by convention, or else whatever is named or typed like a UV set.
pub(super) fn uv_name(prim: &Prim) -> Result<Option<String>> {
    let names = prim.property_names().map_err(unreadable)?;
    let primvars = || names.iter().map(|name| name.as_str()).filter(|name| name.starts_with("primvars:"));
    let usual = ["primvars:st", "primvars:uv", "primvars:st0", "primvars:UVMap", "primvars:map1"];
    let is_typed = |name: &&str| {
        prim.attribute(*name).type_name().ok().flatten().is_some_and(|kind| kind.as_str().starts_with("texCoord"))
    };
    let found = usual.into_iter().find(|wanted| primvars().any(|name| name == *wanted));
    Ok(found.or_else(|| primvars().find(is_typed)).map(str::to_owned))
}
