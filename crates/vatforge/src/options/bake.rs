//! What a bake can be told. One struct gives the library's fields, the command line's flags and the recipe's keys, so
//! each field's comment is also its help text.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use vatforge_bake::ClipChoice;
use vatforge_bake::settings::Normals;
use vatforge_check::Limits;
use vatforge_core::{ByteSize, Length, Monitor, lenient};
use vatforge_interop::{Axes as ExportAxes, ExportBounds, Layout};
use vatforge_package::MeshFormat;
use vatforge_package::manifest::ModeChoice as Mode;
use vatforge_package::texture::{Compression, PositionFormat};
use vatforge_scene::UpAxis;
use vatforge_targets::Target;

use super::choices::{RootMotion, Tangents};
use super::fps::Fps;

const DEFAULT_INDEX_UV: usize = 1;
const DEFAULT_LOD_FOV: f64 = 60.0;
const DEFAULT_LOD_HEIGHT: u32 = 1080;

/// The settings of a bake. Start from [`Default`], which is what the command line does without flags.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "clap", derive(clap::Args), command(about = None, long_about = None))]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
#[non_exhaustive]
pub struct BakeOptions {
    /// What the package's files are called. By default, the source's name without its extension.
    #[cfg_attr(feature = "clap", arg(long))]
    pub name: Option<String>,

    /// Choose formats that survive this engine, and write its shaders and import scripts beside the package.
    #[cfg_attr(feature = "clap", arg(long, value_name = "ENGINE", value_enum))]
    pub target: Option<Target>,

