//! Parses a manifest and checks that it is one that this version can play.

use serde::Deserialize;
use serde_json::Value;
use vatforge_core::{Context, Error, Result, check_file_name, excerpt, parse_json};

use super::{Clip, FEATURES, FORMAT, Manifest, VERSION};

const UPGRADE: &str = "upgrade vatforge";
const REBAKE: &str = "bake the package again";

/// Read first, so that a newer package is told to upgrade instead of failing on some field.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Head {
    format: Value,
    version: Value,
    requires: Vec<String>,
}

impl Manifest {
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let head: Head = parse_json(bytes).map_err(not_a_manifest)?;
        if head.format != FORMAT {
            return Err(not_a_manifest(Error::new(format!("\"format\" is not \"{FORMAT}\""), "")));
        }
        if let Some(version) = head.version.as_u64().filter(|&version| version > VERSION.into()) {
            return Err(Error::new(
                format!("the package has format version {version}, and this program reads {VERSION}"),
                UPGRADE,
            ));
        }
        if let Some(feature) = head.requires.iter().find(|feature| !FEATURES.contains(&feature.as_str())) {
            return Err(Error::new(format!("the package requires the unknown feature {}", excerpt(feature)), UPGRADE));
        }
        let manifest: Self =
            parse_json(bytes).map_err(|error| Error { remedy: format!("{UPGRADE}, or {REBAKE}").into(), ..error })?;
        manifest.validate()?;
        Ok(manifest)
    }

    fn validate(&self) -> Result<()> {
        expect(self.version == VERSION, "there is no such format version").at("version")?;
        super::bones::fault(self).map_or(Ok(()), |fault| expect(false, fault)).at("bones")?;
        let blocks = self.bones.as_ref().map_or(self.frame_count, |bones| bones.influences);
        expect(self.layout.holds(blocks), "the points and frames do not fit the image").at("layout")?;
        expect(!self.clips.is_empty(), "there are none").at("clips")?;
        for (index, clip) in self.clips.iter().enumerate() {
            self.validate_clip(clip).at(format_args!("clips[{index}]"))?;
        }
        self.validate_motion()?;
        for (texture, _) in self.textures() {
            let format = texture.format;
            expect(
                texture.files.len() == format.file_count(),
                &format!("a {format} texture has the wrong number of files"),
            )?;
        }
        self.files()
            .chain(self.hashes.keys().filter(|name| !name.contains('/')))
            .try_for_each(|name| check_file_name(name))
    }

    fn validate_clip(&self, clip: &Clip) -> Result<()> {
        let end = u64::from(clip.first_frame) + u64::from(clip.frame_count);
        expect(clip.frame_count > 0 && end <= self.frame_count.into(), "its frames are not within frameCount")?;
        expect(clip.duration >= 0.0, "its duration is negative")?;
        expect(clip.range.extent().iter().all(|extent| extent.is_finite()), "its range is not finite")
    }
}

fn not_a_manifest(error: Error) -> Error {
    let cause = format!("this is not a vatforge manifest: {}", error.cause);
    Error { cause: cause.into(), remedy: "give the NAME.vat.json that a bake wrote, or bake it again".into(), ..error }
}

pub(super) fn expect(holds: bool, cause: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::new(cause, REBAKE)) }
}
