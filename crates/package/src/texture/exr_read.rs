use std::fs::File;
use std::io::{BufReader, Read, Seek, SeekFrom};

use exr::block::chunk::{Chunk, CompressedBlock};
use exr::block::{BlockIndex, UncompressedBlock};
use exr::compression::Compression;
use exr::meta::MetaData;
use exr::meta::attribute::SampleType;
use fearless_simd::Level;
use vatforge_core::Result;

use super::info::damaged;
use super::{ImageInfo, Sample, exr_unzip, halves};

/// Far more than any scan-line block or sane tile, and far less than a header can claim.
const MAX_BAND_BYTES: usize = 256 << 20;

/// Reads the first layer, scan lines or tiles, decompressing only the blocks that hold the rows asked for.
pub(super) struct ExrReader {
    file: BufReader<File>,
    meta: MetaData,
    info: ImageInfo,
    /// For R, G, B and A: the bytes that the channels before it take per texel, and its type.
    channels: [Option<(usize, SampleType)>; 4],
    table_start: u64,
    /// The blocks of one band, left to right.
    blocks: Vec<UncompressedBlock>,
    filtered: Vec<u8>,
    level: Level,
}

impl ExrReader {
    pub fn open(mut file: BufReader<File>) -> Result<(Self, ImageInfo)> {
        let meta = exr::block::read(&mut file, false).map_err(damaged)?.into_meta_data();
        let table_start = find_offset_table(&mut file)?;
        let header = meta.headers.first().ok_or_else(|| damaged("it has no layer"))?;
        let list = &header.channels.list;
        let channels = ["R", "G", "B", "A"].map(|name| {
            let index = list.iter().position(|channel| channel.name == *name)?;
            Some((
                list[..index].iter().map(|channel| channel.sample_type.bytes_per_sample()).sum(),
                list[index].sample_type,
            ))
        });
        let [Some((_, red)), Some((_, green)), Some((_, blue)), alpha] = channels else {
            return Err(damaged("it lacks an R, G or B channel"));
        };
        if header.deep || channels.iter().flatten().any(|channel| channel.1 == SampleType::U32) {
            return Err(damaged("it holds deep or integer data"));
        }
        let info = ImageInfo {
            width: header.layer_size.width(),
            height: header.layer_size.height(),
            has_alpha: alpha.is_some(),
            sample: if [red, green, blue].contains(&SampleType::F16) { Sample::F16 } else { Sample::F32 },
            color_tagged: false,
        };
        info.check_size()?;
        let block = header.max_block_pixel_size();
        if block.width().max(info.width).saturating_mul(block.height()).saturating_mul(header.channels.bytes_per_pixel)
            > MAX_BAND_BYTES
        {
            return Err(damaged("its blocks are too large"));
        }
        Ok((
            Self {
                file,
                meta,
                info,
                channels,
                table_start,
                blocks: Vec::new(),
                filtered: Vec::new(),
                level: Level::new(),
            },
            info,
        ))
    }

    pub fn append_row(&mut self, y: usize, channels: &mut [Vec<f32>]) -> Result<()> {
        let holds_row = |block: &UncompressedBlock| {
            y.wrapping_sub(block.index.pixel_position.y()) < block.index.pixel_size.height()
        };
        if !self.blocks.first().is_some_and(holds_row) {
            self.blocks = self.read_band(y)?;
        }
        for block in &self.blocks {
            let width = block.index.pixel_size.width();
            let line_bytes = width * self.meta.headers[0].channels.bytes_per_pixel;
            let line = &block.data[(y - block.index.pixel_position.y()) * line_bytes..];
            for (values, channel) in channels.iter_mut().zip(self.channels) {
                match channel {
                    None => values.extend(std::iter::repeat_n(1.0, width)),
                    Some((before, SampleType::F16)) => {
                        halves::append(self.level, &line[before * width..].as_chunks().0[..width], values);
                    }
                    Some((before, _)) => values
                        .extend(line[before * width..].as_chunks().0[..width].iter().copied().map(f32::from_ne_bytes)),
                }
            }
        }
        Ok(())
    }

    fn read_band(&mut self, y: usize) -> Result<Vec<UncompressedBlock>> {
        let size = self.meta.headers[0].max_block_pixel_size();
        let (band, across) = (y / size.height(), self.info.width.div_ceil(size.width()));
        let read = |column: usize| {
            let block = self.read_block(band * across + column)?;
            let (left, top) = (column * size.width(), band * size.height());
            let (width, height) = (size.width().min(self.info.width - left), size.height().min(self.info.height - top));
            let index = block.index;
            let is_expected = index.layer == 0
                && index.pixel_position == (left, top).into()
                && index.pixel_size == (width, height).into()
                && block.data.len() == width * height * self.meta.headers[0].channels.bytes_per_pixel;
            if is_expected { Ok(block) } else { Err(damaged("a block is out of place")) }
        };
        (0..across).map(read).collect()
    }

    fn read_block(&mut self, index: usize) -> Result<UncompressedBlock> {
        let mut offset = [0; 8];
        self.file.seek(SeekFrom::Start(self.table_start + 8 * index as u64)).map_err(damaged)?;
        self.file.read_exact(&mut offset).map_err(damaged)?;
        self.file.seek(SeekFrom::Start(u64::from_le_bytes(offset))).map_err(damaged)?;
        let chunk = Chunk::read(&mut self.file, &self.meta).map_err(damaged)?;
        self.decompress(chunk)
    }

    /// Zipped scan lines are what we write. Everything else is left to the `exr` crate.
    fn decompress(&mut self, chunk: Chunk) -> Result<UncompressedBlock> {
        let header = &self.meta.headers[0];
        if let CompressedBlock::ScanLine(lines) = &chunk.compressed_block
            && (chunk.layer_index, header.compression) == (0, Compression::ZIP16)
            && cfg!(target_endian = "little")
        {
            let place = header.get_block_data_indices(&chunk.compressed_block).map_err(damaged)?;
            let bounds = header.get_absolute_block_pixel_coordinates(place).map_err(damaged)?;
            bounds.validate(Some(header.layer_size)).map_err(damaged)?;
            let length = bounds.size.area() * header.channels.bytes_per_pixel;
            // A block that is as long as its rows is not compressed.
            if lines.compressed_pixels_le.len() != length {
                let data = exr_unzip::unzip(self.level, &lines.compressed_pixels_le, length, &mut self.filtered)?;
                let pixel_position = bounds.position.to_usize("block position").map_err(damaged)?;
                let index = BlockIndex { layer: 0, pixel_position, pixel_size: bounds.size, level: place.level_index };
                return Ok(UncompressedBlock { index, data });
            }
        }
        UncompressedBlock::decompress_chunk(chunk, &self.meta, false).map_err(damaged)
    }
}

/// The table follows the headers. Only the crate's unvalidated parser stops exactly there.
fn find_offset_table(file: &mut BufReader<File>) -> Result<u64> {
    file.rewind().map_err(damaged)?;
    MetaData::read_from_buffered(&mut *file, false).map_err(damaged)?;
    file.stream_position().map_err(damaged)
}
