//! The soft bake, beside a tuned three.js script that does the same job.

use std::fs;
use std::path::Path;

use crate::bench::SCRIPTS;
use crate::measure::{Job, Measure, print_head, succeed};
use crate::{Bench, Result};

const BAKES: [(&str, &str); 5] = [
    ("hero", ""),
    ("hero", "--compression none"),
    ("hero", "--threads 1"),
    ("hero", "--fps 300 --max-size 16384"),
    ("giant", "--max-size 16384"),
];

pub fn run(bench: &Bench) -> Result<()> {
    let (mut labels, mut jobs) = (Vec::new(), Vec::new());
    for (name, flags) in BAKES {
        bench.character(name)?;
        labels.push(format!("`{}`", format!("{name} {flags}").trim_end()));
        jobs.push(bench.job(bench.vatforge(&format!("bake {name}.glb {flags} -o"))));
    }
    labels.push("`hero` by the three.js script".into());
    jobs.push(baseline(bench)?);
    let measures = bench.race(jobs)?;
    print_head(&format!("Bake | {} | Written | Against `hero`", Measure::HEADINGS));
    for (label, measure) in labels.iter().zip(&measures) {
        let ratio = measure.seconds / measures[0].seconds;
        println!("| {label} | {} | {:.0} MB | {ratio:.2} |", measure.cells(), measure.written_megabytes);
    }
    let script = &measures[BAKES.len()];
    let [default, plain] = [0, 1].map(|bake| script.seconds / measures[bake].seconds);
    println!("\n{default:.1} times the script's speed, and {plain:.1} times without compression.");
    Ok(())
}

fn baseline(bench: &Bench) -> Result<Job> {
    fs::copy(Path::new(SCRIPTS).join("baseline_three.mjs"), bench.path("baseline_three.mjs"))?;
    if !bench.path("node_modules/three").exists() {
        succeed(&mut bench.command("npm", "install --prefix . --no-audit --no-fund three"))?;
    }
    Ok(bench.job(bench.command("node", "baseline_three.mjs hero.glb")))
}
