//! The report of a run, and what it says about each asset.

use serde::{Deserialize, Serialize};
use vatforge_bake::{PartInfo, Place, TradeOff};
use vatforge_core::{Finding, Severity};
use vatforge_package::manifest::ModeChoice as Mode;

use super::jobs::{BuildState, ScatterInfo};
use super::pairing::PairingInfo;

/// The results of one run.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Report {
    /// There is one for each package or source.
    pub assets: Vec<Asset>,
}

impl Report {
    /// The severity of the worst finding.
    pub fn worst(&self) -> Option<Severity> {
        self.assets.iter().flat_map(|asset| &asset.findings).map(|finding| finding.severity).max()
    }
}

impl From<Asset> for Report {
    /// The members of a cast follow its first model, as assets of their own.
    fn from(mut asset: Asset) -> Self {
        let members = std::mem::take(&mut asset.cast);
        Self { assets: [asset].into_iter().chain(members).collect() }
    }
}

/// What is known about one package or source.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct Asset {
    /// The package's manifest, or the source that was inspected.
    pub path: String,
    /// What a build did with it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub build: Option<BuildState>,
    /// Which tool's export this is or came from, in words.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub export: Option<String>,
    /// What was found, the worst first.
    pub findings: Vec<Finding>,
    /// What the textures hold, or would hold.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mode: Option<Mode>,
    /// Findings that a waiver accepts, which fail nothing.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub waived: Vec<Waived>,
    /// Sizes and errors.
    pub metrics: Metrics,
    /// Where a check found the largest error on a frame.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub worst: Option<Place>,
    /// Where the largest error at any instant is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub worst_between_frames: Option<Place>,
    /// The textures that it has, or would have.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub textures: Vec<TextureInfo>,
    /// The clips, in the order of their indices.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub clips: Vec<ClipInfo>,
    /// The simplified meshes, the finest first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub lods: Vec<LodInfo>,
    /// The source's mesh nodes.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub parts: Vec<PartInfo>,
    /// What each instance can show or hide.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub switchable_parts: Vec<super::SwitchablePart>,
    /// The mesh nodes that an instance's tint spares.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub untinted: Vec<String>,
    /// How the joints of the clip files were paired with the model's.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub pairings: Vec<PairingInfo>,
    /// Ways to bake the source, the smallest first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub trade_offs: Vec<TradeOff>,
    /// What [`scatter`](crate::scatter()) placed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scatter: Option<ScatterInfo>,
    /// The further packages of a bake with [`cast`](crate::BakeOptions::cast), each with its own figures and findings.
    /// A [`Report`] lists them after this one instead.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[cfg_attr(feature = "schema", schemars(skip))]
    pub cast: Vec<Asset>,
}

/// A finding that was accepted.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Waived {
    /// The finding, as it would have been reported.
    #[serde(flatten)]
    pub finding: Finding,
    /// The reason that the waiver gives.
    pub reason: String,
}

macro_rules! metrics {
    ($($(#[$about:meta])* $name:ident: $kind:ty,)*) => {
        /// An asset's figures. Lengths are in metres, and one that was not measured is `None`.
        #[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
        #[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
        #[serde(default, rename_all = "camelCase")]
        #[non_exhaustive]
        pub struct Metrics {
            $($(#[$about])* #[serde(skip_serializing_if = "Option::is_none")] pub $name: Option<$kind>,)*
        }
    };
}

metrics! {
    /// The VAT textures as a GPU holds them, with RGB padded to RGBA.
    gpu_bytes: u64,
    /// The package's files together.
    file_bytes: u64,
    /// The farthest that a decoded position is from the source, on the stored frames.
    max_error: f64,
    /// The farthest that it is at any instant, on the frames or between them.
    max_error_between_frames: f64,
    /// The distance that 99% of all points on all frames are within. It may be overstated by a hundredth.
    p99_error: f64,
    /// The root of the mean square of their distances.
    rms_error: f64,
    /// The widest angle between a decoded normal and the source's.
    max_normal_degrees: f64,
    /// The widest angle between a decoded tangent and the source's.
    max_tangent_degrees: f64,
    /// What `max_error` is allowed to be.
    error_limit: f64,
    /// What `max_error_between_frames` is allowed to be.
    error_limit_between_frames: f64,
    /// The widest angle between a retargeted limb and its source's, before the feet are set down.
    retarget_limb_degrees: f64,
    /// The most that a retargeted foot is higher or lower than its source's, as a share of the model's height.
    retarget_foot_height: f64,
    /// The farthest that a retargeted foot slides while it is planted, as a share of the model's height.
    retarget_foot_slide: f64,
    /// The model's width, height and depth at rest.
    dimensions: [f64; 3],
    /// The longest diagonal of any one frame's bounding box.
    size: f64,
    /// How many vertices the static mesh has.
    vertices: usize,
    /// How many triangles the static mesh has.
    triangles: usize,
    /// Texels that one frame uses, or in fluid mode all of them together.
    points: usize,
    /// Points that exist only because of a hard edge or a tangent seam.
    splits: usize,
    /// Frames in the textures.
    frames: u64,
    /// How many joints the textures hold, in bone mode.
    joints: usize,
    /// The most texels that the shader reads for one vertex, apart from the clip table and outside a cross-fade.
    fetches_per_vertex: usize,
}

/// One VAT texture.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct TextureInfo {
    /// Its file names, beside the manifest.
    pub files: Vec<String>,
    /// Its format, such as `exr16`.
    pub format: String,
    /// Its width in texels.
    pub width: u32,
    /// Its height in texels.
    pub height: u32,
}

/// One clip.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct ClipInfo {
    /// Its name, which is distinct within its asset.
    pub name: String,
    /// Its length in seconds.
    pub duration: f64,
    /// How many evenly spaced frames it has. Each jump adds two more to the textures.
    pub frames: u32,
    /// The frames a second that it is stored at, unless it has only one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fps: Option<f64>,
    /// Whether it loops, if that is known.
    #[serde(rename = "loop", default, skip_serializing_if = "Option::is_none")]
    pub looping: Option<bool>,
    /// Its travel in metres a second, if root motion was extracted.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub speed: Option<f64>,
}

/// One simplified mesh.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct LodInfo {
    /// Its name, beside the manifest.
    pub file: String,
    /// How many triangles it keeps.
    pub triangles: usize,
    /// The farthest that its surface is from the full mesh's on any frame, in metres.
    pub error: f64,
    /// From how many metres away it is drawn.
    pub distance: f64,
    /// In bone mode, the most joints that one of its vertices follows.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub influences: Option<u32>,
}
