//! Pairs the nodes of two files by name. Looser rules follow stricter ones, and only ever pair one with one.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use vatforge_core::{Error, Result, excerpt};

use super::rig::Rig;

/// A model node and its twin in the library.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Pair {
    pub model: usize,
    pub library: usize,
}

#[derive(Clone)]
pub(super) struct Twins {
    /// This gives each of the model's nodes its twin in the library.
    pub of_model: Vec<Option<usize>>,
    /// This gives each of the library's nodes its twin in the model.
    pub of_library: Vec<Option<usize>>,
    /// The model's and the library's nodes of each name that more than one node has in either.
    ties: Vec<[Vec<usize>; 2]>,
}

/// What tells nodes of the same name apart.
#[derive(Clone, Copy)]
enum Context {
    Nothing,
    Path,
    Parent,
    Mesh,
}

impl Twins {
    pub fn new(model: &Rig, library: &Rig) -> Self {
        let (ours, theirs) = (&model.scene.nodes, &library.scene.nodes);
        if ours.len() == theirs.len()
            && ours.iter().zip(theirs).all(|(a, b)| (&a.name, a.parent) == (&b.name, b.parent))
        {
            let same: Vec<_> = (0..ours.len()).map(Some).collect();
            return Self { of_model: same.clone(), of_library: same, ties: Vec::new() };
        }
        let mut twins = Self::none(model, library);
        let spellings = spellings(model).into_iter().zip(spellings(library));
        for (our_names, their_names) in spellings {
            for context in [Context::Nothing, Context::Path, Context::Parent, Context::Mesh] {
                let groups = twins.groups(&keys(model, &our_names, context), &keys(library, &their_names, context));
                for [ours, theirs] in groups {
                    match (&ours[..], &theirs[..], context) {
                        (&[model], &[library], _) => twins.join(Pair { model, library }),
                        ([_, ..], [_, ..], Context::Nothing) => twins.ties.push([ours, theirs]),
                        _ => {}
                    }
                }
            }
        }
        twins.ties.sort();
        twins
    }

    pub fn none(model: &Rig, library: &Rig) -> Self {
        let [of_model, of_library] = [model, library].map(|rig| vec![None; rig.scene.nodes.len()]);
        Self { of_model, of_library, ties: Vec::new() }
    }

    /// Any twins that the two had are left without.
    pub fn join(&mut self, pair: Pair) {
        [pair.model].into_iter().chain(self.of_library[pair.library]).for_each(|node| self.part(node));
        self.of_model[pair.model] = Some(pair.library);
        self.of_library[pair.library] = Some(pair.model);
    }

    /// Leaves one of the model's nodes without a twin.
    pub fn part(&mut self, node: usize) {
        self.of_model[node].take().into_iter().for_each(|twin| self.of_library[twin] = None);
    }

    /// The model's parents come before their children.
    pub fn pairs(&self, model: &Rig) -> Vec<Pair> {
        let pair = |&model: &usize| Some(Pair { model, library: self.of_model[model]? });
        model.scene.parents_first().iter().filter_map(pair).collect()
    }

    /// Refuses a name that leaves a joint or a moving part without the keys that were meant for it.
    pub fn require_no_tie(&self, model: &Rig, library: &Rig) -> Result<()> {
        for [ours, theirs] in &self.ties {
            let left = |nodes: &[usize], twins: &[Option<usize>]| {
                nodes.iter().copied().filter(|&node| twins[node].is_none()).collect::<Vec<_>>()
            };
            let (ours, theirs) = (left(ours, &self.of_model), left(theirs, &self.of_library));
            let cause = match (&ours[..], &theirs[..]) {
                _ if !theirs.iter().any(|&node| library.is_keyed[node]) => continue,
                (&[own, ..], &[first, second, ..]) => {
                    tie(&format!("the model's {}", excerpt(model.name(own))), library, [first, second])
                }
                (&[first, second, ..], &[own]) => {
                    tie(&format!("its {}", excerpt(library.name(own))), model, [first, second])
                }
                _ => continue,
            };
            return Err(cause);
        }
        Ok(())
    }

