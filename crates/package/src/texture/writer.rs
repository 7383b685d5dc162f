//! Joins encoded strips into a texture's files.

use fearless_simd::Level;
use vatforge_core::{Result, StagedFile, Staging};

use super::rows::Rows;
use super::{Compression, Format, STRIP_ROW_MULTIPLE, Strip, TextureSpec, deflate, exr_write, png_write};
use crate::layout::Layout;
use crate::manifest::Texture;

pub struct TextureWriter {
    spec: TextureSpec,
    names: Vec<String>,
    files: Vec<(StagedFile, Container)>,
}

enum Container {
    Exr { header_length: usize, chunk_lengths: Vec<usize> },
    Png { adler: u32 },
}

impl Layout {
    /// Describes an image that has this layout.
    pub fn spec(&self, format: Format, channels: usize, compression: Compression) -> TextureSpec {
        TextureSpec { format, channels, width: self.width as usize, height: self.height as usize, compression }
    }
}

impl TextureWriter {
    /// Starts the files that the format derives from `stem`.
    pub fn create(staging: &mut Staging, stem: &str, spec: TextureSpec) -> Result<Self> {
        Self::create_named(staging, spec.format.file_names(stem), spec)
    }

    /// There is a name for each of the format's files.
    pub fn create_named(staging: &mut Staging, names: Vec<String>, spec: TextureSpec) -> Result<Self> {
        let start = |name: &String| {
            let mut file = staging.create(name)?;
            Container::start(&spec, &mut file).map(|container| (file, container))
        };
        Ok(Self { spec, files: names.iter().map(start).collect::<Result<_>>()?, names })
    }

    /// Writes a small texture on this thread. `texel` gives the RGBA at `(x, y)`.
    pub fn write_whole(
        staging: &mut Staging,
        stem: &str,
        spec: TextureSpec,
        texel: impl Fn(usize, usize) -> [f32; 4],
    ) -> Result<Texture> {
        let mut writer = Self::create(staging, stem, spec)?;
        let mut strip = Strip::new(spec, Level::new());
        let mut channels = vec![Vec::new(); spec.channels];
        for first in (0..spec.height).step_by(4 * STRIP_ROW_MULTIPLE) {
            let rows = first..spec.height.min(first + 4 * STRIP_ROW_MULTIPLE);
            strip.start(rows.clone());
            for y in rows {
                channels.iter_mut().for_each(Vec::clear);
                for x in 0..spec.width {
                    channels.iter_mut().zip(texel(x, y)).for_each(|(channel, value)| channel.push(value));
                }
                strip.put(0, y, &mut channels);
            }
            strip.encode();
            writer.append(&strip)?;
        }
        writer.finish(staging)
    }

    /// Writes a small texture that is made of blocks. `texel` gives a point's RGBA in one block.
    pub fn write_blocks(
        staging: &mut Staging,
        stem: &str,
        spec: TextureSpec,
        layout: &Layout,
        texel: &dyn Fn(usize, u32) -> [f32; 4],
    ) -> Result<()> {
        let at =
            |x, y| layout.owner(x as u32, y as u32).map_or([0.0; 4], |(point, block)| texel(point as usize, block));
        Self::write_whole(staging, stem, spec, at).map(drop)
    }

    /// Takes encoded strips from the top of the image to the bottom.
    pub fn append(&mut self, strip: &Strip) -> Result<()> {
        self.files.iter_mut().zip(&strip.files).try_for_each(|((file, container), rows)| {
            container.note(rows);
            file.append(&rows.encoded)
        })
    }

    pub fn finish(self, staging: &mut Staging) -> Result<Texture> {
        for (mut file, container) in self.files {
            container.finish(&self.spec, &mut file)?;
            staging.add(file)?;
        }
        Ok(Texture { files: self.names, format: self.spec.format })
    }
}

impl Container {
    fn start(spec: &TextureSpec, file: &mut StagedFile) -> Result<Self> {
        if !spec.format.is_exr() {
            return file.append(&png_write::header(spec)).map(|()| Self::Png { adler: 1 });
        }
        let header = exr_write::header(spec);
        file.append(&header)?;
        file.append(&exr_write::offset_table(header.len(), &exr_write::plain_chunk_lengths(spec)))?;
        Ok(Self::Exr { header_length: header.len(), chunk_lengths: Vec::new() })
    }

    fn note(&mut self, rows: &Rows) {
        match self {
            Self::Exr { chunk_lengths, .. } => chunk_lengths.extend(&rows.chunk_lengths),
            Self::Png { adler } => *adler = deflate::join_adler(*adler, rows.adler, rows.filtered.len()),
        }
    }

    fn finish(self, spec: &TextureSpec, file: &mut StagedFile) -> Result<()> {
        match self {
            Self::Png { adler } => file.append(&png_write::trailer(adler)),
            // The first table was right, and so the running hash is too.
            Self::Exr { chunk_lengths, .. } if chunk_lengths == exr_write::plain_chunk_lengths(spec) => Ok(()),
            Self::Exr { header_length, chunk_lengths } => {
                file.patch(header_length as u64, &exr_write::offset_table(header_length, &chunk_lengths))
            }
        }
    }
}
