//! What holding an error or a budget costs, beside a plain bake of the same file.

use std::path::Path;

use serde_json::Value;

use crate::measure::{Job, Measure, print_head};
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
        println!("| `{line}` | {} | {ratio:.2} | {} |", measure.cells(), result_cells(job(line))?);
    }
    Ok(())
}

/// Runs a bake once more, to show what its time bought.
fn result_cells(Job { mut command, output }: Job) -> Result<String> {
    let Some(output) = output else { return Ok("|".into()) };
    let report: Value = serde_json::from_slice(&command.args(["--report", "json"]).output()?.stdout)?;
    std::fs::remove_dir_all(output)?;
    let metric = |name: &str| report["assets"][0]["metrics"][name].as_f64().ok_or(format!("the report has no {name}"));
    let (bytes, metres) = (metric("gpuBytes")?, metric("maxErrorBetweenFrames")?);
    Ok(format!("{:.2} MiB | {:.1} mm", bytes / f64::from(1 << 20), metres * 1e3))
}
