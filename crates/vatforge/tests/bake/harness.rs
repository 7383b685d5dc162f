use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;
use tempfile::TempDir;
use vatforge::{Asset, BakeOptions, Error, Finding, SampleOptions, Spelling};
use vatforge_core::Folder;
use vatforge_gltf::Vertices;
use vatforge_package::{Manifest, Package, StaticMesh};
use vatforge_testdata::rig::Rig;

/// Options are spelt as in a recipe.
pub fn options(keys: Value) -> BakeOptions {
    serde_json::from_value(keys).unwrap()
}

pub struct Baked {
    pub folder: TempDir,
    pub asset: Asset,
    pub manifest: Manifest,
}

impl Baked {
    /// Unless the keys say otherwise, positions are exact.
    pub fn new(rig: &Rig, mut keys: Value) -> Self {
        keys.as_object_mut().unwrap().entry("position-format").or_insert("exr32".into());
        Self::from_files(&[("model.glb", &rig.to_glb())], keys).unwrap()
    }

    /// The first file is the source. A refusal must leave no output behind, and names options as flags.
    pub fn from_files(files: &[(&str, &[u8])], keys: Value) -> Result<Self, Error> {
        let folder = tempfile::tempdir().unwrap();
        files.iter().for_each(|(name, bytes)| fs::write(folder.path().join(name), bytes).unwrap());
        let output = folder.path().join("out");
        let asset = vatforge::bake(folder.path().join(files[0].0), &output, &options(keys))
            .map_err(|error| error.spelled(Spelling::Flag))
            .inspect_err(|error| assert!(!output.exists() && !error.remedy().is_empty(), "{error}"))?;
        let manifest = Package::open(asset.path.as_ref()).unwrap().manifest;
        Ok(Self { folder, asset, manifest })
    }

    pub fn file(&self, name: &str) -> PathBuf {
        self.folder.path().join("out").join(name)
    }

    pub fn mesh(&self) -> StaticMesh {
        read_mesh(&self.file(&self.manifest.mesh.file))
    }

    pub fn posed(&self, clip: &str, time: f64) -> StaticMesh {
        let (path, mut options) = (self.folder.path().join("pose.glb"), SampleOptions::default());
        (options.clip, options.time) = (Some(clip.into()), time);
        vatforge::sample(&self.asset.path, &path, &options).unwrap();
        read_mesh(&path)
    }

    /// Of every triangle's corners, in the first clip.
    pub fn positions(&self, time: f64) -> Vec<[f32; 3]> {
        corners(&self.posed("0", time), |vertices| &vertices.positions)
    }

    pub fn normals(&self, time: f64) -> Vec<[f32; 3]> {
        corners(&self.posed("0", time), |vertices| &vertices.normals)
    }

    pub fn finding(&self, rule: &str) -> Option<&Finding> {
        self.asset.findings.iter().find(|finding| finding.rule == rule)
    }
}

pub fn refusal(rig: &Rig, keys: Value) -> Error {
    Baked::from_files(&[("model.glb", &rig.to_glb())], keys).err().expect("the bake is refused")
}

pub fn read_mesh(path: &Path) -> StaticMesh {
    StaticMesh::from_glb(&fs::read(path).unwrap(), &Folder::beside(path)).unwrap()
}

pub fn corners<T: Copy>(mesh: &StaticMesh, attribute: impl Fn(&Vertices) -> &Vec<T>) -> Vec<T> {
    let mut values = Vec::new();
    for primitive in &mesh.primitives {
        let of_vertex = attribute(&primitive.vertices);
        values.extend(primitive.triangles.as_flattened().iter().map(|&vertex| of_vertex[vertex as usize]));
    }
    values
}

pub fn contents(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let entries = fs::read_dir(folder).unwrap().map(Result::unwrap);
    entries.map(|entry| (entry.file_name().into(), fs::read(entry.path()).unwrap())).collect()
}

#[track_caller]
pub fn assert_within<const N: usize>(tolerance: f32, found: &[[f32; N]], wanted: &[[f32; N]]) {
    let mut pairs = found.as_flattened().iter().zip(wanted.as_flattened());
    assert!(
        found.len() == wanted.len() && pairs.all(|(a, b)| (a - b).abs() <= tolerance),
        "{found:?} is not {wanted:?}"
    );
}

#[track_caller]
pub fn assert_positions(found: &[[f32; 3]], wanted: &[[f32; 3]]) {
    assert_within(1e-4, found, wanted);
}

/// Allows for eight bits a channel.
#[track_caller]
pub fn assert_directions(found: &[[f32; 3]], wanted: &[[f32; 3]]) {
    assert_within(0.008, found, wanted);
}
