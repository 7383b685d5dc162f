use std::path::Path;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use vatforge_core::excerpt;
use vatforge_core::yaml::Yaml;
use vatforge_package::manifest::SUFFIX;

use super::baseline::{last_name, portable};
use crate::report::Asset;
use vatforge_core::names::glob;
use vatforge_core::{Error, Finding, Result, Rule};

/// Accepts one rule's findings. They stay in the report with the reason, and no longer fail a run.
///
/// It parses from `RULE=REASON` or `RULE@ASSET=REASON`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Waiver {
    /// The rule's id.
    pub rule: String,
    /// A package's name or its manifest's path, or a glob of either. By default, every asset.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub asset: Option<String>,
    /// Why the finding is acceptable.
    pub reason: String,
}

impl Waiver {
    /// A waiver for every asset.
    pub fn new(rule: impl Into<String>, reason: impl Into<String>) -> Self {
        Self { rule: rule.into(), asset: None, reason: reason.into() }
    }

    /// Reads a YAML or JSON list of waivers.
    pub fn read_all(file: impl AsRef<Path>) -> Result<Vec<Self>> {
        let yaml = Yaml::read(file.as_ref())?;
        // The file is blank once its last waiver has been deleted.
        let waivers = yaml.decode::<Option<Vec<Self>>>()?.unwrap_or_default();
        for (index, waiver) in waivers.iter().enumerate() {
            waiver.validate().map_err(|error| yaml.locate(&format!("[{index}]"), error))?;
        }
        Ok(waivers)
    }

    pub(crate) fn validate(&self) -> Result<()> {
        adjustable("waive", &self.rule)?;
        if self.reason.trim().is_empty() {
            return Err(Error::of_option("waive", format!("{} has no reason", self.rule), "say why it is acceptable"));
        }
        Ok(())
    }

    pub(crate) fn is_unused<'a>(&self, mut assets: impl Iterator<Item = &'a Asset>) -> bool {
        let is_covered = |asset: &Asset| asset.waived.iter().any(|waived| self.covers(&asset.path, &waived.finding));
        self.rule != Rule::UnusedWaiver.id() && !assets.any(is_covered)
    }

    /// The warning for a waiver that is unused.
    pub(crate) fn finding(&self) -> Finding {
        let scope = self.asset.as_ref().map(|asset| format!(" for {}", excerpt(asset))).unwrap_or_default();
        let message = format!("the waiver of {}{scope} matches no finding", self.rule);
        Finding::new(Rule::UnusedWaiver, 1, message, "remove it, or correct its rule or asset")
    }

    pub(super) fn covers(&self, path: &str, finding: &Finding) -> bool {
        let path = portable(path);
        let names = [path.as_str(), last_name(&path), last_name(&path).trim_end_matches(SUFFIX)];
        let is_meant = |pattern: &String| names.into_iter().any(glob(&portable(pattern)));
        self.rule == finding.rule.id() && self.asset.as_ref().is_none_or(is_meant)
    }
}

impl FromStr for Waiver {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (subject, reason) = text.split_once('=').ok_or_else(|| {
            Error::options(format!("{} has no reason", excerpt(text)), "write RULE=REASON or RULE@ASSET=REASON")
        })?;
        let (rule, asset) = subject.split_once('@').map_or((subject, None), |(rule, asset)| (rule, Some(asset.into())));
        let waiver = Self { asset, ..Self::new(rule.trim(), reason.trim()) };
        waiver.validate().map(|()| waiver)
    }
}

/// Refuses an unknown rule, and those that stand for a failure to do the work at all.
pub(super) fn adjustable(option: &'static str, id: &str) -> Result<()> {
    match Rule::find(id) {
        Ok(Rule::BuildFailed | Rule::CannotCheck) => {
            Err(Error::of_option(option, format!("cannot name {id}, which is a failure"), "remove it"))
        }
        Ok(_) => Ok(()),
        Err(error) => Err(Error::of_option(option, error.cause, error.remedy)),
    }
}
