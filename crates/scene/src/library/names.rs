//! Pairs the nodes of two files by name. Looser rules follow stricter ones, and only ever pair one with one.

use std::collections::{BTreeSet, HashMap};
use std::hash::{DefaultHasher, Hash, Hasher};

use super::rig::Rig;

pub(super) struct Twins {
    /// This gives each of the model's nodes its twin in the library.
    pub of_model: Vec<Option<usize>>,
    /// This gives each of the library's nodes its twin in the model.
    pub of_library: Vec<Option<usize>>,
    /// Names in the model that fit several nodes equally well.
    pub ambiguous: BTreeSet<String>,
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
            return Self { of_model: same.clone(), of_library: same, ambiguous: BTreeSet::new() };
        }
        let mut twins =
            Self { of_model: vec![None; ours.len()], of_library: vec![None; theirs.len()], ambiguous: BTreeSet::new() };
        let spellings = spellings(model).into_iter().zip(spellings(library));
        for (our_names, their_names) in spellings {
            for context in [Context::Nothing, Context::Path, Context::Parent, Context::Mesh] {
                twins.pair(&keys(model, &our_names, context), &keys(library, &their_names, context));
            }
            let left: BTreeSet<&String> = unpaired(&their_names, &twins.of_library).map(|(_, name)| name).collect();
            let tied =
                unpaired(&our_names, &twins.of_model).filter(|(_, name)| !name.is_empty() && left.contains(name));
            twins.ambiguous.extend(tied.map(|(node, _)| model.name(node).to_owned()));
        }
        twins
    }

    fn pair(&mut self, ours: &[Option<Key>], theirs: &[Option<Key>]) {
        let mut groups: HashMap<Key, [Vec<usize>; 2]> = HashMap::new();
        for (side, (keys, twins)) in [(ours, &self.of_model), (theirs, &self.of_library)].into_iter().enumerate() {
            for (node, key) in unpaired(keys, twins).filter_map(|(node, key)| Some((node, (*key)?))) {
                groups.entry(key).or_default()[side].push(node);
            }
        }
        for [ours, theirs] in groups.values() {
            if let (&[ours], &[theirs]) = (&ours[..], &theirs[..]) {
                (self.of_model[ours], self.of_library[theirs]) = (Some(theirs), Some(ours));
            }
        }
    }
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
