//! The one way from a path and options to a scene, so that every command sees the same model.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use glam::{DAffine3, DVec3, Quat};
use vatforge_bake::settings::Normals;
use vatforge_bake::{PartChoice, Plan, Settings, Timeline};
use vatforge_check::Original;
use vatforge_core::names::glob;
use vatforge_core::{Context, Error, Finding, Result, Rule, Severity, Workers, require};
use vatforge_interop::{Details, Export, ExportOptions, Hints};
use vatforge_package::manifest::{self, ModeChoice};
use vatforge_package::texture::Format;
use vatforge_package::{LayoutLimits, MAX_SIDE, MeshFormat};
use vatforge_scene::simulation::Kind;
use vatforge_scene::{
    CacheOptions, Property, Reading, Scene, SourceFile, first_frame, sequence_start, source_name, with_rigid_pieces,
};
use vatforge_targets::Target;

use crate::clip_files;
use crate::input::{Input, Origin};
use crate::options::BakeOptions;
use crate::options::record::Found;
use crate::options::resolve::source_rate;
use crate::options::simulation::mode_of;

/// A piece that turns by this many degrees in a frame is 1% smaller halfway through it.
const SHRINKING_TURN: f32 = 16.0;

#[derive(Debug)]
pub(crate) struct Source {
    pub scene: Scene,
    pub path: PathBuf,
    /// Every file that was read, none of which an output may replace.
    pub inputs: Vec<PathBuf>,
    /// The files that the folders and patterns of `clips_from` stood for.
    clip_files: Vec<PathBuf>,
    /// What else there is to know when the source is another tool's export.
    pub export: Option<Details>,
    /// Whether its caches were found to be rigid pieces, and were given joints.
    has_pieces: bool,
    /// What the search for rigid pieces gave, if it has run and they were not taken.
    pieces: OnceLock<Option<Scene>>,
}

impl Source {
    pub fn of(input: Input, options: &BakeOptions) -> Result<Self> {
        let model = match input.0 {
            Origin::File(path) => return Self::load(&path, options),
            Origin::Memory(model) => model,
        };
        options.for_exports().require_none()?;
        let label = model.label();
        let scene = vatforge_scene::add_caches(model.read(options)?, &options.for_caches()).in_file(&label)?;
        Self::with_clips(scene, &label, false, options)
    }

    pub fn load(path: &Path, options: &BakeOptions) -> Result<Self> {
        // Whichever frame names a sequence, the package is the same. With caches to play, a frame is only the mesh.
        let named = first_frame(path)?;
        let path = &sequence_start(&named).filter(|_| options.cache.is_empty()).unwrap_or(named);
        let Some(export) = Export::find(path)? else {
            options.for_exports().require_none()?;
            return Self::with_clips(vatforge_scene::read_with(path, &options.for_caches())?, path, true, options);
        };
        if !options.clips_from.is_empty() || !options.cache.is_empty() {
            return Err(Error::options("an export takes no motion from other files", "drop --clips-from and --cache"));
        }
        if options.scene.is_some() {
            return Err(vatforge_scene::has_no_scenes().in_file(path));
        }
        require(options.merge_clips.is_none(), "merge-clips", "cannot merge the clips of an export", "drop it")?;
        let hints = Hints { given: &options.for_exports(), looping: &|index, name| stated_loop(options, index, name) };
        Self::of_export(&export, path, &hints)?.scaled(options.scale)
    }

    /// Reads another tool's export, if the path leads to one. A folder can only be meant as one.
    pub fn find_export(path: &Path, options: &ExportOptions) -> Result<Option<Self>> {
        let Some(export) = Export::find(path)? else {
            return if path.is_dir() { Err(not_an_export(path)) } else { Ok(None) };
        };
        options.validate()?;
        Self::of_export(&export, path, &Hints { given: options, looping: &|_, _| None }).map(Some)
    }

    fn of_export(export: &Export, path: &Path, hints: &Hints<'_>) -> Result<Self> {
        let import = export.read(hints)?;
        Ok(Self {
            scene: import.scene,
            path: path.to_owned(),
            inputs: import.files,
            clip_files: Vec::new(),
            export: Some(import.details),
            has_pieces: false,
            pieces: OnceLock::new(),
        })
    }

    fn with_clips(scene: Scene, path: &Path, is_file: bool, options: &BakeOptions) -> Result<Self> {
        let clip_files = clip_files::find(path, options, &mut BTreeSet::new())?;
        let scene = vatforge_scene::add_clips(scene, &clip_files, options.joint_map.as_deref(), &options.workers())?;
        let mut scene = with_particle_mesh(scene, options).in_file(path)?;
        if let Some(name) = options.merge_clips.as_ref().filter(|_| scene.simulation.is_none()) {
            scene = options.resolve().clips.merge(scene, name).in_file(path)?;
        }
        let others = options.cache.iter().chain(&clip_files).chain(&options.joint_map).chain(&options.particle_mesh);
        let paths = [path].into_iter().chain(others.map(PathBuf::as_path));
        let files = paths.zip(&scene.sources).skip(usize::from(!is_file));
        let inputs = files.flat_map(|(path, file)| with_side_files(path, file)).collect();
        let source = Self {
            scene,
            path: path.to_owned(),
            inputs,
            clip_files,
            export: None,
            has_pieces: false,
            pieces: OnceLock::new(),
        };
        source.scaled(options.scale)?.with_pieces(options)
    }

