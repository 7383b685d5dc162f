//! Decides each clip's speed over the ground.

use glam::DVec2;

use super::root::Root;

/// Extracted travel below this share of the feet's speed is only the sway or the drift of a walk on the spot.
const DRIFT: f64 = 0.5;

/// Where a clip's speed comes from.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(super) struct Speeds {
    /// What the user said.
    pub stated: Option<f64>,
    /// That of the root, when root motion is extracted.
    pub of_root: Option<f64>,
    /// That of the planted feet, when the clip walks on the spot.
    pub of_feet: Option<f64>,
}

impl Speeds {
    /// `ground` is the velocity of the ground under the source's feet, if they walk on the spot.
    pub fn measure(&mut self, root: Option<&Root>, ground: Option<DVec2>) {
        // To a micrometre a second, so that rounding in the source is no travel.
        self.of_root = root.map(|root| (root.speed() * 1e6).round() / 1e6).or(self.of_root);
        let ground = ground.filter(|ground| self.of_root.unwrap_or_default() < DRIFT * ground.length());
        let drift = root.map_or(DVec2::ZERO, Root::mean_velocity);
        self.of_feet = ground.map(|ground| (ground.distance(drift) * 1e4).round() / 1e4);
    }

    pub fn chosen(self) -> Option<f64> {
        self.stated.or(self.of_feet).or(self.of_root)
    }
}
