//! What a job found, as data. Serialized, it is the command line's JSON report.

mod asset;
mod describe;
mod jobs;
mod pairing;
mod parts;
mod retarget;

pub use self::asset::{Asset, ClipInfo, LodInfo, Metrics, Report, TextureInfo, Waived};
pub use self::jobs::{BuildState, ScatterInfo, VariantInfo};
pub use self::pairing::{JointInfo, PairingInfo};
pub use self::parts::SwitchablePart;