    /// The nodes of the model and of the library that share each key, among those that have no twin yet.
    fn groups(&self, ours: &[Option<Key>], theirs: &[Option<Key>]) -> Vec<[Vec<usize>; 2]> {
        let mut groups: HashMap<Key, [Vec<usize>; 2]> = HashMap::new();
        for (side, (keys, twins)) in [(ours, &self.of_model), (theirs, &self.of_library)].into_iter().enumerate() {
            for (node, key) in unpaired(keys, twins).filter_map(|(node, key)| Some((node, (*key)?))) {
                groups.entry(key).or_default()[side].push(node);
            }
        }
        groups.into_values().collect()
    }
}

/// The error for something that could be either of two nodes.
pub(super) fn tie(what: &str, rig: &Rig, nodes: [usize; 2]) -> Error {
    let [first, second] = nodes.map(|node| excerpt(&rig.unique_label(node)));
    Error::new(
        format!("{what} is ambiguous: it could be {first} or {second}"),
        "export one skeleton to a file, or say which is meant with --joint-map",
    )
}

fn unpaired<'a, T>(values: &'a [T], twins: &[Option<usize>]) -> impl Iterator<Item = (usize, &'a T)> {
    values.iter().enumerate().filter(|(node, _)| twins[*node].is_none())
}

/// A name, and a hash of its context.
type Key<'a> = (&'a str, u64);

fn keys<'a>(rig: &Rig, names: &'a [String], context: Context) -> Vec<Option<Key<'a>>> {
    let parents = rig.nearest(|node| !names[node].is_empty());
    let mut hashes = vec![0; names.len()];
    for &node in rig.scene.parents_first() {
        let mut hasher = DefaultHasher::new();
        match context {
            Context::Nothing => {}
            Context::Path => parents[node].map(|parent| (&names[parent], hashes[parent])).hash(&mut hasher),
            Context::Parent => parents[node].map(|parent| &names[parent]).hash(&mut hasher),
            Context::Mesh => rig.has_mesh[node].hash(&mut hasher),
        }
        hashes[node] = hasher.finish();
    }
    names.iter().zip(hashes).map(|(name, hash)| (!name.is_empty()).then_some((name.as_str(), hash))).collect()
}

/// Every node's name as it is, without its namespace, and also without the first word that most of them share.
fn spellings(rig: &Rig) -> [Vec<String>; 3] {
    let names = || rig.scene.nodes.iter().map(|node| node.name.as_str());
    let bare: Vec<&str> = names().map(without_namespace).collect();
    let mut first_words: HashMap<&str, usize> = HashMap::new();
    let bones = || bare.iter().zip(&rig.has_mesh).filter(|(name, has_mesh)| !name.is_empty() && !**has_mesh);
    for word in bones().filter_map(|(name, _)| name.split_inclusive(['_', ' ', '-', '.']).next()) {
        *first_words.entry(word).or_default() += 1;
    }
    let total = bones().count().max(2);
    let prefix = first_words.into_iter().find(|&(_, count)| 2 * count > total).map_or("", |(word, _)| word);
    [
        names().map(str::to_owned).collect(),
        bare.iter().map(|name| letters(name)).collect(),
        bare.iter().map(|name| letters(name.strip_prefix(prefix).unwrap_or(name))).collect(),
    ]
}

/// Some exporters drop the colon of `mixamorig1:`, or turn it into an underscore.
pub(super) fn without_namespace(name: &str) -> &str {
    let name = name.rsplit([':', '|']).next().unwrap_or(name);
    name.strip_prefix("mixamorig")
        .map_or(name, |rest| rest.trim_start_matches(|c: char| c.is_ascii_digit() || c == '_'))
}

/// Exporters and engines replace or drop dots and spaces.
pub(super) fn letters(name: &str) -> String {
    name.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
