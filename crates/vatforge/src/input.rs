//! What can be baked: a file, bytes, or plain arrays.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fmt, io};

use vatforge_core::{Context, SideFiles, excerpt};
use vatforge_gltf::Vertices;
use vatforge_scene::simulation::{SimulationFrame, read_frames};
use vatforge_scene::{ArrayClip, Scene};

use crate::options::BakeOptions;

/// A model to bake. A path converts into one, and so do a [`Mesh`] and a [`Simulation`].
#[derive(Debug, Clone)]
pub struct Input(pub(crate) Origin);

#[derive(Debug, Clone)]
pub(crate) enum Origin {
    File(PathBuf),
    Memory(InMemory),
}

#[derive(Clone)]
pub(crate) enum InMemory {
    Bytes { name: String, bytes: Vec<u8>, side_files: Resolver },
    Arrays(Box<Mesh>),
    Simulation(Simulation),
}

#[derive(Clone)]
pub(crate) struct Resolver(Arc<Resolve>);

type Resolve = dyn Fn(&str) -> io::Result<Vec<u8>> + Send + Sync;

impl Input {
    /// The contents of a glTF, GLB, VRM or FBX file that has no side files. `name` is its file name.
    pub fn bytes(name: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Self {
        Self::bytes_with_side_files(name, bytes, |_| Err(io::Error::other("no side files were given")))
    }

    /// The same for a file that names buffers or images. `resolve` gets each relative path, with forward slashes and
    /// without percent escapes.
    ///
    /// ```no_run
    /// let gltf = std::fs::read("models/fox.gltf")?;
    /// let resolve = |path: &str| std::fs::read(format!("models/{path}"));
    /// let input = vatforge::Input::bytes_with_side_files("fox.gltf", gltf, resolve);
    /// vatforge::bake(input, "out", &Default::default())?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn bytes_with_side_files(
        name: impl Into<String>,
        bytes: impl Into<Vec<u8>>,
        resolve: impl Fn(&str) -> io::Result<Vec<u8>> + Send + Sync + 'static,
    ) -> Self {
        let side_files = Resolver(Arc::new(resolve));
        Self(Origin::Memory(InMemory::Bytes { name: name.into(), bytes: bytes.into(), side_files }))
    }
}

impl<P: AsRef<Path>> From<P> for Input {
    fn from(path: P) -> Self {
        Self(Origin::File(path.as_ref().to_owned()))
    }
}

impl From<Mesh> for Input {
    fn from(mesh: Mesh) -> Self {
        Self(Origin::Memory(InMemory::Arrays(Box::new(mesh))))
    }
}

impl From<Simulation> for Input {
    fn from(simulation: Simulation) -> Self {
        Self(Origin::Memory(InMemory::Simulation(simulation)))
    }
}

/// A fluid or particles, frame by frame. It is a fluid if any frame has triangles.
///
/// ```
/// let mut sparks = vatforge::Simulation::new("sparks", 30.0);
/// for height in [0.0, 0.5, 0.8] {
///     let mut frame = vatforge::SimulationFrame::default();
///     frame.positions = vec![[0.0, height, 0.0], [1.0, 2.0 * height, 0.0]];
///     frame.radii = vec![0.1, 0.2];
///     sparks.frames.push(frame);
/// }
/// let baked = vatforge::bake_to_memory(sparks, &Default::default())?;
/// assert_eq!(baked.asset.mode, Some(vatforge::Mode::Sprite));
/// # Ok::<(), vatforge::Error>(())
/// ```
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Simulation {
    /// What its clip is called, and its package unless the options say otherwise.
    pub name: String,
    /// Frames a second.
    pub fps: f64,
    /// Nothing is checked until they are baked.
    pub frames: Vec<SimulationFrame>,
}

impl Simulation {
    /// One that has no frames yet.
    pub fn new(name: impl Into<String>, fps: f64) -> Self {
        Self { name: name.into(), fps, frames: Vec::new() }
    }
}

