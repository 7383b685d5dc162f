//! The second pass: rounds each frame's points, measures what that did, and stores them.

use std::sync::Arc;

use vatforge_core::{Result, Rule, Severity, Staging};
use vatforge_deform::{Deviation, Level};
use vatforge_package::manifest::Fluid;
use vatforge_package::play::{
    Channels, FrameStream, Holds, Layer, Player, Points, Textures, UniqueVertices, lookup_texels,
};
use vatforge_package::texture::Rounder;
use vatforge_package::{Layout, Manifest, StaticMesh};

use super::canvas::{Canvas, FileCanvas, MemoryCanvas, Spot};
use super::frames::Frames;
use super::misses::{Misses, Tally};
use super::plan::SimulationPlan;
use crate::bake::{Proof, Provenance, Written};

/// A fluid or sprite bake that is decided, and can be described, played or written.
pub struct SimulationBake<'a> {
    pub plan: SimulationPlan<'a>,
    /// It has no sources, settings or hashes.
    pub manifest: Manifest,
    pub mesh: StaticMesh,
}

/// The point textures, and then a fluid's lookup.
fn layers(manifest: &Manifest) -> Vec<Layer<'_>> {
    Layer::of_points(manifest).into_iter().chain(Layer::lookup(manifest)).collect()
}

impl<'a> SimulationBake<'a> {
    /// `name` is the stem of the package's files. Unless it `keeps_bright_colors`, colours have 8 bits.
    pub fn new(plan: SimulationPlan<'a>, name: &str, keeps_bright_colors: bool) -> Result<Self> {
        let manifest = plan.choose_storage(name, keeps_bright_colors)?;
        Ok(Self { mesh: plan.static_mesh(name, &manifest)?, plan, manifest })
    }

    /// Measures it as it plays, without writing it.
    pub fn prove(&self) -> Result<Proof> {
        self.proof(self.paint("measuring errors", &[])?)
    }

    /// Stages the mesh and the textures.
    pub fn write(&self, provenance: Provenance, staging: &mut Staging) -> Result<Written> {
        let settings = self.plan.settings;
        staging.write(&self.manifest.mesh.file, &settings.mesh.encode(&self.mesh)?)?;
        let open = |layer| FileCanvas::new(layer, settings.textures.compression, staging);
        let canvases = layers(&self.manifest).into_iter().map(open).collect::<Result<Vec<_>>>()?;
        let misses = self.paint("writing", &canvases.iter().map(|canvas| canvas as &dyn Canvas).collect::<Vec<_>>())?;
        canvases.into_iter().try_for_each(|canvas| canvas.finish(staging))?;
        let manifest = Manifest { sources: provenance.sources, settings: provenance.settings, ..self.manifest.clone() };
        Ok(Written { manifest, proof: self.proof(misses)? })
    }

