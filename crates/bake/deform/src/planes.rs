//! Vectors stored one axis after another, which is the shape that SIMD wants.

use std::ops::Range;

use glam::Vec3;

pub(crate) const POSITIONS: usize = 0;
pub(crate) const NORMALS: usize = 1;
pub(crate) const TANGENTS: usize = 2;

/// Positions, then optionally normals, then optionally tangents.
#[derive(Debug, Clone, Default)]
pub(crate) struct Planes(pub Vec<[Vec<f32>; 3]>);

impl Planes {
    pub fn new(kinds: usize) -> Self {
        Self(vec![Default::default(); kinds])
    }

    pub fn kinds(&self) -> usize {
        self.0.len()
    }

    /// Takes as many of the vectors as there are kinds.
    pub fn push(&mut self, vectors: [Vec3; 3]) {
        for (axes, vector) in self.0.iter_mut().zip(vectors) {
            axes.iter_mut().zip(vector.to_array()).for_each(|(axis, value)| axis.push(value));
        }
    }

    #[inline]
    pub fn get(&self, kind: usize, index: u32) -> Vec3 {
        let [x, y, z] = &self.0[kind];
        Vec3::new(x[index as usize], y[index as usize], z[index as usize])
    }

    #[inline]
    pub fn set(&mut self, kind: usize, index: u32, vector: Vec3) {
        let [x, y, z] = &mut self.0[kind];
        (x[index as usize], y[index as usize], z[index as usize]) = vector.into();
    }

    pub fn copy_from(&mut self, source: &Self, range: Range<usize>) {
        for (axis, values) in self.0.as_flattened_mut().iter_mut().zip(source.0.as_flattened()) {
            axis.clear();
            axis.extend_from_slice(&values[range.clone()]);
        }
    }

    pub fn span(&self, range: Range<usize>) -> Span<'_> {
        let kind =
            |kind| self.0.get(kind).map(|axes: &[_; 3]| axes.each_ref().map(|axis: &Vec<_>| &axis[range.clone()]));
        Span { positions: kind(POSITIONS).unwrap_or_default(), normals: kind(NORMALS), tangents: kind(TANGENTS) }
    }
}

/// Every x, every y and every z.
pub type Vectors<'a> = [&'a [f32]; 3];

/// A run of points in one pose. Normals and tangents have unit length and are at right angles.
#[derive(Debug, Clone, Copy)]
pub struct Span<'a> {
    pub positions: Vectors<'a>,
    pub normals: Option<Vectors<'a>>,
    pub tangents: Option<Vectors<'a>>,
}

impl<'a> Span<'a> {
    /// The positions, and then the normals and the tangents if it has them.
    pub fn kinds(self) -> impl Iterator<Item = Vectors<'a>> {
        [Some(self.positions), self.normals, self.tangents].into_iter().flatten()
    }

    #[inline]
    pub fn position(&self, index: usize) -> Vec3 {
        pick(self.positions, index)
    }

    #[inline]
    pub fn normal(&self, index: usize) -> Option<Vec3> {
        self.normals.map(|normals| pick(normals, index))
    }

    #[inline]
    pub fn tangent(&self, index: usize) -> Option<Vec3> {
        self.tangents.map(|tangents| pick(tangents, index))
    }
}

/// Chosen points of a span, copied so that they lie in a run.
#[derive(Debug, Clone, Default)]
pub struct Gathered(Planes);

impl Gathered {
    pub fn gather(&mut self, from: Span<'_>, points: impl Iterator<Item = usize> + Clone) {
        self.0.0.resize(from.kinds().count(), Default::default());
        for (axis, values) in self.0.0.as_flattened_mut().iter_mut().zip(from.kinds().flatten()) {
            axis.clear();
            axis.extend(points.clone().map(|point| values[point]));
        }
    }

    /// Replaces one point with that of the same number in a span.
    pub fn copy_point(&mut self, point: usize, from: Span<'_>) {
        let axes = self.0.0.as_flattened_mut().iter_mut().zip(from.kinds().flatten());
        axes.for_each(|(axis, values)| axis[point] = values[point]);
    }

    pub fn span(&self, points: Range<usize>) -> Span<'_> {
        self.0.span(points)
    }
}

#[inline]
fn pick([x, y, z]: Vectors<'_>, index: usize) -> Vec3 {
    Vec3::new(x[index], y[index], z[index])
}
