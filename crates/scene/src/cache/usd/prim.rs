//! A prim, and which layer's opinion gives each of its attributes its value.
//!
//! `openusd` composes the stage, but its own choice of opinion differs from Pixar's: it knows no splines, lets weak samples
//! beat a strong default, and misplaces value clips among the layers.

use std::ops::Deref;
use std::rc::Rc;

use openusd::sdf::{self, Value};
use openusd::usd;
use vatforge_core::{Context, Error, Result, excerpt};

use super::attribute::{Attribute, Samples, Source};
use super::clock::Clock;
use super::errors::unreadable;
use super::layers::{Layers, Site};
use super::value_clips::{self, ClipSet};
use super::values::Typed;

#[derive(Clone)]
pub(super) struct Prim(Rc<Composed>);

pub(super) struct Composed {
    pub layers: Rc<Layers>,
    pub path: sdf::Path,
    /// The name of its type, which is empty if it has none.
    pub kind: String,
    parent: Option<Prim>,
    pub sites: Vec<Site>,
    /// Its own and its ancestors', nearest first. Their fault is kept for whoever reads an attribute.
    clip_sets: Result<Vec<Rc<ClipSet>>>,
}

impl Deref for Prim {
    type Target = Composed;

    fn deref(&self) -> &Composed {
        &self.0
    }
}

impl Prim {
    pub fn root(layers: Rc<Layers>) -> Self {
        let (path, kind) = (sdf::Path::abs_root(), String::new());
        Self(Rc::new(Composed { layers, path, kind, parent: None, sites: Vec::new(), clip_sets: Ok(Vec::new()) }))
    }

    fn child(&self, path: sdf::Path) -> Result<Self> {
        let layers = self.layers.clone();
        let kind = layers.stage.prim(path.clone()).type_name().map_err(unreadable)?;
        let sites = layers.sites(&path)?;
        let clip_sets = self.clip_sets.clone().and_then(|above| {
            let own = value_clips::read(&layers, &path, &sites)?;
            Ok(own.into_iter().map(Rc::new).chain(above).collect())
        });
        let kind = kind.map(String::from).unwrap_or_default();
        Ok(Self(Rc::new(Composed { layers, path, kind, parent: Some(self.clone()), sites, clip_sets })))
    }

    /// Those that are active, and are neither classes nor mere overrides.
    pub fn children(&self) -> Result<Vec<Self>> {
        let mut children = Vec::new();
        for child in self.in_library().children().map_err(unreadable)? {
            if child.specifier().map_err(unreadable)? == Some(sdf::Specifier::Def) {
                children.extend(self.child(child.path().clone())?.if_active()?);
            }
        }
        Ok(children)
    }

    /// Any active prim of the stage.
    pub fn find(&self, path: &sdf::Path) -> Result<Option<Self>> {
        let is_plain = |name: &str| name.chars().all(|letter| letter.is_alphanumeric() || "_/".contains(letter));
        let nearest = self.lineage().find(|prim| path.has_prefix(&prim.path)).filter(|_| is_plain(path.as_str()));
        let Some(mut found) = nearest.cloned() else { return Ok(None) };
        let steps: Vec<_> = path.ancestors_below_root().take_while(|step| *step != found.path).collect();
        for step in steps.into_iter().rev() {
            let exists =
                |prim: &Self| prim.sites.iter().any(|at| self.layers.has_field(&at.layer, &at.path, "specifier"));
            let Some(child) = found.child(step)?.if_active()?.filter(exists) else { return Ok(None) };
            found = child;
        }
        Ok(Some(found))
    }

    fn if_active(self) -> Result<Option<Self>> {
        let is_active = self.opinions("active").next().transpose()?.as_ref().and_then(bool::of);
        Ok((is_active != Some(false)).then_some(self))
    }

