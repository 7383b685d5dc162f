//! Takes an export from its files to a scene, through the reader of its tool.

use std::path::{Path, PathBuf};

use glam::Vec3;
use vatforge_core::{Context, Error, Finding, Result, excerpt, file_name, hash_file};
use vatforge_gltf::SideFile;
use vatforge_scene::simulation::Simulation;
use vatforge_scene::{Scene, SceneData, SourceFile};

use crate::read::{
    Contents, Decoded, Files, Hints, Image, Log, Mesh, Role, Simulated, TextureAnimation, Timing, bind_colors, garbage,
    labs, rules, scene, timeline,
};
use crate::{labs3, legacy, openvat};

/// An export that has been read.
#[derive(Debug)]
pub struct Import {
    /// Its notes say what is wrong with the export, and what was inferred or assumed.
    pub scene: Scene,
    pub details: Details,
    /// All that were read.
    pub files: Vec<PathBuf>,
}

/// What a scene cannot say of an export.
#[derive(Debug)]
pub struct Details {
    /// What its files' names start with.
    pub name: String,
    /// The tool, its mode and the texture's encoding, for people.
    pub kind: String,
    /// Each piece is one joint of the scene.
    pub is_rigid: bool,
    /// The range of its offsets leaves out 0, so that even the first frame is clipped.
    pub is_shifted: bool,
    /// Faults that a conversion cures.
    pub playback_notes: Vec<Finding>,
    /// What the export's own textures take on a GPU.
    pub gpu_bytes: u64,
    pub longest_side: usize,
    /// Texels in one frame.
    pub points: usize,
    pub frames: usize,
}

/// The files of an export, found by their names.
#[derive(Debug, Clone)]
pub struct Export {
    given: PathBuf,
    files: Files,
}

impl Export {
    /// Takes a folder, or any file of an export. Gives nothing for anything else, our own packages included.
    pub fn find(path: &Path) -> Result<Option<Self>> {
        let files =
            Files::find(path)?.filter(|files| files.get(Role::Mesh) != Some(path) || !has_a_model_for_mesh(files));
        Ok(files.map(|files| Self { given: path.to_owned(), files }))
    }

    /// The exports whose position textures are in this very folder. A texture with no mesh or metadata is none.
    pub fn all_in(folder: &Path) -> Vec<Self> {
        let is_export =
            |files: &Files| files.has_metadata() || files.get(Role::Mesh).is_some() && !has_a_model_for_mesh(files);
        let found = Files::all_in(folder).into_iter().filter(is_export);
        found.filter_map(|files| Some(Self { given: files.get(Role::Position)?.to_owned(), files })).collect()
    }

    /// The position texture, which alone always leads to the other files.
    pub fn position(&self) -> &Path {
        self.files.get(Role::Position).unwrap_or(&self.given)
    }

    pub fn name(&self) -> &str {
        &self.files.name
    }

    pub fn read(&self, hints: &Hints) -> Result<Import> {
        let mut log = Log::default();
        let passed_over: Vec<_> = self.files.passed_over().iter().map(|name| excerpt(name)).collect();
        if !passed_over.is_empty() {
            let message = format!("the export has several files for one job; {} went unused", passed_over.join(", "));
            log.assumed(message, "the path of the file that you want, or move the others away");
        }
        let import = self.decode(hints, &mut log).and_then(|contents| match contents {
            Contents::Fixed(decoded) => self.assemble(*decoded, hints, log),
            Contents::Simulated(simulated) => self.assemble_simulation(*simulated, hints, log),
        });
        import.in_file(&self.given)
    }

    fn decode(&self, hints: &Hints, log: &mut Log) -> Result<Contents> {
        let files = &self.files;
        let mesh_path = || files.require(Role::Mesh, "mesh (.fbx, .glb or .gltf)");
        let position_path = files.require(Role::Position, "position texture")?;
        let fixed = |decoded| Contents::Fixed(Box::new(decoded));
        if files.is_openvat() {
            return openvat::read(files, Mesh::read(mesh_path()?, true)?, Image::read(position_path)?, hints, log)
                .map(fixed);
        }
        let metadata = labs::Metadata::read(files)?;
        labs::check_mode(&metadata)?;
        let mut mesh = Mesh::read(mesh_path()?, false)?;
        let is_fluid = files.get(Role::Lookup).is_some() || metadata.is_of_type(&["fluid", "mesh"]);
        if is_fluid {
            // A fluid has its index UV in the first set, where the other modes have it in the second.
            mesh.repeat_first_uv_set();
        }
        let helpers = labs3::take_helpers(&mut mesh)?;
        let position = Image::read(position_path)?;
        if !is_fluid && (legacy::claims(files, &metadata) || !labs3::claims(files, &metadata, &helpers)) {
            return legacy::read(files, &metadata, mesh, position, hints, log).map(fixed);
        }
        let opened = labs3::Opened { files, metadata: &metadata, mesh, helpers, position };
        if is_fluid { labs3::read_fluid(opened, hints, log) } else { labs3::read(opened, hints, log) }
    }

