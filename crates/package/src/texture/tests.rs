//! Our encoders against the `exr`, `png` and `miniz_oxide` decoders.

use fearless_simd::Level;
use vatforge_core::Staging;

use super::*;
use crate::LayoutLimits;

const COMPRESSIONS: [Compression; 3] = [Compression::None, Compression::Fast, Compression::Max];

fn noise(seed: usize) -> u32 {
    let mixed = (seed as u64 + 1).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    ((mixed ^ (mixed >> 29)).wrapping_mul(0xBF58_476D_1CE4_E5B9) >> 32) as u32
}

#[test]
fn pieces_join_into_one_zlib_stream() {
    let skewed: Vec<u8> = (0..70_001).map(|at| noise(at).leading_zeros() as u8).collect();
    let random: Vec<u8> = (0..140_000).map(|at| noise(at) as u8).collect();
    let runs: Vec<u8> = (0..600).flat_map(|length| vec![noise(length) as u8; length]).collect();
    let pieces = [skewed, random, runs, vec![0; 100_000], vec![7], Vec::new()];
    for compression in COMPRESSIONS {
        let (mut stream, mut adler) = (deflate::ZLIB_HEADER.to_vec(), 1);
        for piece in &pieces {
            deflate::append_piece(Level::new(), compression, piece, &mut stream);
            adler = deflate::join_adler(adler, simd_adler32::adler32(&piece.as_slice()), piece.len());
        }
        stream.extend(deflate::LAST_BLOCK.into_iter().chain(adler.to_be_bytes()));
        assert!(miniz_oxide::inflate::decompress_to_vec_zlib(&stream).unwrap() == pieces.concat(), "{compression:?}");
        assert_eq!(stream.len() < 200_000, compression != Compression::None, "{}", stream.len());
    }
}

#[test]
fn the_widest_registers_give_the_same_bytes_as_the_narrowest() {
    // Every literal is there, with codes of every length, and runs start and end on even and odd groups.
    let byte = |at: usize| if at % 1000 < 170 { 9 } else { (noise(at) >> (24 + noise(at + 1) % 8)) as u8 };
    let data: Vec<u8> = (0..50_021).map(byte).collect();
    let [widest, narrowest] = [Level::new(), Level::baseline()].map(|level| {
        let mut coded = Vec::new();
        deflate::append_piece(level, Compression::Fast, &data, &mut coded);
        coded
    });
    assert!(widest == narrowest && widest.len() < data.len() * 3 / 4);
}

#[test]
fn every_format_reads_back_within_its_rounding() {
    let layout = LayoutLimits { columns: Some(97), max_size: 200, power_of_two: false }.fit(194, 134).unwrap();
    let texel =
        |x: usize, y: usize| [x as f32 / 194.0, y as f32 / 134.0, noise(x * 999 + y) as f32 / u32::MAX as f32, 0.25];
    let folder = tempfile::tempdir().unwrap();
    for format in [Format::Exr16, Format::Exr32, Format::Png16, Format::Png8, Format::Png8x2] {
        for (compression, channels) in
            COMPRESSIONS.into_iter().flat_map(|compression| [(compression, 3), (compression, 4)])
        {
            let spec = TextureSpec { format, channels, width: 194, height: 134, compression };
            let mut staging = Staging::new(folder.path(), &[]);
            let texture = TextureWriter::write_whole(&mut staging, "t", spec, texel).unwrap();
            let hash = staging.hashes()[&texture.files[0]].clone();
            staging.commit().unwrap();
            let paths: Vec<_> = texture.files.iter().map(|name| folder.path().join(name)).collect();
            assert_eq!(vatforge_core::hash_file(&paths[0]).unwrap(), hash);

            let mut reader = TextureReader::open(&paths, format, channels, layout).unwrap();
            for frame in [133, 0, 31, 64] {
                let (left, top) = (frame % 2 * 97, frame / 2 * 2);
                for (channel, values) in reader.frame(frame as u32).unwrap().iter().enumerate() {
                    let error =
                        |point: usize| (values[point] - texel(left + point % 97, top + point / 97)[channel]).abs();
                    let worst = (0..194).map(error).fold(0.0, f32::max);
                    assert!(f64::from(worst) <= format.rounding_error() + 2e-7, "{spec:?}: {worst}");
                }
            }
        }
    }
}
