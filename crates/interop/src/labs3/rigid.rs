//! Rigid exports: a texel is one piece's pivot, rotation and scale.

use glam::{Quat, Vec3, Vec4};
use vatforge_core::Rule;

use crate::axes::{Axes, Bounds};
use crate::read::{
    Choices, Grid, Image, Log, Mesh, Piece, PiecePose, Reading, SoftTextures, TextureAnimation, piece_of,
};

pub(super) const PIVOT_SETS: [usize; 2] = [2, 3];
/// The part of each quarter of the position's alpha that holds the scale.
pub(super) const SCALE_SPAN: f32 = 0.2495;

pub(super) struct Stored {
    pub textures: SoftTextures,
    pub rotation: Image,
    pub is_hdr: bool,
    pub max_scale: f32,
}

/// Also removes the pivots from the mesh.
pub(super) fn decode(stored: Stored, mesh: &mut Mesh, choices: &Choices, log: &mut Log) -> TextureAnimation {
    let SoftTextures { grid, position, .. } = &stored.textures;
    let boxes = piece_boxes(mesh, grid);
    let first_places = |reading: &Reading| -> Vec<Vec3> {
        grid.distinct.iter().map(|&texel| reading.vector(position.get(texel).truncate())).collect()
    };
    let stated = stated_pivots(mesh, grid);
    // A hinge may be far from its piece, and is still right if the UVs name the same place.
    let misfit = |reading: &Reading| {
        let first = first_places(reading);
        let is_stated = |pivots: &Vec<Vec3>| mean_distance(pivots, first.iter().copied(), &boxes) < 0.05;
        if stated.iter().any(is_stated) { 0.0 } else { misplacement(&first, &boxes) }
    };
    let reading = choose(choices, boxes.len(), misfit, log);
    let first = first_places(&reading);
    let pivots = plain_pivots(stated, &boxes).unwrap_or(first);
    let has_scale = has_scale(position, grid);
    let piece = |(&texel, pivot): (&usize, Vec3)| {
        let poses = (0..grid.frames).map(|frame| stored.pose(&reading, texel + frame * grid.stride, has_scale));
        Piece { pivot, poses: poses.collect() }
    };
    let pieces = grid.distinct.iter().zip(pivots).map(piece).collect();
    if stored.is_hdr && grid.addressed().any(|texel| stored.rotation.get(texel).w.abs() > 0.51) {
        let message = "some pieces spin over half a turn in a frame; between frames they now take the short way";
        log.lost(message, "export at a higher frame rate");
    }
    (PIVOT_SETS[0]..mesh.uv_set_count()).rev().for_each(|set| mesh.remove_uv_set(set));
    TextureAnimation::Rigid(stored.textures.grid, pieces)
}

impl Stored {
    fn pose(&self, reading: &Reading, texel: usize, has_scale: bool) -> PiecePose {
        let (place, turn) = (self.textures.position.get(texel), self.rotation.get(texel).truncate());
        let quarter = if has_scale { (4.0 * place.w + 1e-4).floor() } else { (4.0 * place.w).round() }.clamp(0.0, 3.0);
        let shrunk = if has_scale { ((place.w - 0.25 * quarter) / SCALE_SPAN).clamp(0.0, 1.0) } else { 0.0 };
        let rotation = rotation(if self.is_hdr { turn } else { 2.0 * turn - 1.0 }, quarter as usize, reading.axes);
        PiecePose { place: reading.vector(place.truncate()), rotation, scale: self.max_scale * (1.0 - shrunk) }
    }
}

/// The largest component was dropped, and w took its place. `largest` counts w, x, y, z.
pub(super) fn rotation(stored: Vec3, largest: usize, axes: Axes) -> Quat {
    let three = axes.load_rotation(Quat::from_vec4(stored.extend(0.0))).xyz();
    let mut components = three.extend((1.0 - three.length_squared()).max(0.0).sqrt()).to_array();
    if largest > 0 {
        components.swap(largest - 1, 3);
    }
    Vec4::from(components).try_normalize().map_or(Quat::IDENTITY, Quat::from_vec4)
}

/// Eight bits cannot hold 0.75, and would make a piece at full size look like one that has vanished.
fn has_scale(position: &Image, grid: &Grid) -> bool {
    let tolerance = if position.is_float() { 1e-4 } else { 0.8 * position.step() };
    grid.addressed()
        .map(|texel| 4.0 * position.get(texel).w)
        .any(|place| (place - place.round()).abs() > 4.0 * tolerance)
}

