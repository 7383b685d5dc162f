//! Runs the real program.

mod bake;
mod check;
mod preview;

use std::path::Path;
use std::process::Command;

struct Run {
    status: i32,
    stdout: String,
    stderr: String,
}

/// The line is split at spaces.
fn vatforge(folder: &Path, line: &str) -> Run {
    let output =
        Command::new(env!("CARGO_BIN_EXE_vatforge")).args(line.split(' ')).current_dir(folder).output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Run { status: output.status.code().unwrap(), stdout, stderr }
}
