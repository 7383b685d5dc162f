//! The `vatforge` command: arguments, progress and the rendering of reports. The work is the `vatforge` crate's.

mod commands;
mod judging;
mod outcome;
mod progress;
mod render;
mod reporting;

use std::ffi::OsString;
use std::io::Write;

use clap::Parser;

use crate::commands::Command;
use crate::outcome::Status;

/// Bakes animated models into vertex animation textures, and proves them against their source.
#[derive(Parser)]
#[command(name = "vatforge", version, after_help = EXIT_CODES)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

const EXIT_CODES: &str =
    "Exit status: 0 done; 1 findings at or above --fail-on; 2 bad usage, bad input or a failed write.";

/// Runs a command line, whose first word is the program's name, and gives the exit status.
pub fn run(words: impl IntoIterator<Item = OsString>) -> u8 {
    let status = match Arguments::try_parse_from(words) {
        Ok(arguments) => arguments.command.run().unwrap_or_else(|failure| {
            let message = match failure.downcast::<vatforge::Error>() {
                Ok(error) => error.spelled(vatforge::Spelling::Flag).to_string(),
                Err(other) => other.to_string(),
            };
            // There is nowhere left to report a closed stderr.
            writeln!(std::io::stderr(), "error: {}", render::plain(&message)).ok();
            Status::Failed
        }),
        Err(usage) => {
            usage.print().ok();
            if usage.use_stderr() { Status::Failed } else { Status::Done }
        }
    };
    status as u8
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_flags_default_to_what_the_library_does() {
        let Command::Bake(bake) = Arguments::parse_from(["vatforge", "bake", "a.glb", "-o", "out"]).command else {
            panic!("not a bake");
        };
        let as_json = |options| serde_json::to_value(options).unwrap();
        assert_eq!(as_json(&bake.options), as_json(&vatforge::BakeOptions::default()));
    }
}
