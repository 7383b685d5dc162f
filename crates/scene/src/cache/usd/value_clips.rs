//! In USD, value clips beat the default values of the layers below the one that names them, which is where a stitched
//! stage keeps its rest shape. `openusd` lets those defaults win, so they are taken out of its copy of the layer.

use openusd::sdf::{self, Value};
use openusd::usd::{Prim, Stage};
use vatforge_core::Result;

use super::errors::unreadable;
use super::values::Sampled;

const DEFAULT: &str = "default";

/// The strongest layer that names clips on this prim.
pub(super) fn naming_layer(prim: &Prim) -> Result<Option<String>> {
    let mut specs = prim.prim_stack().map_err(unreadable)?.into_iter();
    Ok(specs.find(|(layer, path)| field(prim.stage(), layer, path, "clips").is_some()).map(|(layer, _)| layer))
}

pub(super) fn uncover_motion(prim: &Prim, naming_layer: &str) -> Result<()> {
    let stage = prim.stage();
    let below: Vec<String> =
        stage.layer_stack().into_iter().skip_while(|layer| layer != naming_layer).skip(1).collect();
    let names = prim.property_names().map_err(unreadable)?;
    for name in names.iter().map(|name| name.as_str()).filter(|name| *name == "points" || name.starts_with("xformOp:"))
    {
        let specs = prim.attribute(name).property_stack().map_err(unreadable)?;
        let weaker = specs.iter().filter(|(layer, _)| below.contains(layer));
        let defaults: Vec<_> =
            weaker.filter_map(|(layer, path)| Some((layer, path, field(stage, layer, path, DEFAULT)?))).collect();
        for (layer, path, _) in &defaults {
            set_default(stage, layer, path, None)?;
        }
        if !defaults.is_empty() && Sampled::new(prim, name)?.times.is_empty() {
            defaults.into_iter().try_for_each(|(layer, path, value)| set_default(stage, layer, path, Some(value)))?;
        }
    }
    Ok(())
}

fn field(stage: &Stage, layer: &str, path: &sdf::Path, name: &str) -> Option<Value> {
    let layer = stage.layer(layer)?;
    layer.data().try_field(path, name).ok()?.map(|value| value.into_owned())
}

fn set_default(stage: &Stage, layer: &str, path: &sdf::Path, value: Option<Value>) -> Result<()> {
    let Some(mut layer) = stage.layer_mut(layer) else { return Ok(()) };
    let edited = layer.edit(|edit| {
        match value {
            Some(value) => edit.data_mut().set_field(path, DEFAULT, value),
            None => edit.data_mut().erase_field(path, DEFAULT),
        }
        Ok(())
    });
    edited.map(drop).map_err(unreadable)
}
