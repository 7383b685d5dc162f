//! What the user says of a cache, where its format does not.

use std::num::NonZero;
use std::path::PathBuf;

use glam::{DAffine3, DMat3, DVec3};
use vatforge_core::{Finding, Rule};

use crate::simulation::Kind;

pub(super) const Z_UP_TO_Y_UP: DMat3 = DMat3::from_cols(DVec3::X, DVec3::NEG_Z, DVec3::Y);

/// What cache formats leave unsaid. The rates and the unit must be positive and finite.
#[derive(Debug, Clone, PartialEq)]
pub struct CacheOptions {
    /// Caches to play on the model, a clip each.
    pub files: Vec<PathBuf>,
    /// Stored frames a second, whatever the file says.
    pub fps: Option<f64>,
    /// The rate for files that have none.
    pub default_fps: f64,
    /// Metres in one of the cache's units.
    pub unit: Option<f64>,
    pub up: UpAxis,
    /// The most threads to parse with.
    pub threads: Option<NonZero<usize>>,
    pub reading: Reading,
    /// The name or index of the glTF scene to read, in place of the default one.
    pub scene: Option<String>,
    /// The globs that choose among a simulation's objects, which has no parts to choose from afterwards.
    pub include: Vec<String>,
    pub exclude: Vec<String>,
    /// The point attributes to carry to the material.
    pub attributes: Vec<String>,
}

/// What a source is read as.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reading {
    /// Meshes that keep their faces.
    Fixed,
    /// The same from one file alone, even if it is numbered like a frame.
    Alone,
    /// Meshes that keep their faces, or else the simulation that it turns out to be.
    Any,
    As(Kind),
}

impl Default for CacheOptions {
    fn default() -> Self {
        Self {
            files: Vec::new(),
            fps: None,
            default_fps: 30.0,
            unit: None,
            up: UpAxis::Auto,
            threads: None,
            reading: Reading::Fixed,
            scene: None,
            include: Vec::new(),
            exclude: Vec::new(),
            attributes: Vec::new(),
        }
    }
}

vatforge_core::choice! {
    /// Which way is up in a simulation cache.
    #[derive(Default)]
    #[non_exhaustive]
    UpAxis {
        /// What the file says, or what fits the mesh, or else Y.
        #[default]
        Auto,
        /// As in Houdini and Maya.
        #[serde(alias = "Y")]
        Y,
        /// As in Blender and 3ds Max.
        #[serde(alias = "Z")]
        Z,
    }
}

impl UpAxis {
    pub(super) fn to_y_up(self) -> DMat3 {
        if self == Self::Z { Z_UP_TO_Y_UP } else { DMat3::IDENTITY }
    }
}

impl CacheOptions {
    /// Whether a numbered file stands for its sequence. With a cache to play, it is only the mesh.
    pub(super) fn reads_sequences(&self) -> bool {
        self.files.is_empty() && self.reading != Reading::Alone
    }

    /// Gives the transform from a file's space to glTF's. The options win over what the file says.
    pub(super) fn to_gltf_space(&self, unit: f64, up: UpAxis) -> DAffine3 {
        let up = if self.up == UpAxis::Auto { up } else { self.up };
        DAffine3::from_mat3(up.to_y_up() * self.unit.unwrap_or(unit))
    }

    /// The rate for a file that counts in frames, with a note if nobody chose it.
    pub(super) fn frame_rate(&self, name: &str, notes: &mut Vec<Finding>) -> f64 {
        self.fps.unwrap_or_else(|| {
            let message = format!("{name} has no frame rate, so it plays at {} frames a second", self.default_fps);
            notes.push(Finding::new(
                Rule::CacheAssumption,
                1,
                message,
                "give the rate of the simulation with --cache-fps",
            ));
            self.default_fps
        })
    }
}
