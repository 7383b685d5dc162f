//! Finds rows of normals or rotations that hold something else. Sound ones have unit length.

use std::path::Path;

use vatforge_core::Rule;

use super::{FIX, describe_row};
use crate::read::{Grid, Image, Log, Normals, SoftTextures};

/// Eight bits, or a blend of two normals, leave a length nearer to 1 than this.
const SLACK: f32 = 0.1;

pub(crate) fn check_directions(textures: &SoftTextures, log: &mut Log) {
    let signed =
        |image: &Image, texel: usize, raw: bool| if raw { image.get(texel) } else { 2.0 * image.get(texel) - 1.0 };
    // A collapsed face may have a zero normal. Only in a raw texture is that also the colour black.
    let is_wrong = |length: f32, raw: bool| (length - 1.0).abs() > SLACK && (raw || length > SLACK);
    let grid = &textures.grid;
    match &textures.normals {
        Normals::Rotation { image, raw } => {
            check_rows(&image.path, grid, 0, |texel| is_wrong(signed(image, texel, *raw).length(), *raw), log);
        }
        Normals::Vectors { image, raw } => {
            check_rows(
                &image.path,
                grid,
                0,
                |texel| is_wrong(signed(image, texel, *raw).truncate().length(), *raw),
                log,
            );
        }
        Normals::Below(skip) => {
            let image = &textures.position;
            check_rows(
                &image.path,
                grid,
                *skip,
                |texel| is_wrong(signed(image, texel, false).truncate().length(), false),
                log,
            );
        }
        Normals::None | Normals::Packed(_) => {}
    }
}

/// `skip` is how many texels after a position its direction is. A texture that is wrong throughout has another encoding,
/// which is no fault of one row.
fn check_rows(path: &Path, grid: &Grid, skip: usize, is_wrong: impl Fn(usize) -> bool, log: &mut Log) {
    let rows: Vec<&[usize]> = grid.distinct.chunk_by(|a, b| a / grid.width == b / grid.width).collect();
    let mut wrong = Vec::new();
    for frame in 0..grid.frames {
        let count = |row: &[usize]| row.iter().filter(|&&texel| is_wrong(texel + skip + frame * grid.stride)).count();
        wrong.extend(rows.iter().filter(|row| 2 * count(row) > row.len()).map(|row| (row[0], frame)));
    }
    if let Some(&(texel, frame)) = wrong.first().filter(|_| 2 * wrong.len() <= rows.len() * grid.frames) {
        let row = describe_row(path, grid, (texel + skip) / grid.width, frame);
        log.note(Rule::Texture, wrong.len(), format!("{row} holds no directions, so the shading is wrong there"), FIX);
    }
}
