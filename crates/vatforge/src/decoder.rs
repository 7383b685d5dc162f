//! Plays a package on the CPU.

use std::fmt;
use std::path::Path;

use glam::{Affine3A, Mat4};
use vatforge_core::names::list;
use vatforge_core::{Error, Result, excerpt};
use vatforge_package::manifest::PartMask;
use vatforge_package::play::{Playback, UniqueVertices};
use vatforge_package::{Package, StaticMesh};

use crate::report::ClipInfo;
use crate::sample::{find_mask, find_moment};

/// Gives what a shader would draw at any time: for hit tests, exports, or a player's own tests.
///
/// A clip is named as for [`sample`](crate::sample). Time is in seconds from its start, and past its end wraps or clamps as
/// in playback. A matrix is four columns.
///
/// ```
/// # let folder = tempfile::tempdir()?;
/// # let package = vatforge::bake(vatforge_testdata::scout::PATH, folder.path(), &Default::default())?.path;
/// let mut decoder = vatforge::Decoder::open(package)?;
/// let pose = decoder.pose("Wave", 0.5)?;
/// let height = pose.positions.iter().map(|position| position[1]).fold(0.0, f32::max);
/// assert!(height > 1.0);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Decoder {
    package: Package,
    mesh: StaticMesh,
    /// It is opened by the first pose, since sockets and root motion need no texture.
    playback: Option<Playback<'static>>,
}

/// Every vertex of the mesh at one moment, with its primitives end to end.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Pose {
    /// The positions, in metres.
    pub positions: Vec<[f32; 3]>,
    /// The normals, which are those at rest if none were baked.
    pub normals: Vec<[f32; 3]>,
}

impl Decoder {
    /// Opens the package whose `NAME.vat.json` this is. Textures are read as they are needed.
    pub fn open(package: impl AsRef<Path>) -> Result<Self> {
        let package = Package::open(package.as_ref())?;
        Ok(Self { mesh: package.read_level(0)?, package, playback: None })
    }

    /// The clips, in the order of their indices.
    pub fn clips(&self) -> Vec<ClipInfo> {
        self.package.manifest.clips.iter().map(ClipInfo::new).collect()
    }

    /// The names of the sockets that were baked.
    pub fn sockets(&self) -> Vec<String> {
        self.package.manifest.sockets.iter().map(|socket| socket.name.clone()).collect()
    }

    /// The names of the parts that an instance can show or hide.
    pub fn parts(&self) -> Vec<String> {
        self.package.manifest.part_names()
    }

    /// The triangles, those of every part included, as indices into a [`Pose`].
    pub fn triangles(&self) -> Vec<[u32; 3]> {
        self.shown_triangles((0..self.package.manifest.parts.len()).collect())
    }

    /// The triangles of an instance that shows only these parts, each given by its name or by a glob.
    pub fn triangles_with(&self, parts: &[&str]) -> Result<Vec<[u32; 3]>> {
        let mask = find_mask(&self.package.manifest, parts).map_err(|error| error.in_file(&self.package.path))?;
        Ok(self.shown_triangles(mask))
    }

    fn shown_triangles(&self, mask: PartMask) -> Vec<[u32; 3]> {
        let (mut triangles, mut first) = (Vec::new(), 0);
        for primitive in &self.mesh.primitives {
            let shown = primitive.shown_triangles(&self.package.manifest, mask);
            triangles.extend(shown.map(|triangle| triangle.map(|vertex| vertex + first)));
            first += primitive.vertices.positions.len() as u32;
        }
        triangles
    }

    /// The vertices, without any extracted root motion. It is quickest when time moves forwards.
    ///
    /// The triangles that a fluid or sprites do not draw at that time have no area, and cards face +Z.
    pub fn pose(&mut self, clip: &str, time: f64) -> Result<Pose> {
        let clip = clip_at(&self.package, clip, time)?;
        let playback = match &mut self.playback {
            Some(playback) => playback,
            none => none.insert(Playback::new(
                self.package.player(UniqueVertices::of_mesh(&self.package.manifest, &self.mesh))?,
            )?),
        };
        let mesh = StaticMesh { primitives: self.mesh.primitives.clone(), ..StaticMesh::default() };
        let mesh = playback.pose_mesh(mesh, clip, time).map_err(|error| error.in_file(&self.package.path))?;
        let all = || mesh.primitives.iter().map(|primitive| &primitive.vertices);
        Ok(Pose {
            positions: all().flat_map(|vertices| vertices.positions.iter().copied()).collect(),
            normals: all().flat_map(|vertices| vertices.normals.iter().copied()).collect(),
        })
    }

    /// From the socket's space to that of a [`Pose`].
    pub fn socket(&self, name: &str, clip: &str, time: f64) -> Result<[[f32; 4]; 4]> {
        let socket = self.package.manifest.sockets.iter().find(|socket| socket.name == name).ok_or_else(|| {
            let known = self.sockets();
            let remedy =
                if known.is_empty() { "bake it with --socket".into() } else { format!("choose from {}", list(&known)) };
            Error::options(format!("there is no socket {}", excerpt(name)), remedy).in_file(&self.package.path)
        })?;
        Ok(columns(socket.matrix(&self.package.manifest.clips[clip_at(&self.package, clip, time)?], time)))
    }

    /// The move that takes a [`Pose`] to where the source has it, within one pass of the clip. It is the identity unless root
    /// motion was extracted.
    pub fn root_motion(&self, clip: &str, time: f64) -> Result<[[f32; 4]; 4]> {
        Ok(columns(self.package.manifest.clips[clip_at(&self.package, clip, time)?].root_motion(time)))
    }
}

fn clip_at(package: &Package, clip: &str, time: f64) -> Result<usize> {
    find_moment(&package.manifest.clips, Some(clip), time, ["clip", "time"])
        .map_err(|error| error.in_file(&package.path))
}

fn columns(matrix: Affine3A) -> [[f32; 4]; 4] {
    Mat4::from(matrix).to_cols_array_2d()
}

impl fmt::Debug for Decoder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Decoder").field(&self.package.path).finish()
    }
}
