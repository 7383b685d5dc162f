//! Says what would cure the clips whose blending cuts corners.

use vatforge_bake::{PlannedClip, passing_rate};
use vatforge_core::Result;
use vatforge_package::Manifest;

use crate::reference::Reference;

/// `failing` are the indices of the clips that are over the limit, and `room` is what rounding leaves of that limit.
pub(crate) fn advise(reference: &Reference<'_>, manifest: &Manifest, failing: &[usize], room: f64) -> Result<String> {
    let smears = |&clip: &usize| {
        let own = &manifest.clips[clip];
        reference.clips[clip].as_ref().is_some_and(|planned| own.jumps.is_empty() && !planned.jumps().is_empty())
    };
    let mut cures = Vec::new();
    if failing.iter().any(smears) {
        cures.push("no frame rate cures a jump, but a new bake without --layout stores it as one".to_owned());
    }
    let rates = failing.iter().filter(|clip| !smears(clip)).map(|&clip| &manifest.clips[clip]);
    if let Some(failed) = rates.map(|clip| f64::from(clip.frame_count - 1) / clip.duration).reduce(f64::min) {
        let with_bounds = |(planned, clip): (&Option<PlannedClip>, &vatforge_package::manifest::Clip)| {
            let mut planned = planned.clone()?;
            planned.clip.bounds = clip.bounds;
            Some(planned)
        };
        let clips = reference.clips.iter().zip(&manifest.clips).filter_map(with_bounds).collect();
        cures.push(match passing_rate(&reference.plan, clips, failed, room)? {
            Some(fps) if !manifest.has_texel_per_point() => format!("try --fps {fps}, at which a soft bake passes"),
            Some(fps) => format!("bake with --fps {fps}, which passes"),
            None => "slow the fastest motion, as no frame rate that was tried passes, or raise the limit".into(),
        });
    }
    Ok(cures.join("; "))
}
