//! The one place where options get their defaults, and become the settings of each stage.

use std::num::NonZero;

use vatforge_bake::Settings;
use vatforge_bake::settings::{
    ClipSettings, DEFAULT_MAX_FPS, LodSettings, MeshSettings, Normals, Pace, PartSettings, ParticleSettings,
    SearchSettings, SectionSettings, SkinSettings, TextureSettings,
};
use vatforge_check::Limits;
use vatforge_core::{Length, Workers, check_file_name};
use vatforge_interop::{ExportOptions, WriteOptions};
use vatforge_package::manifest::{LodView, ModeChoice};
use vatforge_package::texture::Format;
use vatforge_package::{LayoutLimits, MAX_SIDE, MeshFormat};
use vatforge_scene::CacheOptions;
use vatforge_targets::{Profile, Target};

use super::bake::BakeOptions;
use super::choices::{RootMotion, Tangents};
use super::fps::Fps;

const DEFAULT_FPS: f64 = 30.0;
const DEFAULT_FORMATS: &[Format] = &[Format::Exr16, Format::Png8x2, Format::Exr32];
const DEFAULT_MAX_FETCHES: usize = 32;
const DEFAULT_MAX_SIZE: u32 = 8192;
const DEFAULT_MAX_ERROR: Length = Length::Percent(0.05);
pub(super) const DEFAULT_BETWEEN_FRAMES: Length = Length::Percent(1.0);
const DEFAULT_LOOP_SEAM: Length = Length::Percent(0.05);
/// Leaves room for the longest suffix within a file name's 255 bytes.
pub(super) const MAX_NAME_BYTES: usize = 200;

/// A simulation's rate, if a bake should start from it. Lower ones are keys, and higher ones are substeps.
pub(crate) fn source_rate(fps: f64) -> Option<f64> {
    Some((fps * 1e3).round() / 1e3).filter(|fps| (10.0..=60.0).contains(fps))
}

impl BakeOptions {
    pub(crate) fn resolve(&self) -> Settings {
        Settings {
            clips: self.clip_settings(),
            parts: PartSettings { include: self.include.clone(), exclude: self.exclude.clone() },
            sections: SectionSettings { parts: self.parts.clone(), untinted: self.untinted.clone() },
            mesh: MeshSettings {
                hard_edge_degrees: self.hard_edge_angle,
                tangents: (self.tangents != Tangents::Auto).then_some(self.tangents == Tangents::On),
                index_uv: self.index_uv,
                format: self.mesh_format.unwrap_or(MeshFormat::Glb),
                is_compressed: self.mesh_format.is_none() && self.profile().is_some_and(|own| own.compresses_meshes),
            },
            textures: TextureSettings {
                normals: self.normals,
                is_normalized: !self.no_normalize,
                shares_range: self.shared_range,
                limits: self.layout_limits(),
                longest_loadable_side: self.profile().map_or(MAX_SIDE, |profile| profile.max_size),
                compression: self.compression,
            },
            skin: SkinSettings { influences: self.influences, skins_normals: self.skin_normals },
            search: self.search_settings(),
            lods: LodSettings {
                shares: self.lods.clone(),
                has_shadow_mesh: self.shadow_mesh,
                view: LodView { fov_degrees: self.lod_fov, height_pixels: self.lod_height },
                cull_distance: self.cull_distance,
            },
            particles: ParticleSettings { scale: self.particle_scale.unwrap_or(1.0), mesh_scale: self.scale },
            attributes: self.attributes.clone(),
        }
    }

    fn clip_settings(&self) -> ClipSettings {
        let is_first = |&(index, name): &(usize, &String)| !self.sockets[..index].contains(name);
        let max_fps = self.fixed_fps().or(self.max_fps).unwrap_or(DEFAULT_MAX_FPS);
        ClipSettings {
            choices: self.clips.clone(),
            adds_rest_pose: self.rest_pose,
            fps: self.fixed_fps().unwrap_or(max_fps.min(self.found.and_then(|found| found.fps).unwrap_or(DEFAULT_FPS))),
            max_fps,
            looping: self.looping.clone(),
            once: self.once.clone(),
            closed: self.close_loop.clone(),
            extracts_root_motion: self.root_motion == RootMotion::Extract,
            root_joint: self.root_joint.clone(),
            sockets: self.sockets.iter().enumerate().filter(is_first).map(|(_, name)| name.clone()).collect(),
        }
    }

