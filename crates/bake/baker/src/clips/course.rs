//! Where a clip's motion has corners, and where it may jump, as far as its keys tell.

use std::collections::HashSet;
use std::sync::Arc;

use vatforge_deform::Model;
use vatforge_scene::{Animation, Interpolation, Property, Track};

/// A change is a cut when it takes this many seconds or less, which not even 240 frames a second can follow.
const CUT_SECONDS: f64 = 0.0042;
/// An exporter that resamples a cut leaves some keys inside it, but not more than this.
const MOST_KEYS_IN_CUT: usize = 64;
/// It must also be this many times as fast as the motion on both sides of it.
const CUT_CONTRAST: f32 = 10.0;

/// An instant in which the pose changes, in seconds from the clip's start.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Jump {
    /// The last moment that has the old pose.
    pub before: f64,
    /// The first moment that has the new one.
    pub time: f64,
    /// How far the point that moves farthest goes, in metres.
    pub distance: f64,
    /// Which point that is.
    pub point: u32,
}

/// How points move from one key to the next.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Path {
    /// In straight lines, because no joint moves.
    #[default]
    Straight,
    /// At steady speeds and rates of turn.
    Arcs,
    /// Along splines, or in ways that the keys do not show.
    Curves,
}

#[derive(Debug, Default)]
pub(crate) struct Course {
    /// Every time at which the motion may have a corner, rising, in seconds from the clip's start.
    pub keys: Vec<f64>,
    pub path: Path,
    /// The jumps that are large enough to be worth frames of their own, in order.
    pub jumps: Vec<Jump>,
    /// Those and the smaller ones, which a package has frames for when another member of its cast needs them.
    pub suspects: Vec<Jump>,
}

/// How far short of a key a time must be to count as before it. The poser allows half of this for rounding.
pub(crate) fn key_slack(source_time: f64) -> f64 {
    2e-5 + 4e-7 * source_time.abs()
}

impl Course {
    /// Its jumps are only suspected, and have no distance yet.
    pub fn new(model: &Model<'_>, index: usize, start: f64, duration: f64) -> Self {
        let animation = &model.scene.animations[index];
        let moving = || animation.channels.iter().filter(|channel| channel.track.moves());
        let mut seen = HashSet::new();
        let cache_keys: Vec<Vec<f64>> = model.rig.caches.iter().map(|cache| cache.key_times(index)).collect();
        let mut keys = cache_keys.concat();
        keys.extend(baked_frames(animation));
        let mut last: &[f32] = &[];
        for times in moving().map(|channel| &channel.track.times) {
            if seen.insert(Arc::as_ptr(times).addr()) && **times != *last {
                keys.extend(times.iter().map(|&time| f64::from(time)));
                last = times;
            }
        }
        let of_tracks = moving().flat_map(|channel| windows(&channel.track, channel.property));
        let of_caches = cache_keys.iter().flat_map(|keys| sample_cuts(keys));
        // A part that is mirrored on its way between two keys changes copies there.
        let has_sides = model.rig.switches.iter().any(|switch| switch.side.is_some());
        let flips = if has_sides { model.scene.mirror_times(index) } else { Vec::new() };
        keys.extend(&flips);
        let of_flips = flips.iter().map(|&time| [time - 2.0 * key_slack(time), time]);
        let windows =
            merged(of_tracks.chain(of_caches).chain(of_flips).chain(sample_cuts(&model.color_keys(index))).collect());
        keys.extend(windows.iter().map(|[before, _]| before));
        keys.push(animation.end);
        keys.iter_mut().for_each(|key| *key -= start);
        keys.sort_unstable_by(f64::total_cmp);
        keys.dedup();

        let within = |&[before, time]: &[f64; 2]| {
            let slack = key_slack(time) / 2.0;
            (time > start + slack && time <= start + duration + slack).then(|| Jump {
                before: (before - start).max(0.0),
                time: (time - start).min(duration),
                distance: 0.0,
                point: 0,
            })
        };
        let path_of =
            |track: &Track| if track.interpolation == Interpolation::CubicSpline { Path::Curves } else { Path::Arcs };
        let path = moving().map(|channel| path_of(&channel.track)).max().unwrap_or_default();
        let path = if model.scene.has_constraints() && path == Path::Arcs { Path::Curves } else { path };
        Self { keys, path, jumps: windows.iter().filter_map(within).collect(), suspects: Vec::new() }
    }

