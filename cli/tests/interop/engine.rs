//! What an engine makes of files, read here by other libraries than those that wrote them.

use std::fs::{self, File};
use std::io::BufReader;
use std::path::Path;

use glam::{Vec2, Vec3, Vec4};
use vatforge_package::StaticMesh;

/// One corner of a triangle, with the file's own numbers and V from the top.
#[derive(Debug, Clone, Copy)]
pub struct Corner {
    pub position: Vec3,
    pub normal: Vec3,
    pub uv: Vec2,
    pub index: Vec2,
    pub color: Option<Vec4>,
}

pub fn glb_corners(path: &Path) -> Vec<Corner> {
    let mesh = StaticMesh::from_glb(&fs::read(path).unwrap(), &vatforge_core::Folder::beside(path)).unwrap();
    let corners = mesh.primitives.iter().flat_map(|primitive| {
        let vertices = &primitive.vertices;
        primitive.triangles.as_flattened().iter().map(|&vertex| vertex as usize).map(|vertex| Corner {
            position: vertices.positions[vertex].into(),
            normal: vertices.normals[vertex].into(),
            uv: vertices.uv_sets[0][vertex].into(),
            index: vertices.uv_sets[1][vertex].into(),
            color: vertices.color_sets.first().map(|set| set[vertex].into()),
        })
    });
    corners.collect()
}

pub fn fbx(path: &Path) -> ufbx::SceneRoot {
    let scene = ufbx::load_memory(&fs::read(path).unwrap(), ufbx::LoadOpts { strict: true, ..Default::default() });
    let scene = scene.unwrap_or_else(|error| panic!("{}", error.description));
    assert_eq!((scene.metadata.warnings.len(), scene.meshes.len()), (0, 1));
    scene
}

pub fn fbx_corners(path: &Path) -> Vec<Corner> {
    let scene = fbx(path);
    let mesh = &scene.meshes[0];
    let vector = |v: ufbx::Vec3| Vec3::new(v.x as f32, v.y as f32, v.z as f32);
    let corner = |corner: usize| {
        let [uv, index] =
            [0, 1].map(|set| mesh.uv_sets[set].vertex_uv[corner]).map(|uv| Vec2::new(uv.x as f32, (1.0 - uv.y) as f32));
        let (position, normal) = (vector(mesh.vertex_position[corner]), vector(mesh.vertex_normal[corner]));
        Corner { position, normal, uv, index, color: None }
    };
    (0..mesh.num_indices).map(corner).collect()
}

pub struct Texture {
    pub width: usize,
    pub height: usize,
    texels: Vec<Vec4>,
}

impl Texture {
    /// The EXR or PNG with this stem.
    pub fn find(folder: &Path, stem: &str) -> Option<Self> {
        let [exr, png] = ["exr", "png"].map(|extension| folder.join(format!("{stem}.{extension}")));
        exr.exists().then(|| Self::exr(&exr)).or_else(|| png.exists().then(|| Self::png(&png)))
    }

    fn exr(path: &Path) -> Self {
        let blank = |size: exr::math::Vec2<usize>, _: &_| Self {
            width: size.0,
            height: size.1,
            texels: vec![Vec4::ZERO; size.area()],
        };
        let put = |texture: &mut Self, at: exr::math::Vec2<usize>, texel: (f32, f32, f32, f32)| {
            texture.texels[at.1 * texture.width + at.0] = texel.into();
        };
        exr::prelude::read_first_rgba_layer_from_file(path, blank, put).unwrap().layer_data.channel_data.pixels
    }

    fn png(path: &Path) -> Self {
        let mut reader = png::Decoder::new(BufReader::new(File::open(path).unwrap())).read_info().unwrap();
        let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
        let info = reader.next_frame(&mut bytes).unwrap();
        let values: Vec<f32> = match info.bit_depth {
            png::BitDepth::Sixteen => {
                bytes.chunks(2).map(|b| f32::from(u16::from_be_bytes([b[0], b[1]])) / 65535.0).collect()
            }
            _ => bytes.iter().map(|&byte| f32::from(byte) / 255.0).collect(),
        };
        let texel = |channels: &[f32]| Vec3::from_slice(channels).extend(channels.get(3).copied().unwrap_or(1.0));
        let texels = values.chunks(info.color_type.samples()).map(texel).collect();
        Self { width: info.width as usize, height: info.height as usize, texels }
    }

    /// The nearest texel, with V from the top and wrap addressing.
    pub fn sample(&self, uv: Vec2) -> Vec4 {
        let at = uv.fract_gl() * Vec2::new(self.width as f32, self.height as f32);
        self.texels[at.y as usize * self.width + at.x as usize]
    }
}
