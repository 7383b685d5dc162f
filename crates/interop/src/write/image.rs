//! Stages an export's files. Textures go row by row, so that memory does not grow with the number of frames.

use fearless_simd::Level;
use glam::{Vec3, Vec4};
use serde_json::Value;
use vatforge_core::{Finding, Result, Rule, Staging};
use vatforge_package::manifest::to_readable_json;
use vatforge_package::texture::{Format, STRIP_ROW_MULTIPLE, Strip, TextureSpec, TextureWriter};
use vatforge_package::{Layout, MeshFormat, StaticMesh, half_uv};

use super::options::WriteOptions;
use vatforge_package::fbx;

/// What was staged. Its paths are relative to the output folder.
#[derive(Debug, Clone)]
pub struct Written {
    /// Each with its width and height.
    pub textures: Vec<(String, Format, [usize; 2])>,
    /// The format of the positions.
    pub format: Format,
    pub gpu_bytes: u64,
    pub clip_frames: Vec<usize>,
    /// The most that storing moved a point, in metres.
    pub max_error: f64,
    pub notes: Vec<Finding>,
}

pub(crate) struct Output<'a> {
    pub staging: &'a mut Staging,
    pub options: &'a WriteOptions,
    pub written: Written,
}

/// The start of an image row; the rest is 0.
#[derive(Default)]
pub(crate) struct Row {
    pub texels: Vec<Vec4>,
    /// How far a change of 1 in red, green or blue moves a point. Zero for anything but positions.
    pub metres: Vec3,
}

impl Output<'_> {
    pub fn image(
        &mut self,
        stem: &str,
        format: Format,
        [width, height, channels]: [usize; 3],
        mut row: impl FnMut(usize) -> vatforge_core::Result<Row>,
    ) -> Result<()> {
        let spec = TextureSpec { format, channels, width, height, compression: self.options.compression };
        let mut writer = TextureWriter::create(self.staging, stem, spec)?;
        let (mut strip, mut planes) = (Strip::new(spec, Level::new()), vec![Vec::new(); channels]);
        for first in (0..height).step_by(4 * STRIP_ROW_MULTIPLE) {
            let rows = first..height.min(first + 4 * STRIP_ROW_MULTIPLE);
            strip.start(rows.clone());
            for y in rows {
                let Row { texels, metres } = row(y)?;
                for (channel, plane) in planes.iter_mut().enumerate() {
                    plane.clear();
                    plane.extend(texels.iter().map(|texel| texel[channel]));
                }
                strip.put(0, y, &mut planes);
                let error = |(x, texel): (usize, &Vec4)| {
                    ((Vec3::new(planes[0][x], planes[1][x], planes[2][x]) - texel.truncate()) * metres).length_squared()
                };
                let worst = texels.iter().enumerate().map(error).fold(0.0, f32::max).sqrt();
                self.written.max_error = self.written.max_error.max(worst.into());
            }
            strip.encode();
            writer.append(&strip)?;
        }
        let texture = writer.finish(self.staging)?;
        self.written.textures.extend(texture.files.into_iter().map(|file| (file, format, [width, height])));
        self.written.gpu_bytes += format.gpu_bytes_per_texel() * (width * height) as u64;
        Ok(())
    }

    /// `usual` is the format that the tool writes, and `style` how it writes an FBX.
    pub fn mesh(&mut self, stem: &str, mesh: &StaticMesh, usual: MeshFormat, style: fbx::Style) -> Result<()> {
        let format = self.options.mesh_format.unwrap_or(usual);
        self.staging.write(&format!("{stem}.{format}"), &mesh.encode(format, style)?)
    }

    pub fn json(&mut self, name: &str, document: &Value) -> Result<()> {
        self.staging.write(name, &to_readable_json(document))
    }

    /// Stages the JSON that stands for the whole export.
    pub fn metadata(&mut self, document: &Value) -> Result<()> {
        self.json(&self.options.layout.metadata_file(&self.options.name), document)
    }

    pub fn note(&mut self, rule: Rule, count: usize, message: String, fix: &str) {
        self.written.notes.push(Finding::new(rule, count, message, fix));
    }

    /// `size` is the part of the texture that the index UVs span.
    pub fn check_half_uvs(&mut self, mesh: &StaticMesh, size: [usize; 2]) {
        let [width, height] = size.map(|side| side as u32);
        let image =
            Layout { points: width * height, columns: width, rows_per_frame: height, frames_per_row: 1, width, height };
        let misses = half_uv::count_misses(&image, mesh.uvs(1));
        if misses > 0 {
            let message = format!("{misses} vertices fetch a wrong texel if an engine stores their UVs as half floats");
            self.note(Rule::UvHalfPrecision, misses, message, "turn on full-precision UVs in the engine");
        }
    }
}
