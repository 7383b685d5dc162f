//! What each part looks like: a colour and a relief for every spot on it.

use super::math::{cosine, ease, sine};
use glam::{DVec2, DVec3};

/// Paints the spot that has this position in the shape's space and this UV in its island.
pub type Brush = fn(DVec3, DVec2) -> Dab;

#[derive(Clone, Copy)]
pub struct Dab {
    /// sRGB, 0 to 255.
    pub color: DVec3,
    /// Metres above the surface.
    pub height: f64,
}

impl Dab {
    fn raised(self, by: f64) -> Self {
        Self { height: self.height + by, ..self }
    }

    /// Covers this with `top` where `inside`, a signed distance in metres, is positive.
    fn under(self, top: Dab, inside: f64) -> Self {
        self.mixed(top, ease(-0.002, 0.002, inside))
    }

    fn mixed(self, top: Dab, share: f64) -> Self {
        Self { color: self.color.lerp(top.color, share), height: self.height + (top.height - self.height) * share }
    }
}

const fn flat(red: f64, green: f64, blue: f64) -> Dab {
    Dab { color: DVec3::new(red, green, blue), height: 0.0 }
}

pub const SKIN: Dab = flat(236.0, 178.0, 138.0);
pub const BLUSH: Dab = flat(232.0, 138.0, 118.0);
pub const HAIR: Dab = flat(104.0, 56.0, 36.0);
pub const BRASS: Dab = flat(226.0, 172.0, 70.0);
pub const ORANGE: Dab = flat(238.0, 98.0, 52.0);
pub const GLOW: Dab = flat(255.0, 226.0, 150.0);
pub const IRON: Dab = flat(62.0, 68.0, 82.0);
pub const STEEL: Dab = flat(168.0, 178.0, 192.0);
pub const CREAM: Dab = flat(246.0, 236.0, 214.0);
const INK: Dab = flat(38.0, 28.0, 34.0);
const TEAL: Dab = flat(34.0, 148.0, 146.0);
const NAVY: Dab = flat(56.0, 72.0, 112.0);
const FELT: Dab = flat(206.0, 160.0, 96.0);
const LEATHER: Dab = flat(128.0, 78.0, 48.0);
const CANVAS: Dab = flat(226.0, 168.0, 62.0);

/// A row of rounded ridges, 0 in the grooves and 1 on top; `phase` counts ridges.
fn ridges(phase: f64) -> f64 {
    sine(phase / 2.0).abs()
}

fn disc(at: DVec3, x: f64, y: f64, radius: f64) -> f64 {
    if at.z > 0.0 { radius - at.truncate().distance(DVec2::new(x, y)) } else { -1.0 }
}

fn stripe(value: f64, middle: f64, reach: f64) -> f64 {
    reach - (value - middle).abs()
}

pub fn face(at: DVec3, uv: DVec2) -> Dab {
    let half = at.with_x(at.x.abs());
    let cheek = ease(0.0, 0.035, disc(half, 0.135, -0.06, 0.048));
    let grin = disc(at, 0.0, -0.066, 0.068).min(-0.094 + 3.0 * at.x * at.x - at.y);
    let brow = stripe(disc(half, 0.088, 0.005, 0.075), 0.0, 0.007).min(at.y - 0.07);
    // The hair comes down from a fringe at the front to the nape at the back.
    let hairline = 0.112 - 0.24 * ease(0.13, -0.08, at.z) - 0.02 * ridges(uv.x * 18.0);
    SKIN.mixed(BLUSH, cheek)
        .under(flat(122.0, 40.0, 44.0), grin)
        .under(CREAM, grin.min(at.y + 0.107 - 3.0 * at.x * at.x))
        .under(HAIR.raised(0.002), brow)
        .under(HAIR.raised(0.008 * ridges(uv.x * 18.0)), at.y - hairline)
}

pub fn eye(at: DVec3, _: DVec2) -> Dab {
    INK.under(CREAM, disc(at, 0.0, 0.017, 0.01))
}