    /// Plays the texels that it would write, all of which are then in memory.
    pub fn player(&self) -> Result<Player<'static>> {
        let layers = layers(&self.manifest);
        let canvases: Vec<_> = layers.iter().map(|&layer| MemoryCanvas::new(layer)).collect();
        self.paint("posing", &canvases.iter().map(|canvas| canvas as &dyn Canvas).collect::<Vec<_>>())?;
        let images =
            layers.iter().zip(canvases).map(|(layer, canvas)| (layer.holds, Arc::new(canvas.image.into_inner())));
        Player::new(self.manifest.clone(), UniqueVertices::default(), Images(images.collect()))
    }

    /// Puts a mesh with some of its vertices where they would play at a time.
    pub fn pose(&self, mesh: StaticMesh, clip: usize, time: f64) -> Result<StaticMesh> {
        let (frames, blend) = (Frames::new(&self.plan), self.manifest.clips[clip].frames_at(time));
        let stored = |frame: u32| frames.get(frame as usize).map(|wanted| self.round(frame as usize, &wanted).1);
        if self.manifest.sprite.is_some() {
            // A particle's slot depends on all the frames before.
            (0..blend.from as usize).try_for_each(|frame| frames.get(frame).map(drop))?;
        }
        let mut points = stored(blend.from)?;
        if self.manifest.fluid.is_some() {
            points.advance(blend.share);
        } else if blend.to != blend.from {
            points.blend(&stored(blend.to)?, blend.share);
        }
        points.pose(&self.manifest, mesh)
    }

    /// There is a canvas for each of the [`layers`], or none at all.
    fn paint(&self, stage: &'static str, canvases: &[&dyn Canvas]) -> Result<Vec<Misses>> {
        let (frames, layers) = (Frames::new(&self.plan), layers(&self.manifest));
        let header = self.header(&frames);
        self.plan.workers.run(stage, self.plan.frame_count(), Vec::new, |distances, frame| {
            let encoded = frames.get(frame).map(|points| self.encode(frame, points, &header, distances));
            // Every canvas gets its turn, whatever has failed.
            let paint = |(index, canvas): (usize, &&dyn Canvas)| {
                let texels = encoded.as_ref().ok().map(|(texels, _)| &texels[index]);
                canvas.paint(frame, texels.map(|texels| (texels, self.spot(&layers[index], frame, &header))))
            };
            let painted: Vec<Result<()>> = canvases.iter().enumerate().map(paint).collect();
            let (_, misses) = encoded?;
            painted.into_iter().collect::<Result<()>>().map(|()| misses)
        })
    }

    /// For each of a fluid's frames and one more, its first word, its corners and its first point.
    fn header(&self, frames: &Frames<'_>) -> Vec<[u32; 3]> {
        let Some(fluid) = &self.manifest.fluid else { return Vec::new() };
        let (mut start, mut first_point, mut header) = (Fluid::HEADER_WORDS * self.manifest.frame_count, 0, Vec::new());
        for (frame, count) in self.plan.survey.counts.iter().enumerate() {
            let corners = frames.corner_count(frame) as u32;
            header.push([start, corners, first_point]);
            start += corners.div_ceil(4 / fluid.index_bytes);
            first_point += count.points.max(1) as u32;
        }
        header.push([start, 0, first_point]);
        header
    }

    fn spot(&self, layer: &Layer<'_>, frame: usize, header: &[[u32; 3]]) -> Spot {
        if header.is_empty() {
            return Spot {
                block: frame as u32,
                first_point: 0,
                finished: layer.layout.origin(frame as u32 + 1).1 as usize,
            };
        }
        let field = if layer.holds == Holds::Lookup { 0 } else { 2 };
        // The first frame's words follow the header, and are painted with it.
        let first_point = if frame == 0 { 0 } else { header[frame][field] as usize };
        Spot { block: 0, first_point, finished: (header[frame + 1][field] / layer.layout.columns) as usize }
    }

    /// Gives a frame's texels in each point texture, and the points that they stand for.
    fn round(&self, frame: usize, wanted: &Points) -> (Vec<Channels>, Points) {
        let manifest = &self.manifest;
        let range = &manifest.clips[self.plan.frames[frame].0 as usize].range;
        let mut played = Points { corners: wanted.corners.clone(), ..Points::default() };
        let mut all = Vec::new();
        for layer in Layer::of_points(manifest) {
            let mut texels = wanted.to_texels(layer.holds, manifest, range);
            let mut rounder = Rounder::new(layer.texture.format, Level::new());
            texels.chunks_mut(layer.channels).for_each(|block| rounder.round(block));
            played.read_texels(layer.holds, &texels, manifest, range);
            all.push(texels);
        }
        (all, played)
    }

    /// Gives the texels of each of the [`layers`].
    fn encode(
        &self,
        frame: usize,
        wanted: Points,
        header: &[[u32; 3]],
        distances: &mut Vec<f32>,
    ) -> (Vec<Channels>, Misses) {
        let manifest = &self.manifest;
        let (mut all, played) = self.round(frame, &wanted);
        if let Some(fluid) = &manifest.fluid {
            let mut words = if frame == 0 { header[..header.len() - 1].concat() } else { Vec::new() };
            if fluid.index_bytes == 4 {
                words.extend(&wanted.corners);
            } else {
                words.extend(wanted.corners.chunks(2).map(|pair| pair[0] << 16 | pair.get(1).copied().unwrap_or(0)));
            }
            all.push(lookup_texels(&words));
        }
        (all, self.plan.compare(manifest, &wanted, &played, distances))
    }

    fn proof(&self, misses: Vec<Misses>) -> Result<Proof> {
        let (plan, search) = (&self.plan, &self.plan.settings.search);
        let tally = Tally::new(plan, &self.manifest, misses)?;
        let cure = match (search.is_format_stated, search.budget) {
            (true, _) => "use --position-format auto",
            (false, Some(_)) => "raise --budget",
            (false, None) => "move the simulation nearer to the origin",
        };
        let fix = format!("{cure}, or allow it with --max-error");
        let mut findings = tally.on_frames(plan, plan.error_limit(), search.normal_limit(), &fix);
        // It is only a warning when the user chose the format, and stated no limit.
        let is_expected = search.is_format_stated && !search.is_error_stated;
        for finding in findings.iter_mut().filter(|finding| is_expected && finding.rule == Rule::PositionError) {
            finding.severity = Severity::Warning;
        }
        findings.extend(tally.between_frames(plan.between_limit(), search.is_between_stated));
        findings.extend(plan.notes());
        let normal_degrees = tally.normal_degrees.unwrap_or(0.0);
        let stored = Deviation { position: tally.position.value, normal_degrees, tangent_degrees: 0.0 };
        Ok(Proof { stored, in_play: tally.in_play, findings })
    }
}

/// Whole textures in memory.
struct Images(Vec<(Holds, Arc<Channels>)>);

struct ImageStream {
    image: Arc<Channels>,
    layout: Layout,
}

impl Textures<'static> for Images {
    fn open(&self, layer: Layer<'_>) -> Result<Box<dyn FrameStream>> {
        let image = self.0.iter().find(|(holds, _)| *holds == layer.holds).map(|(_, image)| image.clone());
        Ok(Box::new(ImageStream { image: image.unwrap_or_default(), layout: layer.layout }))
    }
}

impl FrameStream for ImageStream {
    fn read_frame(&mut self, frame: u32, channels: &mut Channels) -> Result<()> {
        let Layout { columns, rows_per_frame, width, .. } = self.layout;
        let (left, top) = self.layout.origin(frame);
        let block = |plane: &Vec<f32>| {
            let rows = plane.chunks(width as usize).skip(top as usize).take(rows_per_frame as usize);
            rows.flat_map(|row| &row[left as usize..][..columns as usize]).copied().collect()
        };
        *channels = self.image.iter().map(block).collect();
        Ok(())
    }
}
