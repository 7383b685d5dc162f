//! One file, unpacked, with hashes that tell what has changed since the frame before.

use std::hash::{BuildHasher, Hash};
use std::path::Path;
use std::sync::Arc;

use foldhash::HashMap;
use foldhash::quality::FixedState;
use vatforge_bgeo::{Contents, Geometry, MAX_BYTES, Mesh};
use vatforge_core::{Result, hash_bytes, read_file};

pub(super) struct Frame {
    pub hash: String,
    pub time: Option<f64>,
    pub contents: Contents,
    /// One for each piece.
    pub fingerprints: Vec<Fingerprint>,
    /// Of all the file's own points, whatever uses them.
    pub points_hash: u64,
}

/// The hashes of a mesh.
#[derive(Debug, Clone, Copy)]
pub(super) struct Fingerprint {
    pub faces: u64,
    pub points: u64,
    /// Of its normals, UVs, colours and opacities.
    pub attributes: [u64; 4],
}

pub(super) fn hash(value: impl Hash) -> u64 {
    FixedState::default().hash_one(value)
}

pub(super) fn hash_triples(triples: &[[f32; 3]]) -> u64 {
    hash(triples.as_flattened().iter().map(|value| value.to_bits()).collect::<Vec<_>>())
}

impl Frame {
    pub fn read(path: &Path) -> Result<Self> {
        let bytes = read_file(path, MAX_BYTES as u64)?;
        vatforge_gltf::refuse_placeholder(&bytes)?;
        let geometry = Geometry::parse(&bytes)?;
        let mut contents = geometry.unpack()?;
        let loose_points = geometry.detail.loose_points().len();
        contents.skipped.extend((loose_points > 0).then(|| ("loose points".to_owned(), loose_points)));
        let mut known = HashMap::default();
        let meshes = contents.pieces.iter().map(|piece| &piece.mesh);
        let fingerprints =
            meshes.map(|mesh| *known.entry(Arc::as_ptr(mesh)).or_insert_with(|| Fingerprint::of(mesh))).collect();
        let points_hash = hash_triples(&geometry.detail.points);
        Ok(Self { hash: hash_bytes(&bytes), time: geometry.time, contents, fingerprints, points_hash })
    }
}

impl Fingerprint {
    fn of(mesh: &Mesh) -> Self {
        let attributes = [&mesh.normals, &mesh.uvs, &mesh.colors, &mesh.alphas];
        Self {
            faces: hash((&mesh.face_sizes, &mesh.corner_points)),
            points: hash_triples(&mesh.points),
            attributes: attributes.map(|values| values.as_ref().map_or(0, |values| hash_triples(&values.triples))),
        }
    }
}
