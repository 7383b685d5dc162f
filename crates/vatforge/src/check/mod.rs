//! Finds what to check and its sources, has it examined, and judges the findings.

mod baseline;
mod export;
mod options;
mod package;
mod run;
mod sources;
mod waiver;

pub use self::baseline::Baseline;
pub(crate) use self::export::check_export;
pub use self::options::CheckOptions;
pub(crate) use self::package::{check_package, file_bytes};
pub(crate) use self::run::check_baked;
pub use self::run::{bake_and_check, check, check_all};
pub(crate) use self::sources::Sources;
pub use self::waiver::Waiver;
