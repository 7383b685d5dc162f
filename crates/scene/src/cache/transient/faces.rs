//! One object's polygons on one frame, turned into triangles and points.

use glam::{Mat3, Vec3};
use vatforge_core::Result;

use super::look::{Counts, Look, Values};
use super::rig::Placing;
use crate::cache::frames::check_points;
use crate::cache::polygons::{polygon_area, triangulate};
use crate::cache::sampled::{Place, Scope};
use crate::limits;
use crate::simulation::Snapshot;

const NONE: u32 = u32::MAX;
/// Values of two corners that are this close are the same, but for the noise of their exporter.
const ALIKE: f32 = 2e-5;
/// A corner is compared with this many earlier ones of its point, so that the tip of a cone does not take quadratic time.
const MOST_COMPARED: usize = 16;

/// The sizes add up to the number of corners, and every corner's point is in range.
#[derive(Default)]
pub(in crate::cache) struct Faces {
    pub points: Vec<[f32; 3]>,
    pub sizes: Vec<u32>,
    pub corner_points: Vec<u32>,
    pub is_clockwise: bool,
    /// Whether it has hard edges everywhere, if it has no normals.
    pub is_flat: bool,
    /// The material of each face, or none for a face that is not drawn.
    pub materials: Vec<Option<u32>>,
    pub look: Look,
}

impl Faces {
    pub fn counts(&self) -> Counts {
        Counts { points: self.points.len(), faces: self.sizes.len(), corners: self.corner_points.len() }
    }

    pub fn add_to(mut self, placing: &Placing, out: &mut Snapshot) -> Result<()> {
        check_points(&self.points)?;
        limits::check(out.triangles.len() + self.corner_points.len() / 3, limits::TRIANGLES, "triangles")?;
        if self.look.normals.is_none() {
            self.look.normals = Some(self.own_normals());
        }
        let linear = Mat3::from(placing.matrix.matrix3);
        let is_mirrored = linear.determinant() < 0.0;
        let places = self.add_triangles(self.is_clockwise != is_mirrored, out);
        self.look.add_points(&self.points, &places, placing, out);
        out.normals.extend(self.normals_at(&places).into_iter().map(|normal| cofactors(linear) * normal));
        out.fill_lists();
        Ok(())
    }

    /// Each face's number, and where its corners are.
    fn faces(&self) -> impl Iterator<Item = (u32, std::ops::Range<u32>)> {
        (0..).zip(&self.sizes).scan(0, |end, (face, &size)| {
            *end += size;
            Some((face, *end - size..*end))
        })
    }

    fn position(&self, corner: u32) -> Vec3 {
        self.points[self.corner_points[corner as usize] as usize].into()
    }

    fn own_normals(&self) -> Values {
        let side = if self.is_clockwise { -1.0 } else { 1.0 };
        let area =
            |own: &std::ops::Range<u32>| side * polygon_area(own.len(), |at| self.position(own.start + at as u32));
        if self.is_flat {
            let triples = self.faces().map(|(_, corners)| area(&corners).normalize_or_zero().into()).collect();
            return Values { scope: Scope::Face, triples };
        }
        let mut sums = vec![Vec3::ZERO; self.points.len()];
        for (_, corners) in self.faces() {
            let points = &self.corner_points[corners.start as usize..corners.end as usize];
            let area = side * polygon_area(points.len(), |at| self.points[points[at] as usize].into());
            points.iter().for_each(|&point| sums[point as usize] += area);
        }
        Values { scope: Scope::Point, triples: sums.into_iter().map(Into::into).collect() }
    }

    /// A collapsed face has a normal of zero or NaN in the file, and gets one from the faces around it.
    fn normals_at(&self, places: &[Place]) -> Vec<Vec3> {
        let mut computed = None;
        let normal = |&place: &Place| {
            let given = self.look.normals.as_ref().map(|normals| normals.at(place));
            let usable = given.filter(|normal| normal.length_squared().is_normal());
            usable.unwrap_or_else(|| computed.get_or_insert_with(|| self.own_normals()).at(place))
        };
        places.iter().map(normal).collect()
    }

    /// Gives the place whose values each new point has, in the order in which the triangles first use them.
    fn add_triangles(&self, is_reversed: bool, out: &mut Snapshot) -> Vec<Place> {
        let mut splitter = Splitter::new(self);
        let first = out.positions.len() as u32;
        let (mut corners, mut picks) = (Vec::new(), Vec::new());
        out.triangles.reserve(self.corner_points.len().saturating_sub(2 * self.sizes.len()));
        for ((face, own), &material) in self.faces().zip(&self.materials) {
            let Some(material) = material.filter(|_| own.len() >= 3) else { continue };
            let corner = |step: u32| if is_reversed && step > 0 { own.end - step } else { own.start + step };
            let mut point =
                |corner| first + splitter.point(Place { face, point: self.corner_points[corner as usize], corner });
            if own.len() == 3 {
                out.triangles.push([point(corner(0)), point(corner(1)), point(corner(2))]);
            } else {
                corners.clear();
                corners.extend((0..own.len() as u32).map(|step| point(corner(step))));
                let at = |step: usize| self.position(corner(step as u32));
                triangulate(own.len(), at, polygon_area(own.len(), at), &mut picks);
                out.triangles.extend(picks.as_chunks().0.iter().map(|triangle| triangle.map(|pick| corners[pick])));
            }
            out.materials.resize(out.triangles.len(), material);
        }
        splitter.places
    }
}

/// The matrix for normals. Unlike the inverse, it exists for a flat scale too.
fn cofactors(matrix: Mat3) -> Mat3 {
    let Mat3 { x_axis: x, y_axis: y, z_axis: z } = matrix;
    Mat3::from_cols(y.cross(z), z.cross(x), x.cross(y)) * 1f32.copysign(matrix.determinant())
}

/// Gives the corners of a point one number for each distinct set of values.
struct Splitter<'a> {
    splitting: Vec<&'a Values>,
    /// For each of the file's points, the last number that it was given.
    latest: Vec<u32>,
    /// For each number, the one before it of the same point.
    earlier: Vec<u32>,
    places: Vec<Place>,
}

impl<'a> Splitter<'a> {
    fn new(faces: &'a Faces) -> Self {
        let count = faces.points.len();
        let (earlier, places) = (Vec::with_capacity(count), Vec::with_capacity(count));
        Self { splitting: faces.look.splitting(), latest: vec![NONE; count], earlier, places }
    }

    /// Most corners of a fluid are of a point that has its number and cannot split, and a call would cost more than they do.
    #[inline(always)]
    fn point(&mut self, place: Place) -> u32 {
        let known = self.latest[place.point as usize];
        if known != NONE && self.splitting.is_empty() { known } else { self.find_or_add(place, known) }
    }

    #[inline(never)]
    fn find_or_add(&mut self, place: Place, mut known: u32) -> u32 {
        for _ in 0..MOST_COMPARED {
            let Some(&other) = self.places.get(known as usize) else { break };
            if self.splitting.iter().all(|values| values.at(place).abs_diff_eq(values.at(other), ALIKE)) {
                return known;
            }
            known = self.earlier[known as usize];
        }
        let number = self.places.len() as u32;
        self.earlier.push(std::mem::replace(&mut self.latest[place.point as usize], number));
        self.places.push(place);
        number
    }
}
