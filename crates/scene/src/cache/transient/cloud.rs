//! One object's particles on one frame.

use glam::{Quat, Vec3};
use vatforge_core::Result;

use super::look::{Counts, Look, Values, extend};
use super::rig::Placing;
use crate::cache::frames::check_points;
use crate::cache::sampled::Place;
use crate::simulation::Snapshot;
use crate::{Trs, limits};

/// Scales whose axes are within this share of each other are even.
const EVEN: f32 = 0.01;

/// Its values have the scope of points, or of the whole.
#[derive(Default)]
pub(in crate::cache) struct Cloud {
    pub points: Vec<[f32; 3]>,
    /// Which of the points are particles, unless all are.
    pub chosen: Option<Vec<u32>>,
    /// They count only if there is one for each point, as do the orientations.
    pub ids: Vec<i64>,
    pub orientations: Vec<Quat>,
    pub radii: Option<Values>,
    /// Diameters, for a file that has no radii.
    pub widths: Option<Values>,
    /// They multiply the radii.
    pub scales: Option<Values>,
    pub ages: Option<Values>,
    pub look: Look,
}

impl Cloud {
    pub fn counts(&self) -> Counts {
        Counts { points: self.points.len(), ..Counts::default() }
    }

    /// `object` keeps its ids apart from those of the file's other objects.
    pub fn add_to(mut self, object: usize, placing: &Placing, out: &mut Snapshot) -> Result<()> {
        check_points(&self.points)?;
        let (first, count) = (out.positions.len(), self.points.len());
        let chosen = self.chosen.take().unwrap_or_else(|| (0..count as u32).collect());
        limits::check(first + chosen.len(), limits::VERTICES, "particles")?;
        let places: Vec<Place> = chosen.into_iter().map(|point| Place { face: 0, point, corner: 0 }).collect();
        self.look.add_points(&self.points, &places, placing, out);

        let has_ids = self.ids.len() == count;
        out.doubts.lacks_ids |= !has_ids && !places.is_empty();
        let own_ids =
            (0..).zip(&places).map(|(order, place)| if has_ids { self.ids[place.point as usize] } else { order });
        out.ids.extend(own_ids.map(|id| id.wrapping_add((object as i64) << Snapshot::ID_BITS)));
        let Trs { rotation, scale, .. } = Trs::nearest(&placing.matrix.as_daffine3());
        if self.orientations.len() == count {
            let turns = places.iter().map(|place| rotation.as_quat() * self.orientations[place.point as usize]);
            extend(&mut out.orientations, first, Quat::IDENTITY, turns);
        }
        if self.radii.is_some() || self.widths.is_some() || self.scales.is_some() {
            let radius = |&place: &Place| {
                let scales = self.scales.as_ref().map_or(Vec3::ONE, |scales| scales.at(place).abs());
                out.doubts.has_uneven_scales |= scales.min_element() < (1.0 - EVEN) * scales.max_element();
                self.radius(place).abs() * scales.max_element() * scale.abs().max_element() as f32
            };
            extend(&mut out.radii, first, -1.0, places.iter().map(radius));
        }
        if let Some(ages) = &self.ages {
            extend(&mut out.ages, first, 0.0, places.iter().map(|&place| ages.at(place).x));
        }
        out.fill_lists();
        Ok(())
    }

    fn radius(&self, place: Place) -> f32 {
        let of_width = || self.widths.as_ref().map_or(1.0, |widths| widths.at(place).x / 2.0);
        self.radii.as_ref().map_or_else(of_width, |radii| radii.at(place).x)
    }
}
