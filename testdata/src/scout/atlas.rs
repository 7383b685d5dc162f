//! Packs the parts' UV islands and paints the base-colour and normal maps.

use super::part::Part;
use glam::{DVec2, DVec3};

const SIZE: usize = 512;
/// Painted texels round each island, so that filtering does not reach a neighbour.
const GUTTER: usize = 4;

/// A part's UV island, in texels, without its gutter.
pub struct Tile {
    corner: [usize; 2],
    size: [usize; 2],
}

impl Tile {
    pub fn to_atlas(&self, uv: DVec2) -> DVec2 {
        (vector(self.corner) + uv * vector(self.size)) / SIZE as f64
    }
}

fn vector(texels: [usize; 2]) -> DVec2 {
    DVec2::new(texels[0] as f64, texels[1] as f64)
}

/// One tile for each part, on shelves from the tallest down.
pub fn pack(parts: &[Part]) -> Vec<Tile> {
    let mut tiles: Vec<_> = parts.iter().map(|part| Tile { corner: [0, 0], size: part.texels }).collect();
    let mut by_height: Vec<_> = tiles.iter_mut().collect();
    by_height.sort_by_key(|tile| std::cmp::Reverse(tile.size[1]));
    let (mut x, mut y, mut bottom) = (0, 0, 0);
    for tile in by_height {
        let [width, height] = tile.size.map(|side| side + 2 * GUTTER);
        if x + width > SIZE {
            (x, y) = (0, bottom);
        }
        tile.corner = [x + GUTTER, y + GUTTER];
        x += width;
        bottom = bottom.max(y + height);
    }
    assert!(bottom <= SIZE, "the islands need {bottom} rows");
    tiles
}

/// The base-colour map and the normal map, as PNG files.
pub fn paint(parts: &[Part], tiles: &[Tile]) -> [Vec<u8>; 2] {
    let mut colors = vec![[128; 3]; SIZE * SIZE];
    let mut normals = vec![[128, 128, 255]; SIZE * SIZE];
    for (part, tile) in parts.iter().zip(tiles) {
        let span = |axis: usize| tile.corner[axis] - GUTTER..tile.corner[axis] + tile.size[axis] + GUTTER;
        let step = vector(tile.size).recip();
        for y in span(1) {
            for x in span(0) {
                let uv = (vector([x, y]) + 0.5 - vector(tile.corner)) * step;
                (colors[y * SIZE + x], normals[y * SIZE + x]) = texel(part, uv, step);
            }
        }
    }
    [encode_png(&colors), encode_png(&normals)]
}

/// Samples a texel's four edges: their mean is its colour, and their heights give its slope.
fn texel(part: &Part, uv: DVec2, step: DVec2) -> ([u8; 3], [u8; 3]) {
    let [left, right, up, down] = [DVec2::NEG_X, DVec2::X, DVec2::NEG_Y, DVec2::Y].map(|side| {
        let uv = uv + side * step * 0.5;
        let at = part.shape.surface(uv);
        (at, (part.brush)(at, uv))
    });
    let color = (left.1.color + right.1.color + up.1.color + down.1.color) / 4.0;
    // glTF's tangent space has +X to the right of the image and +Y to its top.
    let [x, y] =
        [(left, right), (down, up)].map(|(from, to)| (from.1.height - to.1.height) / from.0.distance(to.0).max(0.002));
    // Coarse steps shrink the file by more than they show.
    let normal = (DVec3::new(x, y, 1.0).normalize() * 127.0 / 4.0).round() * 4.0 + 128.0;
    let bytes = |value: DVec3| value.to_array().map(|channel| channel.round() as u8);
    (bytes(color), bytes(normal))
}

fn encode_png(texels: &[[u8; 3]]) -> Vec<u8> {
    let unfiltered = |row: &[[u8; 3]]| [&[0], row.as_flattened()].concat();
    let rows: Vec<u8> = texels.chunks(SIZE).flat_map(unfiltered).collect();
    // The png crate's own deflate changes with the features that other crates turn on.
    let deflated = miniz_oxide::deflate::compress_to_vec_zlib(&rows, 7);
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, SIZE as u32, SIZE as u32);
    encoder.set_color(png::ColorType::Rgb);
    let written = encoder.write_header().and_then(|mut writer| {
        writer.write_chunk(png::chunk::IDAT, &deflated)?;
        writer.finish()
    });
    written.expect("writing to memory cannot fail");
    file
}
