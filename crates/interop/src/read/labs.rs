//! What every version of Labs does alike.

use std::path::Path;

use serde_json::Value;
use vatforge_core::{Context, Error, Result, Rule, decode_text, read_file};

use super::{Declared, Files, Grid, Hints, Image, Log, MAX_TEXT_BYTES, Mesh, Role, number, read_json, rules};
use crate::packing::FINE_WEIGHT;

pub(crate) const INDEX_SET: usize = 1;

/// The fields of the JSON and of the Unity material, by their names in lower case without spaces or underscores.
#[derive(Debug, Default)]
pub(crate) struct Metadata {
    fields: Vec<(String, Value)>,
    /// Whether there is a JSON, and if so whether it has the shape that Labs 2 gives it for Unity.
    pub json_is_keyed: Option<bool>,
}

impl Metadata {
    pub fn read(files: &Files) -> Result<Self> {
        let mut metadata = Self::default();
        if let Some(path) = files.get(Role::Data) {
            let document = read_json(path)?;
            let list = document.as_object().and_then(|object| object.values().find(|value| value.is_array()));
            let list = list.unwrap_or(&document);
            let fields = list.get(0).unwrap_or(list).as_object();
            let fields = fields.ok_or_else(|| Error::malformed("the JSON holds no object")).in_file(path)?;
            fields.iter().for_each(|(name, value)| metadata.add(name, value.clone()));
            metadata.json_is_keyed = Some(document.is_object());
        }
        if let Some(path) = files.get(Role::Material) {
            let text = read_text(path)?;
            let floats = text.lines().filter_map(|line| line.trim().strip_prefix("- ")?.split_once(": "));
            floats.for_each(|(name, value)| metadata.add(name, value.into()));
        }
        Ok(metadata)
    }

    fn add(&mut self, name: &str, value: Value) {
        self.fields.push((name.replace([' ', '_'], "").to_lowercase(), value));
    }

    fn get(&self, key: &str) -> Option<&Value> {
        self.fields.iter().find(|(name, _)| name == key).map(|(_, value)| value)
    }

    pub fn text(&self, key: &str) -> Option<&str> {
        self.get(key)?.as_str()
    }

    pub fn number(&self, key: &str) -> Option<f64> {
        number(self.get(key)?)
    }

    /// Whether it names a mode with one of these words. Only some forks of the exporter name one.
    pub fn is_of_type(&self, words: &[&str]) -> bool {
        self.text("vattype").is_some_and(|mode| words.iter().any(|word| mode.to_lowercase().contains(word)))
    }

    pub fn flag(&self, key: &str) -> Option<bool> {
        self.get(key)?.as_bool().or_else(|| self.number(key).map(|value| value != 0.0))
    }
}

pub(crate) fn read_text(path: &Path) -> Result<String> {
    decode_text(&read_file(path, MAX_TEXT_BYTES)?).map(Into::into).in_file(path)
}

/// The error for a mode of VAT 1 and 2 that is not read.
pub(crate) fn unsupported(mode: &str) -> Error {
    let remedy = "play it with the Labs shaders, or export it again with VAT 3, all of whose modes vatforge reads";
    Error::new(format!("this is a Labs VAT 1 or 2 {mode} export, and of those versions only Soft is read"), remedy)
}

/// Refuses the modes of VAT 2 that the metadata names.
pub(crate) fn check_mode(metadata: &Metadata) -> Result<()> {
    let is_old = |name: &&str| ["Fluid", "Sprite"].contains(name) && metadata.text("axissystem").is_none();
    metadata.text("name").filter(is_old).map_or(Ok(()), |mode| Err(unsupported(mode)))
}

/// Finds the grid, and checks the UVs and the position texture against it.
pub(crate) fn grid(
    mesh: &Mesh,
    position: &mut Image,
    declared: Declared,
    hints: &Hints,
    log: &mut Log,
) -> Result<Grid> {
    let Some(uvs) = mesh.uvs(INDEX_SET) else {
        let is_soup = mesh.positions().count() == 3 * mesh.triangles().len();
        let has_index_first = mesh.uvs(0).is_some_and(|uvs| uvs.iter().all(|uv| uv[1] < 0.5 || uv[1] == 1.0));
        let missing =
            Error::new("the mesh has no second UV set, where Labs puts the index UV", "use the exported mesh");
        let cause = "this looks like a Labs Fluid export, and it has no lookup texture (_lookup)";
        let fluid = Error::new(cause, "put it with the other files; VAT 1 and 2 have none, so export again with VAT 3");
        return Err(if is_soup && has_index_first { fluid } else { missing });
    };
    let frames = hints.given.frames.map(|frames| frames as usize).or(declared.frames);
    let grid = Grid::labs(uvs, position.size(), Declared { frames, ..declared });
    if let Some(frames) = frames.filter(|&frames| frames != grid.frames) {
        let cause = format!("{frames} frames are stated, but the mesh and position texture hold {}", grid.frames);
        if hints.given.frames.is_some() {
            return Err(Error::new(cause, "correct --export-frames, or leave it out"));
        }
        log.note(Rule::Texture, 1, cause, "use the files of one export, and do not resize the textures");
    }
    grid.orient(position);
    rules::check_index_uvs(&grid, log);
    rules::check_texture(position, &grid, log);
    Ok(grid)
}

/// Adds the second position texture, if the export has two, to the first. Gives the gap between values.
pub(crate) fn join_positions(
    files: &Files,
    is_split: Option<bool>,
    position: &mut Image,
    grid: &Grid,
    log: &mut Log,
) -> Result<f32> {
    let path = match is_split {
        Some(true) => Some(files.require(Role::FinePosition, "second position texture (_pos2)")?),
        Some(false) => None,
        None => files.get(Role::FinePosition),
    };
    let Some(fine) = rules::companion(path, position, grid, log)? else { return Ok(position.step()) };
    for (coarse, fine) in position.texels.iter_mut().zip(&fine.texels) {
        (0..3).for_each(|axis| coarse[axis] += FINE_WEIGHT * fine[axis]);
    }
    Ok(FINE_WEIGHT * fine.step())
}

/// An alpha that is always 1 or always 0 holds nothing.
pub(crate) fn uses_alpha(position: &Image, grid: &Grid) -> bool {
    let [low, high] = grid.extremes(position);
    low.w < 1.0 && high.w > 0.0
}
