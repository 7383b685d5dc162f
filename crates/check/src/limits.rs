//! The limit of each rule that has one.

use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize};
use vatforge_core::{ByteSize, Error, Finding, Length, Result, Rule, excerpt, suggest};

macro_rules! limits {
    ($($(#[$about:meta])* $rule:literal => $name:ident: $kind:ty = $parse:expr,)*) => {
        /// The limits that differ from the rules' own, each named after its rule.
        #[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
        #[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
        #[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
        #[non_exhaustive]
        pub struct Limits {
            $($(#[$about])* #[serde(skip_serializing_if = "Option::is_none")] pub $name: Option<$kind>,)*
            /// The limit of `position-error` was given as `max-error`, which reaches between the frames too.
            #[serde(skip)]
            pub(crate) is_max_error: bool,
        }

        impl Limits {
            /// Sets a rule's limit from text such as `2mm`, as `--limit RULE=VALUE` does.
            pub fn set(&mut self, rule: &str, value: &str) -> Result<()> {
                let blame = |error: Error| Error::of_option("limit", format!("{rule}: {}", error.cause), error.remedy);
                match rule {
                    $($rule => self.$name = Some($parse(value).map_err(blame)?),)*
                    _ => {
                        let fault = format!("{} is not a rule that has a limit", excerpt(rule));
                        return Err(Error::of_option("limit", fault, suggest(rule, [$($rule),*])));
                    }
                }
                self.validate()
            }
        }
    };
}

limits! {
    /// How much an error or a size may grow, in percent.
    #[serde(deserialize_with = "percent_or_number")]
    #[cfg_attr(feature = "schema", schemars(extend("type" = ["number", "string", "null"])))]
    "baseline" => baseline: f64 = percent,
    /// How far a vertex may be from the source, at any instant between frames.
    "between-frames" => between_frames: Length = Length::from_str,
    /// How far a vertex may be outside the bounds.
    "bounds" => bounds: Length = Length::from_str,
    /// What the textures may take on the GPU.
    "budget" => budget: ByteSize = ByteSize::from_str,
    /// The angle between the normals of vertices on one texel, in degrees.
    "hard-edges" => hard_edges: f64 = number,
    /// How far an index UV may be from its texel's centre, in texels.
    "index-uv" => index_uv: f64 = number,
    /// How far apart the ends of a loop may be.
    "loop-seam" => loop_seam: Length = Length::from_str,
    /// The angle between a normal or tangent and the source's, in degrees.
    "normal-error" => normal_error: f64 = number,
    /// How far a vertex may be from the source, on the stored frames.
    "position-error" => position_error: Length = Length::from_str,
    /// How many files may differ from their hashes.
    "stale" => stale: usize = number,
    /// How many skins, animations, morph targets and moved nodes the mesh may have.
    "static-mesh" => static_mesh: usize = number,
    /// The longest side of a texture, in texels.
    "texture" => texture: u32 = number,
    /// How many triangles may differ from the source's.
    "topology" => topology: usize = number,
    /// How many vertices may miss their texel with half-float UVs.
    "uv-half-precision" => uv_half_precision: usize = number,
    /// How many vertices may have repaired weights.
    "weights" => weights: usize = number,
}

fn number<T: FromStr>(text: &str) -> Result<T> {
    let remedy = "give a plain number, 0 or more; `vatforge explain RULE` says what it counts";
    text.trim().parse().map_err(|_| Error::options(format!("{} is not a number for this rule", excerpt(text)), remedy))
}

fn percent(text: &str) -> Result<f64> {
    number(text.trim().trim_end_matches('%'))
}

fn percent_or_number<'de, D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Option<f64>, D::Error> {
    let text = match serde_json::Value::deserialize(deserializer)? {
        serde_json::Value::Null => return Ok(None),
        serde_json::Value::String(text) => text,
        other => other.to_string(),
    };
    percent(&text).map(Some).map_err(serde::de::Error::custom)
}

impl Limits {
    /// Sets the limit of `position-error`, as `--max-error` does. It holds at every instant, unless `between-frames` has a
    /// limit of its own or the frame rate was fixed.
    pub fn set_max_error(&mut self, limit: Length) {
        self.position_error = Some(limit);
        self.is_max_error = true;
    }

    #[doc(hidden)]
    pub fn need_source(&self) -> bool {
        self.position_error.is_some() || self.between_frames.is_some() || self.normal_error.is_some()
    }

    #[doc(hidden)]
    pub fn validate(&self) -> Result<()> {
        let numbers = [
            ("baseline", self.baseline, 1e6),
            ("hard-edges", self.hard_edges, 180.0),
            ("index-uv", self.index_uv, 0.5),
            ("normal-error", self.normal_error, 180.0),
        ];
        for (rule, value, most) in numbers {
            if let Some(value) = value.filter(|value| !(0.0..=most).contains(value)) {
                let fault = format!("{rule}={value} is out of range");
                return Err(Error::of_option("limit", fault, format!("give a number from 0 to {most}")));
            }
        }
        let lengths = [self.between_frames, self.bounds, self.loop_seam, self.position_error];
        if lengths.into_iter().flatten().all(Length::is_valid) {
            return Ok(());
        }
        Err(Error::of_option("limit", "has a length that is out of range", "give a length above 0"))
    }

    /// For the rules whose limit is a count.
    #[doc(hidden)]
    pub fn drop_tolerated(&self, findings: &mut Vec<Finding>) {
        let counts = [
            (Rule::Stale, self.stale),
            (Rule::StaticMesh, self.static_mesh),
            (Rule::Topology, self.topology),
            (Rule::UvHalfPrecision, self.uv_half_precision),
            (Rule::Weights, self.weights),
        ];
        for (rule, allowed) in counts {
            let found: usize = findings.iter().filter(|one| one.rule == rule).map(|one| one.count).sum();
            if allowed.is_some_and(|allowed| found <= allowed) {
                findings.retain(|finding| finding.rule != rule || finding.count == 0);
            }
        }
    }
}