    /// Itself, then its parent, and so on.
    pub fn lineage(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |prim| prim.parent.as_ref())
    }

    pub fn name(&self) -> &str {
        self.path.name().unwrap_or_default()
    }

    /// Its path, for a message.
    pub fn place(&self) -> String {
        excerpt(self.path.as_str())
    }

    pub fn clock(&self) -> Clock {
        self.layers.clock
    }

    pub fn in_library(&self) -> usd::Prim {
        self.layers.stage.prim(self.path.clone())
    }

    pub fn property_names(&self) -> Result<Vec<String>> {
        Ok(self.in_library().property_names().map_err(unreadable)?.into_iter().map(String::from).collect())
    }

    /// Nothing if no layer sets the relationship, as opposed to setting it to no prim.
    pub fn targets(&self, name: &str) -> Result<Option<Vec<sdf::Path>>> {
        let is_set = |site: &Site| {
            site.path.append_property(name).is_ok_and(|path| self.layers.has_field(&site.layer, &path, "targetPaths"))
        };
        let targets = || self.in_library().relationship(name).forwarded_targets().map_err(unreadable).at(name);
        self.sites.iter().any(is_set).then(targets).transpose()
    }

    /// The first target of the nearest prim, from this one up, that sets a relationship.
    pub fn inherited_target(&self, name: &str) -> Result<Option<sdf::Path>> {
        let nearest = self.lineage().find_map(|prim| prim.targets(name).transpose()).transpose()?;
        Ok(nearest.and_then(|targets| targets.into_iter().next()))
    }

    /// What each layer says of one piece of the prim's metadata, strongest first.
    pub fn opinions(&self, key: &str) -> impl Iterator<Item = Result<Value>> {
        self.sites.iter().filter_map(move |site| self.layers.field(&site.layer, &site.path, key).transpose())
    }

    /// A piece of an attribute's metadata.
    pub fn metadata<T: Typed>(&self, attribute: &str, key: &str) -> Result<Option<T>> {
        for site in &self.sites {
            if let Some(value) = self.layers.field(&site.layer, &property(&site.path, attribute)?, key)? {
                return Ok(T::of(&value));
            }
        }
        Ok(None)
    }

    /// Of an attribute that cannot be played, so that keys which change it are an error.
    pub fn constant<T: Typed + PartialEq>(&self, name: &str) -> Result<Option<T>> {
        let attribute = self.attribute(name)?;
        if attribute.changes::<T>()? {
            let cause = format!("{name} of {} changes over time, which is not baked", self.place());
            return Err(Error::new(cause, "export it without keys, or export the mesh's points on every frame"));
        }
        attribute.first()
    }

    pub fn is_token(&self, name: &str, wanted: &[&str]) -> Result<bool> {
        Ok(self.constant::<String>(name)?.is_some_and(|token| wanted.contains(&&*token)))
    }

    /// The nearest value of a constant, from this prim up, and the prim that has it.
    pub fn inherited<T: Typed + PartialEq>(&self, name: &str) -> Result<Option<(T, &Self)>> {
        let found = |prim| Self::constant(prim, name).map(|value| Some((value?, prim))).transpose();
        self.lineage().find_map(found).transpose()
    }

    pub fn attribute(&self, name: &str) -> Result<Attribute> {
        let path = property(&self.path, name)?;
        let clip_sets = self.clip_sets.as_ref().map_err(Error::clone)?;
        let source = self.source(name, &path, clip_sets).at(name)?;
        let source = source.unwrap_or_else(|| Source::Constant(Value::None.into()));
        Attribute::new(name, source, self.layers.assets.arrays.clone(), self.clock()).at(name)
    }

    fn source(&self, name: &str, path: &sdf::Path, clip_sets: &[Rc<ClipSet>]) -> Result<Option<Source>> {
        let mut waiting: Vec<&Rc<ClipSet>> = clip_sets.iter().collect();
        let from_clips = |set: &Rc<ClipSet>| Some(set.samples(path).transpose()?.map(Source::Samples));
        for site in &self.sites {
            if let Some(source) = self.source_at(site, &property(&site.path, name)?)? {
                return Ok(Some(source));
            }
            let is_here =
                |set: &mut &Rc<ClipSet>| set.anchor.layer == site.layer && site.path.has_prefix(&set.anchor.path);
            if let Some(source) = waiting.extract_if(.., is_here).find_map(from_clips) {
                return source.map(Some);
            }
        }
        waiting.into_iter().find_map(from_clips).transpose()
    }

    /// Within one layer, samples beat a spline, which beats a default.
    fn source_at(&self, site: &Site, path: &sdf::Path) -> Result<Option<Source>> {
        let field = |name| self.layers.field(&site.layer, path, name);
        if let Some(samples) = Samples::of_field(field("timeSamples")?, site.offset)? {
            return Ok(Some(Source::Samples(samples)));
        }
        if self.layers.has_field(&site.layer, path, "spline")
            && let Some(spline) = self.layers.assets.spline(&site.layer, path, || field("spline"))?
        {
            return Ok(Some(Source::Spline(spline, site.offset)));
        }
        Ok(field("default")?.map(|value| Source::Constant(value.into())))
    }
}

fn property(prim: &sdf::Path, name: &str) -> Result<sdf::Path> {
    // The library would take such a name for part of a path, and can then search for ever.
    if name.contains(['{', '}', '[', ']', '/', '.']) {
        return Err(Error::malformed(format!("{} is not the name of an attribute", excerpt(name))));
    }
    // The root of the stage has no attributes, and no site to ask for one.
    if prim.is_abs_root() { Ok(prim.clone()) } else { prim.append_property(name).map_err(unreadable) }
}
