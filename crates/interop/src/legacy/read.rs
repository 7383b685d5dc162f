use serde_json::Value;
use vatforge_core::{Error, Result};

use crate::axes::{Axes, Bounds};
use crate::read::labs::{self, INDEX_SET, Metadata};
use crate::read::{
    Choices, Declared, Decoded, Files, Grid, Hints, Image, Log, Mesh, Normals, Reading, Role, SoftTextures,
    TextureAnimation, Timing, choose, missing_range, read_colors, read_json, rules,
};

pub(crate) fn claims(files: &Files, metadata: &Metadata) -> bool {
    metadata.number("numofframes").is_some() || files.get(Role::MinMax).is_some()
}

pub(crate) fn read(
    files: &Files,
    metadata: &Metadata,
    mut mesh: Mesh,
    mut position: Image,
    hints: &Hints,
    log: &mut Log,
) -> Result<Decoded> {
    if files.get(Role::Rotation).is_some() {
        return Err(labs::unsupported("Rigid"));
    }
    let declared = declared(metadata, position.size());
    let grid = labs::grid(&mesh, &mut position, declared, hints, log)?;
    if grid.moves_triangles_whole(&mesh.triangles()) {
        return Err(labs::unsupported("Sprite"));
    }
    let step = labs::join_positions(files, metadata.flag("doubletex"), &mut position, &grid, log)?;
    let range = range(files, metadata, hints, grid.is_raw(&position))?;
    let normals = normals(files, metadata, &position, &grid, log)?;
    let colors = read_colors(files, &position, &grid, log)?;
    let fps = metadata.number("speed").map(|loops| rounded_rate(loops * grid.frames as f64));

    let mut textures = SoftTextures { grid, position, step, normals };
    let choices = choices(files, metadata, &mesh, range.unwrap_or(Bounds::UNIT), hints);
    let reading = choose(&mesh, &mut textures, &choices, log);
    if hints.units().is_none() {
        log.inferred(format!("no file states the units; {} to a metre fit", reading.units), "--export-units");
    }
    if range.is_none() && !textures.position.is_float() {
        rules::check_clipping(&textures, &reading, "export with Normalize Data on, or as EXR", log);
    }
    mesh.scale(reading.mesh_scale);
    mesh.remove_uv_set(INDEX_SET);
    let kind = format!("Labs VAT {} Soft", if metadata.number("numofframes").is_some() { "2" } else { "1 or 2" });
    let timing = Timing { fps, clips: files.get(Role::Clips).map_or(Ok(Value::Null), read_json)? };
    Ok(Decoded { kind, mesh, motion: TextureAnimation::Soft(textures, reading), colors, timing, bounds: None })
}

/// The speed is stored with few digits, so that 24 fps comes back as 23.99999.
fn rounded_rate(fps: f64) -> f64 {
    if (fps - fps.round()).abs() < 2e-3 { fps.round() } else { fps }
}

/// Version 2.0 gives the size before padding, and 2.1 its share of the image.
fn declared(metadata: &Metadata, size: [usize; 2]) -> Declared {
    let active = [("x", size[0]), ("y", size[1])].map(|(axis, side)| {
        let share = metadata.number(&format!("padded{axis}")).map(|share| share * side as f64);
        metadata.number(&format!("texturesize{axis}")).or(share).map(|texels| texels.round() as usize)
    });
    let frames = metadata.number("numofframes").map(|frames| frames as usize);
    Declared { active, frames, rows_mod_100: None, is_bottom_up: metadata.flag("invertframev") == Some(true) }
}

/// One range for all three axes, or none if the offsets are stored as they are.
fn range(files: &Files, metadata: &Metadata, hints: &Hints, is_raw: bool) -> Result<Option<Bounds>> {
    if hints.given.bounds.is_some() || is_raw || metadata.flag("normdata") == Some(false) {
        return Ok(hints.range());
    }
    if let Some((min, max)) = metadata.number("posmin").zip(metadata.number("posmax")) {
        return Ok(Some(Bounds::cube(min as f32, max as f32)));
    }
    let source = "VAT 1 shows their range only on its node, as BBOX MIN and BBOX MAX";
    let path = files.get(Role::MinMax).ok_or_else(|| missing_range(source, "MIN,MAX"))?;
    let text = labs::read_text(path)?;
    let numbers: Option<Vec<f32>> =
        text.split_whitespace().map(|word| word.parse().ok().filter(|number: &f32| number.abs() < 1e12)).collect();
    match numbers.as_deref() {
        Some(&[a, b]) => Ok(Some(Bounds::cube(a.min(b), a.max(b)))),
        _ => Err(Error::new("the file does not hold just two numbers", "give --export-bounds=MIN,MAX").in_file(path)),
    }
}

fn normals(files: &Files, metadata: &Metadata, position: &Image, grid: &Grid, log: &mut Log) -> Result<Normals> {
    let is_packed = metadata.flag("packnorm");
    let path = files.get(Role::Normal).filter(|_| is_packed != Some(true));
    Ok(match rules::companion(path, position, grid, log)? {
        Some(image) => Normals::Vectors { raw: holds_raw_directions(&image, grid), image },
        None if is_packed != Some(false) && labs::uses_alpha(position, grid) => Normals::Packed(None),
        None => Normals::None,
    })
}

/// Version 1 stores `(n + 1) / 2` and version 2 stores `n`. Only the right reading has length 1.
fn holds_raw_directions(image: &Image, grid: &Grid) -> bool {
    let lean = |texel: usize| {
        let stored = image.get(texel).truncate();
        f64::from(((2.0 * stored - 1.0).length() - 1.0).abs() - (stored.length() - 1.0).abs())
    };
    grid.addressed().map(lean).sum::<f64>() > 0.0
}

/// The JSON's shape shows the preset, but version 2 lets the user change its axes and units.
fn choices(files: &Files, metadata: &Metadata, mesh: &Mesh, range: Bounds, hints: &Hints) -> Choices {
    let is_unity = metadata.json_is_keyed == Some(true) || files.get(Role::Material).is_some();
    let usual = hints.given.axes.unwrap_or(if is_unity { Axes::Unity } else { Axes::Unreal });
    let order: Vec<_> = [usual].into_iter().chain(Axes::ALL.into_iter().filter(|&axes| axes != usual)).collect();
    // An engine adds the offsets to the numbers in an FBX, whatever unit it claims. A glTF is usually in metres.
    let shared_units = |axes: Axes| {
        let units = hints.units().unwrap_or(axes.preset_units());
        Reading { mesh_scale: 1.0 / (units * mesh.fbx_unit.unwrap_or(1.0)), ..Reading::new(axes, range, units) }
    };
    let mesh_in_metres = |units: f32| order.iter().map(|&axes| Reading::new(axes, range, units)).collect();
    let possible = hints.units().map_or(vec![usual.preset_units(), 100.0 / usual.preset_units()], |units| vec![units]);
    let mut scales: Vec<Vec<Reading>> = possible.into_iter().map(mesh_in_metres).collect();
    scales.insert(usize::from(mesh.fbx_unit.is_none()), order.iter().copied().map(shared_units).collect());
    Choices { stated: hints.given.axes, scales, bounds: None }
}
