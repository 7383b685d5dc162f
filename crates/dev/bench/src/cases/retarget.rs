//! A library of 100 clips on a body of other proportions, beside the bake of the same clips on their own body.

use crate::measure::{Measure, print_head};
use crate::{Bench, Result};

const MODES: [&str; 2] = ["soft", "bone"];

pub fn run(bench: &Bench) -> Result<()> {
    bench.character("library")?;
    bench.character("stocky")?;
    print_head(&format!("100 clips on 65 joints | {} | Added, as a share of the bake", Measure::HEADINGS));
    for mode in MODES {
        let lines =
            ["library.glb", "stocky.glb --clips-from library.glb"].map(|files| format!("{files} --mode {mode}"));
        let job = |line: &String| bench.job(bench.vatforge(&format!("bake {line} --fps 30 -o")));
        let measures = bench.race(lines.iter().map(job).collect())?;
        for (line, measure) in lines.iter().zip(&measures) {
            println!("| `{line}` | {} | {:.2} |", measure.cells(), measure.seconds / measures[0].seconds - 1.0);
        }
    }
    Ok(())
}
