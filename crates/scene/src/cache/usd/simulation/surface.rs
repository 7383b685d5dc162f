//! A mesh or a shape, whose faces may differ on every sample.

use vatforge_core::{Error, Result};

use super::column::{Column, Shading, held, values};
use crate::cache::polygons::{Face, Polygons};
use crate::cache::transient::{Faces, Look, Placing};
use crate::cache::usd::attribute::Attribute;
use crate::cache::usd::clock::merged;
use crate::cache::usd::colors::DISPLAY_OPACITY;
use crate::cache::usd::mesh::MeshReader;
use crate::cache::usd::outline::Outline;
use crate::cache::usd::prim::Prim;
use crate::cache::usd::primvars::uv_name;
use crate::cache::usd::skinning::weighted_by;
use crate::cache::usd::{materials, shapes};
use crate::simulation::Snapshot;

pub(super) struct Surface {
    /// The time codes of its samples.
    pub times: Vec<f64>,
    outline: Outline,
    /// The sizes of the faces and the points of their corners, unless the outline's own hold throughout.
    topology: Option<[Attribute; 2]>,
    holes: Attribute,
    is_clockwise: bool,
    materials: materials::Faces,
    normals: Option<Column>,
    uvs: Option<Column>,
    shading: Shading,
}

impl Surface {
    pub fn open(prim: &Prim, attributes: &[String]) -> Result<Self> {
        if weighted_by(prim)?.is_some() && prim.lineage().any(|prim| prim.kind == "SkelRoot") {
            let remedy = "leave it out with --exclude, or bake its skin into its points before the export";
            return Err(Error::new("it is skinned, and fluid mode plays no skins", remedy));
        }
        let (outline, topology) = match shapes::outline(prim)? {
            Some(outline) => (outline, None),
            None if prim.kind == "TetMesh" => (Outline::of_mesh(prim)?, None),
            None => (
                Outline::without_faces(prim)?,
                Some([prim.attribute("faceVertexCounts")?, prim.attribute("faceVertexIndices")?]),
            ),
        };
        let materials = materials::Faces::read(prim, 0)?;
        let shading = Shading {
            colors: materials.any_color().map_or(Ok(None), |name| Column::open(prim, name, 3))?,
            alphas: Column::open(prim, DISPLAY_OPACITY, 1)?,
            velocities: Column::open(prim, "velocities", 3)?,
            carried: Column::carried(prim, attributes)?,
        };
        let of_faces = topology.iter().flatten().filter(|own| own.is_keyed()).flat_map(|own| &own.times);
        Ok(Self {
            times: merged(outline.times.iter().chain(of_faces).copied().chain(shading.times())),
            outline,
            topology,
            holes: prim.attribute("holeIndices")?,
            is_clockwise: prim.is_token("orientation", &["leftHanded"])? && !shapes::is_shape(&prim.kind),
            materials,
            normals: Column::first_of(prim, &["primvars:normals", "normals"], 3)?,
            uvs: uv_name(prim)?.map_or(Ok(None), |name| Column::open(prim, &name, 2))?,
            shading,
        })
    }

    pub fn add_to(
        &mut self,
        prim: &Prim,
        code: f64,
        placing: &Placing,
        reader: &mut MeshReader,
        out: &mut Snapshot,
    ) -> Result<()> {
        // Only points that keep their faces and have no velocities are blended between samples.
        let is_steady = self.shading.velocities.is_none() && !self.topology.iter().flatten().any(Attribute::is_keyed);
        let code = if is_steady { code } else { held(&self.times, code) };
        let points = (self.outline.points_at)(code)?;
        if points.is_empty() {
            return Ok(());
        }
        if let Some([sizes, corner_points]) = &self.topology {
            self.outline.counts = sizes.at(code)?.unwrap_or_default();
            self.outline.order = corner_points.at(code)?.unwrap_or_default();
        }
        self.outline.check_faces(points.len())?;
        let mut faces = Faces {
            points,
            sizes: self.outline.counts.clone(),
            corner_points: self.outline.order.clone(),
            is_clockwise: self.is_clockwise,
            is_flat: self.outline.groups.is_none(),
            materials: self.materials(prim, code, reader)?,
            look: Look::default(),
        };
        let counts = faces.counts();
        faces.look = Look {
            normals: values(&self.normals, code, counts, out)?,
            uvs: values(&self.uvs, code, counts, out)?,
            ..self.shading.at(code, counts, out)?
        };
        // Only a mesh without a material shows its display opacity.
        faces.look.alphas.take_if(|_| !self.materials.has_bare());
        faces.look.colors.take_if(|_| self.materials.shown_color().is_none());
        faces.add_to(placing, out)
    }

    fn materials(&mut self, prim: &Prim, code: f64, reader: &mut MeshReader) -> Result<Vec<Option<u32>>> {
        let count = self.outline.counts.len();
        self.materials.place(count, Some(code))?;
        let mut polygons =
            Polygons { faces: vec![Face { material: None, smoothing: None }; count], ..Polygons::default() };
        reader.bindings.assign(prim, &self.materials, false, &mut polygons, &mut reader.left_out)?;
        let mut materials: Vec<_> =
            polygons.faces.iter().map(|face| face.material.map(|material| material as u32)).collect();
        for hole in self.holes.at::<Vec<u32>>(code)?.unwrap_or_default() {
            materials.get_mut(hole as usize).map(Option::take);
        }
        Ok(materials)
    }
}