    fn assemble(&self, decoded: Decoded, hints: &Hints, mut log: Log) -> Result<Import> {
        let Decoded { kind, mut mesh, motion, colors, timing, bounds } = decoded;
        if mesh.dropped_lods > 0 {
            log.dropped(format!("{} meshes of coarser LODs were left out", mesh.dropped_lods));
        }
        let (grid, rest) = (motion.grid(), mesh.positions().collect::<Vec<_>>());
        let pose = |frame: usize, step: usize| -> Vec<Vec3> {
            (0..rest.len()).step_by(step).map(|vertex| motion.position(vertex, rest[vertex], frame)).collect()
        };
        if let Some(bounds) = bounds {
            rules::check_bounds((0..grid.frames).flat_map(|frame| pose(frame, 1)), bounds, &mut log);
        }
        let sample = |frame| pose(frame, rest.len() / 20_000 + 1);
        let clips = timeline::clips(self.name(), &timing, grid.frames, sample, hints, &mut log)?;
        garbage::check_positions(self.position(), &mesh, &motion, &clips, &mut log);
        if let TextureAnimation::Soft(textures, _) = &motion {
            garbage::check_directions(textures, &mut log);
        }
        let is_rigid = matches!(motion, TextureAnimation::Rigid(..));
        let colors = colors.map(|image| bind_colors(image, &mut mesh, grid, &clips, is_rigid)).unwrap_or_default();
        let (source, size) = (self.source(&mesh)?, [grid.distinct.len(), grid.frames]);
        self.finish(scene::build(mesh, motion, colors, &clips), source, kind, size, log)
    }

    fn assemble_simulation(&self, export: Simulated, hints: &Hints, mut log: Log) -> Result<Import> {
        let Simulated { title, kind, snapshots, mesh, points, timing, bounds } = export;
        if snapshots.iter().all(|snapshot| snapshot.positions.is_empty()) {
            return Err(Error::new(
                "the export draws nothing on any frame",
                "check that its textures have kept their alpha",
            ));
        }
        if let Some(bounds) = bounds {
            rules::check_bounds(snapshots.iter().flat_map(|snapshot| &snapshot.positions).copied(), bounds, &mut log);
        }
        // Nothing is blended into the first frame, so a loop needs no closing one.
        let whole = Timing { clips: Default::default(), ..timing };
        let frames = snapshots.len();
        let clip = timeline::clips(self.name(), &whole, frames, |_| Vec::new(), hints, &mut log)?.swap_remove(0);
        let times = (0..frames).map(|frame| frame as f64 / clip.fps).collect();
        let mut scene = Simulation::new(kind, times, snapshots).into_scene(String::new());
        scene.animations = vec![clip.animation(0)];
        self.finish(scene, self.source(&mesh)?, title, [points, frames], log)
    }

    fn finish(
        &self,
        mut scene: SceneData,
        (source, files): (SourceFile, Vec<PathBuf>),
        kind: String,
        [points, frames]: [usize; 2],
        log: Log,
    ) -> Result<Import> {
        let Log { notes, playback: playback_notes, gpu_bytes, longest_side, is_shifted } = log;
        (scene.sources, scene.notes) = (vec![source], notes);
        let (name, is_rigid) = (self.name().into(), !scene.skins.is_empty());
        let details =
            Details { name, kind, is_rigid, is_shifted, playback_notes, gpu_bytes, longest_side, points, frames };
        Ok(Import { scene: Scene::new(scene)?, details, files })
    }

    /// The position texture stands for the export, because it alone always leads to the other files.
    fn source(&self, mesh: &Mesh) -> Result<(SourceFile, Vec<PathBuf>)> {
        let position = self.files.require(Role::Position, "position texture")?;
        let mut files: Vec<PathBuf> = self.files.chosen().map(Path::to_owned).collect();
        let mut side_files = mesh.source.side_files.clone();
        for path in files.iter().filter(|&path| path != position) {
            side_files.push(SideFile { path: file_name(path), hash: hash_file(path)? });
        }
        let mesh_path = self.files.require(Role::Mesh, "mesh")?;
        files.extend(mesh.source.side_files.iter().map(|side| mesh_path.with_file_name(&side.path)));
        Ok((SourceFile { name: file_name(position), hash: hash_file(position)?, side_files }, files))
    }
}

/// An export's mesh is static, so one that is skinned or animated only has a similar name. Blender may leave both in an
/// OpenVAT mesh, whose metadata then settles it.
fn has_a_model_for_mesh(files: &Files) -> bool {
    let mesh = files.get(Role::Mesh).filter(|_| files.get(Role::Remap).is_none());
    mesh.and_then(|path| vatforge_scene::read(path).ok()).is_some_and(|scene| {
        let mut channels = scene.animations.iter().flat_map(|animation| &animation.channels);
        scene.parts.iter().any(|part| part.skin.is_some()) || channels.any(|channel| channel.track.moves())
    })
}
