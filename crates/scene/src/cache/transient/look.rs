//! The values that an object's points, faces or corners have on one frame, and how they reach a snapshot.

use glam::{Vec2, Vec3, Vec4};

use super::Placing;
use crate::cache::sampled::{Place, Scope};
use crate::simulation::{Carried, Snapshot};

/// How many elements of each scope an object has.
#[derive(Clone, Copy, Default)]
pub(in crate::cache) struct Counts {
    pub points: usize,
    pub faces: usize,
    pub corners: usize,
}

/// It has as many triples as its scope asks for.
pub(in crate::cache) struct Values {
    pub scope: Scope,
    pub triples: Vec<[f32; 3]>,
}

impl Counts {
    /// Gives some values the scope that the file states, or else one that has this many.
    /// Those that fit none are left out, as renderers do, and the snapshot is told.
    pub fn fit(self, stated: Option<Scope>, triples: Vec<[f32; 3]>, snapshot: &mut Snapshot) -> Option<Values> {
        let scopes =
            [(Scope::Point, self.points), (Scope::Corner, self.corners), (Scope::Face, self.faces), (Scope::Mesh, 1)];
        let fitting = scopes.into_iter().filter(|&(_, needed)| needed == triples.len() && needed > 0);
        let scope = fitting.map(|(scope, _)| scope).min_by_key(|&scope| Some(scope) != stated);
        snapshot.doubts.has_misfits |= scope.is_none() && !triples.is_empty();
        Some(Values { scope: scope?, triples })
    }
}

impl Values {
    pub fn at(&self, place: Place) -> Vec3 {
        self.triples[self.scope.index(place) as usize].into()
    }
}

#[derive(Default)]
pub(in crate::cache) struct Look {
    pub velocities: Option<Values>,
    pub normals: Option<Values>,
    /// V counts from the bottom.
    pub uvs: Option<Values>,
    pub colors: Option<Values>,
    pub alphas: Option<Values>,
    /// For each attribute that the user asked for, its components and values if this object has it.
    pub attributes: Vec<Option<(usize, Values)>>,
}

/// Adds to a list that may be empty so far, whose earlier points then get a neutral value.
pub(super) fn extend<T: Copy>(list: &mut Vec<T>, first: usize, neutral: T, values: impl Iterator<Item = T>) {
    list.resize(first, neutral);
    list.extend(values);
}

impl Look {
    /// Those that can differ between the corners of one point.
    pub(super) fn splitting(&self) -> Vec<&Values> {
        let own = [&self.normals, &self.uvs, &self.colors, &self.alphas, &self.velocities].into_iter().flatten();
        let all = own.chain(self.attributes.iter().flatten().map(|(_, values)| values));
        all.filter(|values| matches!(values.scope, Scope::Face | Scope::Corner)).collect()
    }

    /// Adds a point to the snapshot for each place, with all of its values but its normal.
    pub(super) fn add_points(&self, points: &[[f32; 3]], places: &[Place], placing: &Placing, out: &mut Snapshot) {
        let first = out.positions.len();
        let local = |place: Place| Vec3::from(points[place.point as usize]);
        let own_velocity = |place| self.velocities.as_ref().map_or(Vec3::ZERO, |values| values.at(place));
        let drifted = |place| local(place) + own_velocity(place) * placing.drift;
        let places = || places.iter().copied();
        out.positions.extend(places().map(|place| placing.matrix.transform_point3(drifted(place))));
        if self.velocities.is_some() || placing.rate.is_some() {
            let velocities = places().map(|place| placing.velocity(drifted(place), own_velocity(place)));
            extend(&mut out.velocities, first, Vec3::ZERO, velocities);
        }
        if let Some(uvs) = &self.uvs {
            let flipped = places().map(|place| uvs.at(place)).map(|uv| Vec2::new(uv.x, 1.0 - uv.y));
            extend(&mut out.uvs, first, Vec2::ZERO, flipped);
        }
        if self.colors.is_some() || self.alphas.is_some() {
            let or_white =
                |values: &Option<Values>, place| values.as_ref().map_or(Vec3::ONE, |values| values.at(place));
            let colors = places().map(|place| or_white(&self.colors, place).extend(or_white(&self.alphas, place).x));
            extend(&mut out.colors, first, Vec4::ONE, colors);
        }
        out.attributes.resize(out.attributes.len().max(self.attributes.len()), Carried::default());
        for (carried, own) in out.attributes.iter_mut().zip(&self.attributes) {
            let Some((components, values)) = own else { continue };
            carried.components = carried.components.max(*components);
            extend(&mut carried.values, first, Vec3::ZERO, places().map(|place| values.at(place)));
        }
    }
}

impl Snapshot {
    /// Gives the newest points neutral values in the lists that only earlier objects had.
    pub(super) fn fill_lists(&mut self) {
        fn fill<T: Copy>(list: &mut Vec<T>, count: usize, neutral: T) {
            list.resize(if list.is_empty() { 0 } else { count }, neutral);
        }
        let count = self.positions.len();
        fill(&mut self.velocities, count, Vec3::ZERO);
        fill(&mut self.uvs, count, Vec2::ZERO);
        fill(&mut self.colors, count, Vec4::ONE);
        fill(&mut self.radii, count, -1.0);
        fill(&mut self.orientations, count, glam::Quat::IDENTITY);
        fill(&mut self.ages, count, 0.0);
        self.attributes.iter_mut().for_each(|carried| fill(&mut carried.values, count, Vec3::ZERO));
    }
}
