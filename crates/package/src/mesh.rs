//! The static mesh: one node, one mesh, and a primitive for each material.

use glam::{Affine3A, Mat3, Vec3};
use serde_json::json;
use vatforge_core::{Context, Result, SideFiles};
use vatforge_gltf::json::Primitive as SourcePrimitive;
use vatforge_gltf::{Appearance, Document, GlbBuilder, Vertices};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct StaticMesh {
    pub name: String,
    pub primitives: Vec<Primitive>,
    pub appearance: Appearance,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Primitive {
    pub vertices: Vertices,
    pub triangles: Vec<[u32; 3]>,
    pub material: Option<usize>,
}

impl Primitive {
    /// Moves the vertices. Under a mirror the triangles are turned, so that they still face outwards.
    pub fn transform(&mut self, matrix: Affine3A) {
        let linear = Mat3::from(matrix.matrix3);
        let (for_normals, sign) = (linear.inverse_or_zero().transpose(), linear.determinant().signum());
        let Vertices { positions, normals, tangents, .. } = &mut self.vertices;
        positions.iter_mut().for_each(|position| *position = matrix.transform_point3((*position).into()).into());
        normals
            .iter_mut()
            .for_each(|normal| *normal = (for_normals * Vec3::from(*normal)).normalize_or(Vec3::Y).into());
        for tangent in tangents {
            *tangent = (linear * Vec3::from_slice(tangent)).normalize_or(Vec3::X).extend(tangent[3] * sign).into();
        }
        if sign < 0.0 {
            self.triangles.iter_mut().for_each(|corners| corners.swap(1, 2));
        }
    }
}

impl StaticMesh {
    pub fn to_glb(&self) -> Result<Vec<u8>> {
        self.build(GlbBuilder::default())
    }

    /// With `EXT_meshopt_compression`, which keeps every bit.
    pub fn to_compressed_glb(&self) -> Result<Vec<u8>> {
        self.build(GlbBuilder::compressing())
    }

    fn build(&self, mut builder: GlbBuilder) -> Result<Vec<u8>> {
        let mut primitives: Vec<_> = (self.primitives.iter())
            .map(|primitive| builder.primitive(&primitive.vertices, &primitive.triangles, primitive.material))
            .collect();
        primitives.iter_mut().for_each(|primitive| self.appearance.variants.write_mappings(primitive));
        let mesh = builder.push("meshes", json!({"name": self.name, "primitives": primitives}));
        builder.node(None, json!({"name": self.name, "mesh": mesh}));
        self.appearance.write(&mut builder);
        builder.finish()
    }

    /// Takes every mesh's triangles as they are: a package's mesh is under identity nodes.
    pub fn from_glb(bytes: &[u8], files: &dyn SideFiles) -> Result<Self> {
        let document = Document::parse(bytes, files)?;
        let mut primitives = Vec::new();
        for (mesh, source) in document.root.meshes.iter().enumerate() {
            for (index, primitive) in source.primitives.iter().enumerate() {
                primitives
                    .push(read_primitive(&document, primitive).at(format_args!("meshes[{mesh}].primitives[{index}]"))?);
            }
        }
        primitives.retain(|primitive| !primitive.triangles.is_empty());
        let name = document.root.meshes.first().and_then(|mesh| mesh.name.clone()).unwrap_or_default();
        Ok(Self { name, primitives, appearance: Appearance::read(&document)? })
    }

    pub fn vertex_count(&self) -> usize {
        self.primitives.iter().map(|primitive| primitive.vertices.positions.len()).sum()
    }

    pub fn triangle_count(&self) -> usize {
        self.primitives.iter().map(|primitive| primitive.triangles.len()).sum()
    }

    /// One UV set of every primitive that has it, end to end.
    pub fn uvs(&self, set: usize) -> impl Iterator<Item = [f32; 2]> {
        self.primitives.iter().filter_map(move |primitive| primitive.vertices.uv_sets.get(set)).flatten().copied()
    }
}

fn read_primitive(document: &Document, source: &SourcePrimitive) -> Result<Primitive> {
    Ok(Primitive {
        vertices: document.vertices(source)?,
        triangles: document.triangles(source)?,
        material: source.material.map(|index| index.index_in(&document.root.materials, "materials")).transpose()?,
    })
}
