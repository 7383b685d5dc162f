//! Puts a moment's points on the static mesh, as a vertex shader does.

use glam::{Quat, Vec3};
use vatforge_core::Result;

use super::points::Points;
use crate::manifest::{Manifest, Sprite};
use crate::mesh::{Primitive, StaticMesh};
use crate::play::shading::{carry, no_texel, tint};

impl Sprite {
    /// Where the mesh has its copy of the shape for a slot.
    pub fn home(&self, slot: u32, columns: u32) -> Vec3 {
        self.spacing * Vec3::new((slot % columns) as f32, (slot / columns) as f32, 0.0)
    }
}

impl Primitive {
    /// The corner or slot that each vertex's index UV finds.
    pub fn texels(&self, manifest: &Manifest) -> Result<Vec<u32>> {
        let layout = &manifest.layout;
        let uvs = self.vertices.uv_sets.get(manifest.mesh.index_uv).ok_or_else(|| no_texel(manifest))?;
        let texel = |&uv: &[f32; 2]| {
            layout.point_at(uv).filter(|&texel| texel < layout.points).ok_or_else(|| no_texel(manifest))
        };
        uvs.iter().map(texel).collect()
    }

    /// Keeps some of the triangles, and one vertex for each key that they have. Gives each one's old number.
    fn keep(&mut self, is_shown: impl Fn(&[u32; 3]) -> bool, key: impl Fn(u32) -> u32) -> Vec<u32> {
        let (mut numbers, mut kept) = (Vec::new(), Vec::new());
        self.triangles.retain(is_shown);
        for vertex in self.triangles.as_flattened_mut() {
            let key = key(*vertex) as usize;
            numbers.resize(numbers.len().max(key + 1), None);
            *vertex = *numbers[key].get_or_insert_with(|| {
                kept.push(*vertex);
                kept.len() as u32 - 1
            });
        }
        self.vertices = self.vertices.picked(&kept);
        kept
    }
}

impl Points {
    /// Poses every vertex of the mesh. Cards face +Z, and what is not drawn has no area.
    pub fn pose(&self, manifest: &Manifest, mut mesh: StaticMesh) -> Result<StaticMesh> {
        for primitive in &mut mesh.primitives {
            let points = self.of_vertices(manifest, primitive)?;
            self.place(manifest, primitive, &points);
        }
        Ok(mesh)
    }

    /// The same without what is not drawn, and with a fluid's triangles joined at their points.
    pub fn draw(&self, manifest: &Manifest, mut mesh: StaticMesh) -> Result<StaticMesh> {
        // A mesh needs a triangle, so a moment that draws nothing has one without area.
        let mut flat = Primitive { triangles: vec![[0, 1, 2]], ..Primitive::default() };
        flat.vertices.positions = vec![self.positions[0].into(); 3];
        for primitive in &mut mesh.primitives {
            let points = self.of_vertices(manifest, primitive)?;
            let point = |vertex: u32| points[vertex as usize];
            let kept = if manifest.fluid.is_some() {
                primitive.vertices.uv_sets.truncate(usize::from(!self.uvs.is_empty()));
                primitive.vertices.normals.truncate(if self.normals.is_empty() { 0 } else { usize::MAX });
                primitive.keep(|&[a, b, c]| point(a) != point(b) || point(a) != point(c), point)
            } else {
                primitive.keep(|triangle| self.scales[point(triangle[0]) as usize] > 0.0, |vertex| vertex)
            };
            self.place(manifest, primitive, &kept.into_iter().map(point).collect::<Vec<_>>());
        }
        mesh.primitives.retain(|primitive| !primitive.triangles.is_empty());
        if mesh.primitives.is_empty() {
            mesh.primitives.push(flat);
        }
        Ok(mesh)
    }

    fn of_vertices(&self, manifest: &Manifest, primitive: &Primitive) -> Result<Vec<u32>> {
        let mut texels = primitive.texels(manifest)?;
        if manifest.fluid.is_some() {
            texels.iter_mut().for_each(|corner| *corner = self.corners.get(*corner as usize).copied().unwrap_or(0));
        }
        Ok(texels)
    }

    /// `points` has the point or slot of each vertex.
    fn place(&self, manifest: &Manifest, primitive: &mut Primitive, points: &[u32]) {
        let vertices = &mut primitive.vertices;
        let own = || points.iter().map(|&point| point as usize);
        if let Some(sprite) = &manifest.sprite {
            let turn = |slot: usize| self.rotations.get(slot).copied().unwrap_or(Quat::IDENTITY);
            for (position, slot) in vertices.positions.iter_mut().zip(own()) {
                let shape = Vec3::from(*position) - sprite.home(slot as u32, manifest.layout.columns);
                *position = (self.positions[slot] + self.scales[slot] * (turn(slot) * shape)).into();
            }
            vertices
                .normals
                .iter_mut()
                .zip(own())
                .for_each(|(normal, slot)| *normal = (turn(slot) * Vec3::from(*normal)).into());
            for (tangent, slot) in vertices.tangents.iter_mut().zip(own()) {
                *tangent = (turn(slot) * Vec3::from_slice(tangent)).extend(tangent[3]).into();
            }
        } else {
            vertices.positions = own().map(|point| self.positions[point].into()).collect();
            if !self.normals.is_empty() {
                vertices.normals = own().map(|point| self.normals[point].normalize_or(Vec3::Y).into()).collect();
            }
            if let Some(first) = vertices.uv_sets.first_mut().filter(|_| !self.uvs.is_empty()) {
                *first = own().map(|point| self.uvs[point].into()).collect();
            }
        }
        if !self.colors.is_empty() {
            tint(vertices, own().map(|point| self.colors[point]).collect());
        }
        if !self.attributes.is_empty() {
            carry(manifest, vertices, own().map(|point| self.attributes[point]).collect());
        }
    }
}
