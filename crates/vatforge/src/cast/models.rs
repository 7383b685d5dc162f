//! The models of one bake: a source alone, or the members of a cast.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use vatforge_core::yaml::folded;
use vatforge_core::{Context, Error, Result, excerpt};
use vatforge_scene::Scene;

use crate::options::BakeOptions;
use crate::source::Source;

pub(crate) struct Models {
    /// One for each package, the first model first. In a cast, each is on the first model's skeleton and has its clips.
    pub sources: Vec<Source>,
    /// A cast's members as one model.
    pub ensemble: Option<Scene>,
}

impl Models {
    /// Reads the files of [`BakeOptions::cast`], and puts them on the first model's skeleton.
    pub fn gather(lead: Source, options: &BakeOptions) -> Result<Self> {
        if options.cast.is_empty() {
            return Ok(Self { sources: vec![lead], ensemble: None });
        }
        require_distinct_names(&lead, options)?;
        Self::of_cast(&lead, &options.cast, options)
    }

    /// One package's source, as the bake of its cast had it. `own` is its file, unless that is the first model.
    pub fn member(lead: &Source, own: Option<&Path>, options: &BakeOptions) -> Result<Source> {
        let others = Vec::from_iter(own.map(Path::to_owned));
        Ok(Self::of_cast(lead, &others, options)?.sources.swap_remove(others.len()))
    }

    fn of_cast(lead: &Source, others: &[PathBuf], options: &BakeOptions) -> Result<Self> {
        require_skeleton(lead)?;
        let mut cast = lead.scene.cast().in_file(&lead.path)?;
        let mut inputs = vec![lead.inputs.clone()];
        for path in others {
            let model = load_member(path, options)?;
            cast.add(&model.scene).in_file(path)?;
            inputs.push([model.inputs, lead.inputs.clone()].concat());
        }
        let source = |(index, (path, inputs)): (usize, (&PathBuf, Vec<PathBuf>))| {
            Ok(lead.with_model(cast.member(index).in_file(path)?, path, inputs))
        };
        let sources =
            [&lead.path].into_iter().chain(others).zip(inputs).enumerate().map(source).collect::<Result<_>>()?;
        Ok(Self { sources, ensemble: Some(cast.ensemble().in_file(&lead.path)?) })
    }

    pub fn lead(&self) -> &Source {
        &self.sources[0]
    }

    /// Every file that was read, each once.
    pub fn inputs(&self) -> Vec<PathBuf> {
        let mut seen = std::collections::HashSet::new();
        self.sources.iter().flat_map(|source| &source.inputs).filter(|path| seen.insert(*path)).cloned().collect()
    }
}

/// Reads a further model of a cast. The options that choose and add clips are the first model's alone.
pub(crate) fn load_member(path: &Path, options: &BakeOptions) -> Result<Source> {
    let source = Source::load(path, &BakeOptions { scale: options.scale, ..BakeOptions::default() })?;
    require_skeleton(&source).map(|()| source)
}

/// `--name` is the first model's, so a further model's package is named after its file.
pub(crate) fn member_name(path: &Path) -> String {
    BakeOptions::default().package_name(&path.file_stem().unwrap_or_default().to_string_lossy())
}

fn require_skeleton(source: &Source) -> Result<()> {
    let refusal = || Error::options("another tool's export has no skeleton that a cast could share", "drop --cast");
    if source.export.is_some() { Err(refusal().in_file(&source.path)) } else { Ok(()) }
}

fn require_distinct_names(lead: &Source, options: &BakeOptions) -> Result<()> {
    let mut owners = HashMap::from([(folded(&options.package_name(&lead.stem())), &lead.path)]);
    for path in &options.cast {
        let name = member_name(path);
        if let Some(first) = owners.insert(folded(&name), path) {
            let fault =
                format!("would give {} and {} the same name, {}", first.display(), path.display(), excerpt(&name));
            return Err(Error::of_option(
                "cast",
                fault,
                "name each model once, and rename a file if two are called alike",
            ));
        }
    }
    Ok(())
}
