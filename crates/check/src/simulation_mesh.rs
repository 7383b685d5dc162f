//! Whether the mesh of a fluid or sprite package still has the triangles that its textures move.

use glam::Vec3;
use vatforge_bake::simulation::SimulationPlan;
use vatforge_core::{Finding, Rule, excerpt};
use vatforge_package::{Manifest, StaticMesh};

use crate::index_uv::KEEP_UVS;

/// Each corner has the number of its point, and a place.
type Triangle = [(u32, Vec3); 3];

/// Two copies of a shape agree to within this share of its reach.
const SAME_SHAPE: f32 = 1e-3;

/// Each triangle's corners, as their texels and their places in a sprite's shape. A vertex that finds no texel has been
/// reported already, and leaves its whole primitive out.
fn triangles(manifest: &Manifest, mesh: &StaticMesh) -> Vec<Triangle> {
    let mut all = Vec::new();
    for primitive in &mesh.primitives {
        let Ok(texels) = primitive.texels(manifest) else { continue };
        let corner = |vertex: u32| {
            let (texel, position) =
                (texels[vertex as usize], Vec3::from(primitive.vertices.positions[vertex as usize]));
            (
                texel,
                manifest
                    .sprite
                    .as_ref()
                    .map_or(Vec3::ZERO, |sprite| position - sprite.home(texel, manifest.layout.columns)),
            )
        };
        all.extend(primitive.triangles.iter().map(|triangle| triangle.map(corner)));
    }
    all
}

/// How far a sprite's shape is from its centre at most.
pub(crate) fn reach(manifest: &Manifest, mesh: &StaticMesh) -> f32 {
    let corners = if manifest.sprite.is_some() { triangles(manifest, mesh) } else { Vec::new() };
    // Taking the home away again leaves the rounding of the mesh's positions.
    corners.as_flattened().iter().map(|(_, place)| place.length()).fold(0.0, f32::max) * (1.0 - 1e-5)
}

pub(crate) fn examine(manifest: &Manifest, mesh: &StaticMesh, plan: Option<&SimulationPlan<'_>>) -> Option<Finding> {
    let found = triangles(manifest, mesh);
    let wrong = if manifest.fluid.is_some() {
        let mut is_there = vec![false; manifest.layout.points.div_ceil(3) as usize];
        let is_whole = |&[(a, _), (b, _), (c, _)]: &Triangle| {
            let next = |corner: u32| corner / 3 * 3 + (corner + 1) % 3;
            b == next(a) && c == next(b) && !std::mem::replace(&mut is_there[a as usize / 3], true)
        };
        let whole = found.iter().map(is_whole).filter(|&is_whole| is_whole).count();
        found.len().max(is_there.len()) - whole
    } else {
        let wanted = plan?.static_mesh("", manifest).ok()?;
        let slack = SAME_SHAPE * reach(manifest, &wanted);
        unmatched(found, triangles(manifest, &wanted), slack)
    };
    let message =
        format!("{}: {wrong} triangles are missing, turned or joined to others", excerpt(&manifest.mesh.file));
    (wrong > 0).then(|| Finding::new(Rule::Topology, wrong, message, KEEP_UVS))
}

/// Compares slot by slot, in the order in which each has its triangles.
fn unmatched(mut found: Vec<Triangle>, mut wanted: Vec<Triangle>, slack: f32) -> usize {
    [&mut found, &mut wanted].into_iter().for_each(|all| all.sort_by_key(|triangle| triangle[0].0));
    let is_same = |(own, other): (&Triangle, &Triangle)| {
        let agrees = |corner: usize, turn: usize| {
            let (a, b) = (own[corner], other[(corner + turn) % 3]);
            a.0 == b.0 && a.1.distance(b.1) <= slack
        };
        (0..3).any(|turn| (0..3).all(|corner| agrees(corner, turn)))
    };
    found.len().max(wanted.len()) - found.iter().zip(&wanted).filter(|&pair| is_same(pair)).count()
}
