//! The list of modes.

use vatforge_core::{Error, ErrorKind, Finding, Result, Rule};
use vatforge_deform::Binding;
use vatforge_package::manifest::Mode;

use super::contract::Encoding;
use super::{bone, soft};
use crate::plan::Plan;

struct Registration {
    mode: Mode,
    /// Surveys the plan, unless another mode has. An error in the options means that this mode cannot play the model.
    prepare: fn(&mut Plan<'_>) -> Result<Box<dyn Encoding>>,
    /// The rule under which a search says why it had to pass over this mode.
    refusal: Option<Rule>,
    /// Gives the static mesh's shape, for a mode whose mesh is not simply the rest pose.
    bind_pose: Option<fn(&Plan<'_>) -> Result<Binding>>,
    /// Quickly gives about the bytes that it would take on a GPU, for a mode that may be far smaller than the plain one.
    estimate: Option<fn(&Plan<'_>) -> Option<u64>>,
}

/// Between ways that are equally good, the earlier mode wins. The last one plays any model.
const MODES: [Registration; 2] = [
    Registration {
        mode: Mode::Bone,
        prepare: bone::prepare,
        refusal: Some(Rule::BoneRefused),
        bind_pose: Some(bone::bind_pose),
        estimate: Some(bone::estimate),
    },
    Registration { mode: Mode::Soft, prepare: soft::prepare, refusal: None, bind_pose: None, estimate: None },
];

/// The modes that a search may choose from. There is at least one.
pub(crate) struct Prepared {
    pub encodings: Vec<Box<dyn Encoding>>,
    /// Why the others are not among them.
    pub refusals: Vec<Finding>,
}

/// Makes ready the mode that the settings ask for, or every mode that can play the model.
pub(crate) fn prepare(plan: &mut Plan<'_>) -> Result<Prepared> {
    let wanted = plan.settings.search.mode.fixed();
    if let Some(mode) = wanted.filter(|&mode| MODES.iter().all(|one| one.mode != mode)) {
        return Err(Error::options(format!("the source cannot be baked in {mode} mode"), "leave out --mode"));
    }
    let mut prepared = Prepared { encodings: Vec::new(), refusals: Vec::new() };
    for registration in MODES.iter().filter(|one| wanted.is_none_or(|mode| mode == one.mode)) {
        match ((registration.prepare)(plan), registration.refusal.filter(|_| wanted.is_none())) {
            (Ok(encoding), _) => prepared.encodings.push(encoding),
            (Err(error), Some(rule)) if error.kind == ErrorKind::Options => {
                prepared.refusals.push(Finding::new(rule, 1, error.cause, error.remedy));
            }
            (Err(error), _) if error.kind == ErrorKind::Cancelled || prepared.encodings.is_empty() => {
                return Err(error);
            }
            (Err(_), _) => {}
        }
    }
    Ok(prepared)
}

/// The mode that would take the least memory for the plan's frames, and about how many bytes.
pub(crate) fn smaller_mode(plan: &Plan<'_>) -> Option<(Mode, u64)> {
    MODES.iter().filter_map(|one| Some((one.mode, one.estimate?(plan)?))).min_by_key(|&(_, bytes)| bytes)
}

/// The shape that a package's mesh has in some mode, unless that is the rest pose.
pub fn bind_pose(mode: Mode, plan: &Plan<'_>) -> Result<Option<Binding>> {
    MODES.iter().find(|one| one.mode == mode).and_then(|one| one.bind_pose).map(|bind| bind(plan)).transpose()
}
