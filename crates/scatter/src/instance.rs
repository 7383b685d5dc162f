//! One instance's pose and playback, as the file holds them.

use glam::{DMat3, DQuat, DVec2, DVec3, DVec4, Vec3};
use vatforge_package::manifest::Box3;

use crate::plan::{Plan, Variant};
use crate::random::{Random, pick};

/// What a normalized short stores for 1.
pub(crate) const SHORT_ONE: f64 = 32767.0;
pub(crate) const SPEED_ONE: f64 = 1000.0;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Instance {
    pub translation: [f32; 3],
    pub scale: f32,
    pub rotation: [i16; 4],
    /// Clip index, phase and speed.
    pub playback: [i16; 3],
}

/// The most that quantizing changed anything.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Rounding {
    /// How far a corner of a package's bounds moved.
    pub metres: f64,
    pub degrees: f64,
    pub speed: f64,
}

impl Rounding {
    #[must_use]
    pub(crate) fn max(self, other: Self) -> Self {
        Self {
            metres: self.metres.max(other.metres),
            degrees: self.degrees.max(other.degrees),
            speed: self.speed.max(other.speed),
        }
    }
}

impl Instance {
    pub fn new(plan: &Plan, variant: &Variant, point: DVec2, mut random: Random) -> (Self, Rounding) {
        let rules = &variant.rules;
        let rotation = orientation(plan, variant, point, random.between(rules.yaw));
        let [scale, phase, speed] = [rules.scale, rules.phase, rules.speed].map(|range| random.between(range));
        let shares = &variant.clip_shares;
        // The shares may add up to a hair under 1.
        let clip = pick(shares, random.unit()).or_else(|| pick(shares, 0.0)).unwrap_or(0);
        let height = plan.terrain.as_ref().map_or(0.0, |terrain| terrain.height(point));
        let instance = Self {
            translation: [point.x as f32, height as f32, point.y as f32],
            scale: scale as f32,
            rotation: rotation.to_array().map(|part| to_short(part * SHORT_ONE)),
            playback: [clip as i16, to_short(phase * SHORT_ONE), to_short(speed * SPEED_ONE)],
        };
        // At these sizes a rotation's angle is twice the chord between its quaternions.
        let radians = 2.0 * (instance.quaternion().normalize() - rotation).length();
        let metres = radians * scale * radius(variant) + (height - f64::from(height as f32)).abs();
        (instance, Rounding { metres, degrees: radians.to_degrees(), speed: (instance.speed() - speed).abs() })
    }

    pub fn quaternion(&self) -> DQuat {
        DQuat::from_vec4(DVec4::from(self.rotation.map(f64::from)) / SHORT_ONE)
    }

    pub fn speed(&self) -> f64 {
        f64::from(self.playback[2]) / SPEED_ONE
    }

    /// Holds every frame of every clip, so that an instance may change its clip later.
    pub fn bounds(&self, variant: &Variant) -> Box3 {
        let local = variant.model.package.manifest.bounds;
        let (min, max) = (Vec3::from(local.min).as_dvec3(), Vec3::from(local.max).as_dvec3());
        let matrix = DMat3::from_quat(self.quaternion().normalize()) * f64::from(self.scale);
        let centre = matrix * (min + max) / 2.0 + Vec3::from(self.translation).as_dvec3();
        // A loader that does not normalize the quaternion stretches the mesh by up to this much.
        let slack = 2e-4 * f64::from(self.scale) * radius(variant);
        let half = matrix.abs() * (max - min) / 2.0 + slack;
        Box3 { min: (centre - half).as_vec3().into(), max: (centre + half).as_vec3().into() }
    }
}

/// Turns +Z, a glTF model's front, by the yaw and towards the point to face; then leans with the ground.
fn orientation(plan: &Plan, variant: &Variant, point: DVec2, yaw_degrees: f64) -> DQuat {
    let rules = &variant.rules;
    let bearing = rules.face.map_or(0.0, |target| libm::atan2(target.x - point.x, target.y - point.y));
    let turn = DQuat::from_rotation_y(bearing + yaw_degrees.to_radians());
    let Some(terrain) = plan.terrain.as_ref().filter(|_| rules.align > 0.0) else { return turn };
    let normal = terrain.normal(point);
    let Some(axis) = DVec3::Y.cross(normal).try_normalize() else { return turn };
    DQuat::from_axis_angle(axis, rules.align * libm::acos(normal.y.min(1.0))) * turn
}

/// From a package's origin to the farthest corner of its bounds.
fn radius(variant: &Variant) -> f64 {
    let bounds = variant.model.package.manifest.bounds;
    Vec3::from(bounds.min).abs().max(Vec3::from(bounds.max).abs()).as_dvec3().length()
}

fn to_short(value: f64) -> i16 {
    (value + 0.5f64.copysign(value)) as i16
}
