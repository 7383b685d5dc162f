//! The flags that say where reports go and which findings fail a run.

use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use vatforge::{Report, ReportFile, Severity};

use crate::outcome::{Outcome, Status};
use crate::render::{Detail, Kind};

#[derive(Debug, Args)]
#[command(next_help_heading = "Reports")]
pub struct Reporting {
    /// Print this kind of report instead of the text, or with a path, also write it there. Kinds: text, json, junit,
    /// sarif, markdown, github, html
    #[arg(long, value_name = "KIND[=PATH]", value_parser = destination)]
    report: Vec<Destination>,

    /// Exit with 1 when a finding is at least this severe.
    #[arg(long, value_name = "SEVERITY", value_enum, default_value = "error")]
    fail_on: FailOn,
}

#[derive(Debug, Clone)]
struct Destination {
    kind: Kind,
    path: Option<PathBuf>,
}

fn destination(text: &str) -> Result<Destination, String> {
    let (kind, path) = text.split_once('=').map_or((text, None), |(kind, path)| (kind, Some(path)));
    let kinds: Vec<String> =
        Kind::value_variants().iter().filter_map(|kind| Some(kind.to_possible_value()?.get_name().into())).collect();
    let kind = Kind::from_str(kind, true).map_err(|_| format!("the kinds are {}", kinds.join(", ")))?;
    if path == Some("") {
        return Err("the path after = is empty".into());
    }
    Ok(Destination { kind, path: path.map(PathBuf::from) })
}

#[derive(Debug, Clone, Copy, ValueEnum)]
enum FailOn {
    Note,
    Warning,
    Error,
    Never,
}

impl Reporting {
    /// Refuses, before any work is done, reports that could not be delivered.
    pub fn validate(&self, inputs: &[&Path], force: bool) -> Outcome<()> {
        if self.report.iter().filter(|destination| destination.path.is_none()).count() > 1 {
            return Err("two reports would be printed; give all but one a path, as --report json=report.json".into());
        }
        Ok(self.files(force).try_for_each(|(_, file)| file.validate(inputs))?)
    }

    fn files(&self, force: bool) -> impl Iterator<Item = (Kind, ReportFile<'_>)> {
        self.report.iter().filter_map(move |one| Some((one.kind, ReportFile { path: one.path.as_deref()?, force })))
    }

    fn printed_kind(&self) -> Kind {
        self.report.iter().find(|one| one.path.is_none()).map_or(Kind::Text, |one| one.kind)
    }

    /// Only text can be printed in parts. The other kinds are one document.
    pub fn prints_text(&self) -> bool {
        self.printed_kind() == Kind::Text
    }

    pub fn deliver(&self, report: &Report, detail: Detail, force: bool) -> Outcome {
        self.deliver_rest(report, detail, force, "")
    }

    /// The same when the start of the report has been printed already.
    pub fn deliver_rest(&self, report: &Report, detail: Detail, force: bool, start: &str) -> Outcome {
        let threshold = match self.fail_on {
            FailOn::Note => Some(Severity::Note),
            FailOn::Warning => Some(Severity::Warning),
            FailOn::Error => Some(Severity::Error),
            FailOn::Never => None,
        };
        self.files(force).try_for_each(|(kind, file)| file.write(&kind.render(report, detail, threshold)))?;
        let whole = self.printed_kind().render(report, detail, threshold);
        print(whole.strip_prefix(start).unwrap_or(&whole))?;
        Ok(if threshold.is_some() && report.worst() >= threshold { Status::Findings } else { Status::Done })
    }
}

/// A reader that has stopped listening, such as `head`, is no failure.
pub fn print(text: &str) -> Outcome<()> {
    let mut stdout = std::io::stdout().lock();
    match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(format!("cannot print ({error}); check where the output goes").into())
        }
        _ => Ok(()),
    }
}
