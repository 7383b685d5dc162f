//! Morph deltas as runs of neighbouring points, so that adding them vectorises and still skips what a target leaves alone.

use std::ops::Range;

use glam::Vec3;
use vatforge_scene::Ragged;

use crate::control_point::Delta;
use crate::planes::Planes;

/// A gap of up to this many points is filled with zeros, which is quicker than starting a run.
const BRIDGED_GAP: usize = 3;

#[derive(Debug, Clone)]
struct Run {
    points: Range<usize>,
    /// Where its values start.
    offset: usize,
}

#[derive(Debug)]
pub(crate) struct MorphRuns {
    runs: Ragged<Run>,
    values: Planes,
}

impl MorphRuns {
    pub fn new<'a>(morphs: usize, kinds: usize, points: impl Iterator<Item = &'a [Delta]>) -> Self {
        let pairs = points
            .enumerate()
            .flat_map(|(point, deltas)| deltas.iter().map(move |delta| (delta.morph, (point, delta))));
        let mut this = Self { runs: Ragged::default(), values: Planes::new(kinds) };
        let mut offset = 0;
        for deltas in Ragged::grouped(morphs, pairs.collect()).iter() {
            this.runs.push(deltas.chunk_by(|a, b| b.0 - a.0 <= BRIDGED_GAP + 1).map(|run| {
                let mut points = run[0].0..run[0].0;
                for &(point, delta) in run {
                    (points.end..point).for_each(|_| this.values.push([Vec3::ZERO; 3]));
                    this.values.push(delta.vectors);
                    points.end = point + 1;
                }
                offset += points.len();
                Run { offset: offset - points.len(), points }
            }));
        }
        this
    }

    pub fn entries(&self) -> usize {
        self.values.0[0][0].len()
    }

    /// `planes` holds `points`.
    #[inline(always)]
    pub fn add(&self, weights: &[f32], points: Range<usize>, planes: &mut Planes) {
        for (morph, &weight) in weights.iter().enumerate() {
            if weight == 0.0 {
                continue;
            }
            let runs = &self.runs[morph];
            for run in &runs[runs.partition_point(|run| run.points.end <= points.start)..] {
                let (start, end) = (run.points.start.max(points.start), run.points.end.min(points.end));
                if start >= end {
                    break;
                }
                for (axis, deltas) in planes.0.as_flattened_mut().iter_mut().zip(self.values.0.as_flattened()) {
                    let deltas = &deltas[run.offset + start - run.points.start..][..end - start];
                    for (value, delta) in axis[start - points.start..].iter_mut().zip(deltas) {
                        *value += delta * weight;
                    }
                }
            }
        }
    }
}
