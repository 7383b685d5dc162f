//! Tells Make and Ninja which files a build read.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use vatforge_core::{Error, Result, Staging, read_file};

use super::job::Outcome;
use crate::recipe::Jobs;

/// Without a `target`, each package's manifest is one.
pub(super) fn write(
    path: &Path,
    target: Option<&Path>,
    recipe: &Path,
    jobs: &Jobs<'_>,
    outcomes: &[Outcome],
) -> Result<()> {
    let read = |outcomes: &[Outcome]| -> BTreeSet<PathBuf> {
        outcomes.iter().flat_map(|outcome| &outcome.inputs).cloned().chain([recipe.to_owned()]).collect()
    };
    let mut all = read(outcomes);
    let mut text = String::new();
    if let Some(target) = target {
        // A folder's time changes when it gains a file.
        all.extend(jobs.folders.iter().cloned());
        text += &rule(target, &all)?;
    } else {
        for (job, outcome) in jobs.list.iter().zip(outcomes) {
            text += &rule(&job.manifest(), &read(std::slice::from_ref(outcome)))?;
        }
    }
    // Make stops at an input that has been deleted, unless it has a rule.
    for input in &all {
        text += &rule(input, &BTreeSet::new())?;
    }
    // Writing changes the time of its folder, which may be among the inputs, and Ninja would then never rest.
    if read_file(path, text.len() as u64).is_ok_and(|old| old == text.as_bytes()) {
        return Ok(());
    }
    Staging::write_one(
        path,
        text.as_bytes(),
        &Vec::from_iter(all.into_iter().chain(jobs.list.iter().map(|job| job.manifest()))),
    )
}

fn rule(target: &Path, inputs: &BTreeSet<PathBuf>) -> Result<String> {
    let inputs: String = inputs.iter().map(|input| Ok(format!(" \\\n  {}", escaped(input)?))).collect::<Result<_>>()?;
    Ok(format!("{}:{inputs}\n", escaped(target)?))
}

/// Refuses what Make would read as a command, a variable or a pattern, and has no escape that Ninja shares.
fn escaped(path: &Path) -> Result<String> {
    let text = path.components().collect::<PathBuf>().to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    if let Some(letter) = text.chars().find(|&letter| letter.is_control() || r";=|\%".contains(letter)) {
        let cause = format!("a depfile cannot hold a path with {letter:?} in it");
        return Err(Error::write(cause, "rename the file, or leave out --depfile").in_file(path));
    }
    Ok(text.replace('$', "$$").replace(' ', r"\ ").replace('#', r"\#").replace(':', r"\:"))
}
