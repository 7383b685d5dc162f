//! What holding an error or a budget costs, beside a plain bake of the same file.

use std::path::Path;

use crate::measure::{Job, Measure, print_head};
use crate::outcome::Outcome;
use crate::{Bench, Result};

const JOBS: [&str; 6] = [
    "bake --mode soft --fps 30",
    "bake --mode auto --fps auto --max-fps 240 --max-error 0.25%",
    "bake --budget 512KiB",
    "inspect",
    "inspect --depth summary",
    "inspect --depth clips",
];

pub fn run(bench: &Bench) -> Result<()> {
    match &bench.corpus {
        Some(corpus) => compare(bench, "KayKit knight", &corpus.join("characters/kaykit_knight.glb"), &JOBS)?,
        None => compare(bench, "Scout", vatforge_testdata::scout::PATH.as_ref(), &JOBS)?,
    }
    println!();
    let on_one_thread = format!("{} --threads 1", JOBS[1]);
    compare(bench, "`dancer`", &bench.character("dancer")?, &[JOBS[0], JOBS[1], &on_one_thread])
}

fn compare(bench: &Bench, name: &str, source: &Path, lines: &[&str]) -> Result<()> {
    let job = |line: &&str| {
        let mut command = bench.vatforge(&format!("{line} --fail-on never"));
        command.arg(source);
        if !line.starts_with("bake") {
            return Job { command, output: None };
        }
        command.arg("-o");
        bench.job(command)
    };
    let measures = bench.race(lines.iter().map(job).collect())?;
    print_head(&format!("{name} | {} | Against the first | GPU memory | In play", Measure::HEADINGS));
    for (line, measure) in lines.iter().zip(&measures) {
        let ratio = measure.seconds / measures[0].seconds;
        // A bake is run once more, to show what its time bought.
        let outcome = line.starts_with("bake").then(|| Outcome::of(job(line))).transpose()?;
        let bought = outcome.map_or("|".into(), |own| format!("{} | {:.1} mm", own.memory(), own.in_play * 1e3));
        println!("| `{line}` | {} | {ratio:.2} | {bought} |", measure.cells());
    }
    Ok(())
}