    /// A clip to bake, by name, index or glob. By default, all of them.
    #[cfg_attr(
        feature = "clap",
        arg(long = "clip", value_name = "CLIP", allow_hyphen_values = true, help_heading = "Clips")
    )]
    #[serde(alias = "clip", deserialize_with = "lenient::list")]
    pub clips: Vec<ClipChoice>,

    /// Add the clips of a glTF, VRMA, FBX or BVH file, or of those in a folder or matching a pattern. They are retargeted if
    /// their rig differs.
    #[cfg_attr(feature = "clap", arg(long, value_name = "FILE", help_heading = "Clips"))]
    #[serde(deserialize_with = "lenient::list")]
    pub clips_from: Vec<PathBuf>,

    /// A YAML file that pairs the model's joints with those of the clip files, where vatforge cannot tell by itself.
    #[cfg_attr(feature = "clap", arg(long, value_name = "FILE", help_heading = "Clips"))]
    pub joint_map: Option<PathBuf>,

    /// Play the chosen clips together, as one clip of this name. Blender exports a clip for each animated object.
    #[cfg_attr(feature = "clap", arg(long, value_name = "NAME", help_heading = "Clips"))]
    #[serde(deserialize_with = "lenient::text")]
    pub merge_clips: Option<String>,

    /// Add a clip of one frame that holds the rest pose.
    #[cfg_attr(feature = "clap", arg(long, help_heading = "Clips"))]
    #[serde(deserialize_with = "lenient::switch")]
    pub rest_pose: bool,

    /// Frames a second. By default each clip gets 30, or the higher rate that keeps it within 1% of the model's size
    /// between frames, or within --max-error. With auto, each clip gets the fewest frames that hold the error limit. An
    /// export keeps its frames, and a number is their rate if its files state none.
    #[cfg_attr(feature = "clap", arg(long, allow_negative_numbers = true, help_heading = "Clips"))]
    pub fps: Option<Fps>,

    /// The most frames a second that a bake may give a clip. By default, 240.
    #[cfg_attr(feature = "clap", arg(long, value_name = "FPS", allow_negative_numbers = true, help_heading = "Clips"))]
    #[serde(deserialize_with = "lenient::number")]
    pub max_fps: Option<f64>,

    /// Make these clips loop. By default, a clip loops when its ends agree within 1% of the model's size.
    #[cfg_attr(feature = "clap", arg(long = "loop", value_name = "GLOB", help_heading = "Clips"))]
    #[serde(rename = "loop", deserialize_with = "lenient::list")]
    pub looping: Vec<String>,

    /// Make these clips play once and hold their last frame.
    #[cfg_attr(feature = "clap", arg(long, value_name = "GLOB", help_heading = "Clips"))]
    #[serde(deserialize_with = "lenient::list")]
    pub once: Vec<String>,

    /// Move the mesh with a PC2 or MDD file, or with the numbered OBJ sequence that this file is a frame of. Each is a
    /// clip.
    #[cfg_attr(feature = "clap", arg(long, value_name = "FILE", help_heading = "Simulation caches"))]
    #[serde(deserialize_with = "lenient::list")]
    pub cache: Vec<PathBuf>,

    /// The frame rate of the simulation. By default the file's own, or else the bake's.
    #[cfg_attr(
        feature = "clap",
        arg(long, value_name = "FPS", allow_negative_numbers = true, help_heading = "Simulation caches")
    )]
    #[serde(deserialize_with = "lenient::number")]
    pub cache_fps: Option<f64>,

    /// The length of one unit in a PC2, MDD, OBJ or USD file, as 1cm. By default, what the file says or what fits the
    /// mesh.
    #[cfg_attr(
        feature = "clap",
        arg(long, value_name = "LENGTH", allow_hyphen_values = true, help_heading = "Simulation caches")
    )]
    pub cache_unit: Option<Length>,

    /// Which way is up in a PC2, MDD, OBJ or USD file.
    #[cfg_attr(
        feature = "clap",
        arg(
            long,
            value_name = "AXIS",
            value_enum,
            default_value_t,
            ignore_case = true,
            help_heading = "Simulation caches"
        )
    )]
    pub cache_up: UpAxis,

    /// Carry this point attribute of an Alembic, USD or Houdini source to the material, such as age or temperature. All of
    /// them together may have 4 numbers.
    #[cfg_attr(feature = "clap", arg(long = "attribute", value_name = "NAME", help_heading = "Simulation caches"))]
    #[serde(alias = "attribute", deserialize_with = "lenient::list")]
    pub attributes: Vec<String>,

    /// Draw each particle as this model, turned by its orient and scaled by its pscale, instead of as a card.
    #[cfg_attr(feature = "clap", arg(long, value_name = "FILE", help_heading = "Simulation caches"))]
    pub particle_mesh: Option<PathBuf>,

    /// Multiply the size of every particle by this.
    #[cfg_attr(
        feature = "clap",
        arg(long, value_name = "FACTOR", allow_negative_numbers = true, help_heading = "Simulation caches")
    )]
    #[serde(deserialize_with = "lenient::number")]
    pub particle_scale: Option<f64>,

    /// Make these clips loop, and blend away the seam between their last pose and their first.
    #[cfg_attr(feature = "clap", arg(long, value_name = "GLOB", help_heading = "Motion"))]
    #[serde(deserialize_with = "lenient::list")]
    pub close_loop: Vec<String>,

    /// What becomes of a clip's travel.
    #[cfg_attr(feature = "clap", arg(long, value_enum, default_value_t, help_heading = "Motion"))]
    pub root_motion: RootMotion,

    /// The node whose travel is extracted. By default, the highest that carries the model and moves.
    #[cfg_attr(feature = "clap", arg(long, value_name = "NODE", help_heading = "Motion"))]
    pub root_joint: Option<String>,

    /// Store this node's transform on every frame, so that a prop can follow it.
    #[cfg_attr(feature = "clap", arg(long = "socket", value_name = "NODE", help_heading = "Motion"))]
    #[serde(alias = "socket", deserialize_with = "lenient::list")]
    pub sockets: Vec<String>,

    /// A further model on the same skeleton, such as another outfit. It needs no clips. Each model gets a package in bone
    /// mode, and all of them play one joint texture.
    #[cfg_attr(feature = "clap", arg(long, value_name = "FILE", help_heading = "Mesh"))]
    #[serde(deserialize_with = "lenient::list")]
    pub cast: Vec<PathBuf>,

    /// Bake only the mesh nodes with these names.
    #[cfg_attr(feature = "clap", arg(long, value_name = "GLOB", help_heading = "Mesh"))]
    #[serde(deserialize_with = "lenient::list")]
    pub include: Vec<String>,

    /// The scene of a glTF file to bake, by name or index. By default, the file's own choice.
    #[cfg_attr(feature = "clap", arg(long, value_name = "NAME", help_heading = "Mesh"))]
    #[serde(deserialize_with = "lenient::text")]
    pub scene: Option<String>,

    /// Skip the mesh nodes with these names, even when they are included.
    #[cfg_attr(feature = "clap", arg(long, value_name = "GLOB", help_heading = "Mesh"))]
    #[serde(deserialize_with = "lenient::list")]
    pub exclude: Vec<String>,

    /// Let each instance show or hide the mesh nodes with these names. Each is a part, with the meshes below it.
    #[cfg_attr(feature = "clap", arg(long = "part", value_name = "GLOB", help_heading = "Mesh"))]
    #[serde(alias = "part", deserialize_with = "lenient::list")]
    pub parts: Vec<String>,

    /// Keep an instance's tint off the mesh nodes with these names, and off the meshes below them.
    #[cfg_attr(feature = "clap", arg(long, value_name = "GLOB", help_heading = "Mesh"))]
    #[serde(deserialize_with = "lenient::list")]
    pub untinted: Vec<String>,

    /// Multiply every length by this, as 0.01 for a model in centimetres.
    #[cfg_attr(
        feature = "clap",
        arg(long, default_value_t = 1.0, allow_negative_numbers = true, help_heading = "Mesh")
    )]
    #[serde(deserialize_with = "lenient::number")]
    pub scale: f64,

    /// Discard the source's normals, recompute them on every frame, and split them where faces meet more sharply than
    /// this at rest. 180 is all smooth.
    #[cfg_attr(
        feature = "clap",
        arg(long, value_name = "DEGREES", allow_negative_numbers = true, help_heading = "Mesh")
    )]
    #[serde(deserialize_with = "lenient::number")]
    pub hard_edge_angle: Option<f64>,

    /// The UV set that holds each vertex's texel. Sets that are already there move up.
    #[cfg_attr(feature = "clap", arg(long, value_name = "SET", default_value_t = DEFAULT_INDEX_UV, help_heading = "Mesh"))]
    #[serde(deserialize_with = "lenient::whole")]
    pub index_uv: usize,

    /// The static mesh's file format. By default GLB, or with --layout, what that tool writes.
    #[cfg_attr(feature = "clap", arg(long, value_name = "FORMAT", value_enum, help_heading = "Mesh"))]
    pub mesh_format: Option<MeshFormat>,

    /// What the textures hold. By default soft, auto with a target or a budget, or bone for a cast or an export of rigid
    /// pieces. A source whose triangles change is a fluid, and one of bare points is sprites.
    #[cfg_attr(feature = "clap", arg(long, value_enum, help_heading = "Size"))]
    pub mode: Option<Mode>,

    /// The most GPU memory for the textures, as 8MiB. Searches the mode, format and frames, unless they are given, for
    /// the least error that fits.
    #[cfg_attr(feature = "clap", arg(long, value_name = "SIZE", allow_hyphen_values = true, help_heading = "Size"))]
    pub budget: Option<ByteSize>,

    /// The most texels that the shader may read for one vertex, which bounds what the searches choose. By default, 32.
    #[cfg_attr(feature = "clap", arg(long, value_name = "COUNT", help_heading = "Size"))]
    #[serde(deserialize_with = "lenient::whole")]
    pub max_fetches: Option<usize>,

    /// In bone mode, keep only each vertex's strongest 1, 2, 4 or 8 joints. By default, 8.
    #[cfg_attr(feature = "clap", arg(long, value_name = "COUNT", help_heading = "Size"))]
    #[serde(deserialize_with = "lenient::whole")]
    pub influences: Option<usize>,

    /// In bone mode, skin the rest pose's normals where they would otherwise be recomputed from bending faces.
    #[cfg_attr(feature = "clap", arg(long, help_heading = "Size"))]
    #[serde(deserialize_with = "lenient::switch")]
    pub skin_normals: bool,

    /// How positions are stored.
    #[cfg_attr(
        feature = "clap",
        arg(long, value_name = "FORMAT", value_enum, default_value_t, help_heading = "Textures")
    )]
    pub position_format: PositionFormat,

    /// How far a baked position may be from the source, as 0.5mm or a share of the model's size. It holds at every
    /// instant, unless the frame rate is a number. By default, 0.05% on the frames and 1% between them.
    #[cfg_attr(
        feature = "clap",
        arg(long, value_name = "LENGTH", allow_hyphen_values = true, help_heading = "Textures")
    )]
    pub max_error: Option<Length>,

    /// Where normals are stored.
    #[cfg_attr(feature = "clap", arg(long, value_enum, default_value_t, help_heading = "Textures"))]
    pub normals: Normals,

    /// Whether tangents get a texture.
    #[cfg_attr(feature = "clap", arg(long, value_enum, default_value_t, help_heading = "Textures"))]
    pub tangents: Tangents,

    /// Store offsets in metres instead of from 0 to 1. Needs an EXR format.
    #[cfg_attr(feature = "clap", arg(long, help_heading = "Textures"))]
    #[serde(deserialize_with = "lenient::switch")]
    pub no_normalize: bool,

    /// Give all clips one range, for materials that are built by hand.
    #[cfg_attr(feature = "clap", arg(long, help_heading = "Textures"))]
    #[serde(deserialize_with = "lenient::switch")]
    pub shared_range: bool,

    /// Texels across one frame. By default at most 1023, which survives half-float UVs and Unreal's welding.
    #[cfg_attr(feature = "clap", arg(long, value_name = "TEXELS", help_heading = "Textures"))]
    #[serde(deserialize_with = "lenient::whole")]
    pub columns: Option<u32>,

    /// The longest side of a texture. By default, 8192, or 4096 for the web.
    #[cfg_attr(feature = "clap", arg(long, value_name = "TEXELS", help_heading = "Textures"))]
    #[serde(deserialize_with = "lenient::whole")]
    pub max_size: Option<u32>,

    /// Pad each side of a texture to a power of two.
    #[cfg_attr(feature = "clap", arg(long, help_heading = "Textures"))]
    #[serde(deserialize_with = "lenient::switch")]
    pub power_of_two: bool,

    /// How hard the texture files are compressed. All choices are lossless.
    #[cfg_attr(feature = "clap", arg(long, value_enum, default_value_t, help_heading = "Textures"))]
    pub compression: Compression,

    /// Also write simplified meshes with these shares of the triangles, as 0.5,0.25,0.1. They use the same textures.
    #[cfg_attr(
        feature = "clap",
        arg(long, value_name = "SHARES", value_delimiter = ',', help_heading = "Levels of detail")
    )]
    #[serde(deserialize_with = "lenient::numbers")]
    pub lods: Vec<f64>,

    /// Also write a mesh for shadows alone, which has no seams and so fewer vertices.
    #[cfg_attr(feature = "clap", arg(long, help_heading = "Levels of detail"))]
    #[serde(deserialize_with = "lenient::switch")]
    pub shadow_mesh: bool,

    /// The vertical field of view in which a LOD takes over once its error is under a pixel.
    #[cfg_attr(
        feature = "clap",
        arg(long, value_name = "DEGREES", default_value_t = DEFAULT_LOD_FOV, help_heading = "Levels of detail")
    )]
    #[serde(deserialize_with = "lenient::number")]
    pub lod_fov: f64,

    /// The height of that view.
    #[cfg_attr(
        feature = "clap",
        arg(long, value_name = "PIXELS", default_value_t = DEFAULT_LOD_HEIGHT, help_heading = "Levels of detail")
    )]
    #[serde(deserialize_with = "lenient::whole")]
    pub lod_height: u32,

    /// How far away an instance is still drawn, as 200m. By default with LODs, until it is 4 pixels in that view.
    #[cfg_attr(feature = "clap", arg(long, value_name = "LENGTH", help_heading = "Levels of detail"))]
    pub cull_distance: Option<Length>,

    /// Write another tool's textures, mesh and metadata instead of a package, for that tool's shaders.
    #[cfg_attr(feature = "clap", arg(long, value_enum, help_heading = "Other tools' exports"))]
    pub layout: Option<Layout>,

    /// How many frames an export's textures hold.
    #[cfg_attr(feature = "clap", arg(long, value_name = "COUNT", help_heading = "Other tools' exports"))]
    #[serde(deserialize_with = "lenient::whole")]
    pub export_frames: Option<u32>,

    /// The axes of an export's textures.
    #[cfg_attr(feature = "clap", arg(long, value_name = "AXES", value_enum, help_heading = "Other tools' exports"))]
    pub export_axes: Option<ExportAxes>,

    /// How many of an export's units make a metre: 100 for centimetres.
    #[cfg_attr(
        feature = "clap",
        arg(long, value_name = "UNITS", allow_negative_numbers = true, help_heading = "Other tools' exports")
    )]
    #[serde(deserialize_with = "lenient::number")]
    pub export_units: Option<f64>,

    /// What texels of 0 and 1 stand for, in an export's axes and units: MIN,MAX, or three of each.
    #[cfg_attr(
        feature = "clap",
        arg(long, value_name = "MIN,MAX", allow_hyphen_values = true, help_heading = "Other tools' exports")
    )]
    pub export_bounds: Option<ExportBounds>,

    /// The scene frame on which an OpenVAT bake starts.
    #[cfg_attr(
        feature = "clap",
        arg(long, value_name = "FRAME", allow_negative_numbers = true, help_heading = "Other tools' exports")
    )]
    #[serde(deserialize_with = "lenient::whole")]
    pub export_start_frame: Option<i32>,

    /// Replace files that vatforge did not write or that were edited since, and the package of another source.
    #[cfg_attr(feature = "clap", arg(long))]
    #[cfg_attr(feature = "schema", schemars(skip))]
    #[serde(skip_serializing, deserialize_with = "lenient::switch")]
    pub force: bool,

    /// Threads to use; 0 is one for each core. The files are the same for any number.
    #[cfg_attr(feature = "clap", arg(long, default_value_t = 0))]
    #[serde(deserialize_with = "lenient::whole")]
    pub threads: usize,

    /// Limits other than the rules' own. A bake holds itself to `between_frames`, `normal_error` and `loop_seam`.
    #[cfg_attr(feature = "clap", arg(skip))]
    #[serde(skip)]
    pub limits: Limits,

    /// These options were read from a package that does not promise its `max_error` between its frames.
    #[cfg_attr(feature = "clap", arg(skip))]
    #[serde(skip)]
    pub(crate) promises_frames_only: bool,

    /// What was found in the source, once it has been read or a package has recorded it.
    #[cfg_attr(feature = "clap", arg(skip))]
    #[serde(skip)]
    pub(crate) found: Option<super::record::Found>,

    /// Receives progress, and may cancel.
    #[cfg_attr(feature = "clap", arg(skip))]
    #[serde(skip)]
    pub monitor: Monitor,
}

