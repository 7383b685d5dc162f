//! What holding an error or a budget costs, beside a plain bake of the same file.

use std::path::PathBuf;

use crate::measure::{Job, Measure, print_head};
use crate::{Bench, Result};

const JOBS: [&str; 4] = [
    "bake -o out --mode soft --fps 30",
    "bake -o out --mode auto --fps auto --max-fps 240 --max-error 0.25%",
    "bake -o out --budget 512KiB",
    "inspect",
];

pub fn run(bench: &Bench) -> Result<()> {
    let (name, source): (&str, PathBuf) = match &bench.corpus {
        Some(corpus) => ("KayKit knight", corpus.join("characters/kaykit_knight.glb")),
        None => ("Scout", vatforge_testdata::scout::PATH.into()),
    };
    let job = |line: &str| {
        let mut command = bench.vatforge(&format!("{line} --fail-on never"));
        command.arg(&source);
        Job { command, output: line.starts_with("bake").then(|| bench.path("out")) }
    };
    let measures = bench.race(JOBS.map(job).into())?;
    print_head(&format!("{name} | {} | Against the first", Measure::HEADINGS));
    for (line, measure) in JOBS.iter().zip(&measures) {
        let ratio = measure.seconds / measures[0].seconds;
        println!("| `{}` | {} | {ratio:.2} |", line.replace(" -o out", ""), measure.cells());
    }
    Ok(())
}