    /// In a loop that was closed, a stepped channel goes back to its first value as the clip ends.
    pub fn suspect_end(&mut self, start: f64, duration: f64) {
        let before = duration - 2.0 * key_slack(start + duration);
        if before > self.jumps.last().map_or(0.0, |jump| jump.time) {
            self.jumps.push(Jump { before, time: duration, distance: 0.0, point: 0 });
        }
    }
}

/// The frames of a clip that another tool has baked.
fn baked_frames(animation: &Animation) -> impl Iterator<Item = f64> {
    let frames = animation.fps.map_or(0, |fps| ((animation.end - animation.start) * fps).round() as u32);
    (0..frames)
        .map(move |frame| animation.start + (animation.end - animation.start) * f64::from(frame) / f64::from(frames))
}

/// Gives the moments before and after each of a track's steps and cuts, on the source's timeline.
fn windows(track: &Track, property: Property) -> Vec<[f64; 2]> {
    let time = |key: usize| f64::from(track.times[key]);
    let is_stepped = track.interpolation == Interpolation::Step;
    let is_brief = |key: &usize| is_stepped || time(*key) - time(key - 1) <= CUT_SECONDS;
    if !(1..track.times.len()).any(|key| is_brief(&key)) {
        return Vec::new();
    }
    let values: Vec<&[f32]> = track.keys().collect();
    let change = |key: usize| {
        let apart =
            |sign: f32| values[key - 1].iter().zip(values[key]).map(|(a, b)| (a - sign * b).abs()).fold(0.0, f32::max);
        // A quaternion and its negative are the same turn.
        if property == Property::Rotation { apart(1.0).min(apart(-1.0)) } else { apart(1.0) }
    };
    let speed = |key: usize| match (1..values.len()).contains(&key) {
        true => change(key) / (time(key) - time(key - 1)).max(1e-9) as f32,
        false => 0.0,
    };
    let just_before = |key: usize| time(key) - 2.0 * key_slack(time(key));
    let window = |first: usize| {
        if is_stepped {
            return Some([just_before(first), time(first)]);
        }
        let start = time(first - 1);
        let keys = (first..values.len()).take(MOST_KEYS_IN_CUT).take_while(|&key| time(key) - start <= CUT_SECONDS);
        let mut ends = keys.filter(|&last| speed(last) >= CUT_CONTRAST * speed(last + 1));
        let last = (speed(first) >= CUT_CONTRAST * speed(first - 1)).then(|| ends.next()).flatten()?;
        Some([just_before(last).min(start), time(last)])
    };
    (1..values.len()).filter(is_brief).filter(|&key| change(key) > 0.0).filter_map(window).collect()
}

/// Two keys of a cache or of colours that are very close together, with none as close on either side, may be a cut.
fn sample_cuts(keys: &[f64]) -> impl Iterator<Item = [f64; 2]> {
    let is_brief = |key: usize| (1..keys.len()).contains(&key) && keys[key] - keys[key - 1] <= CUT_SECONDS;
    let cuts = (1..keys.len()).filter(move |&key| is_brief(key) && !is_brief(key - 1) && !is_brief(key + 1));
    cuts.map(|key| [keys[key - 1].min(keys[key] - 2.0 * key_slack(keys[key])), keys[key]])
}

/// Joins the windows that overlap, since the tracks of one cut may be keyed a rounding error apart.
fn merged(mut windows: Vec<[f64; 2]>) -> Vec<[f64; 2]> {
    windows.sort_unstable_by(|a, b| a[0].total_cmp(&b[0]));
    windows.dedup_by(|next, kept| {
        let overlaps = next[0] <= kept[1];
        if overlaps {
            kept[1] = kept[1].max(next[1]);
        }
        overlaps
    });
    windows
}
