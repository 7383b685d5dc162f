//! The Fluid mode: a pile of triangles, whose corners look their points up on each frame.

use glam::{Vec3, Vec4};
use vatforge_core::{Result, Rule};
use vatforge_package::play::Points;
use vatforge_package::texture::Format;

use super::{Labs, Material, copies, tangent_frame};
use crate::axes::{Axes, Bounds};
use crate::labs3::bounds::Codes;
use crate::labs3::simulated::LOOKUP_BASES;
use crate::packing::pack_normal;
use crate::write::labs::Grid;
use crate::write::{Output, Sampled};

/// The GUID of its shader graph in the Labs package for Unity.
const UNITY_SHADER: &str = "19b419010e1004644affea18d0fc8dff";
/// The code in the box for a lookup of 8 bits.
const BYTE_LOOKUP: f64 = 0.3;

pub(super) fn write(sampled: &Sampled, axes: Axes, output: &mut Output) -> Result<()> {
    let (options, frames, stem) = (output.options, &sampled.frames, format!("tex/{}", output.options.name));
    let most = frames.iter().map(|frame| frame.corners.len() / 3).max().unwrap_or(0).max(1);
    let lookup = Labs::grid(3 * most, frames.len(), options)?;
    let mut firsts = vec![0];
    frames.iter().for_each(|frame| firsts.push(firsts[firsts.len() - 1] + frame.positions.len()));
    let points = Grid::fit(firsts[frames.len()], 1, options)?;
    let content = Bounds::around(frames.iter().flat_map(|frame| &frame.positions).copied());
    let labs = Labs::new(axes, Codes { of_mode: BYTE_LOOKUP, ..Labs::codes(&lookup, options) }, content);

    let has_uvs = holds_uvs(sampled, output);
    let point = |index: usize| {
        let frame = firsts.partition_point(|&first| first <= index) - 1;
        (&frames[frame], index - firsts[frame])
    };
    let normal = |(frame, point): (&Points, usize)| frame.normals.get(point).copied().unwrap_or(Vec3::Y);
    let uv = |(frame, point): (&Points, usize)| frame.uvs.get(point).copied().filter(|_| has_uvs);
    points.places(output, &stem, &labs.encoding(), |index| {
        let at = point(index);
        let packed = options.packed_normals.then(|| pack_normal(Axes::Unreal.store(normal(at))));
        at.0.positions[at.1].extend(packed.or(uv(at).map(|uv| uv.x)).unwrap_or(1.0))
    })?;
    if !options.packed_normals {
        points.table(output, &format!("{stem}_rot"), Vec3::ZERO, |index| {
            labs.rotation(tangent_frame(normal(point(index)), None))
        })?;
    }
    let has_colors = has_uvs || frames.iter().any(|frame| !frame.colors.is_empty());
    if has_colors {
        points.table(output, &format!("{stem}_col"), Vec3::ZERO, |index| {
            let at = point(index);
            let color = at.0.colors.get(at.1).copied().unwrap_or(Vec4::ONE);
            uv(at).map_or(color, |uv| color.with_w(uv.y))
        })?;
    }
    lookup.table_in(Format::Png8, output, &format!("{stem}_lookup"), Vec3::ZERO, |index| {
        let frame = (index / lookup.points).min(frames.len() - 1);
        let corner = frames[frame].corners.get(index % lookup.points);
        corner.map_or(Vec4::ZERO, |&point| address(firsts[frame] + point as usize, &points))
    })?;

    let triangle = [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0]];
    let mut mesh = copies(&options.name, &triangle, &[[0, 1, 2]], most, content, |copy, corner| {
        lookup.index_uv(3 * copy + corner)
    });
    let sets = &mut mesh.primitives[0].vertices.uv_sets;
    sets[0] = sets[1].clone();
    output.check_half_uvs(&mesh, lookup.active());
    let keywords = vec![("_B_LOAD_COL_TEX", has_colors), ("_B_UNLOAD_ROT_TEX", options.packed_normals)];
    let material =
        Material { shader: UNITY_SHADER, fps: sampled.fps, frames: lookup.frames, keywords, floats: Vec::new() };
    labs.finish(mesh, 0, material, output)
}

/// The middle of a point's texel, with two bytes for each axis.
fn address(point: usize, points: &Grid) -> Vec4 {
    let base = LOOKUP_BASES[0];
    let digits = |cell: usize, side: usize| {
        let scaled = (cell as f32 + 0.5) / side as f32 * base;
        [scaled.floor() / base, scaled.fract()]
    };
    let ([r, g], [b, a]) =
        (digits(point % points.columns, points.size[0]), digits(point / points.columns, points.size[1]));
    Vec4::new(r, g, b, a)
}

/// UVs take the alphas of the position and the colour. This says whether they get them, and notes what is lost.
fn holds_uvs(sampled: &Sampled, output: &mut Output) -> bool {
    let (options, frames) = (output.options, || sampled.frames.iter());
    let mut uvs = frames().flat_map(|frame| &frame.uvs).peekable();
    if uvs.peek().is_none() {
        return false;
    }
    let is_clipped = !options.format.is_float() && uvs.any(|uv| uv.min_element() < 0.0 || uv.max_element() > 1.0);
    let (loss, fix) = if options.packed_normals {
        ("its UVs were left out, because packed normals take their place", "use --normals texture")
    } else if is_clipped {
        ("its UVs were cut to 0-1", "use --position-format exr16 or exr32")
    } else if frames().flat_map(|frame| &frame.colors).any(|color| color.w < 1.0) {
        ("its opacity was left out, because its UVs take that place", "delete the UVs, or use a package")
    } else {
        return true;
    };
    output.note(Rule::LayoutLimit, 1, format!("Labs Fluid cannot hold all of the surface: {loss}"), fix);
    !options.packed_normals
}
