//! Views of played vertices in the form in which the source's points come.

use std::ops::Range;

use glam::Vec3;
use vatforge_deform::{Span, Vectors};
use vatforge_package::play::{Axes, Posed};

pub(crate) fn span(posed: &Posed, vertices: Range<usize>) -> Span<'_> {
    let cut = |axes| cut(axes, vertices.clone());
    Span {
        positions: cut(&posed.positions).unwrap_or_default(),
        normals: cut(&posed.normals),
        tangents: cut(&posed.tangents),
    }
}

fn cut(axes: &Axes, range: Range<usize>) -> Option<Vectors<'_>> {
    (!axes[0].is_empty()).then(|| axes.each_ref().map(|axis| &axis[range.clone()]))
}

/// Keeps only the part of each tangent that is across its normal, as shaders do.
pub(crate) fn straighten_tangents(posed: &mut Posed) {
    for vertex in 0..posed.tangents[0].len() {
        let normal = posed.normal(vertex).and_then(Vec3::try_normalize).unwrap_or(Vec3::Y);
        let across = posed.tangent(vertex).unwrap_or_default().reject_from_normalized(normal);
        posed.tangents.iter_mut().zip(across.to_array()).for_each(|(axis, value)| axis[vertex] = value);
    }
}