pub fn hat(at: DVec3, _: DVec2) -> Dab {
    let radius = at.with_y(0.0).length();
    let stitching = 0.003 * ridges(radius / 0.032) * ease(0.215, 0.23, radius);
    let band = stripe(at.y, 0.04, 0.028).min(0.215 - radius);
    FELT.raised(stitching).under(LEATHER.raised(0.004), band)
}

/// A quilted vest with buttons and the pack's straps, over a belt and the seat of the shorts.
pub fn torso(at: DVec3, uv: DVec2) -> Dab {
    let (around, up) = (uv.x * 14.0, at.y / 0.085);
    let quilt = 0.007 * ridges(around + up).min(ridges(around - up));
    let buttons = [0.05, -0.02, -0.09].map(|y| disc(at, 0.0, y, 0.013));
    let placket = stripe(at.x, 0.0, 0.022).min(at.z);
    let buckle = stripe(at.x, 0.0, 0.034).min(stripe(at.y, -0.2, 0.028)).min(at.z);
    TEAL.raised(quilt)
        .under(TEAL.raised(0.006), placket)
        .under(BRASS.raised(0.011), buttons.into_iter().fold(-1.0, f64::max))
        .under(LEATHER.raised(0.009), stripe(at.x.abs(), 0.125, 0.017).min(at.y + 0.2))
        .under(NAVY, -0.2 - at.y)
        .under(LEATHER.raised(0.009), stripe(at.y, -0.2, 0.023))
        .under(BRASS.raised(0.013), buckle)
}

/// Pale cloth with dark buttons and a belt, so that a tint gives it any colour.
pub fn coat(at: DVec3, _: DVec2) -> Dab {
    let buttons = [0.05, -0.02, -0.09].map(|y| disc(at, 0.0, y, 0.015));
    CREAM.under(INK, buttons.into_iter().fold(-1.0, f64::max)).under(INK, stripe(at.y, -0.2, 0.023))
}

pub fn neckerchief(at: DVec3, uv: DVec2) -> Dab {
    ORANGE.raised(0.005 * cosine(uv.x * 7.0 + at.y * 25.0))
}

/// A cable-knit sleeve. Its ribs slant, so a wrong handedness shows on the mirrored arm.
pub fn arm(at: DVec3, uv: DVec2) -> Dab {
    CREAM
        .raised(0.005 * ridges(uv.x * 7.0 + at.y * 20.0))
        .under(ORANGE.raised(0.004), stripe(at.y, -0.075, 0.016))
        .under(TEAL.raised(0.003 * ridges(uv.x * 12.0)), -0.335 - at.y)
}

pub fn leg(at: DVec3, uv: DVec2) -> Dab {
    let ribs = 0.003 * ridges(uv.x * 12.0);
    let stripes = stripe(at.y, -0.365, 0.009).max(stripe(at.y, -0.398, 0.009));
    NAVY.raised(0.004 * ridges(at.y / 0.045).min(ease(-0.14, -0.16, at.y)))
        .under(SKIN, -0.204 - at.y)
        .under(CREAM.raised(ribs), -0.337 - at.y)
        .under(ORANGE.raised(ribs), stripes)
}

pub fn boot(at: DVec3, _: DVec2) -> Dab {
    let laces = stripe(at.x, 0.0, 0.028).min(at.z).min(at.y + 0.022).min(0.01 * (ridges(at.y / 0.02) - 0.6));
    LEATHER.under(CREAM.raised(0.003), laces).under(FELT.raised(0.003), -0.082 - at.y)
}

pub fn pack(at: DVec3, _: DVec2) -> Dab {
    let flap = at.y - 0.01 - 2.0 * at.x * at.x;
    let straps = stripe(at.x.abs(), 0.065, 0.013);
    CANVAS
        .under(ORANGE.raised(0.006), flap)
        .under(LEATHER.raised(0.01), straps.min(at.y + 0.07))
        .under(BRASS.raised(0.014), (straps + 0.005).min(stripe(at.y, -0.02, 0.014)))
}

pub fn bedroll(at: DVec3, _: DVec2) -> Dab {
    let layers = 0.005 * ridges(at.with_y(0.0).length() / 0.02);
    NAVY.raised(layers).under(CREAM.raised(0.003), stripe(at.y.abs(), 0.11, 0.014))
}