    fn with_pieces(mut self, options: &BakeOptions) -> Result<Self> {
        let settings = options.resolve();
        let may_use_joints = matches!(settings.search.mode, ModeChoice::Bone | ModeChoice::Auto);
        if options.mode.is_none() && options.found.is_none() && options.layout.is_none() && !may_use_joints {
            return self.with_word_on_pieces(&settings, &options.workers());
        }
        if !options.found.map_or(may_use_joints && options.cast.is_empty(), |found| found.has_pieces) {
            return Ok(self);
        }
        if self.in_pieces(&settings, &options.workers()).in_file(&self.path)?.is_none() {
            return Ok(self);
        }
        Ok(Self { scene: self.pieces.take().flatten().unwrap_or(self.scene), has_pieces: true, ..self })
    }

    /// Soft mode takes each point straight to its next place, which shrinks a piece that spins.
    fn with_word_on_pieces(mut self, settings: &Settings, workers: &Workers) -> Result<Self> {
        let pieces = self.in_pieces(settings, workers).in_file(&self.path)?;
        let Some(degrees) = pieces.map(widest_turn).filter(|&degrees| degrees > SHRINKING_TURN) else {
            return Ok(self);
        };
        let message = format!(
            "the cache is of rigid pieces that turn by {degrees:.0} degrees or more in a frame, so they shrink between frames in soft mode"
        );
        let finding =
            Finding::new(Rule::CacheAssumption, 1, message, "use --mode bone, which turns them and is smaller");
        let mut data = self.scene.into_data();
        data.notes.push(finding.with_severity(Severity::Warning));
        self.scene = Scene::new(data)?;
        Ok(self)
    }

    /// The scene with joints in place of the caches that would be baked, if those all move as rigid pieces.
    /// It searches only once, since a source is loaded for one set of options.
    pub fn in_pieces(&self, settings: &Settings, workers: &Workers) -> Result<Option<&Scene>> {
        if let Some(known) = self.pieces.get() {
            return Ok(known.as_ref());
        }
        let scene = &self.scene;
        if self.has_pieces || scene.parts.iter().all(|part| part.geometry.cache.is_none()) {
            return Ok(None);
        }
        // A choice that cannot be made is for the plan to refuse.
        let chosen =
            Timeline::new(scene, &settings.clips).and_then(|it| PartChoice::new(scene, &settings.parts, &it.clips));
        let Ok(parts) = chosen else { return Ok(None) };
        let found = with_rigid_pieces(scene, &parts.baked, settings.search.max_error, workers)?;
        Ok(self.pieces.get_or_init(|| found).as_ref())
    }

    /// Another model that plays this one's clips.
    pub fn with_model(&self, scene: Scene, path: &Path, inputs: Vec<PathBuf>) -> Self {
        Self {
            scene,
            path: path.to_owned(),
            inputs,
            clip_files: self.clip_files.clone(),
            export: None,
            has_pieces: false,
            pieces: OnceLock::new(),
        }
    }

    fn scaled(mut self, scale: f64) -> Result<Self> {
        if scale != 1.0 {
            let mut data = self.scene.into_data();
            data.root = DAffine3::from_scale(DVec3::splat(scale)) * data.root;
            self.scene = Scene::new(data).in_file(&self.path)?;
        }
        Ok(self)
    }

    /// Gives the options what was found in the source, and bones for an export of rigid pieces whose colours are still.
    pub fn suit(&self, options: &BakeOptions) -> BakeOptions {
        let is_rigid = self.export.as_ref().is_some_and(|export| export.is_rigid);
        let has_colors = self.scene.parts.iter().any(|part| part.geometry.colors.is_some());
        let takes_bones = is_rigid && !has_colors && options.budget.is_none();
        BakeOptions {
            mode: options.mode.or(takes_bones.then_some(ModeChoice::Bone)),
            clips_from: self.clip_files.clone(),
            found: Some(Found { fps: self.scene.frame_rate.and_then(source_rate), has_pieces: self.has_pieces }),
            ..options.clone()
        }
    }

    /// The same for a fluid or particles, whose mode the source has settled. It refuses what that mode cannot do.
    pub fn suit_simulation(&self, options: &BakeOptions) -> Result<BakeOptions> {
        let mode = self.scene.simulation.as_ref().map(|simulation| mode_of(simulation.kind));
        mode.iter().try_for_each(|&mode| options.validate_for_mode(mode))?;
        Ok(BakeOptions { mode: mode.map(Into::into), ..self.suit(options) })
    }

