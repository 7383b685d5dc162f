//! Simulation caches, written here byte by byte and read back as a bake would.

mod alembic;
mod bgeo;
mod houdini;
mod mutations;
mod obj;
mod ogawa;
mod point_files;
#[cfg(feature = "usd")]
mod usd;

use std::path::PathBuf;

use glam::{DVec3, Vec3};
use tempfile::TempDir;
use vatforge_core::{Error, Result};
use vatforge_scene::{CacheFrame, CacheOptions, Scene, read_with};

type Point = [f32; 3];

/// A quad that is like none of its turned or mirrored selves.
const QUAD: [Point; 4] = [[0.0, 0.0, 0.0], [2.0, 0.0, 0.0], [2.0, 1.0, 0.5], [0.0, 3.0, 0.25]];

struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        let path = self.0.path().join(name);
        std::fs::write(&path, bytes).unwrap();
        path
    }

    fn read(&self, name: &str, caches: &[&str], options: CacheOptions) -> Result<Scene> {
        let files = caches.iter().map(|cache| self.0.path().join(cache)).collect();
        read_with(&self.0.path().join(name), &CacheOptions { files, ..options })
    }

    fn scene(&self, name: &str, caches: &[&str]) -> Scene {
        self.read(name, caches, CacheOptions::default()).unwrap()
    }

    /// From reading, or else from playing.
    fn error(&self, name: &str, caches: &[&str]) -> Error {
        self.read(name, caches, CacheOptions::default()).and_then(|scene| play_all(&scene)).unwrap_err()
    }
}

fn moved(points: &[Point], by: Point) -> Vec<Point> {
    points.iter().map(|&point| (Vec3::from(point) + Vec3::from(by)).into()).collect()
}

fn obj(points: &[Point], rest: &str) -> String {
    points.iter().map(|[x, y, z]| format!("v {x} {y} {z}\n")).collect::<String>() + rest
}

fn floats(frames: &[Vec<Point>]) -> impl Iterator<Item = f32> {
    frames.iter().flatten().flatten().copied()
}

fn pc2(start: f32, step: f32, frames: &[Vec<Point>]) -> Vec<u8> {
    let header = [1, frames[0].len() as u32, start.to_bits(), step.to_bits(), frames.len() as u32];
    let words = header.into_iter().chain(floats(frames).map(f32::to_bits));
    b"POINTCACHE2\0".iter().copied().chain(words.flat_map(u32::to_le_bytes)).collect()
}

fn mdd(times: &[f32], frames: &[Vec<Point>]) -> Vec<u8> {
    let values = times.iter().copied().chain(floats(frames)).map(f32::to_bits);
    [times.len() as u32, frames[0].len() as u32].into_iter().chain(values).flat_map(u32::to_be_bytes).collect()
}

/// Every vertex of every part, in the world.
fn posed(scene: &Scene, animation: usize, time: f64) -> Result<Vec<DVec3>> {
    let (pose, mut places) = (scene.pose(Some(animation), time), Vec::new());
    for part in &scene.parts {
        let mut local = part.geometry.vertices.positions.clone();
        if let Some(binding) = &part.geometry.cache {
            let mut frame = CacheFrame::default();
            binding.cache.sample(&pose, &mut frame)?;
            local = binding.points.iter().map(|&point| frame.positions[point as usize]).collect();
        }
        places.extend(local.into_iter().map(|place| pose.world[part.node].transform_point3(Vec3::from(place).into())));
    }
    Ok(places)
}

/// The colour at each corner of each triangle of the first part, in the first animation.
fn corner_colors(scene: &Scene, time: f64) -> Vec<[f32; 4]> {
    let geometry = &scene.parts[0].geometry;
    let of_vertices = match &geometry.colors {
        Some(binding) => {
            let colors = binding.cache.sample(Some(0), time).unwrap();
            binding.entries.iter().map(|&entry| colors[entry as usize].into()).collect()
        }
        None => geometry.vertices.color_sets[0].clone(),
    };
    geometry.triangles.as_flattened().iter().map(|&vertex| of_vertices[vertex as usize]).collect()
}

fn play_all(scene: &Scene) -> Result<()> {
    for (index, animation) in scene.animations.iter().enumerate() {
        for share in [0.0, 0.4, 1.0] {
            posed(scene, index, animation.start + share * (animation.end - animation.start))?;
        }
    }
    Ok(())
}

#[track_caller]
fn assert_posed(scene: &Scene, animation: usize, time: f64, expected: &[Point]) {
    let found = posed(scene, animation, time).unwrap();
    let agree = found.iter().zip(expected).all(|(a, &b)| a.distance(Vec3::from(b).into()) < 1e-5);
    assert!(agree && found.len() == expected.len(), "{found:?} is not {expected:?}");
}

#[track_caller]
fn assert_noted(scene: &Scene, words: &str) {
    assert!(scene.notes.iter().any(|note| note.message.contains(words)), "{:?}", scene.notes);
}

#[track_caller]
fn assert_says(error: &Error, words: &str) {
    assert!(error.clone().spelled(vatforge_core::Spelling::Flag).to_string().contains(words), "{error}");
}

#[test]
fn files_that_cannot_be_baked_say_what_to_do_instead() {
    let folder = Folder::new();
    folder.write("quad.obj", obj(&QUAD, "f 1 2 3 4"));
    folder.write("cloth.abc", alembic::varied());
    folder.write("alone.pc2", pc2(0.0, 1.0, &[QUAD.into()]));
    folder.write("pointer.mdd", "version https://git-lfs.github.com/spec/v1\n");
    assert_says(&folder.error("quad.obj", &["cloth.abc"]), "cloth.abc: this is Alembic, which holds its own mesh");
    assert_says(&folder.error("alone.pc2", &[]), "this file with --cache");
    folder.write("notes.txt", "hello");
    assert_says(&folder.error("notes.txt", &[]), "glTF (.glb, .gltf, .vrm, .vrma)");
    assert_says(&folder.error("quad.obj", &["notes.txt"]), "use one of OBJ (.obj), PC2 (.pc2), MDD (.mdd)");
    assert_says(&folder.error("quad.obj", &["pointer.mdd"]), "git lfs pull");
    assert_says(&folder.error("quad.obj", &["quad.obj"]), "no other frames");
}
