//! The one pass over the frames. Threads take turns at each texture's reader, then decode and compare on their own.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use vatforge_core::{Finding, InOrder, Result, Workers};
use vatforge_deform::Level;
use vatforge_package::Kernels;
use vatforge_package::play::{Axes, Channels, Holds, LAYERS, Layer, Player, Texels};

use crate::comparer::{Comparer, Subject};
use crate::images::add_failure;
use crate::matching::Matched;
use crate::tally::{Histogram, Measure, Moment, Worst};
use crate::texels::{Scan, Stream};

/// Texels of one texture in one job.
const JOB_TEXELS: usize = 1 << 18;

pub(crate) struct Pass<'a, 'p> {
    subject: Subject<'a, 'p>,
    changed_files: &'a BTreeSet<String>,
    /// Whether to keep each vertex's errors for each clip.
    by_clip: bool,
    /// The position texture on the frames of jumps, which are stored after the frames that blend with them.
    jump_frames: HashMap<u32, Channels>,
}

#[derive(Debug, Default)]
pub(crate) struct Tally {
    /// By clip, then by frame.
    pub moments: Vec<Moment>,
    pub worst: Worst,
    pub worst_by_clip: BTreeMap<usize, Worst>,
    pub histogram: Histogram,
    /// For each looping clip, how far its last frame is from its first.
    pub seams: BTreeMap<usize, f64>,
    /// For each layer, whether every frame could be read.
    pub is_whole: [bool; LAYERS],
    /// The end of a loop that was decoded first.
    lone_ends: HashMap<usize, Axes>,
}

impl<'a, 'p> Pass<'a, 'p> {
    pub fn new(
        player: &'a Player<'p>,
        matched: Option<&'a Matched<'a>>,
        changed_files: &'a BTreeSet<String>,
        by_clip: bool,
    ) -> Self {
        let jump_frames = if matched.is_some() { read_jump_frames(player) } else { HashMap::new() };
        Self {
            subject: Subject { player, matched, kernels: Kernels(Level::new()) },
            changed_files,
            by_clip,
            jump_frames,
        }
    }

    pub fn run(&self, workers: &Workers, findings: &mut Vec<Finding>) -> Result<Tally> {
        let player = self.subject.player;
        let manifest = &player.manifest;
        // Colours and attributes have passes of their own, since their keys are not those of the motion.
        let layers = Layer::of(manifest)
            .map(|layer| layer.filter(|layer| !matches!(layer.holds, Holds::Colors | Holds::Attributes)));
        let streams = layers.map(|layer| Some(InOrder::new(Stream::open(player, layer?))));
        let block = layers.iter().flatten().map(Layer::block_texels).fold(player.vertices.list.len(), usize::max);
        let step = (JOB_TEXELS / block).clamp(2, 256) as u32;
        let jobs = self.clips_by_job(step);
        let tally = Mutex::new(Tally::default());
        let scratch = || (Comparer::new(self.subject), <[Vec<Channels>; LAYERS]>::default());
        let scans = workers.run("checking", jobs.len(), scratch, |(comparer, buffers), job| {
            let turns = streams.each_ref().map(|stream| Some(stream.as_ref()?.turn(job)));
            let own = job as u32 * step..manifest.frame_count.min((job as u32 + 1) * step);
            // One more frame, to blend with the last.
            let wanted = own.start..manifest.frame_count.min(own.end + 1);
            let mut frames: [&[Channels]; LAYERS] = [&[]; LAYERS];
            for ((turn, buffers), frames) in turns.into_iter().zip(buffers).zip(&mut frames) {
                let count = turn.map_or(0, |turn| turn.take(|stream| stream.read(wanted.clone(), buffers)));
                *frames = &buffers[..count];
            }
            let texels = |frame: u32| frames.map(|frames| frames.get((frame - own.start) as usize));
            for &clip in jobs[job].iter().filter(|_| !player.vertices.list.is_empty()) {
                self.compare(comparer, clip, own.clone(), &texels, &tally)?;
            }
            Ok(std::array::from_fn::<_, LAYERS, _>(|kind| self.scan(layers[kind], frames[kind].iter().take(own.len()))))
        })?;

        let mut tally = tally.into_inner().unwrap_or_else(PoisonError::into_inner);
        tally.moments.sort_unstable_by_key(|moment| (moment.clip, moment.k));
        for (kind, (layer, stream)) in layers.into_iter().zip(streams).enumerate() {
            let Some((layer, stream)) = layer.zip(stream) else { continue };
            let mut scan = Scan::default();
            scans.iter().for_each(|scans| scan.add(scans[kind]));
            findings.extend(scan.findings(layer.texture));
            match stream.into_inner().finish() {
                None => tally.is_whole[kind] = true,
                Some(error) => add_failure(manifest, layer.texture, &error, findings),
            }
        }
        Ok(tally)
    }

