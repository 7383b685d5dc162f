//! One mesh prim: its polygons at the first sample, and its points at every sample.

use openusd::usd::Prim;
use vatforge_core::{Context, Error, Result};

use super::arrays::Arrays;
use super::primvars::{Place, Primvar, uv_name};
use super::values::{Sampled, is_token};
use crate::cache::changing_topology;
use crate::cache::frames::Spool;
use crate::cache::polygons::{Corner, Face, Polygons};
use crate::limits;

pub(super) struct Mesh {
    /// With a face for each of the prim's, and no materials yet.
    pub polygons: Polygons,
    /// The time codes of the frames that went into the spool; none if the points are still.
    pub times: Vec<f64>,
}

pub(super) fn read(prim: &Prim, arrays: &Arrays, spool: &mut Spool) -> Result<Mesh> {
    let (points, times) = read_points(prim, arrays, spool)?;
    let (counts, order) = (topology(prim, arrays, "faceVertexCounts")?, topology(prim, arrays, "faceVertexIndices")?);
    let mut polygons = Polygons { points, ..Polygons::default() };
    if !polygons.points.is_empty() {
        check_faces(&counts, &order, polygons.points.len())?;
        add_faces(&mut polygons, prim, arrays, &counts, &order, times.first().copied().unwrap_or(0.0))?;
    }
    Ok(Mesh { polygons, times })
}

fn read_points(prim: &Prim, arrays: &Arrays, spool: &mut Spool) -> Result<(Vec<[f32; 3]>, Vec<f64>)> {
    let attribute = Sampled::new(prim, "points")?;
    let (start, at) = (attribute.first_time(), |time| arrays.vectors(&attribute, time).map(Option::unwrap_or_default));
    let first = at(start)?;
    limits::check(first.len(), limits::VERTICES, "points")?;
    if attribute.times.len() < 2 {
        return Ok((first, Vec::new()));
    }
    for &time in &attribute.times {
        let points = at(time)?;
        if points.len() != first.len() {
            let change = format!("it has {} points, and frame {start} has {}", points.len(), first.len());
            return Err(changing_topology(time, &change));
        }
        spool.push(&points).at(format_args!("frame {time}"))?;
    }
    Ok((first, attribute.times))
}

/// Some exporters write the same faces at every frame, which is no change.
fn topology(prim: &Prim, arrays: &Arrays, name: &str) -> Result<Vec<u32>> {
    let attribute = Sampled::new(prim, name)?;
    let (start, at) = (attribute.first_time(), |time| arrays.indices(&attribute, time).map(Option::unwrap_or_default));
    let first = at(start)?;
    for &time in &attribute.times {
        if at(time)? != first {
            return Err(changing_topology(time, &format!("its {name} differ from those of frame {start}")));
        }
    }
    Ok(first)
}

fn check_faces(counts: &[u32], order: &[u32], points: usize) -> Result<()> {
    let corners: u64 = counts.iter().map(|&count| u64::from(count)).sum();
    if corners != order.len() as u64 {
        let cause = format!("faceVertexCounts add up to {corners}, but there are {} faceVertexIndices", order.len());
        return Err(Error::malformed(cause));
    }
    if let Some(index) = order.iter().find(|&&index| index as usize >= points) {
        return Err(Error::malformed(format!("a face names point {}, but there are {points}", index.cast_signed())));
    }
    limits::check(counts.len().max(order.len() / 3), limits::TRIANGLES, "faces")
}

fn add_faces(
    polygons: &mut Polygons,
    prim: &Prim,
    arrays: &Arrays,
    counts: &[u32],
    order: &[u32],
    time: f64,
) -> Result<()> {
    let sizes = Place { face: counts.len(), point: polygons.points.len(), corner: order.len() };
    let primvar = |name: &str| Primvar::read(prim, arrays, name, time, sizes);
    let normals = primvar("primvars:normals")?.map_or_else(|| primvar("normals"), |found| Ok(Some(found)))?;
    let uvs = uv_name(prim)?.map_or(Ok(None), |name| primvar(&name))?;
    let colors = primvar("primvars:displayColor")?;
    let is_clockwise = is_token(prim, "orientation", &["leftHanded"])?;
    let smoothing = (!is_token(prim, "subdivisionScheme", &["none", "bilinear"])?).then_some(1);
    let mut holes = arrays.constant_indices(prim, "holeIndices")?.unwrap_or_default();
    holes.sort_unstable();

    let mut start = 0;
    for (face, &count) in counts.iter().enumerate() {
        let count = count as usize;
        let drawn = if holes.binary_search(&(face as u32)).is_ok() { 0 } else { count };
        polygons.corners.push((0..drawn).map(|step| {
            let corner = start + if is_clockwise { (count - step) % count } else { step };
            let place = Place { face, point: order[corner] as usize, corner };
            let [normal, uv, color] = [&normals, &uvs, &colors].map(|primvar| Some(primvar.as_ref()?.at(place)));
            Corner { point: order[corner], uv: uv.map(|[u, v, _]| [u, v]), normal, color }
        }));
        polygons.faces.push(Face { material: None, smoothing });
        start += count;
    }
    Ok(())
}
