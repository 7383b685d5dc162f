//! A sheet that twists and drifts, and the means to write it as an export and to judge what is read back.

use std::path::Path;

use glam::{Quat, Vec3, Vec4};
use serde_json::Value;
use vatforge_core::Staging;
use vatforge_gltf::Vertices;
use vatforge_interop::{Export, Hints, Import};
use vatforge_package::fbx;
use vatforge_package::texture::{Compression, Format, TextureSpec, TextureWriter};
use vatforge_package::{Primitive, StaticMesh};
use vatforge_scene::CacheFrame;

const SIDE: usize = 6;
pub const POINTS: usize = SIDE * SIDE;
pub const FRAMES: usize = 7;

fn surface(u: f32, v: f32, frame: usize) -> Vec3 {
    let time = frame as f32 / FRAMES as f32;
    // About a slanted axis, or a mirrored X would bend the sheet just as well.
    let axis = Vec3::new(1.0, -0.3, 0.3).normalize();
    Quat::from_axis_angle(axis, time * (0.8 + u)) * Vec3::new(u, 0.3 * u * v, v) + time * Vec3::new(0.3, 0.2, -0.1)
}

fn place(point: usize) -> (f32, f32) {
    ((point % SIDE) as f32 / 5.0 - 0.5, (point / SIDE) as f32 / 5.0 - 0.5)
}

pub fn position(point: usize, frame: usize) -> Vec3 {
    surface(place(point).0, place(point).1, frame)
}

pub fn offset(point: usize, frame: usize) -> Vec3 {
    position(point, frame) - position(point, 0)
}

pub fn tangent(point: usize, frame: usize) -> Vec3 {
    let (u, v) = place(point);
    (surface(u + 0.01, v, frame) - surface(u - 0.01, v, frame)).normalize()
}

pub fn normal(point: usize, frame: usize) -> Vec3 {
    let (u, v) = place(point);
    (surface(u, v + 0.01, frame) - surface(u, v - 0.01, frame)).cross(tangent(point, frame)).normalize()
}

/// The first frame, with this second UV set.
pub fn sheet(index_uv: impl Fn(usize) -> [f32; 2]) -> Primitive {
    let corners = (0..POINTS - SIDE).filter(|point| point % SIDE < SIDE - 1).map(|point| point as u32);
    let side = SIDE as u32;
    let vertices = Vertices {
        positions: (0..POINTS).map(|point| position(point, 0).into()).collect(),
        normals: (0..POINTS).map(|point| normal(point, 0).into()).collect(),
        uv_sets: vec![(0..POINTS).map(|point| place(point).into()).collect(), (0..POINTS).map(index_uv).collect()],
        ..Vertices::default()
    };
    let triangles = corners.flat_map(|a| [[a, a + side, a + 1], [a + 1, a + side, a + side + 1]]).collect();
    Primitive { vertices, triangles, material: None }
}

/// Labs' layout, ten across, so that a frame has four rows and the last is short.
pub const LABS_SIZE: [usize; 2] = [10, 4 * FRAMES];

pub fn labs_sheet() -> Primitive {
    sheet(|point| [((point % 10) as f32 + 0.5) / 10.0, ((point / 10) as f32 + 0.5) / LABS_SIZE[1] as f32])
}

/// Labs' own encoder, which is not its decoder's inverse.
pub fn packed_by_labs(m: Vec3) -> f32 {
    let p = m.truncate() / (8.0 * m.z + 8.0).sqrt() + 0.5;
    (32.0 * (31.0 * p.x).floor() + 31.0 * p.y) / 1023.0
}

pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        std::fs::write(self.path().join(name), bytes).unwrap();
    }

    pub fn json(&self, name: &str, document: Value) {
        self.write(name, document.to_string());
    }

    /// An FBX holds `units` to a metre and, as Houdini's do, calls them centimetres.
    pub fn mesh(&self, name: &str, mut primitive: Primitive, units: f32) {
        let is_fbx = name.ends_with(".fbx");
        let scale = if is_fbx { units / 100.0 } else { 1.0 };
        primitive.vertices.positions.as_flattened_mut().iter_mut().for_each(|value| *value *= scale);
        let mesh = StaticMesh { name: "sheet".into(), primitives: vec![primitive], ..StaticMesh::default() };
        self.write(name, if is_fbx { fbx::encode(&mesh, fbx::Style::Centimetres) } else { mesh.to_glb() }.unwrap());
    }

    pub fn image(&self, stem: &str, format: Format, [width, height]: [usize; 2], texel: impl Fn(usize, usize) -> Vec4) {
        let spec = TextureSpec { format, channels: 4, width, height, compression: Compression::None };
        let mut staging = Staging::new(self.path(), &[]);
        TextureWriter::write_whole(&mut staging, stem, spec, |x, y| texel(x, y).into()).unwrap();
        staging.commit().unwrap();
    }

    /// `texel` takes a point and a frame. Texels that no point uses hold rubbish.
    pub fn labs_image(&self, stem: &str, format: Format, size: [usize; 2], texel: impl Fn(usize, usize) -> Vec4) {
        self.image(stem, format, size, |x, y| match (y % 4 * 10 + x, y / 4) {
            (point, frame) if x < 10 && point < POINTS && frame < FRAMES => texel(point, frame),
            _ => Vec4::splat(-7.0),
        });
    }

    pub fn read_with(&self, keys: serde_json::Value) -> vatforge_core::Result<Import> {
        let hints = Hints { given: &serde_json::from_value(keys).unwrap(), looping: &|_, _| None };
        Export::find(self.path())?.expect("an export").read(&hints)
    }

    pub fn read(&self) -> Import {
        self.read_with(serde_json::json!({})).unwrap()
    }

    pub fn refusal(&self) -> String {
        self.read_with(serde_json::json!({})).map(drop).unwrap_err().spelled(vatforge_core::Spelling::Flag).to_string()
    }
}

/// Checks every vertex of the sheet on every frame.
#[track_caller]
pub fn assert_plays(import: &Import, metres: f32, degrees: f32) {
    let geometry = &import.scene.parts[0].geometry;
    assert_eq!((geometry.vertices.positions.len(), geometry.vertices.uv_sets.len()), (POINTS, 1));
    assert_eq!((fps(import) * import.scene.animations[0].end).round() as usize + 1, FRAMES);
    let (binding, mut cached) = (geometry.cache.as_ref().unwrap(), CacheFrame::default());
    for frame in 0..FRAMES {
        binding.cache.sample(&import.scene.pose(Some(0), frame as f64 / fps(import)), &mut cached).unwrap();
        for (uv, &own) in geometry.vertices.uv_sets[0].iter().zip(&binding.points) {
            let [x, y] = uv.map(|share| (5.0 * (share + 0.5)).round() as usize);
            let distance = position(y * SIDE + x, frame).distance(cached.positions[own as usize].into());
            let angle = normal(y * SIDE + x, frame).angle_between(cached.normals[own as usize].into()).to_degrees();
            assert!(distance < metres && angle < degrees, "frame {frame}: {distance} m, {angle} degrees");
        }
    }
}

/// The rules of all notes but those that only explain.
pub fn faults(import: &Import) -> Vec<&'static str> {
    let notes = import.scene.notes.iter().chain(&import.details.playback_notes);
    notes.map(|note| note.rule.id()).filter(|&rule| rule != "export-inferred").collect()
}

pub fn fps(import: &Import) -> f64 {
    import.scene.animations[0].fps.unwrap()
}