/// A triangle mesh and where its points are on every frame, in glTF space: metres, Y up, right-handed.
///
/// ```
/// let rest = vec![[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];
/// let lifted = rest.iter().map(|&[x, y, z]| [x, y + 2.0, z]);
/// let frames = rest.iter().copied().chain(lifted).collect();
///
/// let mut mesh = vatforge::Mesh::new("flag", rest, vec![[0, 1, 2]]);
/// mesh.add_clip("Rise", 30.0, frames);
/// let baked = vatforge::bake_to_memory(mesh, &Default::default())?;
/// assert_eq!(baked.asset.metrics.frames, Some(2));
/// # Ok::<(), vatforge::Error>(())
/// ```
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Mesh {
    /// What the package is called, unless the options say otherwise.
    pub name: String,
    /// The points at rest.
    pub positions: Vec<[f32; 3]>,
    /// Indices of points, anticlockwise from the front.
    pub triangles: Vec<[u32; 3]>,
    /// The normals at rest: one for each point, or one for each corner of each triangle, which allows hard edges. Without
    /// them the mesh is smooth. On every frame they follow the faces.
    pub normals: Vec<[f32; 3]>,
    /// One for each point, one for each corner, or none. V counts from the top.
    pub uvs: Vec<[f32; 2]>,
    clips: Vec<ArrayClip>,
}

impl Mesh {
    /// A smooth mesh with no UVs and no clips. Nothing is checked until it is baked.
    pub fn new(name: impl Into<String>, positions: Vec<[f32; 3]>, triangles: Vec<[u32; 3]>) -> Self {
        Self { name: name.into(), positions, triangles, normals: Vec::new(), uvs: Vec::new(), clips: Vec::new() }
    }

    /// `frames` has every point of the first frame, then of the second, and so on, at `fps` frames a second. A bake at
    /// another rate blends between them.
    pub fn add_clip(&mut self, name: impl Into<String>, fps: f64, frames: Vec<[f32; 3]>) {
        self.clips.push(ArrayClip { name: name.into(), fps, positions: frames });
    }
}

impl InMemory {
    /// Stands for the path, in messages and as the package's default name.
    pub fn label(&self) -> PathBuf {
        let arrays = |name: &str| format!("{}.arrays", name.replace(['/', '\\'], "_")).into();
        match self {
            Self::Bytes { name, .. } => name.into(),
            Self::Arrays(mesh) => arrays(&mesh.name),
            Self::Simulation(simulation) => arrays(&simulation.name),
        }
    }

    pub fn read(self, options: &BakeOptions) -> vatforge_core::Result<Scene> {
        let (label, reading) = (self.label(), options.for_caches());
        let file_name = vatforge_core::file_name(&label);
        if !matches!(self, Self::Simulation(_)) {
            vatforge_scene::require_meshes(&reading).in_file(&label)?;
        }
        match self {
            Self::Bytes { bytes, side_files, .. } if let Some(scene) = &options.scene => {
                vatforge_scene::read_gltf_scene(&file_name, &bytes, &side_files, scene)
            }
            _ if options.scene.is_some() => Err(vatforge_scene::has_no_scenes()),
            Self::Simulation(Simulation { name, fps, frames }) => read_frames(&file_name, name, fps, frames, &reading),
            Self::Bytes { bytes, side_files, .. } => vatforge_scene::read_bytes(&file_name, &bytes, &side_files),
            Self::Arrays(mesh) => {
                let Mesh { positions, triangles, normals, uvs, clips, .. } = *mesh;
                let vertices = Vertices { positions, normals, uv_sets: vec![uvs], ..Vertices::default() };
                vatforge_scene::read_arrays(&file_name, &vertices, &triangles, &clips)
            }
        }
        .in_file(&label)
    }
}

impl fmt::Debug for InMemory {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.label().fmt(f)
    }
}

impl SideFiles for Resolver {
    fn read(&self, path: &str) -> vatforge_core::Result<Vec<u8>> {
        self.0(path).map_err(|error| {
            let remedy = "supply it through the resolver, or export one self-contained file";
            vatforge_core::Error::new(format!("side file {}: {error}", excerpt(path)), remedy)
        })
    }
}
