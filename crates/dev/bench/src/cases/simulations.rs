//! A cloth and a fluid from Alembic, each beside a tuned Blender script that does the same job.

use std::env;
use std::path::Path;
use std::process::Command;

use crate::bench::SCRIPTS;
use crate::measure::{Measure, print_head, succeed};
use crate::{Bench, Result};

/// The second format is the one that the script writes.
const FLAGS: [&str; 2] = ["", "--position-format png16"];

pub fn run(bench: &Bench) -> Result<()> {
    print_head(&format!("Bake | {} | Written | Times the script's speed", Measure::HEADINGS));
    for kind in ["cloth", "fluid"] {
        let source = format!("{kind}.abc");
        if !bench.path(&source).exists() {
            succeed(blender(bench, "make_simulation.py").arg(kind).arg(bench.path(&source)))?;
        }
        let mut script = blender(bench, "baseline_alembic.py");
        script.arg(kind).arg(bench.path(&source));
        let bakes = FLAGS.map(|flags| bench.vatforge(&format!("bake {source} {flags} -o")));
        let measures = bench.race(bakes.into_iter().chain([script]).map(|command| bench.job(command)).collect())?;
        let labels = FLAGS.map(|flags| format!("`{}`", format!("{source} {flags}").trim_end()));
        for (label, measure) in labels.into_iter().chain([format!("`{source}` by the Blender script")]).zip(&measures) {
            let ratio = measures[FLAGS.len()].seconds / measure.seconds;
            println!("| {label} | {} | {:.0} MB | {ratio:.1} |", measure.cells(), measure.written_megabytes);
        }
    }
    Ok(())
}

/// `BPY_PYTHON` names a Python that has the `bpy` package, if `python3` does not.
fn blender(bench: &Bench, script: &str) -> Command {
    let mut command = bench.command(env::var_os("BPY_PYTHON").unwrap_or("python3".into()), "-B");
    command.arg(Path::new(SCRIPTS).join(script));
    command
}
