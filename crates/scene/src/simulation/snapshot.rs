//! All that a simulation draws at one moment.

use glam::{Affine3A, Quat, Vec2, Vec3, Vec4};
use vatforge_core::{Error, Result};

use super::Kind;
use crate::cache::check_points;
use crate::{SceneData, limits};

/// The largest half float, which is the most that a colour texture holds.
const BRIGHTEST: f32 = 65504.0;

/// Each list is empty, or else has an entry for each position unless it says otherwise.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Snapshot {
    pub positions: Vec<Vec3>,
    /// In metres a second.
    pub velocities: Vec<Vec3>,
    /// Linear, with opacity.
    pub colors: Vec<Vec4>,
    /// One for each attribute that the source was read with, or none at all.
    pub attributes: Vec<Carried>,
    /// A surface's. They run anticlockwise.
    pub triangles: Vec<[u32; 3]>,
    /// For each triangle, an index into the scene's materials or [`Self::NO_MATERIAL`].
    pub materials: Vec<u32>,
    /// A surface without them is smooth.
    pub normals: Vec<Vec3>,
    /// V counts from the top.
    pub uvs: Vec<Vec2>,
    /// What tells a particle from the others, on every frame of its life.
    pub ids: Vec<i64>,
    /// Half the side of a particle's card, or the scale of its mesh. A negative one is not known.
    pub radii: Vec<f32>,
    pub orientations: Vec<Quat>,
    /// An age that falls shows that an id has gone to a new particle.
    pub ages: Vec<f32>,
    pub doubts: Doubts,
}

/// The values of an attribute that the material is to get.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Carried {
    /// From 1 to 3, or 0 when there are no values.
    pub components: usize,
    pub values: Vec<Vec3>,
}

/// What a reader had to make up or leave out.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Doubts {
    /// Some particles have no ids, and were numbered in their order.
    pub lacks_ids: bool,
    /// Some particles are scaled more along one axis than another.
    pub has_uneven_scales: bool,
    /// Some list has a length that fits neither the points nor the faces.
    pub has_misfits: bool,
}

impl Snapshot {
    pub const NO_MATERIAL: u32 = u32::MAX;
    /// The low bits of an id are the file's own, and those above them count the file's objects.
    pub const ID_BITS: u32 = 48;

    /// Takes it to another space, which differs by a turn and an even scale.
    pub(super) fn change_space(&mut self, matrix: Affine3A) {
        let (scale, turn, _) = matrix.to_scale_rotation_translation();
        self.positions.iter_mut().for_each(|position| *position = matrix.transform_point3(*position));
        self.velocities.iter_mut().for_each(|velocity| *velocity = matrix.transform_vector3(*velocity));
        self.normals.iter_mut().for_each(|normal| *normal = turn * *normal);
        self.radii.iter_mut().for_each(|radius| *radius *= scale.x.abs());
        // A particle's mesh is in the new space already.
        self.orientations.iter_mut().for_each(|own| *own = turn * *own * turn.conjugate());
    }

    /// Refuses lists that do not fit each other, and leaves only finite values and unit directions.
    pub(super) fn settle(&mut self, scene: &SceneData, kind: Kind) -> Result<()> {
        self.check_lengths(scene)?;
        match kind {
            Kind::Surface => self.drop_unused_points(),
            Kind::Particles => (self.triangles, self.materials) = Default::default(),
        }
        let most = limits::MAGNITUDE as f32;
        if !self.positions.iter().fold(true, |sane, position| sane & position.abs().cmple(Vec3::splat(most)).all()) {
            check_points(&self.positions.iter().map(Vec3::to_array).collect::<Vec<_>>())?;
        }
        let usable = |value: f32| if value.abs() <= most { value } else { 0.0 };
        let vectors = self.attributes.iter_mut().flat_map(|carried| &mut carried.values).chain(&mut self.velocities);
        vectors.for_each(|vector| *vector = vector.map(usable));
        self.uvs.iter_mut().for_each(|uv| *uv = uv.map(usable));
        self.radii.iter_mut().for_each(|radius| *radius = usable(*radius));
        let brightest = Vec3::splat(BRIGHTEST).extend(1.0);
        self.colors.iter_mut().for_each(|color| *color = color.map(usable).clamp(Vec4::ZERO, brightest));
        for turn in &mut self.orientations {
            *turn = Quat::from_vec4(Vec4::from(*turn).normalize_or(Vec4::W));
        }
        if self.normals.is_empty() && !self.triangles.is_empty() {
            self.normals = self.smooth_normals();
        }
        self.normals.iter_mut().for_each(|normal| *normal = normal.normalize_or(Vec3::Y));
        Ok(())
    }

    fn check_lengths(&self, scene: &SceneData) -> Result<()> {
        let count = self.positions.len();
        limits::check(count, limits::VERTICES, "points")?;
        limits::check(self.triangles.len(), limits::TRIANGLES, "triangles")?;
        let lists = [
            ("velocities", self.velocities.len()),
            ("colours", self.colors.len()),
            ("normals", self.normals.len()),
            ("UVs", self.uvs.len()),
            ("ids", self.ids.len()),
            ("radii", self.radii.len()),
            ("orientations", self.orientations.len()),
            ("ages", self.ages.len()),
        ];
        let carried = self.attributes.iter().map(|carried| ("values of an attribute", carried.values.len()));
        if let Some((what, length)) = lists.into_iter().chain(carried).find(|list| ![0, count].contains(&list.1)) {
            let remedy = format!("give one for each of the {count} points, or none");
            return Err(Error::new(format!("there are {length} {what}"), remedy));
        }
        if let Some(far) = self.triangles.as_flattened().iter().copied().max().filter(|&far| far as usize >= count) {
            let cause = format!("a triangle uses point {far}, but there are {count} points");
            return Err(Error::new(cause, "count points from 0"));
        }
        let is_known =
            |&material: &u32| material == Self::NO_MATERIAL || (material as usize) < scene.appearance.materials.len();
        if ![0, self.triangles.len()].contains(&self.materials.len()) || !self.materials.iter().all(is_known) {
            return Err(Error::malformed("its materials are not the scene's"));
        }
        Ok(())
    }

    fn drop_unused_points(&mut self) {
        fn keep<T>(list: &mut Vec<T>, is_used: &[bool]) {
            let mut flags = is_used.iter();
            list.retain(|_| flags.next() == Some(&true));
        }
        let mut is_used = vec![false; self.positions.len()];
        self.triangles.as_flattened().iter().for_each(|&point| is_used[point as usize] = true);
        if !is_used.contains(&false) {
            return;
        }
        let numbers: Vec<u32> =
            is_used.iter().scan(0, |next, &own| Some(std::mem::replace(next, *next + u32::from(own)))).collect();
        self.triangles.as_flattened_mut().iter_mut().for_each(|point| *point = numbers[*point as usize]);
        let carried = self.attributes.iter_mut().map(|carried| &mut carried.values);
        carried
            .chain([&mut self.positions, &mut self.velocities, &mut self.normals])
            .for_each(|list| keep(list, &is_used));
        keep(&mut self.colors, &is_used);
        keep(&mut self.uvs, &is_used);
    }

    fn smooth_normals(&self) -> Vec<Vec3> {
        let mut sums = vec![Vec3::ZERO; self.positions.len()];
        for triangle in &self.triangles {
            let [a, b, c] = triangle.map(|point| self.positions[point as usize]);
            let area = (b - a).cross(c - a);
            triangle.iter().for_each(|&point| sums[point as usize] += area);
        }
        sums
    }
}
