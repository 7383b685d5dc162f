//! The JSON Schemas of the files that people and other tools handle.

#[cfg(all(test, feature = "schema"))]
mod generate;

/// A kind of file that has a JSON Schema.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum Schema {
    /// A project's vatforge.yaml.
    Recipe,
    /// A package's NAME.vat.json.
    Manifest,
    /// What --report json writes.
    Report,
}

impl Schema {
    /// The schema's text. It follows draft 7, which editors support best.
    pub fn text(self) -> &'static str {
        match self {
            Self::Recipe => include_str!("../../schemas/recipe.schema.json"),
            Self::Manifest => include_str!("../../schemas/manifest.schema.json"),
            Self::Report => include_str!("../../schemas/report.schema.json"),
        }
    }
}
