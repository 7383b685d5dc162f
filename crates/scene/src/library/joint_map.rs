//! The user's own pairing of joints, from `--joint-map`.

use std::collections::BTreeMap;
use std::path::Path;

use vatforge_core::yaml::Yaml;
use vatforge_core::{Error, Result, excerpt, file_name, hash_file, suggest};

use super::humanoid::Role;
use super::names::{letters, tie, without_namespace};
use super::rig::Rig;
use crate::SourceFile;

pub(super) struct JointMap {
    yaml: Yaml,
    pub source: SourceFile,
    /// For each of the model's joints, the clip files' joint, or none if it is to keep its pose.
    lines: BTreeMap<String, Option<String>>,
}

/// What one side of a line names.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Joint {
    Node(usize),
    Role(Role),
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Line<'a> {
    pub key: &'a str,
    pub model: Joint,
    pub library: Option<Joint>,
}

impl JointMap {
    pub fn read(path: &Path) -> Result<Self> {
        let yaml = Yaml::read(path)?;
        let source = SourceFile { name: file_name(path), hash: hash_file(path)?, side_files: Vec::new() };
        Ok(Self { lines: yaml.decode()?, yaml, source })
    }

    /// The lines that apply to one clip file. A folder may hold several rigs, so a file need not have every joint.
    pub fn lines(&self, model: &Rig, library: &Rig) -> Result<Vec<Line<'_>>> {
        let mut lines = Vec::new();
        for (key, value) in &self.lines {
            let blame = |error| self.yaml.locate(key, error);
            let Some(own) = find(model, key).map_err(blame)? else {
                let is_backwards =
                    value.as_ref().is_some_and(|value| matches!(find(model, value), Ok(Some(Joint::Node(_)))));
                let remedy = if is_backwards {
                    "put the model's joint first on each line".into()
                } else {
                    suggest(key, names(model))
                };
                return Err(blame(Error::new(format!("the model has no joint {}", excerpt(key)), remedy)));
            };
            match value.as_ref().map(|value| find(library, value)).transpose().map_err(blame)? {
                Some(None) => {}
                found => lines.push(Line { key, model: own, library: found.flatten() }),
            }
        }
        Ok(lines)
    }

    /// Refuses the first line that is not among those that were used, and suggests one of the rig's names for it.
    pub fn require_used(&self, is_used: impl Fn(&str) -> bool, library: &Rig) -> Result<()> {
        let Some((key, Some(value))) = self.lines.iter().find(|(key, _)| !is_used(key)) else { return Ok(()) };
        let error = Error::new(format!("no clip file has a joint {}", excerpt(value)), suggest(value, names(library)));
        Err(self.yaml.locate(key, error))
    }
}

fn names<'a>(rig: &Rig<'a>) -> impl Iterator<Item = &'a str> + Clone {
    rig.scene.nodes.iter().map(|node| node.name.as_str())
}

/// By its exact name, else as a role, else without its namespace, case and punctuation.
fn find(rig: &Rig, name: &str) -> Result<Option<Joint>> {
    let matching = |is_meant: &dyn Fn(usize) -> bool| {
        let mut nodes: Vec<usize> = (0..rig.scene.nodes.len()).filter(|&node| is_meant(node)).collect();
        if nodes.iter().any(|&node| rig.may_be_joint(node)) {
            nodes.retain(|&node| rig.may_be_joint(node));
        }
        nodes
    };
    let mut nodes = matching(&|node| rig.name(node) == name || format!("node{node}") == name);
    if nodes.is_empty() {
        if let Some(role) = Role::named(name) {
            return Ok(Some(Joint::Role(role)));
        }
        let loose = |name: &str| letters(without_namespace(name));
        let wanted = loose(name);
        nodes = matching(&|node| !wanted.is_empty() && loose(rig.name(node)) == wanted);
    }
    match nodes[..] {
        [first, second, ..] => {
            let remedy = format!("give its whole name, or its number, as node{first}");
            Err(Error::new(tie(&excerpt(name), rig, [first, second]).cause, remedy))
        }
        _ => Ok(nodes.first().copied().map(Joint::Node)),
    }
}
