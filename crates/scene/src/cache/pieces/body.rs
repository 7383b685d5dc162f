//! Fits a rotation and a translation to some points, frame by frame.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use glam::{DMat3, DQuat, DVec3, Mat3, Quat, Vec3};
use vatforge_core::{Result, Workers};

use super::cloud::Cloud;
use crate::Ragged;

/// Sets of points that each move as one.
pub(super) struct Bodies {
    pub points: Ragged<u32>,
    pub shapes: Vec<Shape>,
    /// By moment, then by body.
    pub placements: Vec<Vec<Placement>>,
    /// Likewise, in radians a second. A moment without velocities has none.
    pub spins: Vec<Vec<Vec3>>,
    /// The farthest that a placement leaves a point from the cache's.
    pub miss: f64,
    /// The same for the cache's unit normals.
    pub normal_miss: f32,
}

/// A body's turn from its rest shape, and where its centre is.
#[derive(Debug, Clone, Copy)]
pub(super) struct Placement {
    pub rotation: Quat,
    pub centre: Vec3,
}

/// A body at rest.
pub(super) struct Shape {
    pub centre: DVec3,
    pub radius: f64,
    /// Four points that span it: each is the farthest from the point, line or plane of those before.
    pub witnesses: [u32; 4],
    /// The inverse of its inertia.
    compliance: DMat3,
}

fn outer(a: DVec3, b: DVec3) -> DMat3 {
    DMat3::from_cols(a * b.x, a * b.y, a * b.z)
}

fn centre_of(points: &[u32], places: &[Vec3]) -> DVec3 {
    points.iter().map(|&point| places[point as usize].as_dvec3()).sum::<DVec3>() / points.len() as f64
}

impl Shape {
    fn new(points: &[u32], rest: &[Vec3]) -> Self {
        let at = |point: u32| rest[point as usize].as_dvec3();
        let farthest = |distance: &dyn Fn(DVec3) -> f64| {
            points.iter().copied().max_by(|&a, &b| distance(at(a)).total_cmp(&distance(at(b)))).unwrap_or_default()
        };
        let centre = centre_of(points, rest);
        let a = farthest(&|place| place.distance_squared(centre));
        let b = farthest(&|place| place.distance_squared(at(a)));
        let c = farthest(&|place| (place - at(a)).cross(at(b) - at(a)).length_squared());
        let d = farthest(&|place| (place - at(a)).dot((at(b) - at(a)).cross(at(c) - at(a))).abs());
        let spread: DMat3 = points.iter().map(|&point| outer(at(point) - centre, at(point) - centre)).sum();
        let trace = spread.x_axis.x + spread.y_axis.y + spread.z_axis.z;
        // The small excess keeps a needle from spinning wildly about its length.
        let compliance = (DMat3::IDENTITY * (trace * (1.0 + 1e-6)) - spread).try_inverse().unwrap_or(DMat3::ZERO);
        Self { centre, radius: at(a).distance(centre), witnesses: [a, b, c, d], compliance }
    }

    /// The orientation of the triangle of the first three witnesses.
    fn bearing(&self, places: &[Vec3]) -> DQuat {
        let [a, b, c, _] = self.witnesses.map(|point| places[point as usize].as_dvec3());
        let x = (b - a).normalize_or(DVec3::X);
        let z = x.cross(c - a).try_normalize().unwrap_or_else(|| x.any_orthonormal_vector());
        DQuat::from_mat3(&DMat3::from_cols(x, z.cross(x), z)).normalize()
    }

