//! Cubes, planes, spheres, cylinders, cones and capsules, as meshes.

use std::f64::consts::{FRAC_PI_2, TAU};

use vatforge_core::Result;

use super::attribute::Attribute;
use super::clock::merged;
use super::outline::{Outline, Points};
use super::prim::Prim;

/// Faces around a round shape, which leaves it within 0.5% of its radius.
const SIDES: u32 = 32;
/// Bands from the equator of a sphere to a pole.
const BANDS: u32 = SIDES / 4;

/// A circle about the axis: its radius and its height.
type Ring = [f64; 2];

#[derive(Clone, Copy)]
enum Shape {
    Cube,
    Plane,
    /// Gives its rings from the bottom pole to the top one.
    Round(fn(&[f64]) -> Vec<Ring>),
}

/// A shape's attributes with their default values, and how it is made of them.
fn definition(kind: &str) -> Option<(&'static [(&'static str, f64)], Shape)> {
    Some(match kind {
        "Cube" => (&[("size", 2.0)], Shape::Cube),
        "Plane" => (&[("width", 2.0), ("length", 2.0)], Shape::Plane),
        "Sphere" => (&[("radius", 1.0)], Shape::Round(|sizes| capsule(0.0, sizes[0], sizes[0], false))),
        "Cone" => (&[("height", 2.0), ("radius", 1.0)], Shape::Round(|sizes| cone(sizes[0], sizes[1]))),
        "Cylinder" => (&[("height", 2.0), ("radius", 1.0)], Shape::Round(|it| cylinder(it[0], it[1], it[1]))),
        "Capsule" => (&[("height", 1.0), ("radius", 0.5)], Shape::Round(|it| capsule(it[0], it[1], it[1], true))),
        "Cylinder_1" => (
            &[("height", 2.0), ("radiusBottom", 1.0), ("radiusTop", 1.0)],
            Shape::Round(|it| cylinder(it[0], it[1], it[2])),
        ),
        "Capsule_1" => (
            &[("height", 1.0), ("radiusBottom", 0.5), ("radiusTop", 0.5)],
            Shape::Round(|it| capsule(it[0], it[1], it[2], true)),
        ),
        _ => return None,
    })
}

pub(super) fn is_shape(kind: &str) -> bool {
    definition(kind).is_some()
}

/// Nothing for a prim of another kind.
pub(super) fn outline(prim: &Prim) -> Result<Option<Outline>> {
    let Some((named, shape)) = definition(&prim.kind) else { return Ok(None) };
    let attributes = named.iter().map(|(name, _)| prim.attribute(name)).collect::<Result<Vec<_>>>()?;
    let times = merged(attributes.iter().filter(|it| it.is_keyed()).flat_map(|it| it.times.clone()));
    let axis = if prim.kind == "Sphere" { None } else { prim.constant::<String>("axis")? };
    let (faces, groups) = faces(shape, &prim.kind);
    let points_at = Box::new(move |time| {
        let size = |(attribute, (_, usual)): (&Attribute, &(_, f64))| Ok(attribute.at(time)?.unwrap_or(*usual));
        let sizes = attributes.iter().zip(named).map(size).collect::<Result<Vec<f64>>>()?;
        Ok(points(shape, &sizes, axis.as_deref()))
    });
    let counts = faces.iter().map(|face| face.len() as u32).collect();
    Ok(Some(Outline { times: prim.clock().needed(&times).to_vec(), points_at, counts, order: faces.concat(), groups }))
}

fn points(shape: Shape, sizes: &[f64], axis: Option<&str>) -> Points {
    let signed = |corner: u32, bit: u32, size: f64| if corner >> bit & 1 == 1 { size / 2.0 } else { -size / 2.0 };
    let about_z: Vec<[f64; 3]> = match shape {
        Shape::Cube => (0..8).map(|corner| [0, 1, 2].map(|bit| signed(corner, bit, sizes[0]))).collect(),
        Shape::Plane => {
            // A plane's length is along Y, or along Z if it faces Y.
            let [x, y] = if matches!(axis, Some("X" | "Y")) { [sizes[1], sizes[0]] } else { [sizes[0], sizes[1]] };
            (0..4).map(|corner| [signed(corner, 0, x), signed(corner, 1, y), 0.0]).collect()
        }
        Shape::Round(rings) => {
            let rings = rings(sizes);
            let around = |(index, &[radius, height]): (usize, &Ring)| {
                let sides = if index == 0 || index == rings.len() - 1 { 1 } else { SIDES };
                let angles = (0..sides).map(|side| TAU * f64::from(side) / f64::from(SIDES));
                angles.map(move |angle| [radius * libm::cos(angle), radius * libm::sin(angle), height])
            };
            rings.iter().enumerate().flat_map(around).collect()
        }
    };
    let turned = |[x, y, z]: [f64; 3]| match axis {
        Some("X") => [z, x, y],
        Some("Y") => [y, z, x],
        _ => [x, y, z],
    };
    about_z.into_iter().map(|point| turned(point).map(|part| part as f32)).collect()
}

/// The faces, and their smoothing groups.
fn faces(shape: Shape, kind: &str) -> (Vec<Vec<u32>>, Option<Vec<u32>>) {
    let rings = match shape {
        Shape::Cube => {
            let sides = [[0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5]];
            return (sides.map(Vec::from).into(), None);
        }
        Shape::Plane => return (vec![vec![0, 1, 3, 2]], None),
        Shape::Round(rings) => rings(&[1.0; 3]).len() as u32,
    };
    let point = |ring: u32, side: u32| match ring {
        0 => 0,
        _ if ring == rings - 1 => 1 + (ring - 1) * SIDES,
        _ => 1 + (ring - 1) * SIDES + side % SIDES,
    };
    let has_rims = matches!(kind, "Cone" | "Cylinder" | "Cylinder_1");
    let (mut faces, mut groups) = (Vec::new(), Vec::new());
    for (ring, side) in (0..rings - 1).flat_map(|ring| (0..SIDES).map(move |side| (ring, side))) {
        let mut face = vec![point(ring, side), point(ring, side + 1), point(ring + 1, side + 1), point(ring + 1, side)];
        face.dedup();
        faces.push(face);
        groups.push(if has_rims { ring } else { 0 });
    }
    (faces, Some(groups))
}

fn cone(height: f64, radius: f64) -> Vec<Ring> {
    vec![[0.0, -height / 2.0], [radius, -height / 2.0], [0.0, height / 2.0]]
}

fn cylinder(height: f64, bottom: f64, top: f64) -> Vec<Ring> {
    vec![[0.0, -height / 2.0], [bottom, -height / 2.0], [top, height / 2.0], [0.0, height / 2.0]]
}

/// Two spheres whose centres are `height` apart, and the cone that touches both if it `has_waist`.
fn capsule(height: f64, bottom: f64, top: f64, has_waist: bool) -> Vec<Ring> {
    let seam = if height > 0.0 { libm::asin(((bottom - top) / height).clamp(-1.0, 1.0)) } else { 0.0 };
    let cap = |from: f64, to: f64, radius: f64, centre: f64| {
        let angles = (0..=BANDS).map(move |band| from + (to - from) * f64::from(band) / f64::from(BANDS));
        angles.map(move |angle| [radius * libm::cos(angle), centre + radius * libm::sin(angle)])
    };
    let upper = cap(seam, FRAC_PI_2, top, height / 2.0).skip(usize::from(!has_waist));
    cap(-FRAC_PI_2, seam, bottom, -height / 2.0).chain(upper).collect()
}
