//! What a mode must do, so that the rest of a bake is the same for each.

use std::ops::Range;

use glam::{DVec3, Vec3};
use vatforge_core::{Finding, Result, Staging};
use vatforge_deform::{Deformer, Deviation, Palette, Span};
use vatforge_package::Layout;
use vatforge_package::manifest::{Attributes, Basis, Bones, Mode, Normals, Texture};
use vatforge_package::play::{FrameStream, Holds};
use vatforge_package::texture::Format;

use super::lightening::Lightening;
use crate::clips::PlannedClip;
use crate::plan::Plan;

/// One mode, made ready for one model. It holds what all of its formats and frame counts have in common.
pub(crate) trait Encoding: Send + Sync {
    /// Whether a search should offer it this format. It is never asked about one that belongs to another mode.
    fn takes(&self, _plan: &Plan<'_>, _format: Format) -> bool {
        true
    }

    /// What its textures would take on a GPU with this many frames, if they fit.
    fn gpu_bytes(&self, plan: &Plan<'_>, format: Format, frames: u64) -> Option<u64>;

    /// The most texels that a shader reads for one vertex. A [`Fitted`] mode gives the fewest that it can get by with.
    fn fetches(&self, plan: &Plan<'_>, format: Format) -> usize;

    /// For each clip, about the farthest that rounding to a format can move a point.
    fn rounding_bounds(&self, plan: &Plan<'_>, format: Format) -> Vec<f64>;

    /// Whether it has given up something that no format brings back.
    fn is_lossy(&self) -> bool {
        false
    }

    /// Plays frames at any rate, before any rounding.
    fn replay<'a>(&'a self, plan: &'a Plan<'a>) -> Box<dyn Replay + 'a>;

    /// Decides what is stored, and leaves each clip with its range and bounds. `is_retimed` says that the plan has other
    /// frames than those that this encoding was made ready for.
    fn encode(&self, plan: &mut Plan<'_>, format: Format, is_retimed: bool) -> Result<Box<dyn Encoded>>;

    /// Gives a mode that has no formats to choose from, and fits itself to an error instead.
    fn fitted(&self) -> Option<&dyn Fitted> {
        None
    }
}

pub(crate) trait Fitted {
    /// Encodes a plan whose frames have been surveyed, unless that cannot be done within the aim.
    fn fit(&self, plan: &mut Plan<'_>, aim: Aim) -> Result<Option<Box<dyn Encoded>>>;
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Aim {
    /// How far the stored frames may put a point from the source.
    pub metres: f64,
    pub most_bytes: u64,
}

/// One mode in one format, with its frames chosen. Every method takes the plan that it was encoded for.
pub(crate) trait Encoded: Send + Sync {
    /// The manifest's entries for a package of this name.
    fn storage(&self, plan: &Plan<'_>, name: &str) -> Storage;

    /// Every point as the static mesh has it.
    fn shape<'a>(&'a self, plan: &'a Plan<'_>) -> Span<'a>;

    fn index_uv(&self, point: u32) -> [f32; 2];

    /// The point of a node's space that moves in a straight line between frames, as the mesh around it does.
    fn anchor(&self, _plan: &Plan<'_>, _node: usize) -> DVec3 {
        DVec3::ZERO
    }

    /// The worst errors on the stored frames. It gives nothing, and stops early, once one is over the tolerance.
    fn measure(&self, plan: &Plan<'_>, tolerance: Tolerance) -> Result<Option<FrameErrors>>;

    /// Whether the stored frames are within the tolerance, if the mode can tell with less work than measuring takes.
    /// Such a mode measures as it writes.
    fn passes_quickly(&self, _plan: &Plan<'_>, _tolerance: Tolerance) -> Result<Option<bool>> {
        Ok(None)
    }

    /// Whether the user has accepted whatever this does to the normals.
    fn has_excused_normals(&self) -> bool {
        false
    }

    /// Plays the frames as they will be written, for measuring the moments between them.
    fn replay<'a>(&'a self, plan: &'a Plan<'a>) -> Box<dyn Replay + 'a>;

    /// Gives a player one texture's texels, as it would read them from the file.
    fn stream<'a>(&'a self, plan: &'a Plan<'a>, holds: Holds) -> Box<dyn FrameStream + 'a>;

    /// Writes the files that [`Self::storage`] names, and gives the worst errors if it measured them on the way.
    fn write(&self, plan: &Plan<'_>, name: &str, staging: &mut Staging) -> Result<Option<FrameErrors>>;

    /// Gives a mode that can play several meshes from one texture.
    fn shareable(&self) -> Option<&dyn Shareable> {
        None
    }

    /// Gives a mode whose LODs can play their vertices with less work.
    fn lightening(&self) -> Option<&dyn Lightening> {
        None
    }

    /// Says what was given up to store the model in this way, and what that cost.
    fn findings(&self, _worst: Deviation) -> Vec<Finding> {
        Vec::new()
    }

    /// Explains an error on the stored frames that is over the limit.
    fn blame(&self, plan: &Plan<'_>) -> Blame;
}

/// The encoding of a cast's ensemble, which is all of its members as one model. `cast` is the stem of the shared files.
pub(crate) trait Shareable {
    /// Writes the textures that every member names.
    fn write_shared(&self, ensemble: &Plan<'_>, cast: &str, staging: &mut Staging) -> Result<()>;

    /// Gives one member's plan the ensemble's frames, and encodes it. The result writes only what is the member's own.
    fn member(&self, ensemble: &Plan<'_>, cast: &str, plan: &mut Plan<'_>) -> Result<Box<dyn Encoded>>;
}

/// One thread's means of blending two frames as a shader would, and holding the result against the source.
pub(crate) trait Replay {
    /// Whether points move in straight lines from frame to frame.
    fn blends_straight(&self) -> bool;

    /// The most that a clip's points can be off beyond what [`Self::blend`] bounds, as by their rounding.
    fn noise(&self, planned: &PlannedClip) -> f32;

    /// Takes a clip's `k`th stored frame into slot 0 or 1.
    fn load(&mut self, slot: usize, planned: &PlannedClip, k: u32) -> Result<()>;

    fn swap_slots(&mut self);

    /// Blends the two slots, and bounds how far each of the plan's groups of points is from the source's pose.
    fn blend(&mut self, share: f32, source: &Palette, bounds: &mut Vec<f32>);

    /// How far one group of the blend is from the pose that `source` has.
    fn miss(&mut self, planned: &PlannedClip, points: Range<usize>, source: &mut Deformer<'_>) -> f32;

    /// Where the blend has a point of a group whose miss has been asked for.
    fn position(&self, planned: &PlannedClip, point: usize) -> Vec3;
}

/// The worst errors on the stored frames.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct FrameErrors {
    pub worst: Deviation,
    /// The frame of the texture that has the worst position.
    pub frame: u32,
}

impl FrameErrors {
    pub fn of_position(position: f32, frame: u32) -> Self {
        Self { worst: Deviation { position, ..Deviation::default() }, frame }
    }

    /// Between equals the earlier frame wins, so the result does not depend on the order of the threads.
    pub fn with(self, other: Self) -> Self {
        let is_worse = (other.worst.position, self.frame) > (self.worst.position, other.frame);
        Self { worst: self.worst.worst(other.worst), frame: if is_worse { other.frame } else { self.frame } }
    }
}

/// How far the stored frames may be from the source.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Tolerance {
    pub metres: f64,
    pub normal_degrees: f32,
}

impl Tolerance {
    pub const ANY: Self = Self { metres: f64::INFINITY, normal_degrees: f32::INFINITY };

    pub fn allows(self, worst: Deviation, has_excused_normals: bool) -> bool {
        let turn = worst.normal_degrees.max(worst.tangent_degrees);
        f64::from(worst.position) <= self.metres && (has_excused_normals || turn <= self.normal_degrees)
    }
}

/// The manifest's entries that depend on the mode.
#[derive(Debug)]
pub(crate) struct Storage {
    pub mode: Mode,
    pub layout: Layout,
    pub position: Texture,
    pub normal: Option<Normals>,
    pub tangent: Option<Texture>,
    pub color: Option<Texture>,
    pub attributes: Option<Attributes>,
    pub bones: Option<Bones>,
    pub basis: Option<Basis>,
    pub still_points: Vec<u32>,
    pub has_paired_directions: bool,
}

impl Storage {
    /// For a mode that has nothing but one texture.
    pub fn new(mode: Mode, layout: Layout, position: Texture) -> Self {
        Self {
            mode,
            layout,
            position,
            normal: None,
            tangent: None,
            color: None,
            attributes: None,
            bones: None,
            basis: None,
            still_points: Vec::new(),
            has_paired_directions: false,
        }
    }
}

/// Why the stored frames are too far from the source.
pub(crate) struct Blame {
    pub culprit: String,
    pub cure: &'static str,
    /// Whether the user chose the culprit.
    pub was_asked_for: bool,
}

impl Blame {
    /// Blames the format if the user or a budget chose it, and otherwise gives the mode's own explanation.
    pub fn format_or(plan: &Plan<'_>, format: Format, culprit: String, cure: &'static str) -> Self {
        let search = &plan.settings.search;
        if search.is_format_stated {
            Self { culprit: format.to_string(), cure: "use --position-format auto", was_asked_for: true }
        } else if search.budget.is_some() {
            Self { culprit: format.to_string(), cure: "raise --budget", was_asked_for: false }
        } else {
            Self { culprit, cure, was_asked_for: false }
        }
    }
}