    /// A budget frees whatever the user did not fix.
    fn search_settings(&self) -> SearchSettings {
        let usual = self.profile().map_or(DEFAULT_FORMATS, |profile| profile.auto_formats);
        // Every engine loads exr15, which only bone mode takes.
        let mut formats = self.position_format.fixed().map_or([&[Format::Exr15], usual].concat(), |only| vec![only]);
        formats.retain(|format| !self.no_normalize || format.is_float());
        let pace = match self.fps {
            Some(Fps::Fixed(_)) => Pace::Fixed,
            None if self.budget.is_none() => Pace::Raised,
            _ => Pace::Fewest,
        };
        // A budget buys the least error in play, which rounding has a share of like any other error.
        let max_error =
            self.max_error.unwrap_or(if self.budget.is_some() { DEFAULT_BETWEEN_FRAMES } else { DEFAULT_MAX_ERROR });
        let holds_max_error = pace == Pace::Fewest || pace == Pace::Raised && self.max_error.is_some();
        let chooses_mode = self.budget.is_some() || self.target.is_some();
        let mode = self.mode.unwrap_or(if chooses_mode { ModeChoice::Auto } else { ModeChoice::Soft });
        let own_mode = self.position_format.fixed().and_then(Format::only_mode);
        let mode = own_mode.filter(|_| mode == ModeChoice::Auto).map_or(mode, ModeChoice::from);
        SearchSettings {
            mode: if self.cast.is_empty() { mode } else { ModeChoice::Bone },
            formats,
            is_format_stated: self.position_format.fixed().is_some(),
            budget: self.budget,
            max_fetches: self.max_fetches.unwrap_or(DEFAULT_MAX_FETCHES),
            are_fetches_stated: self.max_fetches.is_some(),
            may_pack: mode == ModeChoice::Auto,
            max_error,
            is_error_stated: self.max_error.is_some(),
            between_limit: self.limits.between_frames.unwrap_or(if holds_max_error {
                max_error
            } else {
                DEFAULT_BETWEEN_FRAMES
            }),
            is_between_stated: holds_max_error && self.max_error.is_some() && !self.promises_frames_only,
            normal_degrees: self.limits.normal_error,
            loop_seam: self.limits.loop_seam.unwrap_or(DEFAULT_LOOP_SEAM),
            pace,
            shares_rate: self.shared_range || self.layout.is_some(),
        }
    }

    fn layout_limits(&self) -> LayoutLimits {
        let usual = self.profile().map_or(DEFAULT_MAX_SIZE, |profile| profile.default_max_size);
        LayoutLimits {
            columns: self.columns,
            max_size: self.max_size.unwrap_or(usual),
            power_of_two: self.power_of_two,
        }
    }

    fn fixed_fps(&self) -> Option<f64> {
        if let Some(Fps::Fixed(rate)) = self.fps { Some(rate) } else { None }
    }

    pub(super) fn profile(&self) -> Option<Profile> {
        self.target.map(Target::profile)
    }

    /// Takes a check's limits, unless it has its own.
    pub(crate) fn held_to(&self, limits: &Limits) -> Self {
        let own = Some(&self.limits).filter(|own| **own != Limits::default());
        Self { limits: own.unwrap_or(limits).clone(), ..self.clone() }
    }

    pub(crate) fn workers(&self) -> Workers {
        Workers::new(self.threads, &self.monitor)
    }

    pub(crate) fn for_caches(&self) -> CacheOptions {
        CacheOptions {
            files: self.cache.clone(),
            fps: self.cache_fps,
            default_fps: self
                .fixed_fps()
                .or(self.max_fps.filter(|_| self.search_settings().pace == Pace::Fewest))
                .unwrap_or(DEFAULT_FPS),
            unit: self.cache_unit.map(|unit| unit.metres(1.0)),
            up: self.cache_up,
            threads: NonZero::new(self.threads),
            reading: self.reading(),
            scene: self.scene.clone(),
            include: self.include.clone(),
            exclude: self.exclude.clone(),
            attributes: self.attributes.clone(),
        }
    }

    pub(crate) fn for_exports(&self) -> ExportOptions {
        let mut hints = ExportOptions::default();
        hints.fps = self.fixed_fps();
        hints.frames = self.export_frames;
        hints.axes = self.export_axes;
        hints.units = self.export_units;
        hints.bounds = self.export_bounds;
        hints.start_frame = self.export_start_frame;
        hints
    }

    /// Gives nothing unless a layout was asked for.
    pub(crate) fn for_layout(&self, name: &str) -> Option<WriteOptions> {
        Some(WriteOptions {
            layout: self.layout?,
            name: name.into(),
            format: self.position_format.fixed().unwrap_or(Format::Exr16),
            mesh_format: self.mesh_format,
            packed_normals: self.normals == Normals::Packed,
            limits: self.layout_limits(),
            compression: self.compression,
            half_float_limit: None,
        })
    }

    /// The stem of the package's files. One taken from the source loses what some file system would refuse.
    pub(crate) fn package_name(&self, source_stem: &str) -> String {
        self.name.clone().unwrap_or_else(|| {
            let portable = |letter: char| if check_file_name(&format!("{letter}x")).is_ok() { letter } else { '_' };
            let name: String = source_stem.chars().map(portable).collect();
            name[..name.floor_char_boundary(MAX_NAME_BYTES)].to_owned()
        })
    }
}
