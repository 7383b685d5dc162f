//! A check, beside the bake that it proves.

use crate::measure::{Job, Measure, print_head, succeed};
use crate::{Bench, Result};

const CHECKS: [&str; 3] = ["--source hero.glb", "--source hero.glb --threads 1", ""];

pub fn run(bench: &Bench) -> Result<()> {
    bench.character("hero")?;
    let checked = bench.output("checked");
    succeed(bench.vatforge("bake hero.glb -o").arg(&checked))?;
    let check = |flags| {
        let mut command = bench.vatforge("check");
        command.arg(checked.join("hero.vat.json")).args(str::split_whitespace(flags));
        Job { command, output: None }
    };
    let bake = bench.job(bench.vatforge("bake hero.glb -o"));
    let measures = bench.race([bake].into_iter().chain(CHECKS.map(check)).collect())?;
    print_head(&format!("`hero` | {} | Against its bake", Measure::HEADINGS));
    let labels = ["bake".to_owned()].into_iter().chain(CHECKS.map(|flags| format!("check {flags}")));
    for (label, measure) in labels.zip(&measures) {
        println!("| `{}` | {} | {:.2} |", label.trim_end(), measure.cells(), measure.seconds / measures[0].seconds);
    }
    Ok(())
}
