//! Parses a manifest and checks that it is one that this version can play.

use serde::Deserialize;
use serde_json::Value;
use vatforge_core::{Context, Error, Result, check_file_name, excerpt, parse_json};

use super::expect::{REBAKE, expect};
use super::{Clip, FEATURES, FORMAT, JUMPS, Manifest, Mode, Normals, VERSION};
use crate::texture::Format;

const UPGRADE: &str = "upgrade vatforge";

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
        super::basis::fault(self).map_or(Ok(()), |fault| expect(false, fault)).at("basis")?;
        self.validate_simulation()?;
        self.validate_formats()?;
        let blocks = match &self.bones {
            Some(bones) => bones.influences,
            None if self.fluid.is_some() || self.basis.is_some() => 1,
            None => self.frame_count,
        };
        expect(self.layout.holds(blocks), "the points and frames do not fit the image").at("layout")?;
        expect(!self.clips.is_empty(), "there are none").at("clips")?;
        for (index, clip) in self.clips.iter().enumerate() {
            self.validate_clip(clip).at(format_args!("clips[{index}]"))?;
            self.validate_jumps(clip).at(format_args!("clips[{index}].jumps"))?;
        }
        self.validate_motion()?;
        self.validate_parts()?;
        self.validate_cast()?;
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

    /// Some ways to store a value belong to one mode, and to one of its textures.
    fn validate_formats(&self) -> Result<()> {
        let format = self.position.format;
        expect(format.only_mode().is_none_or(|mode| mode == self.mode), &format!("{} mode has no {format}", self.mode))
            .at("position")?;
        let is_plain = self.textures().skip(1).all(|(texture, _)| texture.format.only_mode().is_none());
        expect(is_plain, "a texture has a format that is for positions or joints only")?;
        expect(format != Format::Png11 || !self.has_packed_normals(), "png11 has no room for it").at("normal")?;
        let needs_soft = self.has_paired_directions() || self.normal == Some(Normals::Mesh);
        expect(!needs_soft || self.mode == Mode::Soft, "only soft mode stores it in this way").at("normal")?;
        let are_bytes = self.direction_textures().all(|texture| texture.format == Format::Png8);
        expect(are_bytes || !self.has_paired_directions(), "paired directions are not png8")?;
        let are_points = self.still_points.is_sorted() && self.still_points.last() < Some(&self.layout.points);
        expect(are_points, "they do not rise, or pass the layout's points").at("stillPoints")
    }

    fn validate_clip(&self, clip: &Clip) -> Result<()> {
        let end = u64::from(clip.first_frame) + u64::from(clip.frame_count) + 2 * clip.jumps.len() as u64;
        expect(clip.frame_count > 0 && end <= self.frame_count.into(), "its frames are not within frameCount")?;
        expect(clip.duration >= 0.0, "its duration is negative")?;
        expect(clip.range.extent().iter().all(|extent| extent.is_finite()), "its range is not finite")
    }

    fn validate_jumps(&self, clip: &Clip) -> Result<()> {
        let (Some(&first), Some(&last)) = (clip.jumps.first(), clip.jumps.last()) else { return Ok(()) };
        expect(self.requires.iter().any(|feature| feature == JUMPS), "\"requires\" does not list \"jumps\"")?;
        expect(clip.jumps.len() <= Clip::MAX_JUMPS, &format!("there are more than {}", Clip::MAX_JUMPS))?;
        expect(clip.jumps.is_sorted_by(|earlier, later| earlier < later), "they are not in rising order")?;
        expect(first > 0.0 && last <= clip.duration, "one is not after the clip's start and within its duration")
    }
}

fn not_a_manifest(error: Error) -> Error {
    let cause = format!("this is not a vatforge manifest: {}", error.cause);
    Error { cause: cause.into(), remedy: "give the NAME.vat.json that a bake wrote, or bake it again".into(), ..error }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// What is wrong with these jumps in a clip of one second and two frames, in a package with `spare` more frames.
    fn fault(jumps: &[f64], spare: u32, requires: &[&str]) -> Option<String> {
        let mut manifest = Manifest::parse(include_bytes!("../../../../testdata/v1/packed.vat.json")).unwrap();
        manifest.requires.extend(requires.iter().map(|&feature| feature.into()));
        manifest.sockets.clear();
        manifest.socket_texture = None;
        manifest.frame_count = 2 + spare;
        manifest.layout.height = manifest.frame_count * manifest.layout.rows_per_frame;
        manifest.clips = vec![Clip { frame_count: 2, duration: 1.0, jumps: jumps.into(), ..Clip::default() }];
        Manifest::parse(&serde_json::to_vec(&manifest).unwrap()).err().map(|error| error.cause.to_string())
    }

    #[test]
    fn jumps_must_rise_within_the_clip_and_have_their_frames() {
        assert_eq!(fault(&[0.5, 1.0], 4, &[JUMPS]), None);
        assert!(fault(&[0.5, 1.0], 3, &[JUMPS]).unwrap().contains("frameCount"));
        assert!(fault(&[0.5, 1.0], 4, &[]).unwrap().contains("requires"));
        assert!(fault(&[0.5, 0.5], 4, &[JUMPS]).unwrap().contains("rising"));
        assert!(fault(&[0.0], 4, &[JUMPS]).unwrap().contains("start"));
        assert!(fault(&[1.01], 4, &[JUMPS]).unwrap().contains("duration"));
    }

    #[test]
    fn a_clip_has_at_most_4096_jumps() {
        let jumps: Vec<f64> = (1..=4097).map(|jump| f64::from(jump) / 5000.0).collect();
        assert_eq!(fault(&jumps[1..], 8194, &[JUMPS]), None);
        assert_eq!(fault(&jumps, 8194, &[JUMPS]).unwrap(), "there are more than 4096");
    }
}
