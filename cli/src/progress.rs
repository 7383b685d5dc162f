//! A progress bar on a terminal, for jobs that turn out to be long.

use std::io::IsTerminal;
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use vatforge::{BakeOptions, Monitor};

/// A bar that only flashes is noise.
const QUIET_START: Duration = Duration::from_millis(300);

/// The bar clears itself when this and its monitors are dropped. There is none without a terminal.
pub struct Progress(Option<ProgressBar>);

impl Progress {
    pub fn new() -> Self {
        let style = || {
            ProgressStyle::with_template("{msg:>17} {wide_bar} {percent:>3}%").unwrap_or(ProgressStyle::default_bar())
        };
        let bar = || ProgressBar::new(1).with_style(style()).with_finish(ProgressFinish::AndClear);
        Self(std::io::stderr().is_terminal().then(bar))
    }

    pub fn monitor(&self) -> Monitor {
        let Some(bar) = self.0.clone() else { return Monitor::default() };
        let started = Instant::now();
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

    /// Takes the bar off the screen while something is printed.
    pub fn pause<T>(&self, print: impl FnOnce() -> T) -> T {
        // A bar that has no message has not been drawn, and suspending it would draw it.
        match self.0.as_ref().filter(|bar| !bar.message().is_empty()) {
            Some(bar) => bar.suspend(print),
            None => print(),
        }
    }
}

pub fn monitor() -> Monitor {
    Progress::new().monitor()
}

pub fn watched(mut options: BakeOptions) -> BakeOptions {
    options.monitor = monitor();
    options
}
