//! The one kind of surface that the scout is made of: a profile swept round the Y axis.

use super::math::sin_cos;
use glam::{DVec2, DVec3};

/// A swept profile. U runs round it with the seam at the back, and V runs down the profile.
pub struct Shape {
    /// `(radius, height)` from the top down. A point given twice makes a hard edge.
    profile: Vec<DVec2>,
    sides: usize,
    faceted: bool,
    /// The cross-section's superellipse exponent: 2 is round, and more is squarer.
    squareness: f64,
    scale: DVec3,
}

pub struct Corner {
    pub position: DVec3,
    pub normal: DVec3,
    pub uv: DVec2,
}

impl Shape {
    pub fn lathe(sides: usize, profile: &[(f64, f64)]) -> Self {
        Self {
            profile: profile.iter().map(|&point| point.into()).collect(),
            sides,
            faceted: false,
            squareness: 2.0,
            scale: DVec3::ONE,
        }
    }

    pub fn ball(sides: usize, radii: [f64; 3]) -> Self {
        let rings = sides * 2 / 3;
        let ring = |index: usize| {
            let (radius, height) = sin_cos(0.5 * index as f64 / rings as f64);
            (if index == rings { 0.0 } else { radius }, height)
        };
        let profile: Vec<_> = (0..=rings).map(ring).collect();
        Self { scale: radii.into(), ..Self::lathe(sides, &profile) }
    }

    /// Gives every side a hard edge.
    pub fn faceted(self) -> Self {
        Self { faceted: true, ..self }
    }

    pub fn squared(self, squareness: f64) -> Self {
        Self { squareness, ..self }
    }

    /// Scales the shape from front to back.
    pub fn deep(self, depth: f64) -> Self {
        Self { scale: self.scale * DVec3::new(1.0, 1.0, depth), ..self }
    }

    /// The point of the surface at a texture coordinate. V is clamped and U wraps.
    pub fn surface(&self, uv: DVec2) -> DVec3 {
        let stops = self.stops();
        let v = uv.y.clamp(0.0, 1.0);
        let next = stops.partition_point(|&stop| stop < v).max(1);
        let along = (v - stops[next - 1]) / (stops[next] - stops[next - 1]);
        self.sweep(self.profile[next - 1].lerp(self.profile[next], along), uv.x)
    }

    /// The corners, and the triangles between them, anticlockwise from outside.
    pub fn triangulate(&self) -> (Vec<Corner>, Vec<[usize; 3]>) {
        let (mut corners, mut triangles) = (Vec::new(), Vec::new());
        let sides_per_patch = if self.faceted { 1 } else { self.sides };
        let stops = self.stops();
        for first_side in (0..self.sides).step_by(sides_per_patch) {
            let first = corners.len();
            let stride = sides_per_patch + 1;
            for (ring, &v) in stops.iter().enumerate() {
                corners.extend((first_side..first_side + stride).map(|side| Corner {
                    position: self.grid(ring, side),
                    normal: self.normal(ring, side, first_side),
                    uv: DVec2::new(side as f64 / self.sides as f64, v),
                }));
            }
            let bands = self.profile.windows(2).enumerate();
            for (ring, band) in bands.filter(|(_, band)| band[0] != band[1]) {
                for upper in (0..sides_per_patch).map(|side| first + ring * stride + side) {
                    let lower = upper + stride;
                    // At a pole one of the quad's two triangles has no area.
                    triangles.extend((band[0].x > 0.0).then_some([upper, lower, upper + 1]));
                    triangles.extend((band[1].x > 0.0).then_some([upper + 1, lower, lower + 1]));
                }
            }
        }
        (corners, triangles)
    }

    /// Each ring's V: its distance along the profile, as a share of the whole.
    fn stops(&self) -> Vec<f64> {
        let mut stops = vec![0.0];
        let mut length = 0.0;
        for band in self.profile.windows(2) {
            length += band[0].distance(band[1]);
            stops.push(length);
        }
        stops.iter().map(|stop| stop / length).collect()
    }

    fn sweep(&self, ring: DVec2, u: f64) -> DVec3 {
        let (x, z) = sin_cos(u - 0.5);
        let power = |value: f64| libm::pow(value.abs(), self.squareness);
        let radius = ring.x / libm::pow(power(x) + power(z), 1.0 / self.squareness);
        // Adding zero turns the poles' -0 into 0, so that their vertices agree bit for bit.
        DVec3::new(x * radius, ring.y, z * radius) * self.scale + 0.0
    }

    /// Wrapping the side gives both edges of the UV seam the very same numbers.
    fn grid(&self, ring: usize, side: usize) -> DVec3 {
        self.sweep(self.profile[ring], (side % self.sides) as f64 / self.sides as f64)
    }

    fn normal(&self, ring: usize, side: usize, facet: usize) -> DVec3 {
        let (above, below) = (ring.saturating_sub(1), (ring + 1).min(self.profile.len() - 1));
        if self.faceted {
            let widest = if self.profile[above].x > self.profile[below].x { above } else { below };
            let across = self.grid(widest, facet + 1) - self.grid(widest, facet);
            return (self.grid(below, facet) - self.grid(above, facet)).cross(across).normalize();
        }
        if self.profile[ring].x == 0.0 {
            return if ring == 0 { DVec3::Y } else { DVec3::NEG_Y };
        }
        let across = self.grid(ring, side + 1) - self.grid(ring, side + self.sides - 1);
        (self.grid(below, side) - self.grid(above, side)).cross(across).normalize()
    }
}
