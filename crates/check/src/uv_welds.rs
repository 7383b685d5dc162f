//! The rule `uv-weld`: vertices of different points that Unreal's mesh builder takes for one.

use vatforge_core::{Finding, Rule, Severity};
use vatforge_package::half_uv::safe_columns;
use vatforge_package::{Layout, Manifest, Primitive, SAFE_SIDE, StaticMesh};
use vatforge_targets::Profile;

use crate::words::vertex_count;

/// The builder's own tolerances, for each component.
const SAME_UV: f32 = 1.0 / 1024.0;
const SAME_NORMAL: f32 = 2e-5;
/// Seams put a few vertices on one point. A damaged mesh may put all there, and must not take quadratic time.
const MAX_COMPARED: usize = 16;

/// `profile` is the engine that the package is for, if it names one.
pub fn uv_welds(manifest: &Manifest, mesh: &StaticMesh, profile: Option<&Profile>) -> Option<Finding> {
    let layout = &manifest.layout;
    if layout.columns.max(layout.rows_per_frame) <= SAFE_SIDE || profile.is_some_and(|one| !one.welds_close_uvs) {
        return None;
    }
    let count = count_welded(layout, mesh, manifest.mesh.index_uv);
    let cause = format!(
        "a frame is {} x {} texels, and Unreal welds equal vertices whose UVs differ by 1/1024 or less",
        layout.columns, layout.rows_per_frame
    );
    let fix = match safe_columns(layout.points) {
        Some(_) => "bake without --columns",
        None => "split the model with --include, since no --columns is safe for this many points",
    };
    if count == 0 {
        let message = format!("{cause}; none were found in this mesh, but an edit to it may bring some");
        return profile.map(|_| Finding::new(Rule::UvWeld, 1, message, fix));
    }
    let message = format!("{} may follow a neighbouring point in Unreal: {cause}", vertex_count(count));
    let severity = if profile.is_some() { Severity::Error } else { Severity::Warning };
    Some(Finding::new(Rule::UvWeld, count, message, fix).with_severity(severity))
}

struct Vertex<'a> {
    /// The bits of its position, and its point.
    key: ([u32; 3], u32),
    primitive: &'a Primitive,
    index: usize,
}

impl Vertex<'_> {
    /// Tangents are left out, because the builder may make its own.
    fn looks_like(&self, other: &Self) -> bool {
        let (ours, theirs) = (&self.primitive.vertices, &other.primitive.vertices);
        let mut uv_sets = ours.uv_sets.iter().zip(&theirs.uv_sets);
        let mut colors = ours.color_sets.iter().zip(&theirs.color_sets).take(1);
        within(ours.normals.get(self.index), theirs.normals.get(other.index), SAME_NORMAL)
            && uv_sets.all(|(a, b)| within(a.get(self.index), b.get(other.index), SAME_UV))
            && colors.all(|(a, b)| within(a.get(self.index), b.get(other.index), 1.0 / 255.0))
    }
}

fn within<const N: usize>(a: Option<&[f32; N]>, b: Option<&[f32; N]>, tolerance: f32) -> bool {
    a.zip(b).is_none_or(|(a, b)| a.iter().zip(b).all(|(a, b)| (a - b).abs() <= tolerance))
}

/// How many vertices have a twin on an earlier point.
fn count_welded(layout: &Layout, mesh: &StaticMesh, set: usize) -> usize {
    let mut vertices = Vec::new();
    for primitive in &mesh.primitives {
        let uvs = primitive.vertices.uv_sets.get(set).into_iter().flatten();
        for (index, (position, &uv)) in primitive.vertices.positions.iter().zip(uvs).enumerate() {
            // Adding zero gives -0 the bits of 0.
            let place = position.map(|value| (value + 0.0).to_bits());
            vertices.extend(layout.point_at(uv).map(|point| Vertex { key: (place, point), primitive, index }));
        }
    }
    vertices.sort_by_key(|vertex| vertex.key);
    let (across, down) = (layout.columns / (SAFE_SIDE + 1), layout.rows_per_frame / (SAFE_SIDE + 1));
    let has_twin = |vertex: &&Vertex<'_>| {
        let (place, point) = vertex.key;
        let mut centres = (0..=down).filter_map(|rows| point.checked_sub(rows * layout.columns));
        centres.any(|centre| {
            let first = vertices.partition_point(|other| other.key < (place, centre.saturating_sub(across)));
            let is_near = |other: &&Vertex<'_>| other.key < (place, point.min(centre + across + 1));
            let most = MAX_COMPARED * (2 * across as usize + 1);
            vertices[first..].iter().take_while(is_near).take(most).any(|other| vertex.looks_like(other))
        })
    };
    vertices.iter().filter(has_twin).count()
}

#[cfg(test)]
mod tests {
    use vatforge_package::LayoutLimits;

    use super::*;

    /// Two vertices at one place, on these points, the second with this normal.
    fn welded(columns: u32, total: u32, points: [u32; 2], normal: [f32; 3]) -> usize {
        let layout =
            LayoutLimits { columns: Some(columns), max_size: 8192, power_of_two: false }.fit(total, 1).unwrap();
        let mut primitive = Primitive::default();
        primitive.vertices.positions = vec![[0.0; 3], [-0.0; 3]];
        primitive.vertices.normals = vec![UP, normal];
        primitive.vertices.uv_sets = vec![points.map(|point| layout.index_uv(point)).into()];
        count_welded(&layout, &StaticMesh { primitives: vec![primitive], ..StaticMesh::default() }, 0)
    }

    const UP: [f32; 3] = [0.0, 1.0, 0.0];

    #[test]
    fn neighbours_weld_from_1024_columns_or_rows() {
        assert_eq!([1023, 1024].map(|columns| welded(columns, 2000, [7, 8], UP)), [0, 1]);
        assert_eq!([1023, 1024].map(|rows| welded(4, 4 * rows, [5, 9], UP)), [0, 1]);
        assert_eq!([8, 9, 10].map(|point| welded(2048, 2048, [7, point], UP)), [1, 1, 0]);
    }

    #[test]
    fn a_hard_edge_a_seam_and_the_ends_of_two_rows_do_not_weld() {
        assert_eq!(welded(1024, 2000, [7, 8], [1.0, 0.0, 0.0]), 0);
        assert_eq!(welded(1024, 2000, [7, 7], UP), 0);
        assert_eq!(welded(1024, 2000, [1023, 1024], UP), 0);
    }
}
