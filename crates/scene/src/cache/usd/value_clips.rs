//! Value clips: other files that hold the time samples of a prim and of all below it, with a schedule to play them by.

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use openusd::sdf::{self, AbstractData, LayerOffset, Value};
use vatforge_core::{Error, Result, excerpt};

use super::attribute::{Key, Samples};
use super::clock::JUMP;
use super::layers::{Layers, Site, field};
use super::values::Typed;
use crate::limits;

type Layer = Rc<dyn AbstractData>;

/// One set's settings, each with the strongest site that has it.
type Settings<'a> = HashMap<String, (Value, &'a Site)>;

pub(super) struct ClipSet {
    /// Where its files are named. The clips are weaker than that layer, and stronger than the next.
    pub anchor: Site,
    /// The prim on the stage that has the set, and that prim's path in the clips.
    owner: sdf::Path,
    root: sdf::Path,
    manifest: Option<Layer>,
    /// Each clip plays from its time code to the next one's. The first and the last have no end.
    schedule: Vec<(f64, Layer)>,
    /// Pairs of a time on the stage and a time in the clips. Without any, the two are the same.
    mapping: Vec<[f64; 2]>,
    fills_gaps: bool,
}

/// The sets that a prim names itself, strongest first.
pub(super) fn read(layers: &Layers, prim: &sdf::Path, sites: &[Site]) -> Result<Vec<ClipSet>> {
    let (mut sets, mut order) = (BTreeMap::<String, Settings>::new(), Vec::new());
    for site in sites.iter().rev() {
        if let Some(Value::Dictionary(named)) = layers.field(&site.layer, &site.path, "clips")? {
            let mut names: Vec<String> = named.keys().filter(|name| !order.contains(*name)).cloned().collect();
            names.sort();
            order.extend(names);
            for (name, settings) in named {
                let Value::Dictionary(settings) = settings else { continue };
                sets.entry(name).or_default().extend(settings.into_iter().map(|(key, value)| (key, (value, site))));
            }
        }
        match layers.field(&site.layer, &site.path, "clipSets")? {
            Some(Value::StringListOp(edits)) => order = edits.compose_over(&order),
            Some(Value::TokenListOp(edits)) => order = edits.map(String::from).compose_over(&order),
            other => order = other.as_ref().and_then(Typed::of).unwrap_or(order),
        }
    }
    order.iter().filter_map(|name| ClipSet::new(layers, prim, sets.get(name)?).transpose()).collect()
}

fn setting<T: Typed>(settings: &Settings, key: &str) -> Option<T> {
    T::of(&settings.get(key)?.0)
}

/// Pairs whose first is a time code, moved to the stage's time and sorted.
fn timed_pairs(settings: &Settings, key: &str) -> Vec<[f64; 2]> {
    let Some((Value::Vec2dVec(pairs), site)) = settings.get(key) else { return Vec::new() };
    let mut pairs: Vec<_> = pairs.iter().map(|pair| [site.offset.apply(pair.x), pair.y]).collect();
    pairs.sort_by(|a, b| a[0].total_cmp(&b[0]));
    pairs
}

fn missing(name: &str) -> Error {
    Error::new(
        format!("a layer is missing: the value clip {}", excerpt(name)),
        "keep the stage's files together, or export it flattened into one",
    )
}

impl ClipSet {
    /// Nothing for a set that names no files, as one does whose files are named by a stronger layer elsewhere.
    fn new(layers: &Layers, owner: &sdf::Path, settings: &Settings) -> Result<Option<Self>> {
        let Some((_, anchor)) = settings.get("assetPaths").or(settings.get("templateAssetPath")) else {
            return Ok(None);
        };
        let manifest = settings.get("manifestAssetPath").and_then(|(name, site)| Some((name.as_str()?, site)));
        let root = setting::<String>(settings, "primPath").and_then(|path| sdf::Path::new(&path).ok());
        let mut set = Self {
            anchor: (*anchor).clone(),
            owner: owner.clone(),
            root: root.unwrap_or_else(|| anchor.path.strip_all_variant_selections()),
            manifest: manifest.map_or(Ok(None), |(name, site)| layers.clip(name, &site.layer))?,
            schedule: Vec::new(),
            mapping: Vec::new(),
            fills_gaps: setting(settings, "interpolateMissingClipValues").unwrap_or(false),
        };
        match setting::<Vec<String>>(settings, "assetPaths") {
            Some(names) => set.follow_list(layers, settings, &names)?,
            None => set.follow_template(layers, settings)?,
        }
        limits::check_magnitude(set.mapping.iter().flatten().copied(), "a time code")?;
        // Two pairs at one time are a jump, such as the one that starts a loop again.
        set.mapping.dedup();
        for next in (1..set.mapping.len()).rev() {
            if set.mapping[next - 1][0] >= set.mapping[next][0] {
                set.mapping[next - 1][0] = set.mapping[next][0] - JUMP;
            }
        }
        Ok(Some(set))
    }

    fn follow_list(&mut self, layers: &Layers, settings: &Settings, names: &[String]) -> Result<()> {
        for [start, index] in timed_pairs(settings, "active") {
            let unknown = || Error::malformed(format!("value clip {index} is active, but there are {}", names.len()));
            let name = names.get(index as usize).ok_or_else(unknown)?;
            self.schedule.push((start, layers.clip(name, &self.anchor.layer)?.ok_or_else(|| missing(name))?));
        }
        self.mapping = timed_pairs(settings, "times");
        Ok(())
    }

