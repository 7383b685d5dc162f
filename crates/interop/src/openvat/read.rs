use glam::{Vec3, Vec4};
use serde_json::Value;
use vatforge_core::{Context, Error, Result};

use super::REMAP;
use crate::axes::{Axes, Bounds};
use crate::read::{
    Choices, Decoded, Files, Grid, Hints, Image, Log, Mesh, Normals, Reading, Role, SoftTextures, TextureAnimation,
    Timing, choose, count_off_centre, missing_range, number, read_json, rules,
};

pub(crate) fn read(
    files: &Files,
    mut mesh: Mesh,
    mut position: Image,
    hints: &Hints,
    log: &mut Log,
) -> Result<Decoded> {
    let sidecar =
        files.get(Role::Remap).map_or(Ok(Value::Null), |path| read_json(path).and_then(checked).in_file(path))?;
    let is_qt = sidecar.get("_producer").or(sidecar.get("_axes")).is_some();
    let frames =
        (hints.given.frames.map(f64::from).or(number(&sidecar[REMAP]["Frames"])).filter(|&frames| frames >= 1.0))
            .ok_or_else(|| {
                let remedy = "put it with the other files, or give --export-frames and --export-bounds";
                Error::new("the OpenVAT export has no NAME-remap_info.json that gives its frame count", remedy)
            })? as usize;
    let size = position.size();
    let (set, uvs) =
        if is_qt { qt_index(&mesh, size, frames) } else { blender_index(&mesh, size) }.ok_or_else(|| {
            Error::new("the mesh has no index UV (VAT_UV)", "use the mesh that was exported with the texture")
        })?;
    let grid = Grid::banded(uvs, size, frames).ok_or_else(|| {
        let cause = format!("the mesh's index UVs and {frames} frames do not fit a texture of {} rows", size[1]);
        Error::new(cause, "use the files of one export, or correct the count with --export-frames")
    })?;
    rules::check_index_uvs(&grid, log);
    rules::check_texture(&mut position, &grid, log);
    let range = range(&sidecar, &position, &grid, hints)?;
    let normals = match rules::companion(files.get(Role::Normal), &position, &grid, log)? {
        Some(image) => Normals::Vectors { image, raw: false },
        None => lower_half(&position, &grid).map_or(Normals::None, Normals::Below),
    };

    let mut textures = SoftTextures { grid, step: position.step(), position, normals };
    let reading_in = |axes| Reading { absolute: is_qt, ..Reading::new(axes, range, hints.units().unwrap_or(1.0)) };
    let stated = hints.given.axes.or(Some(if is_qt { Axes::Houdini } else { Axes::Blender }));
    let choices = Choices { stated, scales: vec![Axes::ALL.map(reading_in).to_vec()], bounds: None };
    let reading = choose(&mesh, &mut textures, &choices, log);
    set.into_iter().for_each(|set| mesh.remove_uv_set(set));
    let kind = if is_qt { "OpenVAT, from QtMeshEditor" } else { "OpenVAT" }.to_owned();
    let timing = Timing { fps: None, clips: sidecar };
    Ok(Decoded { kind, mesh, motion: TextureAnimation::Soft(textures, reading), colors: None, timing, bounds: None })
}

fn checked(sidecar: Value) -> Result<Value> {
    if !sidecar[REMAP].is_object() {
        let cause = format!("there is no \"{REMAP}\", so this OpenVAT bake holds custom attributes and no positions");
        return Err(Error::new(cause, "bake it with the standard encoding"));
    }
    if sidecar["_mode"] == "rigid" {
        return Err(Error::new("this is a QtMeshEditor rigid bake, which is not read", "bake it in another mode"));
    }
    Ok(sidecar)
}

/// The UV set that holds the index, if one does, and the index as a texel centre for each vertex.
type Index = (Option<usize>, Vec<[f32; 2]>);

/// The add-on appends its set to those that the mesh has.
fn blender_index(mesh: &Mesh, size: [usize; 2]) -> Option<Index> {
    let sets = (0..mesh.uv_set_count()).rev().filter_map(|set| Some((Some(set), mesh.uvs(set)?)));
    sets.clone().find(|(_, uvs)| count_off_centre(uvs, size) == 0).or_else(|| sets.into_iter().next())
}

/// Set 1 holds a whole column and band, whose V an exporter may have flipped. Without it, columns are in vertex order.
fn qt_index(mesh: &Mesh, [width, height]: [usize; 2], frames: usize) -> Option<Index> {
    let centre = |x: f32, y: f32| [(x + 0.5) / width as f32, (y + 0.5) / height as f32];
    let Some(uvs) = mesh.uvs(1).filter(|uvs| uvs.as_flattened().iter().all(|value| value.fract() == 0.0)) else {
        let in_order = (0..width).map(|column| centre(column as f32, 0.0)).collect();
        return (mesh.positions().count() == width).then_some((None, in_order));
    };
    let is_flipped = uvs.iter().all(|uv| uv[1] == 1.0) || uvs.iter().any(|uv| uv[1] < 0.0);
    let band = |v: f32| if is_flipped { 1.0 - v } else { v };
    Some((Some(1), uvs.iter().map(|&[column, v]| centre(column, band(v) * frames as f32)).collect()))
}

/// The sidecar does not say when a float texture skips the remap. Its bounds are the offsets' own, rounded outwards to
/// 0.1, so they show which it is.
fn range(sidecar: &Value, position: &Image, grid: &Grid, hints: &Hints) -> Result<Bounds> {
    if hints.given.bounds.is_some() || grid.is_raw(position) {
        return Ok(hints.range().unwrap_or(Bounds::UNIT));
    }
    let corner = |key: &str| {
        let [x, y, z] = [0, 1, 2].map(|axis| number(&sidecar[REMAP][key][axis]));
        Some(Vec3::new(x? as f32, y? as f32, z? as f32))
    };
    let (min, max) = (corner("Min").zip(corner("Max")))
        .ok_or_else(|| missing_range("no NAME-remap_info.json gives Min and Max", "MINX,MINY,MINZ,MAXX,MAXY,MAXZ"))?;
    let (stated, [low, high]) = (Bounds { min, max }, grid.extremes(position).map(Vec4::truncate));
    let texels = Bounds { min: low, max: high };
    let is_raw = position.step() == 0.0 && stated.grown(1e-4).encloses(texels) && texels.grown(0.1001).encloses(stated);
    Ok(if is_raw { Bounds::UNIT } else { stated })
}

/// How far on the normals are, if the lower half of the texture holds directions and not just padding.
fn lower_half(position: &Image, grid: &Grid) -> Option<usize> {
    let skip = position.info.height / 2 * position.info.width;
    let last = grid.distinct.last()? + (grid.frames - 1) * grid.stride;
    let is_direction =
        |texel: &&usize| ((2.0 * position.get(**texel + skip).truncate() - 1.0).length() - 1.0).abs() < 0.1;
    (last < skip && 2 * grid.distinct.iter().filter(is_direction).count() > grid.distinct.len()).then_some(skip)
}
