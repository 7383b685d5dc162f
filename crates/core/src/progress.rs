use std::fmt;
use std::ops::ControlFlow;
use std::sync::Arc;

use crate::{Error, ErrorKind, Result};

/// How far one stage of a job has come.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// A word for people, such as `measuring` or `writing`.
    pub stage: &'static str,
    /// Steps of this stage that are finished.
    pub done: usize,
    /// All of its steps.
    pub total: usize,
}

/// Watches a job, and may stop it. The default does neither.
#[derive(Clone, Default)]
pub struct Monitor(Option<Arc<dyn Fn(Progress) -> ControlFlow<()> + Send + Sync>>);

impl Monitor {
    /// `watch` is called often, from any of the job's threads. When it breaks, the job fails with
    /// [`ErrorKind::Cancelled`] and leaves nothing behind.
    pub fn new(watch: impl Fn(Progress) -> ControlFlow<()> + Send + Sync + 'static) -> Self {
        Self(Some(Arc::new(watch)))
    }

    #[doc(hidden)]
    pub fn or(&self, other: &Self) -> Self {
        Self(self.0.clone().or_else(|| other.0.clone()))
    }

    #[doc(hidden)]
    pub fn tell(&self, stage: &'static str, done: usize, total: usize) -> Result<()> {
        match self.0.as_ref().map(|watch| watch(Progress { stage, done, total })) {
            Some(ControlFlow::Break(())) => {
                Err(Error::new("the job was cancelled", "run it again").of_kind(ErrorKind::Cancelled))
            }
            _ => Ok(()),
        }
    }
}

impl fmt::Debug for Monitor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Monitor")
    }
}
