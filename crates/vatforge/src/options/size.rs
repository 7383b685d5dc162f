//! What the options leave for a bake to choose.

use super::{BakeOptions, Fps, Mode};

const DEFAULT_FPS: f64 = 30.0;

impl BakeOptions {
    /// A budget frees whatever the user did not fix.
    pub(crate) fn wanted_mode(&self) -> Mode {
        self.mode.unwrap_or(if self.budget.is_some() { Mode::Auto } else { Mode::Soft })
    }

    /// Whether clips may have fewer frames than [`Self::frame_rate`] gives them.
    pub(crate) fn thins_frames(&self) -> bool {
        self.fps.map_or(self.budget.is_some(), |fps| fps == Fps::Auto)
    }

    /// Whether the error limit holds between frames too. The default one is far finer than 30 fps blends, so under a budget
    /// it would forbid dropping any frame.
    pub(crate) fn limits_blending(&self) -> bool {
        self.thins_frames() && (self.budget.is_none() || self.max_error.is_some())
    }

    /// The rate of every clip, or the highest when frames are thinned.
    pub(crate) fn frame_rate(&self) -> f64 {
        match self.fps {
            Some(Fps::Fixed(rate)) => rate,
            _ => self.max_fps.unwrap_or(DEFAULT_FPS),
        }
    }

    /// The flag that sets [`Self::frame_rate`].
    pub(crate) fn rate_flag(&self) -> &'static str {
        if self.thins_frames() { "max-fps" } else { "fps" }
    }
}
