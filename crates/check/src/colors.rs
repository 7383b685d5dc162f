//! Holds the colour texture against the source's changing colours: the rule `color-error`.

use glam::Vec4;
use vatforge_bake::PlannedClip;
use vatforge_bake::colors::{self, BETWEEN_LIMIT, ColorMiss, FRAME_LIMIT, colors_at, difference};
use vatforge_core::{Error, Finding, Result, Rule, Severity};
use vatforge_package::play::{Channels, FrameStream, Holds, Layer, Player};

use crate::images::add_failure;
use crate::matching::Matched;
use crate::standards::Standards;
use crate::twins::Twins;
use crate::words::REBAKE;

/// One clip's worst colours.
#[derive(Default)]
struct Misses {
    on_frames: ColorMiss,
    between: ColorMiss,
    /// Why the texture could not be read to the clip's end.
    failure: Option<Error>,
}

pub(crate) fn compare(
    player: &Player<'_>,
    matched: &Matched<'_>,
    standards: &Standards<'_>,
    findings: &mut Vec<Finding>,
) -> Result<()> {
    let reference = matched.reference;
    if !reference.plan.model.has_changing_colors() {
        return Ok(());
    }
    let manifest = &player.manifest;
    let Some(layer) = Layer::of(manifest)[Holds::Colors as usize] else {
        let message = "the source's colours change, but there is no colour texture to play them";
        let fix = "bake it again in soft mode, as a package or in a Labs layout";
        findings.push(Finding::new(Rule::ColorError, 1, message, fix));
        return Ok(());
    };
    let twins = (!matched.is_certain).then(|| Twins::new(reference));
    let comparison = Comparison { player, matched, layer, twins };
    let of_clip = |(): &mut (), clip: usize| comparison.of_clip(clip);
    let misses = standards.workers.run("checking colours", manifest.clips.len(), || (), of_clip)?;
    for error in misses.iter().filter_map(|misses| misses.failure.as_ref()) {
        add_failure(manifest, layer.texture, error, findings);
    }
    let worst = |miss_of: fn(&Misses) -> ColorMiss, limit: f32| {
        let over = manifest.clips.iter().zip(misses.iter().map(miss_of)).filter(|(_, miss)| miss.gap > limit);
        let count = over.clone().count();
        let (clip, miss) = over.max_by(|a, b| a.1.gap.total_cmp(&b.1.gap))?;
        Some((count, miss.gap, reference.plan.place(&clip.name, miss.time, miss.point)))
    };
    // Where the frames themselves are wrong, blending is not to blame.
    if let Some((count, gap, place)) = worst(|misses| misses.on_frames, FRAME_LIMIT) {
        let message = format!("a colour is {gap:.3} from the source's in {place}; the limit is {FRAME_LIMIT}");
        findings.push(Finding::new(Rule::ColorError, count, message, REBAKE));
    } else if let Some((count, gap, place)) = worst(|misses| misses.between, BETWEEN_LIMIT) {
        let finding = colors::between_frames(count, gap, &place, &standards.settings.search);
        findings.push(if standards.is_foreign { finding.with_severity(Severity::Warning) } else { finding });
    }
    Ok(())
}

struct Comparison<'a, 'p> {
    player: &'a Player<'p>,
    matched: &'a Matched<'a>,
    layer: Layer<'a>,
    /// Vertices that were paired by their motion may have been taken for twins of another colour.
    twins: Option<Twins>,
}

impl Comparison<'_, '_> {
    fn of_clip(&self, index: usize) -> Result<Misses> {
        let mut misses = Misses::default();
        let Some(planned) = &self.matched.reference.clips[index] else { return Ok(misses) };
        let clip = &self.player.manifest.clips[index];
        let mut planned = planned.clone();
        planned.clip.interpolate = clip.interpolate;
        let timing = planned.timing();
        let keys = colors::keys(&self.matched.reference.plan.model, &planned);
        let stretches = (0..clip.frame_count - 1).flat_map(|k| timing.stretches(k));
        // The frames of jumps are stored after the others, so each kind has a reader of its own that only goes forwards.
        let mut readers = [None, None];
        let mut read = |k: u32| self.read(&mut readers[usize::from(k >= clip.frame_count)], clip.first_frame + k);
        for k in 0..clip.stored_frames() {
            match read(k) {
                Ok(played) => self.hold(&planned, timing.time(k), &played, &mut misses.on_frames)?,
                Err(error) => return Ok(Misses { failure: Some(error), ..misses }),
            }
        }
        let mut readers = [None, None];
        let mut read = |k: u32| self.read(&mut readers[usize::from(k >= clip.frame_count)], clip.first_frame + k);
        for stretch in stretches {
            let instants = colors::instants(&keys, &planned, &stretch);
            if instants.is_empty() {
                continue;
            }
            let from = read(stretch.frames[0])?;
            let to = read(stretch.frames[1])?;
            for time in instants {
                let share = if clip.interpolate { stretch.share(time) as f32 } else { 0.0 };
                let played: Vec<Vec4> = from.iter().zip(&to).map(|(from, &to)| from.lerp(to, share)).collect();
                self.hold(&planned, time, &played, &mut misses.between)?;
            }
        }
        Ok(misses)
    }

    /// Gives each unique vertex's colour on a frame of the texture.
    fn read<'s>(&'s self, reader: &mut Option<Box<dyn FrameStream + 's>>, frame: u32) -> Result<Vec<Vec4>> {
        let reader = match reader {
            Some(reader) => reader,
            None => reader.insert(self.player.textures.open(self.layer)?),
        };
        let mut channels = Channels::new();
        reader.read_frame(frame, &mut channels)?;
        let color = |texel: usize| Vec4::from_array(std::array::from_fn(|channel| channels[channel][texel]));
        Ok(self.player.vertices.list.iter().map(|vertex| color(vertex.texel as usize)).collect())
    }

    fn hold(&self, planned: &PlannedClip, time: f64, played: &[Vec4], worst: &mut ColorMiss) -> Result<()> {
        let mut wanted = colors_at(&self.matched.reference.plan.model, planned, time)?;
        if !self.layer.texture.format.is_float() {
            wanted.iter_mut().for_each(|color| *color = color.min(Vec4::ONE));
        }
        for (&found, &point) in played.iter().zip(&self.matched.points) {
            let gap = difference(found, wanted[point as usize]);
            if gap > worst.gap {
                let twins = self.twins.iter().flat_map(|twins| twins.of(point));
                let gaps = twins.map(|&twin| difference(found, wanted[twin as usize]));
                worst.raise(gaps.fold(gap, f32::min), time, point);
            }
        }
        Ok(())
    }
}
