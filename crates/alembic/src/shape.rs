//! The geometry of a mesh, of a subdivision surface's cage, or of points.

use vatforge_core::{Context, Result, excerpt};

use crate::ogawa::damaged;
use crate::{Attribute, Compound, Object, Property};

#[derive(Debug, Clone)]
pub struct Shape {
    /// Each sample is read with [`Property::vectors`], and may have any number of points.
    pub positions: Property,
    geometry: Compound,
    named: Option<Compound>,
    face_sizes: Option<Property>,
    corner_points: Option<Property>,
}

/// One sample's polygons. Every corner's point is in range, and the corners of each face run clockwise.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Faces {
    pub sizes: Vec<u32>,
    pub corner_points: Vec<u32>,
}

impl Shape {
    /// Gives nothing for an object that has no positions.
    pub fn of(object: &Object) -> Result<Option<Self>> {
        let Some(geometry) = object.properties()?.compound(".geom")? else { return Ok(None) };
        let Some(positions) = geometry.property("P")? else { return Ok(None) };
        Ok(Some(Self {
            positions,
            named: geometry.compound(".arbGeomParams")?,
            face_sizes: geometry.property(".faceCounts")?,
            corner_points: geometry.property(".faceIndices")?,
            geometry,
        }))
    }

    /// The faces that go with a sample of the positions.
    pub fn faces(&self, sample: usize) -> Result<Faces> {
        let points = self.positions.count(sample)?;
        let (Some(sizes), Some(corner_points), 1..) = (&self.face_sizes, &self.corner_points, points) else {
            return Ok(Faces::default());
        };
        let faces = Faces { sizes: sizes.indices(sample)?, corner_points: corner_points.indices(sample)? };
        let corners: u64 = faces.sizes.iter().map(|&size| u64::from(size)).sum();
        if corners != faces.corner_points.len() as u64 {
            return Err(damaged(format!(
                "its faces have {corners} corners, and it lists {}",
                faces.corner_points.len()
            )));
        }
        match faces.corner_points.iter().find(|&&point| point as usize >= points) {
            Some(point) => Err(damaged(format!("a face names point {}, but there are {points}", point.cast_signed()))),
            None => Ok(faces),
        }
    }

    /// The samples whose faces may differ from those of the one before. The first is among them.
    pub fn face_changes(&self) -> impl Iterator<Item = usize> {
        self.face_sizes.iter().chain(&self.corner_points).flat_map(Property::changes)
    }

    /// The faces of a subdivision surface that are not drawn.
    pub fn holes(&self, sample: usize) -> Result<Vec<u32>> {
        self.geometry.property(".holes")?.map_or(Ok(Vec::new()), |holes| holes.indices(sample))
    }

    /// In units a second, for each point.
    pub fn velocities(&self) -> Result<Option<Property>> {
        self.geometry.property(".velocities")
    }

    /// The number that a particle keeps for its whole life.
    pub fn ids(&self) -> Result<Option<Property>> {
        self.geometry.property(".pointIds")
    }

    /// One of the schema's own, such as `N`, `uv` and `.widths`, or else one that the artist named.
    pub fn attribute(&self, name: &str) -> Result<Option<Attribute>> {
        for parent in [&self.geometry].into_iter().chain(&self.named) {
            if let Some(found) = Attribute::find(parent, name).at(excerpt(name))? {
                return Ok(Some(found));
            }
        }
        Ok(None)
    }

    /// The attributes of numbers that the artist named.
    pub fn numeric_names(&self) -> Result<Vec<String>> {
        let mut names = Vec::new();
        for (name, _) in self.named.iter().flat_map(Compound::members) {
            names.extend(self.attribute(name)?.filter(|found| !found.is_text()).map(|_| name.to_owned()));
        }
        Ok(names)
    }

    /// Houdini's `Cd`, or else the colour set that was current in Maya, or else the first that holds colours.
    pub fn colors(&self) -> Result<Option<Attribute>> {
        let members = || self.named.iter().flat_map(Compound::members);
        let sets = || members().filter(|(_, metadata)| matches!(metadata.get("interpretation"), Some("rgb" | "rgba")));
        let chosen = (members().find(|(name, _)| *name == "Cd"))
            .or_else(|| sets().find(|(_, metadata)| metadata.get("mayaColorSet") == Some("1")))
            .or_else(|| sets().next());
        chosen.map_or(Ok(None), |(name, _)| self.attribute(name))
    }
}
