//! Judges how well retargeted clips follow their sources.

use vatforge_core::names::list;
use vatforge_core::{Finding, Rule, excerpt};
use vatforge_package::manifest::Clip;
use vatforge_scene::{RetargetError, Scene};

use super::asset::Asset;
use super::pairing::pairings;

/// One of the three things that are measured of a retargeted clip.
struct Measure {
    of: fn(&RetargetError) -> f64,
    limit: f64,
    describe: fn(f64) -> String,
}

const MEASURES: [Measure; 3] = [
    Measure {
        of: |error| error.limb_degrees,
        limit: 5.0,
        describe: |degrees| format!("a limb points {degrees:.1} degrees away from the source's"),
    },
    Measure {
        of: |error| error.foot_height,
        limit: 0.02,
        describe: |share| format!("a foot is {:.1}% of the model's height above or below the source's", 100.0 * share),
    },
    Measure {
        of: |error| error.foot_slide,
        limit: 0.01,
        describe: |share| format!("a planted foot slides by {:.1}% of the model's height", 100.0 * share),
    },
];

impl Asset {
    /// Only the `clips` that were baked are judged.
    pub(crate) fn describe_retargeting<'a>(&mut self, scene: &Scene, clips: impl IntoIterator<Item = &'a Clip>) {
        self.pairings = pairings(scene);
        let error_of = |clip: &'a Clip| {
            let pairing = scene.pairings.iter().find(|pairing| pairing.file == clip.source.file)?;
            Some((&clip.name, pairing.errors.iter().find(|error| Some(error.animation) == clip.source.animation)?))
        };
        let errors: Vec<(&String, &RetargetError)> = clips.into_iter().filter_map(error_of).collect();
        let [limbs, height, slide] = MEASURES.map(|measure| {
            self.add_findings(measure.finding(&errors));
            errors.iter().map(|(_, error)| (measure.of)(error)).reduce(f64::max)
        });
        self.metrics.retarget_limb_degrees = limbs;
        self.metrics.retarget_foot_height = height;
        self.metrics.retarget_foot_slide = slide;
    }
}

impl Measure {
    fn finding(&self, errors: &[(&String, &RetargetError)]) -> Option<Finding> {
        let mut bad: Vec<(&String, f64)> = errors.iter().map(|&(clip, error)| (clip, (self.of)(error))).collect();
        bad.retain(|&(_, amount)| amount > self.limit || amount.is_nan());
        bad.sort_by(|a, b| b.1.total_cmp(&a.1));
        let (&(clip, worst), others) = bad.split_first()?;
        let others: Vec<&String> = others.iter().map(|other| other.0).collect();
        let also = if others.is_empty() { String::new() } else { format!("; also over the limit: {}", list(&others)) };
        let message = format!("retargeting clip {}, {}{also}", excerpt(clip), (self.describe)(worst));
        let fix = "look at the pairing with `vatforge inspect`, and correct it with --joint-map; if it is right, this body \
                   cannot play the clip, so leave that out with --clip";
        Some(Finding::new(Rule::Retarget, bad.len(), message, fix))
    }
}
