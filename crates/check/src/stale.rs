//! The rule `stale`: files that are not the ones that the manifest's hashes were taken from.

use std::collections::BTreeSet;

use vatforge_core::names::list;
use vatforge_core::{Finding, Rule, Workers, excerpt, hash_file};
use vatforge_package::{Manifest, Package, manifest};

use crate::words::REBAKE;

/// The package's files that differ from their hashes, are missing, or have none.
pub(crate) fn changed_files(package: &Package, workers: &Workers) -> BTreeSet<String> {
    let manifest = &package.manifest;
    let names: Vec<&String> = manifest.files().collect();
    let if_changed = |name: &String| {
        let is_same = hash_file(&package.file(name)).is_ok_and(|hash| manifest.hashes.get(name) == Some(&hash));
        (!is_same).then(|| name.clone())
    };
    Workers::map(workers.threads(), names.len(), |file| if_changed(names[file])).into_iter().flatten().collect()
}

pub(crate) fn of_files(changed: &BTreeSet<String>) -> Option<Finding> {
    let names = list(&changed.iter().collect::<Vec<_>>());
    let message = format!("not as the bake left them, by the manifest's hashes: {names}");
    let fix = "bake the package again, or waive this rule if a later step rewrites these files on purpose";
    (!changed.is_empty()).then(|| Finding::new(Rule::Stale, changed.len(), message, fix))
}

pub(crate) fn of_source(manifest: &Manifest, files: &[manifest::Source]) -> Option<Finding> {
    let mut changed = Vec::new();
    for (index, now) in files.iter().enumerate() {
        let then = manifest.sources.get(index);
        // A sequence may be named by any of its frames.
        if then.is_some_and(|then| then.name != now.name && hashes(then) == hashes(now)) {
            continue;
        }
        if then.is_none_or(|then| then.hash != now.hash) {
            changed.push(excerpt(&now.name));
        }
        // By their hashes alone, since a side file may be renamed with its model.
        let known: BTreeSet<&String> = then.iter().flat_map(|then| then.side_files.values()).collect();
        changed.extend(now.side_files.iter().filter(|(_, hash)| !known.contains(hash)).map(|(path, _)| excerpt(path)));
        let lost = then.filter(|then| then.hash == now.hash).into_iter().flat_map(|then| then.side_files.keys());
        changed.extend(lost.filter(|path| !now.side_files.contains_key(*path)).map(|path| excerpt(path)));
    }
    let message = format!("the source has changed since the bake: {}", changed.join(", "));
    (!changed.is_empty()).then(|| Finding::new(Rule::Stale, changed.len(), message, REBAKE))
}

fn hashes(source: &manifest::Source) -> BTreeSet<&String> {
    source.side_files.values().chain([&source.hash]).collect()
}
