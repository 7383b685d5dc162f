use glam::Vec3;
use serde_json::Value;
use vatforge_core::{Error, Result, Rule, excerpt};

use super::bounds::{Codes, HELPER_UV, units_per_metre};
use super::rigid;
use crate::axes::{Axes, Bounds};
use crate::read::labs::{self, INDEX_SET, Metadata};
use crate::read::{
    Choices, Declared, Decoded, Files, Grid, Hints, Image, Log, Mesh, Normals, Reading, Role, SoftTextures, Suffixes,
    TextureAnimation, Timing, choose, missing_range, read_colors, read_json, rules,
};

pub(crate) struct Opened<'a> {
    pub files: &'a Files,
    pub metadata: &'a Metadata,
    pub mesh: Mesh,
    pub helpers: Vec<[Vec3; 3]>,
    pub position: Image,
}

/// Removes the triangles that only set the mesh's bounds, and Unreal's debug square.
pub(crate) fn take_helpers(mesh: &mut Mesh) -> Result<Vec<[Vec3; 3]>> {
    let helpers = mesh.take_marked(INDEX_SET, |uv| (0..2).all(|axis| (uv[axis] - HELPER_UV[axis]).abs() < 1e-6));
    if mesh.parts.is_empty() {
        return Err(Error::new("the mesh's second UV set is empty", "use the exported mesh, with its index UV"));
    }
    Ok(helpers)
}

pub(crate) fn claims(files: &Files, metadata: &Metadata, helpers: &[[Vec3; 3]]) -> bool {
    !helpers.is_empty() || files.get(Role::Rotation).is_some() || stated_bounds(metadata).is_some()
}

pub(crate) fn read(mut export: Opened, hints: &Hints, log: &mut Log) -> Result<Decoded> {
    let (files, metadata) = (export.files, export.metadata);
    let space = Space::find(&mut export, hints, log)?;
    let Opened { mut mesh, mut position, .. } = export;
    let codes = space.bounds.map(Codes::read);
    let suffixes = files.get(Role::Mesh).map(Suffixes::of).unwrap_or_default();
    let declared = Declared {
        active: [0, 1]
            .map(|axis| codes.map(|codes| (codes.active[axis] * position.size()[axis] as f64).round() as usize)),
        frames: metadata.number("framecount").or(suffixes.frames).map(|frames| frames as usize),
        rows_mod_100: codes.map(|codes| codes.rows),
        is_bottom_up: metadata.flag("invertframev") == Some(true),
    };
    let grid = labs::grid(&mesh, &mut position, declared, hints, log)?;
    let is_split = metadata.flag("twopositiontextures").or(codes.and_then(|codes| codes.is_split));
    let step = labs::join_positions(files, is_split, &mut position, &grid, log)?;
    let rotation = rules::companion(files.get(Role::Rotation), &position, &grid, log)?;
    let colors = read_colors(files, &position, &grid, log)?;
    let is_hdr = is_hdr(&position, &grid, metadata.flag("usehdrtextures").or(codes.map(|codes| codes.is_hdr)));
    let choices = space.choices(is_hdr, hints)?;

    let mut textures = SoftTextures { grid, position, step, normals: Normals::None };
    let (mode, motion) = if textures.grid.moves_triangles_whole(&mesh.triangles()) {
        let rotation = rigid_rotation(rotation, files, &mesh)?;
        let max_scale = codes.map_or(1.0, |codes| codes.max_scale);
        let stored = rigid::Stored { textures, rotation, is_hdr, max_scale };
        ("Rigid", rigid::decode(stored, &mut mesh, &choices, log))
    } else {
        textures.normals = match rotation {
            Some(image) => Normals::Rotation { image, raw: is_hdr },
            None if labs::uses_alpha(&textures.position, &textures.grid) => Normals::Packed(Some(Axes::Unreal)),
            None => Normals::None,
        };
        let reading = choose(&mesh, &mut textures, &choices, log);
        if !is_hdr {
            let fix = "export with HDR textures; or move the object so that its bounds hold every offset, 0 included";
            rules::check_clipping(&textures, &reading, fix, log);
        } else if choices.scales.len() > 1 {
            log.inferred(format!("no file states the units; {} to a metre fit", reading.units), "--export-units");
        }
        ("Soft", TextureAnimation::Soft(textures, reading))
    };
    mesh.remove_uv_set(INDEX_SET);
    let clips = files.get(Role::Clips).map_or(Ok(Value::Null), read_json)?;
    let timing = Timing { fps: metadata.number("houdinifps").or(suffixes.fps), clips };
    let kind = format!("Labs VAT 3 {mode}, {}", if is_hdr { "HDR" } else { "non-HDR" });
    Ok(Decoded { kind, mesh, motion, colors, timing, bounds: space.bounds })
}

/// Sprites also move whole triangles, but have neither rotations nor pivots.
fn rigid_rotation(rotation: Option<Image>, files: &Files, mesh: &Mesh) -> Result<Image> {
    if files.get(Role::Rotation).is_none() && mesh.uv_set_count() <= INDEX_SET + 1 {
        return Err(labs::sprite());
    }
    let cause = "the Rigid export has no rotation texture (_rot) of the position texture's size";
    rotation.ok_or_else(|| Error::new(cause, "put it with the other files, or export again"))
}

