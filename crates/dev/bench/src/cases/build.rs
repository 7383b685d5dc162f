//! A project of many small characters: built and checked, then built again with nothing to do.

use std::fs;

use crate::measure::{Job, Measure, print_head};
use crate::{Bench, Result};

const COPIES: usize = 500;
/// The label, the flags and the goal.
const RUNS: [(&str, &str, &str); 2] =
    [("Bake and check", "--force", "30 s, 512 MiB"), ("Nothing has changed", "", "3 s")];

pub fn run(bench: &Bench) -> Result<()> {
    let (model, project) = (bench.character("crowd")?, bench.path("project"));
    fs::create_dir_all(&project)?;
    for copy in 0..COPIES {
        fs::copy(&model, project.join(format!("crowd{copy}.glb")))?;
    }
    fs::write(project.join("vatforge.yaml"), "assets: ['*.glb']\n")?;
    let job = |(_, flags, _)| Job { command: bench.vatforge(&format!("build project {flags}")), output: None };
    let measures = bench.race(RUNS.map(job).into())?;
    fs::remove_dir_all(project)?;

    print_head(&format!("{COPIES} copies of `crowd` | {} | Goal", Measure::HEADINGS));
    for ((label, _, goal), measure) in RUNS.iter().zip(measures) {
        println!("| {label} | {} | {goal} |", measure.cells());
    }
    Ok(())
}
