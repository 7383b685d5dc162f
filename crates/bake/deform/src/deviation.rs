//! Measures how far skinning is from the true motion.

use crate::runs::Run;
use crate::{Binding, Deformer, Skinning};

/// The worst differences between a skinned [`Binding`] and the model.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Deviation {
    /// The distance is in metres.
    pub position: f32,
    pub normal_degrees: f32,
    pub tangent_degrees: f32,
}

impl Deviation {
    /// The squares of its distance, and of its normals' chord.
    pub(crate) fn squares(self) -> [f32; 2] {
        [self.position, 2.0 * libm::sinf(self.normal_degrees.to_radians() / 2.0)].map(|length| length * length)
    }

    /// From the squares of a distance, and of the chords between unit normals and unit tangents.
    pub fn of_squares([distance, normal, tangent]: [f32; 3]) -> Self {
        let degrees = |squared_chord: f32| 2.0 * libm::asinf((squared_chord.sqrt() / 2.0).min(1.0)).to_degrees();
        Self { position: distance.sqrt(), normal_degrees: degrees(normal), tangent_degrees: degrees(tangent) }
    }

    #[must_use]
    pub fn worst(self, other: Self) -> Self {
        Self {
            position: self.position.max(other.position),
            normal_degrees: self.normal_degrees.max(other.normal_degrees),
            tangent_degrees: self.tangent_degrees.max(other.tangent_degrees),
        }
    }
}

impl Deformer<'_> {
    /// The farthest that some points of a skinned binding are from the last pose that was set.
    pub fn distance_from(&mut self, binding: &Binding, skinning: &Skinning, points: std::ops::Range<usize>) -> f32 {
        self.span(points.clone());
        binding.compare(skinning, self, &points)[0].sqrt()
    }

    /// How far a skinned binding is from the last pose that was set, or `known` where that is worse.
    pub fn deviation(&mut self, binding: &Binding, skinning: &Skinning, known: Deviation) -> Deviation {
        let ([distance, chord], mut worst) = (known.squares(), [0f32; 3]);
        for Run { points, rigid } in &binding.runs {
            if let Some(rigid) = rigid
                && rigid.is_within(&self.palette, skinning, distance.max(worst[0]))
                && (self.planes.kinds() == 1 || rigid.turns_within(&self.palette, skinning, chord.max(worst[1])))
            {
                continue;
            }
            self.span(points.clone());
            let squares = binding.compare(skinning, self, points);
            worst = std::array::from_fn(|kind| f32::max(worst[kind], squares[kind]));
        }
        Deviation::of_squares(worst).worst(known)
    }
}
