//! The flags that set the rules' limits and severities, and accept findings.

use std::path::{Path, PathBuf};

use clap::Args;
use vatforge::{Asset, BakeOptions, Baseline, CheckOptions, Severity, Waiver};

use crate::outcome::Outcome;

#[derive(Debug, Args)]
#[command(next_help_heading = "Rules")]
pub struct Judging {
    /// Set a rule's limit, as between-frames=2cm. `vatforge explain RULE` says what each takes.
    #[arg(long, value_name = "RULE=VALUE", value_parser = pair)]
    limit: Vec<(String, String)>,

    /// Make a rule's findings a note, a warning or an error.
    #[arg(long, value_name = "RULE=LEVEL", value_parser = severity)]
    severity: Vec<(String, Severity)>,

    /// The project forces half-float UVs, so an index UV that does not survive them is an error.
    #[arg(long)]
    half_uvs: bool,

    /// Accept a rule's findings, in every package or in those whose name or path matches a glob.
    #[arg(long, value_name = "RULE[@ASSET]=REASON", value_parser = waiver)]
    waive: Vec<Waiver>,

    /// A YAML list of waivers, each with a rule, a reason and optionally an asset.
    #[arg(long, value_name = "FILE")]
    waivers: Vec<PathBuf>,

    /// Fail an asset whose error or size has grown since this JSON report.
    #[arg(long, value_name = "OLD.json")]
    baseline: Option<PathBuf>,
}

fn pair(text: &str) -> Result<(String, String), String> {
    let (rule, value) = text.split_once('=').ok_or("write the rule, = and the value")?;
    Ok((rule.trim().into(), value.trim().into()))
}

fn waiver(text: &str) -> vatforge::Result<Waiver> {
    text.parse().map_err(|error: vatforge::Error| error.spelled(vatforge::Spelling::Flag))
}

fn severity(text: &str) -> Result<(String, Severity), String> {
    let (rule, level) = pair(text)?;
    let level = serde_json::from_value(level.to_lowercase().into());
    Ok((rule, level.map_err(|_| "the levels are note, warning and error; --waive accepts a finding")?))
}

impl Judging {
    /// Files that no report may replace. The baseline is not one, so that a run can renew it.
    pub fn inputs(&self) -> impl Iterator<Item = &Path> {
        self.waivers.iter().map(PathBuf::as_path)
    }

    /// Has `make` write an asset, and judges its findings. `make` is given the rules if it is to check the files too.
    /// The options are dropped, and their progress bar with them, before anything is printed.
    pub fn run(
        &self,
        mut options: BakeOptions,
        checks: bool,
        make: impl FnOnce(&BakeOptions, Option<&CheckOptions>) -> vatforge::Result<Asset>,
    ) -> Outcome<Asset> {
        let mut rules = self.options()?;
        options.limits = rules.limits.clone();
        if checks {
            rules.monitor = options.monitor.clone();
            return Ok(make(&options, Some(&rules))?);
        }
        self.require_no_check()?;
        let mut asset = make(&options, None)?;
        rules.judge(&mut asset);
        rules.judge_waivers(std::slice::from_mut(&mut asset));
        Ok(asset)
    }

    /// Refuses a limit that a plain bake would ignore.
    pub fn require_no_check(&self) -> Outcome<()> {
        let of_a_bake = ["baseline", "between-frames", "loop-seam", "normal-error", "uv-half-precision", "weights"];
        match self.limit.iter().find(|(rule, _)| !of_a_bake.contains(&rule.as_str())) {
            Some((rule, _)) => Err(format!("--limit {rule} concerns a check; add --check").into()),
            None => Ok(()),
        }
    }

    pub fn options(&self) -> Outcome<CheckOptions> {
        let mut options = CheckOptions::default();
        self.limit.iter().try_for_each(|(rule, value)| options.limits.set(rule, value))?;
        options.severities = self.severity.iter().cloned().collect();
        options.half_uvs = self.half_uvs;
        options.waivers = self.waive.clone();
        for file in &self.waivers {
            options.waivers.extend(Waiver::read_all(file)?);
        }
        options.baseline = self.baseline.as_ref().map(Baseline::read).transpose()?;
        options.validate()?;
        Ok(options)
    }
}
