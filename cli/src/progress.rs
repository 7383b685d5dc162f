//! A progress bar on a terminal, for jobs that turn out to be long.

use std::io::IsTerminal;
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use vatforge::{BakeOptions, Monitor};

/// A bar that only flashes is noise.
const QUIET_START: Duration = Duration::from_millis(300);

/// The bar clears itself when the monitor and its clones are dropped.
pub fn monitor() -> Monitor {
    if !std::io::stderr().is_terminal() {
        return Monitor::default();
    }
    let style =
        ProgressStyle::with_template("{msg:>17} {wide_bar} {percent:>3}%").unwrap_or(ProgressStyle::default_bar());
    let (bar, started) = (ProgressBar::new(1).with_style(style).with_finish(ProgressFinish::AndClear), Instant::now());
    Monitor::new(move |progress| {
        if started.elapsed() > QUIET_START {
            bar.set_message(progress.stage);
            bar.update(|state| {
                state.set_len(progress.total as u64);
                state.set_pos(progress.done as u64);
            });
        }
        ControlFlow::Continue(())
    })
}

pub fn watched(mut options: BakeOptions) -> BakeOptions {
    options.monitor = monitor();
    options
}
