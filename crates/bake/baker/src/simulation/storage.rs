//! Chooses the formats and layouts of a simulation's textures, and describes them in a manifest.

use vatforge_core::{ByteSize, Error, Result};
use vatforge_package::manifest::{self, Box3, Clip, Fluid, Sprite, SurfaceUvs, Texture};
use vatforge_package::texture::Format;
use vatforge_package::{Layout, LayoutLimits, MAX_SIDE, Manifest};

use super::frames::Frames;
use super::plan::SimulationPlan;
use crate::plan::farthest;
use crate::settings::Normals;

/// The copies of a sprite's shape are this share of its reach apart. No fraction of few digits is near it, so the
/// vertices of different copies hardly ever meet.
const SPACING: f32 = 0.001_618_034;

impl SimulationPlan<'_> {
    /// The manifest of the best way to store it, without its sources and settings.
    pub(super) fn choose_storage(&self, name: &str, keeps_bright_colors: bool) -> Result<Manifest> {
        let search = &self.settings.search;
        let fits = |&format: &Format| self.shape.is_some() || self.settings.textures.normals.fit(format);
        let formats: Vec<Format> =
            self.settings.formats().into_iter().filter(|own| own.only_mode().is_none()).filter(fits).collect();
        let ways = formats.iter().map(|&format| self.manifest(name, format, keeps_bright_colors));
        let mut ways = ways.collect::<Result<Vec<Manifest>>>()?;
        let fewest = ways.iter().map(Manifest::fetches_per_vertex).min().unwrap_or(0);
        if fewest > search.max_fetches {
            return Err(search.too_many_fetches(self.mode(), fewest));
        }
        ways.retain(|way| way.fetches_per_vertex() <= search.max_fetches);
        let error = |way: &Manifest| self.rounding_bound(way.position.format, self.rotation_format());
        let Some(budget) = search.budget else {
            let good = ways.iter().position(|way| error(way) <= self.error_limit());
            return Ok(ways.swap_remove(good.unwrap_or(ways.len() - 1)));
        };
        let least = ways.iter().map(Manifest::gpu_bytes).min().unwrap_or(0);
        ways.retain(|way| way.gpu_bytes() <= budget.bytes());
        ways.into_iter().min_by(|a, b| error(a).total_cmp(&error(b))).ok_or_else(|| {
            let cause =
                format!("the textures take at least {}, over the budget of {budget}", ByteSize::from(least).rounded());
            Error::options(cause, "raise --budget, use a lower --fps, or make the simulation coarser")
        })
    }

    /// The farthest that rounding can move a vertex.
    fn rounding_bound(&self, format: Format, rotation: Option<Format>) -> f64 {
        let ranges = self.stored_clips().map(|clip| clip.range.diagonal());
        let float32 = 4.0 * f32::EPSILON * farthest(&self.survey.all.range).length();
        let radius = f64::from(self.max_scale() * self.reach);
        // Each of a quaternion's four parts is off by up to twice a texel's error, and a turn is twice their chord.
        let turn = rotation.map_or(0.0, |format| 8.0 * format.rounding_error());
        (ranges.fold(0.0, f64::max) + radius) * format.rounding_error() + radius * turn + f64::from(float32)
    }

    /// The smallest that leaves half of the error limit for the positions.
    fn rotation_format(&self) -> Option<Format> {
        let is_fine = |&format: &Format| self.rounding_bound(Format::Exr32, Some(format)) <= self.error_limit() / 2.0;
        let has_rotations = self.shape.is_some() && self.survey.all.has_orientations && !self.faces_camera();
        has_rotations.then(|| [Format::Png8, Format::Exr16].into_iter().find(is_fine).unwrap_or(Format::Exr32))
    }

    fn stored_clips(&self) -> impl Iterator<Item = Clip> {
        let shared = self.settings.textures.shares_range.then_some(self.survey.all.range);
        self.clips.iter().map(move |clip| Clip {
            range: shared.unwrap_or(clip.range),
            bounds: clip.range,
            ..clip.clone()
        })
    }

    fn manifest(&self, name: &str, format: Format, keeps_bright_colors: bool) -> Result<Manifest> {
        let all = &self.survey.all;
        let (layout, fluid) = if self.shape.is_some() { (self.slot_layout()?, None) } else { self.fluid(name)? };
        let sprite = self.shape.is_some().then(|| Sprite {
            faces_camera: self.faces_camera(),
            max_scale: self.max_scale().max(f32::MIN_POSITIVE),
            spacing: SPACING * self.reach,
            rotation: self.rotation_format().map(|format| Texture::named(name, "rot", format)),
        });
        let normal = match self.settings.textures.normals {
            Normals::Texture if sprite.is_none() => {
                Some(manifest::Normals::Texture(Texture::named(name, "nrm", Format::Png8)))
            }
            Normals::Packed if sprite.is_none() => Some(manifest::Normals::PositionAlpha),
            _ => None,
        };
        let color_format = if keeps_bright_colors && !all.colors_fit_bytes { Format::Exr16 } else { Format::Png8 };
        let color = all.has_colors.then(|| Texture::named(name, "col", color_format));
        let features = [
            (manifest::PACKED_NORMALS, normal == Some(manifest::Normals::PositionAlpha)),
            (manifest::COLOR, color.is_some()),
            (manifest::MESHOPT, self.settings.mesh.is_compressed),
        ];
        let margin = self.max_scale() * self.reach + self.rounding_bound(format, None) as f32;
        let clips: Vec<Clip> =
            self.stored_clips().map(|clip| Clip { bounds: clip.bounds.grown(margin), ..clip }).collect();
        let rate = |clip: &Clip| (clip.duration > 0.0).then(|| (1e3 / clip.frame_time(1)).round() / 1e3);
        let mesh = &self.settings.mesh;
        Ok(Manifest {
            fps: clips.iter().find_map(rate).unwrap_or(self.settings.clips.fps),
            requires: features.into_iter().filter(|(_, is_used)| *is_used).map(|(name, _)| name.into()).collect(),
            bounds: clips.iter().fold(Box3::EMPTY, |all, clip| all.union(clip.bounds)),
            frame_count: self.frame_count() as u32,
            attributes: self.carrying.as_ref().map(|carrying| carrying.to_manifest(name)),
            normal,
            color,
            fluid,
            sprite,
            clips,
            ..Manifest::new(
                self.mode(),
                manifest::Mesh { file: format!("{name}_mesh.{}", mesh.format), index_uv: mesh.index_uv },
                layout,
                Texture::named(name, "pos", format),
            )
        })
    }

    fn slot_layout(&self) -> Result<Layout> {
        let (slots, frames) = (self.survey.slots, self.frame_count() as u64);
        self.within_limits(&format!("{frames} frames of {slots} slots"), |limits| limits.fit(slots, frames))
    }

    /// Gives the layout of the mesh's corners too.
    fn fluid(&self, name: &str) -> Result<(Layout, Option<Fluid>)> {
        let survey = &self.survey;
        let triangles: usize = survey.capacities.values().sum();
        vatforge_scene::limits::check(
            3 * triangles,
            vatforge_scene::limits::VERTICES,
            "corners of triangles in one frame",
        )?;
        let limits = LayoutLimits { max_size: MAX_SIDE, power_of_two: false, ..self.settings.textures.limits };
        let corners = limits
            .fit(3 * triangles as u32, 1)
            .ok_or_else(|| Error::of_option("columns", format!("is too few for {triangles} triangles"), "drop it"))?;
        let index_bytes = if survey.counts.iter().all(|count| count.points <= 1 << 16) { 2 } else { 4 };
        let frames = Frames::new(self);
        let words = (0..self.frame_count()).map(|frame| frames.corner_count(frame).div_ceil(4 / index_bytes) as u64);
        let words: u64 = words.map(|words| words + u64::from(Fluid::HEADER_WORDS)).sum();
        let points: u64 = survey.counts.iter().map(|count| count.points.max(1) as u64).sum();
        let what = format!("{} frames of up to {triangles} triangles", self.frame_count());
        let blocks = 1 + u32::from(survey.all.has_velocities);
        let (lookup_layout, position_layout) =
            self.within_limits(&what, |limits| limits.fit_run(words, 1).zip(limits.fit_run(points, blocks)))?;
        let uv = |[min, max]: [glam::Vec2; 2]| SurfaceUvs {
            texture: Texture::named(name, "uv", Format::Png8),
            min: min.into(),
            max: max.into(),
        };
        let fluid = Fluid {
            lookup: Texture::named(name, "lookup", Format::Png8),
            lookup_layout,
            index_bytes: index_bytes as u32,
            point_layout: Layout { frames_per_row: 1, width: position_layout.width / blocks, ..position_layout },
            position_layout,
            uv: survey.all.uvs.map(uv),
        };
        Ok((corners, Some(fluid)))
    }

    /// Fits something into the largest texture that is allowed, or says which size would hold it.
    fn within_limits<T>(&self, what: &str, fit: impl Fn(LayoutLimits) -> Option<T>) -> Result<T> {
        let textures = &self.settings.textures;
        fit(textures.limits).ok_or_else(|| {
            let side = textures.limits.max_size;
            let sizes =
                (0..=textures.longest_loadable_side.ilog2()).map(|power| 1 << power).filter(|&size| size > side);
            let larger =
                sizes.into_iter().find(|&max_size| fit(LayoutLimits { max_size, ..textures.limits }).is_some());
            let larger = larger.map_or(String::new(), |size| format!("--max-size {size}, "));
            let remedy = format!("use {larger}a lower --fps, a shorter clip or a coarser simulation");
            Error::options(format!("{what} do not fit a texture of {side} x {side}"), remedy)
        })
    }
}
