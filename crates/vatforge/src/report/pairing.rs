//! What a report says of how the joints of clip files were paired with the model's.

use serde::{Deserialize, Serialize};
use vatforge_scene::Scene;

/// How the joints of some clip files were paired with the model's.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct PairingInfo {
    /// The names of the files that were paired in this way.
    pub files: Vec<String>,
    /// Whether the rigs differ. If they do not, the clips were copied exactly.
    pub retargeted: bool,
    /// Each of the model's joints that follows one of the files'.
    pub joints: Vec<JointInfo>,
}

/// One of the model's joints, and the one that it follows.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct JointInfo {
    /// Its name in the model.
    pub model: String,
    /// The name of its twin in the clip files.
    pub clip: String,
    /// Its place in a humanoid, such as `leftUpperArm`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub role: Option<String>,
}

/// Files that were paired alike share an entry.
pub(super) fn pairings(scene: &Scene) -> Vec<PairingInfo> {
    let mut found: Vec<PairingInfo> = Vec::new();
    for pairing in &scene.pairings {
        let pairs = pairing.joints.iter().cloned();
        let joints: Vec<JointInfo> =
            pairs.map(|pair| JointInfo { model: pair.model, clip: pair.library, role: pair.role }).collect();
        let (file, retargeted) = (scene.sources[pairing.file].name.clone(), !pairing.errors.is_empty());
        match found.iter_mut().find(|known| known.retargeted == retargeted && known.joints == joints) {
            Some(known) => known.files.push(file),
            None => found.push(PairingInfo { files: vec![file], retargeted, joints }),
        }
    }
    found
}
