//! Opens an export's textures, and tells its mode.

use glam::Vec3;
use serde_json::Value;
use vatforge_core::{Error, Result, Rule};
use vatforge_scene::simulation::Kind;

use super::bounds::{Codes, HELPER_UV};
use super::space::{Space, stated_bounds};
use super::{rigid, simulated};
use crate::axes::Axes;
use crate::read::labs::{self, INDEX_SET, Metadata};
use crate::read::{
    Contents, Declared, Decoded, Files, Grid, Hints, Image, Log, Mesh, Normals, Role, Simulated, SoftTextures,
    Suffixes, TextureAnimation, Timing, choose, read_colors, read_json, rules,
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

/// Finds the grid that the mesh addresses in a texture.
fn grid(
    files: &Files,
    metadata: &Metadata,
    mesh: &Mesh,
    image: &mut Image,
    codes: Option<Codes>,
    hints: &Hints,
    log: &mut Log,
) -> Result<Grid> {
    let declared = Declared {
        active: [0, 1].map(|axis| codes.map(|codes| (codes.active[axis] * image.size()[axis] as f64).round() as usize)),
        frames: metadata.number("framecount").or(suffixes(files).frames).map(|frames| frames as usize),
        rows_mod_100: codes.map(|codes| codes.rows),
        is_bottom_up: metadata.flag("invertframev") == Some(true),
    };
    labs::grid(mesh, image, declared, hints, log)
}

fn suffixes(files: &Files) -> Suffixes {
    files.get(Role::Mesh).map(Suffixes::of).unwrap_or_default()
}

/// The textures that have a texel for each point.
struct Data {
    textures: SoftTextures,
    rotation: Option<Image>,
    colors: Option<Image>,
    is_hdr: bool,
}

impl Data {
    fn read(
        files: &Files,
        metadata: &Metadata,
        mut position: Image,
        grid: Grid,
        codes: Option<Codes>,
        log: &mut Log,
    ) -> Result<Self> {
        let is_split = metadata.flag("twopositiontextures").or(codes.and_then(|codes| codes.is_split));
        let step = labs::join_positions(files, is_split, &mut position, &grid, log)?;
        let rotation = rules::companion(files.get(Role::Rotation), &position, &grid, log)?;
        let colors = read_colors(files, &position, &grid, log)?;
        let is_hdr = is_hdr(&position, &grid, metadata.flag("usehdrtextures").or(codes.map(|codes| codes.is_hdr)));
        Ok(Self { textures: SoftTextures { grid, position, step, normals: Normals::None }, rotation, colors, is_hdr })
    }
}

fn normals(rotation: Option<Image>, textures: &SoftTextures, is_hdr: bool) -> Normals {
    match rotation {
        Some(image) => Normals::Rotation { image, raw: is_hdr },
        None if labs::uses_alpha(&textures.position, &textures.grid) => Normals::Packed(Some(Axes::Unreal)),
        None => Normals::None,
    }
}

fn timing(files: &Files, metadata: &Metadata) -> Result<Timing> {
    let clips = files.get(Role::Clips).map_or(Ok(Value::Null), read_json)?;
    Ok(Timing { fps: metadata.number("houdinifps").or(suffixes(files).fps), clips })
}

fn title(mode: &str, is_hdr: bool) -> String {
    format!("Labs VAT 3 {mode}, {}", if is_hdr { "HDR" } else { "non-HDR" })
}

/// The mesh's index UV addresses the lookup, which names each corner's texel in the other textures.
pub(crate) fn read_fluid(mut export: Opened, hints: &Hints, log: &mut Log) -> Result<Contents> {
    let (files, metadata) = (export.files, export.metadata);
    let space = Space::find(&mut export, hints, log)?;
    let Opened { mesh, mut position, .. } = export;
    let codes = space.bounds.map(Codes::read);
    let mut lookup = Image::read(files.require(Role::Lookup, "lookup texture (_lookup)")?)?;
    let corners = grid(files, metadata, &mesh, &mut lookup, codes, hints, log)?;
    let is_lookup_hdr = lookup.is_float() && codes.is_none_or(|codes| codes.of_mode >= 0.5);
    let frames = simulated::look_up(&lookup, &corners, &mesh.triangles(), position.size(), is_lookup_hdr);
    let points = Grid::of_texels(frames.iter().flat_map(|triangles| triangles.as_flattened()), position.size());
    rules::check_texture(&mut position, &points, log);
    let Data { mut textures, rotation, colors, is_hdr } = Data::read(files, metadata, position, points, codes, log)?;
    textures.normals = normals(rotation, &textures, is_hdr);
    let (stored, has_uvs_in_color) = (simulated::Stored { textures, colors }, metadata.flag("buvfromrg") == Some(true));
    let snapshots = simulated::fluid(&stored, &frames, has_uvs_in_color, &space.choices(is_hdr, hints)?, log);
    let (title, timing, points) = (title("Fluid", is_hdr), timing(files, metadata)?, corners.distinct.len());
    Ok(Contents::Simulated(Box::new(Simulated {
        title,
        kind: Kind::Surface,
        snapshots,
        mesh,
        points,
        timing,
        bounds: space.bounds,
    })))
}

/// The textures hold a scale, which the material multiplies by settings of its own.
fn full_card_side(metadata: &Metadata, codes: Option<Codes>, mesh: &Mesh, slots: usize, log: &mut Log) -> f32 {
    if mesh.triangles().len() != 2 * slots {
        log.lost("the cards are not squares, and now are", "cut their shape out with the material's texture");
    }
    let base = metadata.number("widthbasescale").filter(|&base| base > 0.0);
    if base.is_none() {
        let message = "no material states the cards' size, so each one's side is its scale in metres";
        log.note(
            Rule::ExportInferred,
            1,
            message,
            "if the cards are too large or small, change pscale and export again",
        );
    }
    let multiplier = base.map_or(1.0, |base| base * metadata.number("globalpscalemul").unwrap_or(1.0));
    codes.map_or(1.0, |codes| codes.max_scale) * multiplier as f32
}

/// Reads a Soft, a Rigid or a Sprite export.
pub(crate) fn read(mut export: Opened, hints: &Hints, log: &mut Log) -> Result<Contents> {
    let (files, metadata) = (export.files, export.metadata);
    let space = Space::find(&mut export, hints, log)?;
    let Opened { mut mesh, mut position, .. } = export;
    let codes = space.bounds.map(Codes::read);
    let grid = grid(files, metadata, &mesh, &mut position, codes, hints, log)?;
    let Data { mut textures, rotation, colors, is_hdr } = Data::read(files, metadata, position, grid, codes, log)?;
    let (choices, timing) = (space.choices(is_hdr, hints)?, timing(files, metadata)?);
    let is_in_pieces = textures.grid.moves_triangles_whole(&mesh.triangles());
    // Sprites also move whole triangles, but have neither rotations nor pivots.
    let has_pivots = files.get(Role::Rotation).is_some() || mesh.uv_set_count() > INDEX_SET + 1;
    if is_in_pieces && (!has_pivots || metadata.is_of_type(&["sprite", "particle"])) {
        let slots = textures.grid.distinct.len();
        let side = full_card_side(metadata, codes, &mesh, slots, log);
        let snapshots = simulated::sprites(&simulated::Stored { textures, colors }, side, &choices, log);
        let (title, kind) = (title("Sprite", is_hdr), Kind::Particles);
        return Ok(Contents::Simulated(Box::new(Simulated {
            title,
            kind,
            snapshots,
            mesh,
            points: slots,
            timing,
            bounds: space.bounds,
        })));
    }
    let (mode, motion) = if is_in_pieces {
        let cause = "the Rigid export has no rotation texture (_rot) of the position texture's size";
        let rotation = rotation.ok_or_else(|| Error::new(cause, "put it with the other files, or export again"))?;
        let max_scale = codes.map_or(1.0, |codes| codes.max_scale);
        let stored = rigid::Stored { textures, rotation, is_hdr, max_scale };
        ("Rigid", rigid::decode(stored, &mut mesh, &choices, log))
    } else {
        textures.normals = normals(rotation, &textures, is_hdr);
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
    let kind = title(mode, is_hdr);
    Ok(Contents::Fixed(Box::new(Decoded { kind, mesh, motion, colors, timing, bounds: space.bounds })))
}

/// The texels overrule what is `stated`: integers cannot be HDR, and values outside 0..1 cannot be anything else.
fn is_hdr(position: &Image, grid: &Grid, stated: Option<bool>) -> bool {
    position.is_float() && (grid.is_raw(position) || stated != Some(false))
}