fn piece_boxes(mesh: &Mesh, grid: &Grid) -> Vec<Bounds> {
    let mut boxes = vec![Bounds::EMPTY; grid.distinct.len()];
    for (vertex, position) in mesh.positions().enumerate() {
        let piece = &mut boxes[piece_of(grid, vertex)];
        *piece = piece.with(position);
    }
    boxes
}

/// The mean distance of pivots from their pieces, in piece sizes.
fn misplacement(pivots: &[Vec3], boxes: &[Bounds]) -> f32 {
    mean_distance(pivots, boxes.iter().map(|piece| piece.at(Vec3::splat(0.5))), boxes)
}

fn mean_distance(pivots: &[Vec3], places: impl Iterator<Item = Vec3>, boxes: &[Bounds]) -> f32 {
    let distances = pivots.iter().zip(places).map(|(pivot, place)| pivot.distance(place));
    distances.sum::<f32>() / boxes.iter().map(|piece| piece.extent().length()).sum::<f32>().max(f32::MIN_POSITIVE)
}

/// What the UVs hold if it is plain numbers, taken as metres and as centimetres.
fn stated_pivots(mesh: &Mesh, grid: &Grid) -> Vec<Vec<Vec3>> {
    let first = mesh.uvs(PIVOT_SETS[0]).filter(|first| first.iter().all(|uv| uv[1].abs() < 1e-6));
    let Some((first, second)) = first.zip(mesh.uvs(PIVOT_SETS[1])) else { return Vec::new() };
    let mut pivots = vec![Vec3::ZERO; grid.distinct.len()];
    for (vertex, ([x, _], [y, z])) in first.into_iter().zip(second).enumerate() {
        pivots[piece_of(grid, vertex)] = Vec3::new(x, y, z);
    }
    [1.0, 100.0].map(|units| pivots.iter().map(|&pivot| pivot / units).collect()).into()
}

/// Pivots that the UVs hold as plain numbers. Otherwise they are encoded, and the first frame has to stand in.
fn plain_pivots(stated: Vec<Vec<Vec3>>, boxes: &[Bounds]) -> Option<Vec<Vec3>> {
    let best = stated.into_iter().min_by(|a, b| misplacement(a, boxes).total_cmp(&misplacement(b, boxes)));
    best.filter(|pivots| misplacement(pivots, boxes) < 0.5)
}

/// Pieces keep their edge lengths under any reading, but only the right one starts them where the mesh has them.
fn choose(choices: &Choices, pieces: usize, misfit: impl Fn(&Reading) -> f32, log: &mut Log) -> Reading {
    let readings = choices.scales.iter().flatten();
    let mut ranked: Vec<_> = readings.map(|reading| (*reading, misfit(reading))).collect();
    ranked.sort_by(|a, b| a.1.total_cmp(&b.1));
    let (best, least) = ranked[0];
    let (reading, misfit) = *ranked.iter().find(|(other, _)| Some(other.axes) == choices.stated).unwrap_or(&ranked[0]);
    let has_wrong_axes = misfit > 2.0 * least + 0.1;
    if has_wrong_axes || (misfit > 1.0 && pieces > 1) {
        let message = format!("read as {}, the pieces do not start where the mesh has them", reading.axes.title());
        let fix = if has_wrong_axes {
            format!("they do as {}: give --export-axes {}", best.axes.title(), best.axes)
        } else {
            "use the mesh and textures of one export".to_owned()
        };
        log.note(Rule::StretchedEdges, 1, message, fix);
    } else if choices.stated.is_none() {
        let rivals = ranked
            .iter()
            .filter(|(other, other_misfit)| other.axes != reading.axes && *other_misfit < 1.2 * misfit + 0.01);
        log.axes(reading.axes, "the pivots", rivals.map(|(other, _)| other.axes).collect());
    }
    reading
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_dropped_component_goes_back_to_its_place() {
        // (0.1, 0.9, 0.3, 0.3) loses y, so the texel is (x, w, z) with the preset's signs and order.
        for (axes, stored) in
            [(Axes::Houdini, [0.1, 0.3, 0.3]), (Axes::Unity, [0.1, -0.3, -0.3]), (Axes::Unreal, [-0.1, -0.3, -0.3])]
        {
            assert!(
                rotation(stored.into(), 2, axes).abs_diff_eq(Quat::from_xyzw(0.1, 0.9, 0.3, 0.3), 1e-6),
                "{axes:?}"
            );
        }
    }
}