    /// A template names a file for each time code by a pattern. Files that do not exist are passed over.
    fn follow_template(&mut self, layers: &Layers, settings: &Settings) -> Result<()> {
        let pattern = setting::<String>(settings, "templateAssetPath").unwrap_or_default();
        let numbers =
            ["templateStartTime", "templateEndTime", "templateStride"].map(|key| setting::<f64>(settings, key));
        let [Some(start), Some(end), Some(stride @ 1e-6..)] = numbers else {
            return Err(Error::malformed("a template of value clips lacks its start, end or stride"));
        };
        let steps = ((end - start) / stride + 1e-6) as usize;
        limits::check(steps, limits::CACHE_FRAMES, "value clips")?;
        let (offset, lead) = (self.anchor.offset, setting(settings, "templateActiveOffset").unwrap_or(0f64));
        let mut times = vec![start - lead.abs()];
        for time in (0..=steps).map(|step| start + step as f64 * stride) {
            if let Some(layer) = layers.clip(&numbered(&pattern, time), &self.anchor.layer)? {
                self.schedule.push((offset.apply(time + lead), layer));
                times.push(time);
            }
        }
        times.push(end + lead.abs());
        let times = if lead == 0.0 { &times[1..times.len() - 1] } else { &times[..] };
        self.mapping = times.iter().map(|&time| [offset.apply(time), time]).collect();
        if self.schedule.is_empty() { Err(missing(&pattern)) } else { Ok(()) }
    }

    /// An attribute's samples on the stage's time, if this set has it.
    pub fn samples(&self, attribute: &sdf::Path) -> Result<Option<Samples>> {
        let Some(path) = attribute.replace_prefix(&self.owner, &self.root) else { return Ok(None) };
        let has = |name: &str| self.schedule.iter().any(|(_, layer)| layer.has_field(&path, name));
        if !self.manifest.as_ref().map_or_else(|| has("timeSamples") || has("spline"), |known| known.has_spec(&path)) {
            return Ok(None);
        }
        if has("spline") {
            return Err(Error::new("it is a spline in a value clip", "export it as time samples"));
        }
        let filler = self.manifest.as_ref().map_or(Ok(None), |manifest| field(&**manifest, &path, "default"))?;
        let filler = Key::from(filler.unwrap_or(Value::ValueBlock));
        let (mut keys, mut read) = (Vec::new(), HashMap::new());
        for (index, (start, layer)) in self.schedule.iter().enumerate() {
            // A clip that plays several times is read once.
            let own = match read.entry(Rc::as_ptr(layer).addr()) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(unread) => {
                    unread.insert(Samples::of_field(field(&**layer, &path, "timeSamples")?, LayerOffset::default())?)
                }
            };
            let from = if index == 0 { f64::NEG_INFINITY } else { *start };
            let until = self.schedule.get(index + 1).map_or(f64::INFINITY, |next| next.0);
            match own {
                Some(samples) => {
                    let moments = self.moments(&samples.times, from, until)?;
                    let first = [[*start, self.clip_time(*start)]].into_iter();
                    keys.extend(first.chain(moments).map(|[time, within]| (time, samples.key_at(within))));
                }
                None if self.fills_gaps => {}
                None => keys.push((*start, filler.clone())),
            }
            limits::check(keys.len(), limits::CACHE_FRAMES, "time samples")?;
        }
        Ok(Some(Samples::new(keys)?).filter(|samples| !samples.times.is_empty()))
    }

    fn clip_time(&self, time: f64) -> f64 {
        let next = self.mapping.partition_point(|pair| pair[0] <= time);
        match (self.mapping.get(next.wrapping_sub(1)), self.mapping.get(next)) {
            (Some(from), Some(to)) => from[1].toward(to[1], (time - from[0]) / (to[0] - from[0])),
            (Some(end), None) | (None, Some(end)) => end[1],
            (None, None) => time,
        }
    }

    /// Where a clip's samples and the mapping's corners fall from one time up to another, as pairs like the mapping's.
    fn moments(&self, samples: &[f64], from: f64, until: f64) -> Result<Vec<[f64; 2]>> {
        let mut moments: Vec<[f64; 2]> = Vec::new();
        if self.mapping.is_empty() {
            moments.extend(samples.iter().map(|&time| [time; 2]));
        }
        let first = self.mapping.partition_point(|pair| pair[0] <= from).saturating_sub(1);
        for (index, &[start, within]) in self.mapping.iter().enumerate().skip(first) {
            if start >= until {
                break;
            }
            moments.push([start, within]);
            let Some(&[end, goal]) = self.mapping.get(index + 1).filter(|next| next[0] - start > 2.0 * JUMP) else {
                continue;
            };
            let passed = samples[samples.partition_point(|&time| time <= within.min(goal))..].iter();
            let passed = passed.take_while(|&&time| time < within.max(goal));
            // The pair before a jump was moved back, which must not move the samples that lead up to it.
            let end =
                self.mapping.get(index + 2).filter(|next| next[0] - end <= 2.0 * JUMP).map_or(end, |next| next[0]);
            moments.extend(passed.map(|&time| [start.toward(end, (time - within) / (goal - within)), time]));
            limits::check(moments.len(), limits::CACHE_FRAMES, "time samples")?;
        }
        moments.retain(|moment| (from..until).contains(&moment[0]));
        Ok(moments)
    }
}

/// Fills in `###` with the whole part of a time code, or `###.##` with all of it.
fn numbered(pattern: &str, time: f64) -> String {
    let (start, end) = (pattern.find('#').unwrap_or(0), pattern.rfind('#').map_or(0, |last| last + 1));
    let (head, hashes, tail) = (&pattern[..start], &pattern[start..end], &pattern[end..]);
    let width = hashes.len().min(64);
    match hashes.split_once('.') {
        Some((_, decimals)) => format!("{head}{time:0width$.*}{tail}", decimals.len().min(64)),
        None => format!("{head}{:0width$}{tail}", time as i64),
    }
}
