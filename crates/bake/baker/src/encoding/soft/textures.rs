//! The second pass: each thread poses, quantizes and compresses a strip of rows, and appends it to the files.

use std::ops::Range;

use vatforge_core::{InOrder, Result, Staging};
use vatforge_deform::{Deformer, Detail, Deviation, Gathered};
use vatforge_package::play::Holds;
use vatforge_package::texture::{STRIP_ROW_MULTIPLE, Strip, TextureWriter};
use vatforge_package::{Layout, Quantizer};

use super::scheme::{Image, Scheme};
use crate::clips::PlannedClip;
use crate::encoding::contract::FrameErrors;
use crate::plan::{Plan, SPAN};
use crate::settings::Normals;

/// Enough to pay for a Huffman table and a write, and few enough to stay in the CPU's second cache.
const STRIP_TEXELS: usize = 1 << 16;
/// How many frames a strip should have when each is posed whole, and the texels that may take.
const STRIP_FRAMES: usize = 4;
const MOST_STRIP_TEXELS: usize = 1 << 18;
/// Keeps a narrow image in enough strips to share out.
const MOST_STRIP_ROWS: usize = 512;

/// The worst that storing did to any point on any frame.
#[derive(Debug, Clone, Copy, Default)]
struct Errors {
    position: FrameErrors,
    normal_sine: f32,
    tangent_sine: f32,
}

impl Errors {
    fn in_degrees(&self) -> FrameErrors {
        let degrees = |sine: f32| sine.asin().to_degrees();
        let (normal_degrees, tangent_degrees) = (degrees(self.normal_sine), degrees(self.tangent_sine));
        FrameErrors { worst: Deviation { normal_degrees, tangent_degrees, ..self.position.worst }, ..self.position }
    }

    fn worst(self, other: Self) -> Self {
        Self {
            position: self.position.with(other.position),
            normal_sine: self.normal_sine.max(other.normal_sine),
            tangent_sine: self.tangent_sine.max(other.tangent_sine),
        }
    }
}

/// Gives the worst that storing did.
pub(super) fn write(plan: &Plan<'_>, scheme: &Scheme, name: &str, staging: &mut Staging) -> Result<FrameErrors> {
    let layout = &scheme.layout;
    let height = layout.height as usize;
    let spec = |image: Image| layout.spec(image.format, image.channels, plan.settings.textures.compression);
    let images = [Holds::Positions, Holds::Normals, Holds::Tangents].map(|holds| scheme.image(holds));
    let mut writers = Vec::new();
    for image in images.into_iter().flatten() {
        writers.push(InOrder::new(TextureWriter::create(staging, &format!("{name}_{}", image.suffix), spec(image))?));
    }
    let rows = strip_rows(plan, layout);
    let painter = || Painter {
        plan,
        scheme,
        gathered: Gathered::default(),
        deformer: Deformer::new(&plan.model, Detail::Shading),
        strips: images.map(|image| Some(Strip::new(spec(image?), plan.model.settings.level))),
        channels: Default::default(),
        errors: Errors::default(),
    };
    let errors = plan.workers.run("writing", height.div_ceil(rows), painter, |painter, job| {
        let turns: Vec<_> = writers.iter().map(|writer| writer.turn(job)).collect();
        painter.paint(job * rows..height.min((job + 1) * rows))?;
        for (strip, turn) in painter.strips.iter_mut().flatten().zip(turns) {
            strip.encode();
            turn.take(|writer| writer.append(strip))?;
        }
        Ok(painter.errors)
    })?;
    for writer in writers {
        writer.into_inner().finish(staging)?;
    }
    Ok(errors.into_iter().fold(Errors::default(), Errors::worst).in_degrees())
}

/// Depends on the image alone, because strips are compressed apart and so shape the files' bytes.
fn strip_rows(plan: &Plan<'_>, layout: &Layout) -> usize {
    let rows = (STRIP_TEXELS / layout.width as usize).clamp(1, MOST_STRIP_ROWS);
    // A frame that two strips share is posed whole for each, so a strip has several if they are not too large.
    let frames = (MOST_STRIP_TEXELS / (layout.width * layout.rows_per_frame) as usize).clamp(1, STRIP_FRAMES);
    let least = if plan.model.poses_whole_frames() { frames * layout.rows_per_frame as usize } else { 1 };
    rows.max(least).next_multiple_of(STRIP_ROW_MULTIPLE)
}

/// One thread's buffers.
struct Painter<'a> {
    plan: &'a Plan<'a>,
    scheme: &'a Scheme,
    gathered: Gathered,
    deformer: Deformer<'a>,
    /// Position, normal and tangent.
    strips: [Option<Strip>; 3],
    channels: [Vec<f32>; 4],
    errors: Errors,
}

impl Painter<'_> {
    fn paint(&mut self, rows: Range<usize>) -> Result<()> {
        self.strips.iter_mut().flatten().for_each(|strip| strip.start(rows.clone()));
        let (plan, layout) = (self.plan, &self.scheme.layout);
        let (columns, rows_per_frame) = (layout.columns as usize, layout.rows_per_frame as usize);
        let frames = |block_row: usize| block_row as u32 * layout.frames_per_row;
        for frame in frames(rows.start / rows_per_frame)..frames(rows.end.div_ceil(rows_per_frame)) {
            let Some((planned, k)) = plan.timeline.locate(frame) else { break };
            self.deformer.set_pose(&planned.frame_pose(plan.model.scene, k))?;
            let (left, top) = layout.origin(frame);
            let (left, top) = (left as usize, top as usize);
            for y in rows.start.max(top)..rows.end.min(top + rows_per_frame) {
                let row = (y - top) * columns..((y - top + 1) * columns).min(layout.points as usize);
                for first in row.clone().step_by(SPAN) {
                    self.paint_span(planned, frame, first..row.end.min(first + SPAN), left + first - row.start, y);
                }
            }
        }
        Ok(())
    }

    fn paint_span(&mut self, planned: &PlannedClip, frame: u32, points: Range<usize>, x: usize, y: usize) {
        let settings = &self.plan.settings.textures;
        let model = &self.plan.model;
        let range = &planned.clip.range;
        let (quantizer, channels) = (Quantizer(model.settings.level), &mut self.channels);
        let spans = self.scheme.spans(model, &mut self.deformer, points, &mut self.gathered);
        let (span, rest) = (spans[0], spans[1].positions);
        let [Some(position), normal, tangent] = &mut self.strips else { return };
        let mut errors = Errors::default();

        let packed = span.normals.filter(|_| settings.normals == Normals::Packed);
        if let Some(normals) = packed {
            errors.normal_sine = quantizer.packed_normals(normals, &mut channels[3]);
        }
        quantizer.offsets(span.positions, rest, settings.is_normalized.then_some(range), channels);
        position.put(x, y, &mut channels[..3 + usize::from(packed.is_some())]);
        errors.position =
            FrameErrors::of_position(quantizer.position_error(span.positions, rest, range, channels), frame);

        let mut store = |(strip, image): (&mut Strip, Image)| {
            let known = image.directions(quantizer, spans, channels);
            strip.put(x, y, &mut channels[..image.channels]);
            known.unwrap_or_else(|| quantizer.direction_error(image.directions_in(span), channels))
        };
        errors.normal_sine =
            normal.as_mut().zip(self.scheme.image(Holds::Normals)).map_or(errors.normal_sine, &mut store);
        errors.tangent_sine = tangent.as_mut().zip(self.scheme.image(Holds::Tangents)).map_or(0.0, &mut store);
        self.errors = self.errors.worst(errors);
    }
}
