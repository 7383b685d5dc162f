//! The list of modes.

use vatforge_core::{Error, ErrorKind, Finding, Result, Rule};
use vatforge_deform::Binding;
use vatforge_package::manifest::Mode;
use vatforge_package::texture::Format;

use super::contract::Encoding;
use super::{basis, bone, soft};
use crate::plan::Plan;

struct Registration {
    mode: Mode,
    /// Surveys the plan, unless another mode has. An error in the options means that this mode cannot play the model.
    prepare: fn(&mut Plan<'_>) -> Result<Box<dyn Encoding>>,
    /// For a mode that takes long to try, whether a search for the mode should, given the least bytes that another takes.
    is_worth_trying: Option<fn(&mut Plan<'_>, u64) -> Result<bool>>,
    /// The rule under which a search says why it had to pass over this mode.
    refusal: Option<Rule>,
    /// Gives the static mesh's shape, for a mode whose mesh is not simply the rest pose.
    bind_pose: Option<fn(&Plan<'_>) -> Result<Binding>>,
    /// Quickly gives about the bytes that it would take on a GPU, for a mode that may be far smaller than the plain one.
    estimate: Option<fn(&Plan<'_>) -> Option<u64>>,
}

/// Between ways that are equally good, the earlier mode wins. Soft mode plays any model.
const MODES: [Registration; 3] = [
    Registration {
        mode: Mode::Bone,
        prepare: bone::prepare,
        is_worth_trying: None,
        refusal: Some(Rule::BoneRefused),
        bind_pose: Some(bone::bind_pose),
        estimate: Some(bone::estimate),
    },
    Registration {
        mode: Mode::Soft,
        prepare: soft::prepare,
        is_worth_trying: None,
        refusal: None,
        bind_pose: None,
        estimate: None,
    },
    Registration {
        mode: Mode::Basis,
        prepare: basis::prepare,
        is_worth_trying: Some(basis::is_worth_trying),
        refusal: None,
        bind_pose: None,
        estimate: None,
    },
];

/// One mode, and the formats that a search may give it, the best first. There is at least one.
pub(crate) struct Ready {
    pub encoding: Box<dyn Encoding>,
    pub formats: Vec<Format>,
    /// About the bytes of the lightest finer format that takes too many fetches, and the note for a bake that ends up larger.
    pub passed_over: Option<(u64, Finding)>,
}

/// The modes that a search may choose from. There is at least one.
pub(crate) struct Prepared {
    pub modes: Vec<Ready>,
    /// Why the others are not among them.
    pub refusals: Vec<Finding>,
}

/// Makes ready the mode that the settings ask for, or every mode that can play the model.
pub(crate) fn prepare(plan: &mut Plan<'_>) -> Result<Prepared> {
    let wanted = plan.settings.search.mode.fixed();
    let mut prepared = Prepared { modes: Vec::new(), refusals: Vec::new() };
    // When no mode will do, the plain one says best what would.
    let mut failure = None;
    for registration in MODES.iter().filter(|one| wanted.is_none_or(|mode| mode == one.mode)) {
        let may_try = registration.is_worth_trying.filter(|_| wanted.is_none());
        let ready = match may_try.map_or(Ok(true), |is_worth| is_worth(plan, prepared.least_bytes(plan))) {
            Ok(false) => continue,
            other => other.and_then(|_| registration.make_ready(plan)),
        };
        match (ready, registration.refusal.filter(|_| wanted.is_none())) {
            (Ok(ready), _) => prepared.modes.push(ready),
            (Err(error), Some(rule)) if error.kind == ErrorKind::Options => {
                prepared.refusals.push(Finding::new(rule, 1, error.cause, error.remedy));
            }
            (Err(error), _) if error.kind == ErrorKind::Cancelled => return Err(error),
            (Err(error), _) => failure = failure.or(Some(error)),
        }
    }
    if !prepared.modes.is_empty() {
        return Ok(prepared);
    }
    let cause = format!("the source cannot be baked in {} mode", plan.settings.search.mode);
    Err(failure.unwrap_or_else(|| Error::options(cause, "leave out --mode")))
}

impl Prepared {
    fn least_bytes(&self, plan: &Plan<'_>) -> u64 {
        let frames = plan.timeline.frame_count();
        let ways = self.modes.iter().flat_map(|mode| mode.formats.iter().map(move |&format| (mode, format)));
        ways.filter_map(|(mode, format)| mode.encoding.gpu_bytes(plan, format, frames)).min().unwrap_or(u64::MAX)
    }
}

impl Registration {
    /// Leaves out the formats that take too many fetches. A mode or a format that the user named is not ruled out by a
    /// limit that the user did not give.
    fn make_ready(&self, plan: &mut Plan<'_>) -> Result<Ready> {
        let encoding = (self.prepare)(plan)?;
        let (search, fetches) = (&plan.settings.search, |format| encoding.fetches(plan, format));
        let is_own = |format: &Format| format.only_mode().is_none_or(|mode| mode == self.mode);
        let taken = plan.settings.formats().into_iter().filter(is_own).filter(|&format| encoding.takes(plan, format));
        let (mut formats, heavy): (Vec<_>, Vec<_>) = taken.partition(|&format| fetches(format) <= search.max_fetches);
        let may_fall_back = (search.mode.fixed().is_some() || search.is_format_stated) && !search.are_fetches_stated;
        if may_fall_back && (formats.is_empty() || !search.goes_by_size()) {
            formats.extend(&heavy);
        }
        // A coarser format would not meet a limit that those which are left miss.
        let is_finer = |own: &Format| formats.iter().all(|kept| own.rounding_error() < kept.rounding_error());
        let lightest = heavy.into_iter().filter(is_finer).min_by_key(|&format| fetches(format));
        let passed_over = lightest.zip(self.refusal).and_then(|(format, rule)| {
            let error = search.too_many_fetches(self.mode, fetches(format));
            let note = Finding::new(rule, 1, format!("in {format}, {}", error.cause), error.remedy);
            Some((encoding.gpu_bytes(plan, format, plan.timeline.frame_count())?, note))
        });
        match lightest.map(fetches) {
            _ if !formats.is_empty() => Ok(Ready { encoding, formats, passed_over }),
            Some(fewest) => Err(search.too_many_fetches(self.mode, fewest)),
            None => Err(Error::options(format!("{} mode has no such format", self.mode), "drop --position-format")),
        }
    }
}

/// The mode that would take the least memory for the plan's frames, and about how many bytes.
pub(crate) fn smaller_mode(plan: &Plan<'_>) -> Option<(Mode, u64)> {
    MODES.iter().filter_map(|one| Some((one.mode, one.estimate?(plan)?))).min_by_key(|&(_, bytes)| bytes)
}

/// The shape that a package's mesh has in some mode, unless that is the rest pose.
pub fn bind_pose(mode: Mode, plan: &Plan<'_>) -> Result<Option<Binding>> {
    MODES.iter().find(|one| one.mode == mode).and_then(|one| one.bind_pose).map(|bind| bind(plan)).transpose()
}
