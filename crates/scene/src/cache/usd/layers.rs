//! The layers of a stage, and the places in them that speak of one prim.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use openusd::sdf::{self, AbstractData, LayerOffset, Value};
use openusd::usd::Stage;
use vatforge_core::Result;

use super::assets::Assets;
use super::clock::Clock;
use super::errors::unreadable;

pub(super) struct Layers {
    pub stage: Stage,
    pub assets: Assets,
    pub clock: Clock,
    /// The layers of value clips by their identifiers, which are no part of the stage. A missing one is `None`.
    clips: RefCell<HashMap<String, Option<Rc<dyn AbstractData>>>>,
}

/// One path in one layer.
#[derive(Clone)]
pub(super) struct Site {
    pub layer: String,
    pub path: sdf::Path,
    /// From the layer's time to the stage's.
    pub offset: LayerOffset,
}

impl Layers {
    pub fn new(stage: Stage, assets: Assets, clock: Clock) -> Self {
        Self { stage, assets, clock, clips: RefCell::default() }
    }

    /// Every site that may have an opinion on a prim, strongest first.
    pub fn sites(&self, prim: &sdf::Path) -> Result<Vec<Site>> {
        let index = self.stage.prim_index(prim.clone()).graph().map_err(unreadable)?;
        let mut sites = Vec::new();
        for node in index.all_nodes() {
            for (layer, within) in self.stage.node_layer_stack(node) {
                let offset = node.map_to_root().time_offset().concatenate(&within);
                let site = |layer| Site { layer, path: node.path().clone(), offset };
                sites.extend(self.stage.layer_identifier(layer).map(site));
            }
        }
        Ok(sites)
    }

    pub fn has_field(&self, layer: &str, path: &sdf::Path, name: &str) -> bool {
        self.stage.layer(layer).is_some_and(|layer| layer.data().has_field(path, name))
    }

    pub fn field(&self, layer: &str, path: &sdf::Path, name: &str) -> Result<Option<Value>> {
        self.stage.layer(layer).map_or(Ok(None), |layer| field(layer.data(), path, name))
    }

    /// The layer that `anchor` calls `name`, if it exists.
    pub fn clip(&self, name: &str, anchor: &str) -> Result<Option<Rc<dyn AbstractData>>> {
        let identifier = self.assets.locate(name, anchor);
        if let Some(known) = self.clips.borrow().get(&identifier) {
            return Ok(known.clone());
        }
        let layer = self.assets.read_layer(&identifier)?.map(Rc::from);
        self.clips.borrow_mut().insert(identifier, layer.clone());
        Ok(layer)
    }
}

pub(super) fn field(layer: &dyn AbstractData, path: &sdf::Path, name: &str) -> Result<Option<Value>> {
    Ok(layer.try_field(path, name).map_err(unreadable)?.map(|value| value.into_owned()))
}
