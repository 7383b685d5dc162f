//! Tells Make and Ninja which files a build read.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use vatforge_core::{Error, OutputKind, Result, read_file};

use super::job::Outcome;
use super::options::BuildOptions;
use crate::recipe::Jobs;

/// Ours has only rules without commands, and each of their inputs on a line of its own.
const DEPFILE: OutputKind = OutputKind {
    name: "depfile",
    recognises: |_, head| {
        let text = String::from_utf8_lossy(head);
        let mut lines = text.split_inclusive('\n').filter(|line| line.ends_with('\n'));
        let is_input = |line: &str| line.starts_with("  ");
        lines.next().is_some_and(|first| first.ends_with(": \\\n"))
            && lines.all(|line| is_input(line) || line.ends_with(":\n") || line.ends_with(": \\\n"))
    },
};

/// Without a depfile target, each package's manifest is one.
pub(super) fn write(
    path: &Path,
    options: &BuildOptions,
    recipe: &Path,
    jobs: &Jobs<'_>,
    outcomes: &[Outcome],
) -> Result<()> {
    let read = |outcomes: &[Outcome]| -> BTreeSet<PathBuf> {
        outcomes.iter().flat_map(|outcome| &outcome.inputs).cloned().chain([recipe.to_owned()]).collect()
    };
    let mut all = read(outcomes);
    let mut text = String::new();
    if let Some(target) = &options.depfile_target {
        // A folder's time changes when it gains a file.
        all.extend(jobs.folders.iter().cloned());
        text += &rule(target, &all)?;
    } else {
        for (job, outcome) in jobs.packages().zip(outcomes) {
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
    let inputs = Vec::from_iter(all.into_iter().chain(jobs.packages().map(|job| job.manifest())));
    DEPFILE.write(path, text.as_bytes(), &inputs, options.overwrite)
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
