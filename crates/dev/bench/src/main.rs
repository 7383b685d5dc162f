//! The benchmark. Each case prints one Markdown table of `docs/performance.md`.

mod bench;
mod cases;
mod measure;
mod outcome;

use std::path::PathBuf;

use clap::Parser;
use clap::builder::PossibleValuesParser;

use crate::bench::Bench;
use crate::measure::Result;

/// Measures the vatforge command, whole process.
#[derive(Parser)]
struct Arguments {
    /// The cases to run. By default, all.
    #[arg(value_parser = PossibleValuesParser::new(cases::ALL.iter().map(|case| case.0)))]
    cases: Vec<String>,

    /// Timed runs of each command, after one that warms the caches.
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u8).range(1..))]
    runs: u8,

    /// The folder of public models. Without it, the `size` case measures only the scout.
    #[arg(long, value_name = "DIR")]
    corpus: Option<PathBuf>,

    /// Where the commands write. By default it is the RAM disk /dev/shm, or where there is none, target/bench.
    #[arg(long, value_name = "DIR")]
    outputs: Option<PathBuf>,
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let bench = Bench::new(arguments.corpus.as_deref(), arguments.outputs.as_deref(), arguments.runs.into())?;
    println!("The commands write to {}.", bench.describe_outputs());
    for (name, run) in cases::ALL {
        if arguments.cases.is_empty() || arguments.cases.iter().any(|wanted| wanted == name) {
            println!("\n## {name}\n");
            run(&bench)?;
        }
    }
    Ok(())
}