    pub fn plan<'a>(&'a self, settings: &'a Settings, target: Option<Target>, workers: &Workers) -> Result<Plan<'a>> {
        let mut plan = Plan::new(&self.scene, settings, workers)?;
        // Browsers and Bevy's default features load no EXR.
        if matches!(target, Some(Target::Web | Target::Bevy)) {
            plan.color_format = plan.color_format.and(Some(Format::Png8));
        }
        Ok(plan)
    }

    pub fn stem(&self) -> String {
        self.export.as_ref().map_or_else(|| source_name(&self.path), |export| export.name.clone())
    }

    pub fn for_manifest(&self) -> Vec<manifest::Source> {
        let entry = |file: &SourceFile| manifest::Source {
            name: file.name.clone(),
            hash: file.hash.clone(),
            side_files: file.side_files.iter().map(|side| (side.path.clone(), side.hash.clone())).collect(),
        };
        self.scene.sources.iter().map(entry).collect()
    }

    pub fn original(&self) -> Original<'_> {
        Original { scene: &self.scene, files: self.for_manifest() }
    }
}

/// The most degrees by which a node turns from one key to the next.
fn widest_turn(scene: &Scene) -> f32 {
    let channels = scene.animations.iter().flat_map(|clip| &clip.channels);
    let tracks = channels.filter(|channel| channel.property == Property::Rotation).map(|channel| &channel.track);
    let steps = tracks.flat_map(|track| track.keys().zip(track.keys().skip(1)));
    steps.map(|(from, to)| Quat::from_slice(from).angle_between(Quat::from_slice(to))).fold(0.0, f32::max).to_degrees()
}

/// Gives particles the model that they are drawn as, at rest.
fn with_particle_mesh(scene: Scene, options: &BakeOptions) -> Result<Scene> {
    let has_particles = scene.simulation.as_ref().is_some_and(|simulation| simulation.kind == Kind::Particles);
    require(
        has_particles || options.particle_scale.is_none(),
        "particle-scale",
        "is for particles",
        "add --mode sprite, or drop it",
    )?;
    let Some(path) = &options.particle_mesh else { return Ok(scene) };
    let mut shape =
        vatforge_scene::read_with(path, &CacheOptions { reading: Reading::Alone, ..CacheOptions::default() })?
            .into_data();
    shape.animations.clear();
    shape.unbaked.clear();
    let mut data = scene.into_data();
    data.sources.append(&mut shape.sources);
    data.notes.extend(shape.notes.drain(..).filter(|note| note.severity > Severity::Note));
    let shape = Arc::new(Scene::new(shape).in_file(path)?);
    data.simulation.iter_mut().for_each(|simulation| simulation.shape = Some(shape.clone()));
    Scene::new(data)
}

/// Changes some settings into those of a bake that loses no position, and is only played.
pub(crate) fn lossless(mut settings: Settings) -> Settings {
    settings.search.formats = vec![Format::Exr32];
    settings.search.is_format_stated = true;
    settings.mesh.format = MeshFormat::Glb;
    settings.textures.limits = LayoutLimits { columns: None, max_size: MAX_SIDE, power_of_two: false };
    if settings.textures.normals == Normals::Packed {
        settings.textures.normals = Normals::Texture;
    }
    settings
}

pub(crate) fn is_manifest(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"))
}

pub(crate) fn not_an_export(path: &Path) -> Error {
    if let Err(error) = path.metadata() {
        return Error::new(format!("cannot open it ({error})"), "check the path").in_file(path);
    }
    let remedy = "give the folder or a file of a Labs or OpenVAT export, with its position texture under the exporter's \
                  name (NAME_pos or NAME_vat); a package is given by its NAME.vat.json, and a model is for `bake`";
    Error::new("no VAT export was found here", remedy).in_file(path)
}

fn with_side_files(path: &Path, file: &SourceFile) -> impl Iterator<Item = PathBuf> {
    let folder = path.parent().unwrap_or(Path::new(""));
    [path.to_owned()].into_iter().chain(file.side_files.iter().map(|side| folder.join(&side.path)))
}

/// A loop needs a closing frame, so the reader has to know before the clips are planned. The precedence is theirs.
fn stated_loop(options: &BakeOptions, index: usize, name: &str) -> Option<bool> {
    let names_it = |pattern: &str| pattern == name || pattern.parse() == Ok(index);
    let matches_it = |pattern: &str| names_it(pattern) || glob(pattern)(name);
    let by_flag = |is_meant: &dyn Fn(&str) -> bool| {
        let mut flags = [(&options.once, false), (&options.looping, true)].into_iter();
        flags.find(|(patterns, _)| patterns.iter().any(|pattern| is_meant(pattern))).map(|(_, looping)| looping)
    };
    let own = options.clips.iter().filter(|choice| matches_it(&choice.name)).find_map(|choice| choice.looping);
    own.or_else(|| by_flag(&names_it)).or_else(|| by_flag(&matches_it))
}
