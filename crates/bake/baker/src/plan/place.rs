//! Says where on the model, and when, something was measured.

use std::fmt;

use serde::{Deserialize, Serialize};
use vatforge_core::excerpt;

use super::frames::Plan;

/// One vertex of the source at one moment.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Place {
    /// The clip's name.
    pub clip: String,
    /// In seconds from the clip's start.
    pub time: f64,
    /// The name of the mesh node.
    pub part: String,
    /// The joint with the greatest weight, if the part is skinned.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub joint: Option<String>,
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "clip {} at {:.3} s, part {}", excerpt(&self.clip), self.time, excerpt(&self.part))?;
        self.joint.iter().try_for_each(|joint| write!(f, ", joint {}", excerpt(joint)))
    }
}

impl Plan<'_> {
    /// Names a point's part and joint, at a time in a clip.
    pub fn place(&self, clip: &str, time: f64, point: u32) -> Place {
        let model = &self.model;
        let scene = model.scene;
        let owner = model.parts.iter().find(|part| part.vertices.iter().any(|vertex| vertex.point == point));
        let part = &scene.parts[owner.unwrap_or(&model.parts[0]).part];
        let joint = || scene.node_label(model.rig.joints[model.strongest_joint(point as usize) as usize].node);
        Place { clip: clip.into(), time, part: scene.node_label(part.node), joint: part.skin.is_some().then(joint) }
    }
}