    /// The witnesses give nearly the right turn, and one Gauss-Newton step over all the points gives the least squares.
    /// Also gives the distance of the point that is farthest off.
    fn place(&self, points: &[u32], rest: &[Vec3], places: &[Vec3]) -> (Placement, f64) {
        let centre = centre_of(points, places);
        let arms = || {
            points.iter().map(|&point| {
                (rest[point as usize].as_dvec3() - self.centre, places[point as usize].as_dvec3() - centre)
            })
        };
        let rough = self.bearing(places) * self.bearing(rest).conjugate();
        let back = DMat3::from_quat(rough.conjugate());
        let torque: DVec3 = arms().map(|(at_rest, now)| at_rest.cross(back * now)).sum();
        let rotation = (rough * DQuat::from_vec4((self.compliance * torque / 2.0).extend(1.0))).normalize();
        let turn = DMat3::from_quat(rotation);
        let worst = arms().map(|(at_rest, now)| now.distance_squared(turn * at_rest)).fold(0.0, f64::max);
        let miss = if rotation.is_finite() { worst.sqrt() } else { f64::INFINITY };
        (Placement { rotation: rotation.as_quat(), centre: centre.as_vec3() }, miss)
    }

    /// The spin that best explains its points' velocities.
    fn spin(&self, points: &[u32], rest: &[Vec3], placement: Placement, velocities: &[Vec3]) -> Vec3 {
        let turn = DMat3::from_quat(placement.rotation.as_dquat());
        let moment = |&point: &u32| {
            (turn * (rest[point as usize].as_dvec3() - self.centre)).cross(velocities[point as usize].as_dvec3())
        };
        let momentum: DVec3 = points.iter().map(moment).sum();
        let spin = (turn * (self.compliance * (turn.transpose() * momentum))).as_vec3();
        if spin.is_finite() { spin } else { Vec3::ZERO }
    }

    /// Where a placement takes any point of the rest space.
    pub fn carry(&self, placement: Placement, at_rest: DVec3) -> DVec3 {
        placement.rotation.as_dquat() * (at_rest - self.centre) + placement.centre.as_dvec3()
    }
}

/// All the bodies at one moment.
#[derive(Default)]
struct Fit {
    placements: Vec<Placement>,
    spins: Vec<Vec3>,
    miss: f64,
    normal_miss: f32,
}

/// Gives nothing unless every set is rigid within `limit`, on every frame.
pub(super) fn fit(cloud: &Cloud, points: Ragged<u32>, limit: f64, workers: &Workers) -> Result<Option<Bodies>> {
    let shapes: Vec<Shape> = points.iter().map(|own| Shape::new(own, &cloud.rest)).collect();
    let bends = AtomicBool::new(false);
    let fit_moment = |(): &mut (), moment: usize| {
        let mut fit = Fit::default();
        if bends.load(Relaxed) {
            return Ok(fit);
        }
        let now = cloud.read(cloud.moments[moment])?;
        fit.placements.reserve_exact(shapes.len());
        for (shape, own) in shapes.iter().zip(points.iter()) {
            let (placement, miss) = shape.place(own, &cloud.rest, &now.places);
            // Far from the origin, float32 alone bends a piece.
            let rounding = 4.0 * f32::EPSILON * placement.centre.length();
            bends.fetch_or(miss > limit + f64::from(rounding), Relaxed);
            fit.miss = fit.miss.max(miss);
            fit.placements.push(placement);
            fit.spins
                .extend((!now.velocities.is_empty()).then(|| shape.spin(own, &cloud.rest, placement, &now.velocities)));
            let turn = Mat3::from_quat(placement.rotation);
            let gaps = own.iter().filter_map(|&point| {
                Some(now.normals.get(point as usize)?.distance(turn * cloud.rest_normals[point as usize]))
            });
            fit.normal_miss = gaps.fold(fit.normal_miss, f32::max);
        }
        Ok(fit)
    };
    let fits = workers.run("finding pieces", cloud.moments.len(), || (), fit_moment)?;
    let miss = fits.iter().map(|fit| fit.miss).fold(0.0, f64::max);
    let normal_miss = fits.iter().map(|fit| fit.normal_miss).fold(0.0, f32::max);
    let (placements, spins) = fits.into_iter().map(|fit| (fit.placements, fit.spins)).unzip();
    Ok((!bends.into_inner()).then_some(Bodies { points, shapes, placements, spins, miss, normal_miss }))
}
