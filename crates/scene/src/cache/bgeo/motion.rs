//! Where a packed piece is on each frame, and the keys that take it there.

use glam::{DAffine3, DVec3, Vec3};
use vatforge_bgeo::Packing;
use vatforge_core::Result;

use crate::cache::sampled::{Key, with_long_turns};
use crate::limits::check_magnitude;

/// There is one for each piece and frame, so it is kept small.
#[derive(Debug, Clone, Copy, PartialEq)]
struct Placement {
    matrix: [f32; 12],
    spin: [f32; 3],
}

#[derive(Default)]
pub(super) struct Motion {
    /// The point of the mesh that travels in straight lines from frame to frame.
    pub pivot: DVec3,
    /// Each with the sample from which it holds.
    changes: Vec<(u32, Placement)>,
}

impl Motion {
    pub fn record(&mut self, sample: usize, packing: &Packing) -> Result<()> {
        if self.changes.is_empty() {
            self.pivot = packing.pivot;
        }
        let matrix = (packing.transform * DAffine3::from_translation(self.pivot)).to_cols_array();
        check_magnitude(matrix, "the transform of a packed primitive")?;
        let spin = packing.spin.filter(|spin| spin.is_finite()).unwrap_or_default().as_vec3().into();
        let placement = Placement { matrix: matrix.map(|value| value as f32), spin };
        if self.changes.last().is_none_or(|(_, last)| *last != placement) {
            self.changes.push((sample as u32, placement));
        }
        Ok(())
    }

    /// The transform of the mesh with its pivot at the origin.
    pub fn keys(&self, times: &[f64]) -> Vec<Key> {
        let at = |sample: usize| {
            let change = self.changes.partition_point(|(from, _)| *from as usize <= sample).saturating_sub(1);
            let Placement { matrix, spin } = self.changes[change].1;
            let key = Key { time: times[sample], matrix: DAffine3::from_cols_array(&matrix.map(f64::from)) };
            (key, Vec3::from(spin).as_dvec3())
        };
        let samples = if self.changes.len() > 1 { times.len() } else { 1 };
        with_long_turns((0..samples).map(at))
    }
}
