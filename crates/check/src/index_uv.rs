//! The rules `index-uv` and `hard-edges`: whether each vertex finds a texel that suits it.

use vatforge_core::{Finding, Rule, excerpt};
use vatforge_package::play::{UniqueVertex, UniqueVertices};
use vatforge_package::{Manifest, StaticMesh};

use crate::limits::Limits;
use crate::tally::degrees;
use crate::words::vertex_count;

pub(crate) const KEEP_UVS: &str =
    "bake the package again, and turn off lightmap UV generation, quantization and simplification for its mesh";
const CENTRE_TEXELS: f64 = 0.01;
const HARD_EDGE_DEGREES: f64 = 1.0;
/// Vertices on one texel are at one place, to within this share of the mesh's reach.
const SAME_PLACE: f32 = 1e-4;

/// Gives the mesh's vertices as a player sees them.
pub(crate) fn examine(
    manifest: &Manifest,
    file: &str,
    mesh: &StaticMesh,
    limits: &Limits,
    findings: &mut Vec<Finding>,
) -> UniqueVertices {
    let layout = &manifest.layout;
    let set = manifest.mesh.index_uv;
    let vertices = UniqueVertices::of_mesh(manifest, mesh);
    let miss = |share: f32, texels: u32| ((f64::from(share) * f64::from(texels)).fract() - 0.5).abs();
    let inside = mesh.uvs(set).filter(|&uv| layout.point_at(uv).is_some_and(|texel| texel < layout.points));
    let misses: Vec<f64> = inside.map(|[u, v]| miss(u, layout.columns).max(miss(v, layout.rows_per_frame))).collect();
    let off_centre = misses.iter().filter(|&&miss| miss > limits.index_uv.unwrap_or(CENTRE_TEXELS)).count();
    let farthest = misses.iter().copied().fold(0.0, f64::max);
    let present = mesh.uvs(set).count();
    let moves = |vertex: &&UniqueVertex| manifest.still_points.binary_search(&vertex.texel).is_err();
    let on_own_texels = vertices.list.iter().filter(|_| manifest.has_texel_per_point()).filter(moves);
    let on_own_texels = UniqueVertices { list: on_own_texels.copied().collect(), of_vertex: Vec::new() };
    let misplaced = misplaced(&on_own_texels);
    let faults = [
        (mesh.vertex_count() - present, "is missing".to_owned()),
        (present - misses.len(), "points at no texel of the frame".to_owned()),
        (off_centre, format!("is off its texel's centre, by up to {farthest:.3} texels,")),
        (misplaced, "points at the texel of a vertex elsewhere".to_owned()),
    ];
    for (count, fault) in faults.into_iter().filter(|fault| fault.0 > 0) {
        let message = format!("{}: the index UV, TEXCOORD_{set}, {fault} on {}", excerpt(file), vertex_count(count));
        findings.push(Finding::new(Rule::IndexUv, count, message, KEEP_UVS));
    }
    let is_shadow = manifest.levels.shadow_mesh.as_ref().is_some_and(|shadow| shadow.file == file);
    if !is_shadow {
        findings.extend(hard_edges(&on_own_texels, file, limits));
    }
    vertices
}

/// For each unique vertex, how far it is from the first on its texel.
fn spreads(vertices: &UniqueVertices, distance: impl Fn(&UniqueVertex, &UniqueVertex) -> f32) -> Vec<f32> {
    let groups = vertices.list.chunk_by(|a, b| a.texel == b.texel);
    groups.flat_map(|group| group.iter().map(|vertex| distance(vertex, &group[0]))).collect()
}

pub(crate) fn same_place(UniqueVertices { list, .. }: &UniqueVertices) -> f64 {
    f64::from(SAME_PLACE * list.iter().map(|vertex| vertex.position.distance(list[0].position)).fold(0.0, f32::max))
}

fn misplaced(vertices: &UniqueVertices) -> usize {
    vertices.count_over(&spreads(vertices, |a, b| a.position.distance(b.position)), same_place(vertices))
}

/// A lighter mesh keeps some of the full mesh's vertices, so whatever is proved of those holds for it too.
pub(crate) fn strays(lighter: &UniqueVertices, full: &UniqueVertices, file: &str) -> Option<Finding> {
    let reach = same_place(full);
    let strays = lighter.list.iter().filter(|vertex| is_stray(vertex, full, reach));
    stray_finding(strays.map(|vertex| vertex.copies as usize).sum(), file).filter(|_| !full.list.is_empty())
}

/// Whether the full mesh has no vertex on the same texel and within `reach`.
pub(crate) fn is_stray(vertex: &UniqueVertex, full: &UniqueVertices, reach: f64) -> bool {
    let first = full.list.partition_point(|other| other.texel < vertex.texel);
    let mut others = full.list[first..].iter().take_while(|other| other.texel == vertex.texel);
    !others.any(|other| f64::from(other.position.distance(vertex.position)) <= reach)
}

pub(crate) fn stray_finding(count: usize, file: &str) -> Option<Finding> {
    let message = format!("{}: the full mesh has no such place and texel for {}", excerpt(file), vertex_count(count));
    (count > 0).then(|| Finding::new(Rule::IndexUv, count, message, KEEP_UVS))
}

fn hard_edges(vertices: &UniqueVertices, file: &str, limits: &Limits) -> Option<Finding> {
    let angles =
        spreads(vertices, |a, b| degrees(a.normal.normalize_or_zero().distance_squared(b.normal.normalize_or_zero())));
    let count = vertices.count_over(&angles, limits.hard_edges.unwrap_or(HARD_EDGE_DEGREES));
    let widest = angles.into_iter().fold(0.0, f32::max);
    let message = format!(
        "{}: a texel is shared with another normal, up to {widest:.1} degrees away, on {}",
        excerpt(file),
        vertex_count(count)
    );
    let fix = "bake the package again, and let no tool recompute its normals or merge its vertices";
    (count > 0).then(|| Finding::new(Rule::HardEdges, count, message, fix))
}
