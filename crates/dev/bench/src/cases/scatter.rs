//! Scatter over growing areas, at one instance to a square metre.

use std::fs;

use serde_json::Value;

use crate::measure::{Job, Measure, print_head, succeed};
use crate::{Bench, Result};

const SIDES: [u32; 3] = [500, 1000, 2000];

pub fn run(bench: &Bench) -> Result<()> {
    bench.character("crowd")?;
    succeed(&mut bench.vatforge("bake crowd.glb -o scattered"))?;
    let scatter = |side: u32| {
        let mut command = bench.vatforge(&format!("scatter {side}.yaml --report json -o"));
        command.arg(bench.output("out/field.glb"));
        Job { command, output: Some(bench.output("out")) }
    };
    let mut counts = Vec::new();
    for side in SIDES {
        let variant =
            "{package: scattered/crowd.vat.json, density: 1, spacing: 0.5, scale: [0.9, 1.1], speed: [0.9, 1.1]}";
        fs::write(
            bench.path(&format!("{side}.yaml")),
            format!("area: {{size: [{side}, {side}]}}\nvariants: [{variant}]\n"),
        )?;
        let report: Value = serde_json::from_slice(&scatter(side).command.output()?.stdout)?;
        counts.push(report["assets"][0]["scatter"]["instances"].as_f64().ok_or("the report has no count")?);
    }
    let measures = bench.race(SIDES.map(scatter).into())?;
    print_head(&format!("Side | Instances | {} | Bytes each | Seconds a million", Measure::HEADINGS));
    for ((side, count), measure) in SIDES.iter().zip(counts).zip(measures) {
        let [bytes, seconds] = [measure.written_megabytes, measure.seconds].map(|figure| figure * 1e6 / count);
        println!("| {side} m | {count} | {} | {bytes:.1} | {seconds:.2} |", measure.cells());
    }
    Ok(())
}
