use std::path::PathBuf;
use std::str::FromStr;

use vatforge_core::{ByteSize, Error, Monitor, excerpt};

use crate::check::Baseline;

/// How [`Recipe::build`](crate::Recipe::build) runs. None of these changes what a package holds.
#[derive(Debug, Clone, Default)]
#[cfg_attr(feature = "clap", derive(clap::Args), command(about = None, long_about = None))]
#[non_exhaustive]
pub struct BuildOptions {
    /// Write no package, and fail if any is not what a build would write.
    #[cfg_attr(feature = "clap", arg(long))]
    pub verify: bool,

    /// Bake every asset, even those that have not changed.
    #[cfg_attr(feature = "clap", arg(long))]
    pub force: bool,

    /// Let a bake replace files that vatforge did not write, or that were edited since.
    #[cfg_attr(feature = "clap", arg(long))]
    pub overwrite: bool,

    /// Remove the packages that the recipe no longer makes.
    #[cfg_attr(feature = "clap", arg(long, conflicts_with = "verify"))]
    pub prune: bool,

    /// Take only every Nth asset, starting with the Ith, as 2/4.
    #[cfg_attr(feature = "clap", arg(long, value_name = "I/N"))]
    pub shard: Option<Shard>,

    /// Write a Make or Ninja rule for each package, with the files that it depends on.
    #[cfg_attr(feature = "clap", arg(long, value_name = "FILE", conflicts_with = "verify"))]
    pub depfile: Option<PathBuf>,

    /// Give the depfile one rule, for this file, such as a stamp or a report.
    #[cfg_attr(feature = "clap", arg(long, value_name = "FILE", requires = "depfile"))]
    pub depfile_target: Option<PathBuf>,

    /// Start no asset that would take the estimate for those running over this. By default, 1GiB.
    #[cfg_attr(feature = "clap", arg(long, value_name = "SIZE"))]
    pub memory: Option<ByteSize>,

    /// Threads to use; 0 is one for each core.
    #[cfg_attr(feature = "clap", arg(long, default_value_t = 0))]
    pub threads: usize,

    /// Fail an asset whose error or size has grown since this JSON report.
    #[cfg_attr(feature = "clap", arg(long, value_name = "OLD.json", value_parser = |path: &str| Baseline::read(path).map_err(|error| error.spelled(vatforge_core::Spelling::Flag))))]
    pub baseline: Option<Baseline>,

    /// Receives progress in assets, and may cancel. The packages that were finished by then stay.
    #[cfg_attr(feature = "clap", arg(skip))]
    pub monitor: Monitor,
}

/// One of several equal shares of a recipe's assets, parsed from text such as `2/4`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Shard {
    /// From 1.
    index: usize,
    count: usize,
}

impl Shard {
    pub(super) fn has(self, asset: usize) -> bool {
        asset % self.count == self.index - 1
    }
}

impl FromStr for Shard {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let shard = text.split_once('/').and_then(|(index, count)| {
            Some(Self { index: index.trim().parse().ok()?, count: count.trim().parse().ok()? })
        });
        shard.filter(|shard| (1..=shard.count).contains(&shard.index)).ok_or_else(|| {
            Error::options(format!("{} is not a shard", excerpt(text)), "give I/N with I from 1 to N, such as 1/4")
        })
    }
}
