//! The names that a simulation has, and which of them the user has chosen.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use vatforge_core::names::{glob, list};
use vatforge_core::{Error, Finding, Result, Rule, excerpt, suggest};

use crate::SceneData;
use crate::cache::CacheOptions;
use crate::cache::surface::{Materials, Surface};
use crate::simulation::{Kind, Simulation};

type Glob = Box<dyn Fn(&str) -> bool + Send + Sync>;

/// Applies `--include` and `--exclude`.
pub(crate) struct Chooser {
    includes: Vec<Glob>,
    excludes: Vec<Glob>,
}

/// What the names of something have matched so far.
#[derive(Clone, Copy, Default)]
pub(crate) struct Choice {
    is_included: bool,
    is_excluded: bool,
}

impl Chooser {
    pub fn new(options: &CacheOptions) -> Self {
        let globs = |patterns: &[String]| patterns.iter().map(|pattern| Box::new(glob(pattern)) as Glob).collect();
        Self { includes: globs(&options.include), excludes: globs(&options.exclude) }
    }

    pub fn judge<'a>(&self, names: impl IntoIterator<Item = &'a str>) -> Choice {
        let of_name = |name| Choice {
            is_included: self.includes.iter().any(|matches| matches(name)),
            is_excluded: self.excludes.iter().any(|matches| matches(name)),
        };
        names
            .into_iter()
            .map(of_name)
            .fold(Choice { is_included: self.includes.is_empty(), is_excluded: false }, Choice::and)
    }
}

impl Choice {
    /// For something that has the names of both.
    pub fn and(self, other: Self) -> Self {
        Self { is_included: self.is_included || other.is_included, is_excluded: self.is_excluded || other.is_excluded }
    }

    pub fn is_wanted(self) -> bool {
        self.is_included && !self.is_excluded
    }
}

#[derive(Default)]
pub(in crate::cache) struct Catalog {
    /// Whether anything of each object was chosen.
    objects: BTreeMap<String, bool>,
    /// Every name that a choice can go by.
    labels: BTreeSet<String>,
    /// In the order of their numbers.
    pub materials: Vec<Arc<str>>,
    material_numbers: BTreeMap<Arc<str>, u32>,
    /// The names of the attributes that hold numbers.
    pub attributes: BTreeSet<String>,
    /// The most that any frame has of each kind of thing that this mode does not draw.
    skipped: BTreeMap<String, usize>,
}

impl Catalog {
    pub fn add_object(&mut self, name: &str, is_chosen: bool) {
        *self.objects.entry(name.to_owned()).or_default() |= is_chosen;
        self.add_labels([name]);
    }

    pub fn add_labels<'a>(&mut self, labels: impl IntoIterator<Item = &'a str>) {
        self.labels.extend(labels.into_iter().map(str::to_owned));
    }

    pub fn skip(&mut self, kind: &str, count: usize) {
        if count > 0 {
            let most = self.skipped.entry(kind.to_owned()).or_default();
            *most = count.max(*most);
        }
    }

    pub fn material(&mut self, name: &str) -> u32 {
        *self.material_numbers.entry(name.into()).or_insert_with_key(|name| {
            self.materials.push(name.clone());
            self.materials.len() as u32 - 1
        })
    }

    /// Takes in one frame's names, and gives the new number of each of its materials.
    pub fn merge(&mut self, frame: Self) -> Vec<u32> {
        frame.objects.iter().for_each(|(name, &is_chosen)| self.add_object(name, is_chosen));
        frame.skipped.iter().for_each(|(kind, &count)| self.skip(kind, count));
        self.labels.extend(frame.labels);
        self.attributes.extend(frame.attributes);
        frame.materials.iter().map(|name| self.material(name)).collect()
    }

    /// Gives nothing when the source has no object of the simulation's kind.
    pub fn finish(self, mut simulation: Simulation, name: String, options: &CacheOptions) -> Result<Option<SceneData>> {
        if self.objects.is_empty() {
            return Ok(None);
        }
        let mut notes =
            Vec::from_iter(self.check_choice(options)?.into_iter().chain(self.note_skipped(simulation.kind)));
        if let Some(missing) = options.attributes.iter().find(|name| !self.attributes.contains(*name)) {
            return Err(missing_attribute(missing, &self.attributes));
        }
        // The files hold only a material's name. It is white, so that colours show as they are.
        let mut materials = Materials::default();
        for name in &self.materials {
            materials.add(&Surface { color: [1.0; 3], ..Surface::named(name) }, |_| Ok(Vec::new()));
        }
        simulation.objects = self.objects.into_iter().collect();
        let appearance = materials.finish(&mut notes);
        Ok(Some(SceneData { appearance, notes, ..simulation.into_scene(name) }))
    }

    fn check_choice(&self, options: &CacheOptions) -> Result<Option<Finding>> {
        let matches_nothing = |pattern: &&String| !self.labels.iter().map(String::as_str).any(glob(pattern));
        let remedy = || format!("choose from {}", list(&Vec::from_iter(&self.labels)));
        if let Some(pattern) = options.include.iter().find(matches_nothing) {
            return Err(Error::of_option("include", format!("{} matches no object", excerpt(pattern)), remedy()));
        }
        if !self.objects.values().any(|&is_chosen| is_chosen) {
            return Err(Error::options("--include and --exclude leave nothing to bake", remedy()));
        }
        let idle: Vec<&String> = options.exclude.iter().filter(matches_nothing).collect();
        let message = format!("--exclude {} matches no object", list(&idle));
        Ok((!idle.is_empty()).then(|| Finding::new(Rule::UnmatchedPattern, idle.len(), message, remedy())))
    }

    fn note_skipped(&self, kind: Kind) -> Option<Finding> {
        let counted = self.skipped.iter().take(8).map(|(what, count)| format!("{} ({count})", what.escape_debug()));
        let (only, fix) = match kind {
            Kind::Surface => ("a fluid has only polygons", "bake particles by themselves, with --mode sprite"),
            Kind::Particles => ("sprites are only made of loose points", "bake meshes by themselves, in another mode"),
        };
        let message = format!("{only}, so these were left out: {}", counted.collect::<Vec<_>>().join(", "));
        (!self.skipped.is_empty())
            .then(|| Finding::new(Rule::DroppedGeometry, self.skipped.values().sum(), message, fix))
    }
}

pub(crate) fn missing_attribute(name: &str, known: &BTreeSet<String>) -> Error {
    let fault = format!("{} is not an attribute of numbers in this source", excerpt(name));
    Error::of_option("attribute", fault, suggest(name, known.iter().map(String::as_str)))
}
