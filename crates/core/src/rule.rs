//! Every rule that a finding can have. A new one needs a line in the table and a page, `rules/ID.md`, whose first
//! paragraph is its summary. `docs/rules.md` is made from those pages.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Error, Result, excerpt, suggest};

/// How much a finding matters, from least to most.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Severity {
    /// Worth knowing.
    Note,
    /// May look wrong in some engines or clips.
    Warning,
    /// Will look wrong, or breaks a stated limit.
    Error,
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

macro_rules! rules {
    ($($name:ident = $id:literal: $severity:ident,)*) => {
        /// One kind of finding. It displays as its id, and compares equal to it.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[non_exhaustive]
        pub enum Rule {
            $(#[doc = concat!("The rule `", $id, "`.")] #[serde(rename = $id)] $name,)*
        }

        impl Rule {
            /// Every rule.
            pub fn all() -> &'static [Self] {
                &[$(Self::$name,)*]
            }

            /// Its name in reports and flags, such as `position-error`.
            pub fn id(self) -> &'static str {
                match self { $(Self::$name => $id,)* }
            }

            /// The severity that its findings have by default.
            pub fn severity(self) -> Severity {
                match self { $(Self::$name => Severity::$severity,)* }
            }

            /// What it finds, its limit and its fix, in Markdown.
            pub fn page(self) -> &'static str {
                match self { $(Self::$name => include_str!(concat!("../rules/", $id, ".md")),)* }
            }
        }
    };
}

rules! {
    AttributeError = "attribute-error": Error,
    Baseline = "baseline": Error,
    BetweenFrames = "between-frames": Warning,
    BoneRefused = "bone-refused": Note,
    Bounds = "bounds": Error,
    Budget = "budget": Error,
    BuildFailed = "build-failed": Error,
    CacheAssumption = "cache-assumption": Note,
    CannotBake = "cannot-bake": Warning,
    CannotCheck = "cannot-check": Error,
    ClippedRange = "clipped-range": Warning,
    ColorError = "color-error": Error,
    CrowdedOut = "crowded-out": Warning,
    DroppedChannel = "dropped-channel": Note,
    DroppedExtension = "dropped-extension": Note,
    DroppedGeometry = "dropped-geometry": Note,
    DroppedMaterial = "dropped-material": Warning,
    DroppedTexture = "dropped-texture": Warning,
    EditedFile = "edited-file": Warning,
    EmptyTake = "empty-take": Note,
    ExportAssumed = "export-assumed": Warning,
    ExportDropped = "export-dropped": Note,
    ExportInferred = "export-inferred": Note,
    HardEdges = "hard-edges": Error,
    IndexUv = "index-uv": Error,
    InfluencesDropped = "influences-dropped": Note,
    InsideOut = "inside-out": Warning,
    Jump = "jump": Note,
    LayoutLimit = "layout-limit": Warning,
    LodShare = "lod-share": Warning,
    LoopSeam = "loop-seam": Warning,
    MorphNormals = "morph-normals": Note,
    NoRootMotion = "no-root-motion": Note,
    NoSource = "no-source": Error,
    NormalError = "normal-error": Error,
    NothingPlaced = "nothing-placed": Warning,
    Orphaned = "orphaned": Warning,
    Parts = "parts": Error,
    PositionError = "position-error": Error,
    RepairedSource = "repaired-source": Warning,
    RestPoseDifference = "rest-pose-difference": Note,
    Retarget = "retarget": Error,
    SkinnedNormals = "skinned-normals": Note,
    SmallerMode = "smaller-mode": Note,
    Stale = "stale": Error,
    StaticMesh = "static-mesh": Error,
    StillClip = "still-clip": Warning,
    StretchedEdges = "stretched-edges": Error,
    Texture = "texture": Error,
    Topology = "topology": Error,
    UnbakedMotion = "unbaked-motion": Error,
    Units = "units": Warning,
    UnmatchedJoint = "unmatched-joint": Note,
    UnmatchedPattern = "unmatched-pattern": Warning,
    UnusedWaiver = "unused-waiver": Warning,
    UvHalfPrecision = "uv-half-precision": Warning,
    UvSetDisplaced = "uv-set-displaced": Warning,
    UvWeld = "uv-weld": Warning,
    Weights = "weights": Warning,
}

impl Rule {
    /// The rule with this id. The error names the nearest.
    pub fn find(id: &str) -> Result<Self> {
        let rules = || Self::all().iter().copied();
        let unknown = || Error::options(format!("{} is not a rule", excerpt(id)), suggest(id, rules().map(Self::id)));
        rules().find(|rule| rule.id() == id).ok_or_else(unknown)
    }

    /// The page's first paragraph, on one line.
    pub fn summary(self) -> String {
        self.page().lines().take_while(|line| !line.is_empty()).collect::<Vec<_>>().join(" ")
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.id())
    }
}

impl PartialEq<&str> for Rule {
    fn eq(&self, id: &&str) -> bool {
        self.id() == *id
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    const INTRODUCTION: &str = "# Rules

Every finding belongs to one of these rules, and `vatforge explain RULE` prints its section. Set a limit with
`--limit RULE=VALUE` and a severity with `--severity RULE=LEVEL`; [ci.md](ci.md) has waivers and baselines. A model's size is
the longest diagonal of any one frame's bounding box.

<!-- Made from crates/core/rules by: UPDATE_DOCS=1 cargo test -p vatforge-core rule -->

| Rule | Default | Finds |
| --- | --- | --- |
";

    #[test]
    fn every_page_belongs_to_a_rule_and_gives_a_fix() {
        assert_eq!(fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/rules")).unwrap().count(), Rule::all().len());
        for rule in Rule::all() {
            assert!(rule.summary().ends_with('.') && rule.page().contains("**Fix:**"), "{}", rule.id());
        }
    }

    #[test]
    fn the_manual_has_every_page() {
        let mut rules = Rule::all().to_vec();
        rules.sort_by_key(|rule| rule.id());
        let row = |rule: &Rule| format!("| [`{0}`](#{0}) | {1} | {2} |\n", rule.id(), rule.severity(), rule.summary());
        let section = |rule: &Rule| format!("\n## {}\n\n{}", rule.id(), rule.page());
        let parts = rules.iter().map(row).chain(rules.iter().map(section));
        let manual = parts.fold(INTRODUCTION.to_owned(), |text, part| text + &part).replace('\r', "");
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/rules.md");
        if std::env::var_os("UPDATE_DOCS").is_some() {
            fs::write(path, &manual).unwrap();
        }
        let is_fresh = fs::read_to_string(path).unwrap().replace('\r', "") == manual;
        assert!(is_fresh, "run: UPDATE_DOCS=1 cargo test -p vatforge-core rule");
    }
}