    /// The clips that have a frame in each job. Clips may share frames, and come in any order.
    fn clips_by_job(&self, step: u32) -> Vec<Vec<usize>> {
        let manifest = &self.subject.player.manifest;
        let mut jobs = vec![Vec::new(); manifest.frame_count.div_ceil(step) as usize];
        for (index, clip) in manifest.clips.iter().enumerate() {
            let own =
                (clip.first_frame / step) as usize..(clip.first_frame + clip.stored_frames()).div_ceil(step) as usize;
            jobs[own].iter_mut().for_each(|clips| clips.push(index));
        }
        jobs
    }

    fn scan<'t>(&self, layer: Option<Layer<'_>>, frames: impl Iterator<Item = &'t Channels>) -> Scan {
        let mut scan = Scan::default();
        if let Some(layer) = layer {
            let was_changed = layer.texture.files.iter().any(|file| self.changed_files.contains(file));
            frames.for_each(|frame| {
                scan.add(Scan::new(&self.subject.player.manifest, layer, self.subject.kernels, frame, was_changed))
            });
        }
        scan
    }

    fn compare<'t>(
        &self,
        comparer: &mut Comparer<'_, '_>,
        index: usize,
        frames: Range<u32>,
        texels: &impl Fn(u32) -> Texels<'t>,
        tally: &Mutex<Tally>,
    ) -> Result<()> {
        let clip = &self.subject.player.manifest.clips[index];
        let last = clip.first_frame + clip.frame_count - 1;
        let own = frames.start.max(clip.first_frame)..frames.end.min(clip.first_frame + clip.stored_frames());
        let lock = || tally.lock().unwrap_or_else(PoisonError::into_inner);
        let positions = |k: u32| {
            let frame = clip.first_frame + k;
            if frame > last { self.jump_frames.get(&frame) } else { texels(frame)[0] }
        };
        let mut moments = Vec::new();
        let mut known = 0f32;
        for frame in own.filter(|&frame| texels(frame)[0].is_some()) {
            let mut moment = Moment { clip: index, k: frame - clip.first_frame, ..Moment::default() };
            comparer.on_frame(&mut moment, texels(frame))?;
            if clip.looping && clip.frame_count > 1 && [clip.first_frame, last].contains(&frame) {
                lock().add_end(self.subject.kernels, index, &comparer.posed.positions);
            }
            if frame < last {
                comparer.between(&mut moment, known, positions)?;
            }
            // A plot wants every gap's own worst, and a verdict only the clip's.
            if !self.by_clip {
                known = known.max(moment.peaks[Measure::Between as usize].map_or(0.0, |peak| peak.squared.sqrt()));
            }
            moments.push(moment);
        }
        let mut tally = lock();
        tally.moments.append(&mut moments);
        tally.histogram.take_from(&mut comparer.histogram);
        tally.worst.add(self.subject.kernels, &comparer.worst);
        if self.by_clip {
            tally.worst_by_clip.entry(index).or_default().add(self.subject.kernels, &comparer.worst);
        }
        comparer.worst.0.iter_mut().for_each(Vec::clear);
        Ok(())
    }
}

/// A frame that cannot be read is left out here, and reported by the pass.
fn read_jump_frames(player: &Player<'_>) -> HashMap<u32, Channels> {
    let clips = player.manifest.clips.iter();
    let frames: BTreeSet<u32> =
        clips.flat_map(|clip| clip.first_frame + clip.frame_count..clip.first_frame + clip.stored_frames()).collect();
    let mut stream = Stream::open(player, Layer::positions(&player.manifest));
    let read = |frame: u32| {
        let mut buffers = Vec::new();
        (stream.read(frame..frame + 1, &mut buffers) == 1).then(|| (frame, buffers.swap_remove(0)))
    };
    frames.into_iter().map_while(read).collect()
}

impl Tally {
    fn add_end(&mut self, kernels: Kernels, clip: usize, positions: &Axes) {
        let Some(other) = self.lone_ends.remove(&clip) else {
            self.lone_ends.insert(clip, positions.clone());
            return;
        };
        let mut squares = Vec::new();
        kernels.squared_distances(
            other.each_ref().map(Vec::as_slice),
            positions.each_ref().map(Vec::as_slice),
            &mut squares,
        );
        let finite = squares.into_iter().filter(|square| square.is_finite());
        self.seams.insert(clip, f64::from(finite.fold(0.0, f32::max)).sqrt());
    }
}