impl Default for BakeOptions {
    fn default() -> Self {
        Self {
            name: None,
            target: None,
            clips: Vec::new(),
            clips_from: Vec::new(),
            joint_map: None,
            merge_clips: None,
            scene: None,
            rest_pose: false,
            fps: None,
            max_fps: None,
            looping: Vec::new(),
            once: Vec::new(),
            cache: Vec::new(),
            cache_fps: None,
            cache_unit: None,
            cache_up: UpAxis::default(),
            attributes: Vec::new(),
            particle_mesh: None,
            particle_scale: None,
            close_loop: Vec::new(),
            root_motion: RootMotion::default(),
            root_joint: None,
            sockets: Vec::new(),
            cast: Vec::new(),
            include: Vec::new(),
            exclude: Vec::new(),
            parts: Vec::new(),
            untinted: Vec::new(),
            scale: 1.0,
            hard_edge_angle: None,
            index_uv: DEFAULT_INDEX_UV,
            mesh_format: None,
            mode: None,
            budget: None,
            max_fetches: None,
            influences: None,
            skin_normals: false,
            position_format: PositionFormat::default(),
            max_error: None,
            normals: Normals::default(),
            tangents: Tangents::default(),
            no_normalize: false,
            shared_range: false,
            columns: None,
            max_size: None,
            power_of_two: false,
            compression: Compression::default(),
            lods: Vec::new(),
            shadow_mesh: false,
            lod_fov: DEFAULT_LOD_FOV,
            lod_height: DEFAULT_LOD_HEIGHT,
            cull_distance: None,
            layout: None,
            export_frames: None,
            export_axes: None,
            export_units: None,
            export_bounds: None,
            export_start_frame: None,
            force: false,
            threads: 0,
            limits: Limits::default(),
            promises_frames_only: false,
            found: None,
            monitor: Monitor::default(),
        }
    }
}

impl BakeOptions {
    /// Every option that names a file of motion or a particle, so that a recipe can start it from its own folder and notice when it changes.
    pub(crate) fn paths_mut(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        self.cache.iter_mut().chain(&mut self.clips_from).chain(&mut self.joint_map).chain(&mut self.particle_mesh)
    }
}
