//! Our PNG and EXR writers beside the `png` and `exr` crates, from floats in memory to bytes in memory, on one thread.

use std::io::Cursor;
use std::time::Instant;

use exr::prelude::{Encoding, Image, SpecificChannels, Vec2, WritableImage, f16};
use fearless_simd::Level;
use vatforge_package::texture::{Compression, Format, ImageReader, STRIP_ROW_MULTIPLE, Strip, TextureSpec};

use crate::measure::{print_head, succeed};
use crate::{Bench, Result};

/// The positions of a real bake. Each row holds its red, green and blue values apart.
struct Texture {
    width: usize,
    rows: Vec<[Vec<f32>; 3]>,
}

/// Gives the length of what it wrote.
type Writer = fn(&Texture) -> Result<usize>;

const WRITERS: [(&str, Writer); 4] = [
    ("`png16`, ours", |texture| Ok(ours(texture, Format::Png16))),
    ("`png16`, the `png` crate at its fast setting", with_png),
    ("`exr16`, ours", |texture| Ok(ours(texture, Format::Exr16))),
    ("`exr16`, the `exr` crate with the same ZIP blocks", with_exr),
];

pub fn run(bench: &Bench) -> Result<()> {
    bench.character("crowd")?;
    succeed(&mut bench.vatforge("bake crowd.glb -o codecs --position-format exr32"))?;
    let mut reader = ImageReader::open(&bench.path("codecs/crowd_pos.exr"))?;
    let mut texture = Texture { width: reader.info.width, rows: vec![Default::default(); reader.info.height] };
    for (y, row) in texture.rows.iter_mut().enumerate() {
        reader.append_row(y, row)?;
    }
    print_head("Positions of `crowd` | Time | Size");
    for (label, write) in WRITERS {
        let bytes = write(&texture)?;
        let mut seconds = Vec::new();
        for _ in 0..bench.runs {
            let started = Instant::now();
            write(&texture)?;
            seconds.push(started.elapsed().as_secs_f64());
        }
        seconds.sort_by(f64::total_cmp);
        println!("| {label} | {:.1} ms | {:.2} MB |", 1e3 * seconds[bench.runs / 2], bytes as f64 / 1e6);
    }
    Ok(())
}

fn ours(texture: &Texture, format: Format) -> usize {
    let (width, height) = (texture.width, texture.rows.len());
    let mut strip =
        Strip::new(TextureSpec { format, channels: 3, width, height, compression: Compression::Fast }, Level::new());
    let mut bytes = 0;
    for first in (0..height).step_by(4 * STRIP_ROW_MULTIPLE) {
        let rows = first..height.min(first + 4 * STRIP_ROW_MULTIPLE);
        strip.start(rows.clone());
        rows.for_each(|y| strip.put(0, y, &mut texture.rows[y].clone()));
        strip.encode();
        bytes += strip.encoded_bytes();
    }
    bytes
}

fn with_png(texture: &Texture) -> Result<usize> {
    let mut samples = Vec::with_capacity(3 * texture.width * texture.rows.len());
    for row in &texture.rows {
        for x in 0..texture.width {
            samples.extend(row.iter().map(|channel| ((channel[x] * 65535.0 + 0.5) as u16).to_be_bytes()));
        }
    }
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, texture.width as u32, texture.rows.len() as u32);
    encoder.set_color(png::ColorType::Rgb);
    encoder.set_depth(png::BitDepth::Sixteen);
    encoder.set_compression(png::Compression::Fast);
    encoder.write_header()?.write_image_data(samples.as_flattened())?;
    Ok(file.len())
}

fn with_exr(texture: &Texture) -> Result<usize> {
    let texel = |Vec2(x, y): Vec2<usize>| {
        let [red, green, blue] = texture.rows[y].each_ref().map(|channel| f16::from_f32(channel[x]));
        (red, green, blue)
    };
    let size = (texture.width, texture.rows.len());
    let mut file = Cursor::new(Vec::new());
    let image = Image::from_encoded_channels(size, Encoding::SMALL_LOSSLESS, SpecificChannels::rgb(texel));
    image.write().non_parallel().to_buffered(&mut file)?;
    Ok(file.into_inner().len())
}