/// The texels overrule what is `stated`: integers cannot be HDR, and values outside 0..1 cannot be anything else.
fn is_hdr(position: &Image, grid: &Grid, stated: Option<bool>) -> bool {
    position.is_float() && (grid.is_raw(position) || stated != Some(false))
}

/// Gives the bounds that the metadata states, in the engine's axes and units.
fn stated_bounds(metadata: &Metadata) -> Option<Bounds> {
    let corner = |end: &str| {
        let [x, y, z] = ["x", "y", "z"].map(|axis| metadata.number(&format!("bound{end}{axis}")));
        Some(Vec3::new(x? as f32, y? as f32, z? as f32))
    };
    Some(Bounds { min: corner("min")?, max: corner("max")? }).filter(|bounds| bounds.extent().min_element() > 0.0)
}

fn stated_axes(files: &Files, metadata: &Metadata) -> Result<Option<Axes>> {
    let Some(title) = metadata.text("axissystem") else { return Ok(files.get(Role::Material).map(|_| Axes::Unity)) };
    let axes = Axes::ALL.into_iter().find(|axes| axes.title().eq_ignore_ascii_case(title.trim()));
    axes.map(Some)
        .ok_or_else(|| Error::new(format!("the axis system {} is unknown", excerpt(title)), "give --export-axes"))
}

/// What the files say about axes, units and bounds.
struct Space {
    axes: Option<Axes>,
    /// The textures' units per metre.
    units: Option<f32>,
    /// The bounds are in source axes and metres.
    bounds: Option<Bounds>,
}

impl Space {
    /// Also brings the mesh to metres. Labs scales it for the engine, but always calls its unit a centimetre.
    fn find(export: &mut Opened, hints: &Hints, log: &mut Log) -> Result<Self> {
        let axes =
            hints.given.axes.map_or_else(|| stated_axes(export.files, export.metadata), |axes| Ok(Some(axes)))?;
        let stated = stated_bounds(export.metadata);
        let fbx_unit = export.mesh.fbx_unit;
        let Some(mesh_units) = units_per_metre(&export.helpers) else {
            let units = hints.units().or(axes.map(Axes::preset_units));
            export.mesh.scale(fbx_unit.zip(units).map_or(1.0, |(fbx_unit, units)| 1.0 / (fbx_unit * units)));
            if hints.units().is_none() {
                log.assumed("the mesh has lost its helper triangles, so its size is the preset's", "--export-units");
            }
            let bounds =
                stated.zip(axes.zip(units)).map(|(stated, (axes, units))| stated.map(|v| axes.load(v) / units));
            return Ok(Self { axes, units, bounds });
        };
        export.mesh.scale(1.0 / mesh_units);
        let bounds = Bounds::around(export.helpers.as_flattened().iter().map(|&corner| corner / mesh_units));
        let from_metadata = stated.and_then(|stated| matching_units(stated, bounds));
        if stated.is_some() && from_metadata.is_none() {
            let message = "the bounds in the metadata are not those of the mesh; the mesh's were used";
            log.note(Rule::Bounds, 1, message, "export the mesh and the metadata again, together");
        }
        let from_mesh = fbx_unit.map(|unit| mesh_units / unit).or(Some(mesh_units).filter(|&units| units > 1.0));
        Ok(Self { axes, units: hints.units().or(from_metadata).or(from_mesh), bounds: Some(bounds) })
    }

    fn choices(&self, is_hdr: bool, hints: &Hints) -> Result<Choices> {
        let each_axes = |reading: &dyn Fn(Axes) -> Reading| Axes::ALL.map(reading).to_vec();
        let scales = match (hints.range(), self.bounds) {
            (None, Some(bounds)) if !is_hdr => {
                vec![each_axes(&|axes| Reading::new(axes, bounds.map(|corner| axes.store(corner)), 1.0))]
            }
            (None, None) if !is_hdr => {
                let source = "neither helper triangles nor a JSON with axes give the bounds";
                return Err(missing_range(source, "MINX,MINY,MINZ,MAXX,MAXY,MAXZ"));
            }
            (range, _) => {
                // A glTF mesh is in metres whatever the preset was.
                let usual = self.axes.map_or(1.0, Axes::preset_units);
                let possible = self.units.map_or(vec![usual, 100.0 / usual], |units| vec![units]);
                let range = range.unwrap_or(Bounds::UNIT);
                possible.into_iter().map(|units| each_axes(&|axes| Reading::new(axes, range, units))).collect()
            }
        };
        Ok(Choices { stated: self.axes, scales, bounds: self.bounds })
    }
}

/// The scale at which the metadata's box is the mesh's, in some axes.
fn matching_units(stated: Bounds, in_metres: Bounds) -> Option<f32> {
    let (size, units) = (stated.extent().length(), stated.extent().length() / in_metres.extent().length());
    let matches = |axes: Axes| {
        let stored = in_metres.map(|corner| axes.store(corner) * units);
        stored.min.distance(stated.min) + stored.max.distance(stated.max) < 1e-3 * size
    };
    Axes::ALL.into_iter().any(matches).then_some(units)
}
