//! The mesh's vertices as a shader sees them, and the rules `index-uv` and `hard-edges`.

use glam::Vec3;
use vatforge_core::{Rule, excerpt};
use vatforge_package::manifest::Mode;
use vatforge_package::{Manifest, StaticMesh};

use super::words::vertices;
use crate::{Finding, Limits};

pub(super) const KEEP_UVS: &str =
    "bake the package again, and turn off lightmap UV generation, quantization and simplification for its mesh";
const CENTRE_TEXELS: f64 = 0.01;
const HARD_EDGE_DEGREES: f64 = 1.0;
/// Vertices on one texel are at one place, to within this share of the mesh's reach.
const SAME_PLACE: f32 = 1e-4;

/// Vertices that play alike: they have one texel, position and, where it matters, normal and tangent.
#[derive(Debug, Clone, Copy)]
pub(super) struct Probe {
    /// Within a frame's block.
    pub texel: u32,
    pub position: Vec3,
    /// Zero when the mesh has none, or none is played.
    pub normal: Vec3,
    pub tangent: Vec3,
    /// How many vertices it stands for.
    pub vertices: u32,
}

#[derive(Debug, Default)]
pub(super) struct Probes {
    /// In the order of their texels.
    pub list: Vec<Probe>,
    /// For the vertices of every primitive, end to end. None for one that fetches no texel.
    pub of_vertex: Vec<Option<u32>>,
}

impl Probes {
    pub fn new(
        manifest: &Manifest,
        file: &str,
        mesh: &StaticMesh,
        limits: &Limits,
        findings: &mut Vec<Finding>,
    ) -> Self {
        let (layout, set) = (&manifest.layout, manifest.mesh.index_uv);
        let is_soft = manifest.mode == Mode::Soft;
        let is_shadow = manifest.levels.shadow_mesh.as_ref().is_some_and(|shadow| shadow.file == file);
        let (mut missing, mut outside, mut off_centre, mut farthest) = (0, 0, 0, 0f64);
        let mut found: Vec<(Probe, usize)> = Vec::new();
        let all = mesh.primitives.iter().map(|primitive| &primitive.vertices);
        for (vertex, (all, index)) in
            all.flat_map(|all| (0..all.positions.len()).map(move |index| (all, index))).enumerate()
        {
            let Some(uv) = all.uv_sets.get(set).map(|uvs| uvs[index]) else {
                missing += 1;
                continue;
            };
            let Some(texel) = layout.point_at(uv).filter(|&texel| texel < layout.points) else {
                outside += 1;
                continue;
            };
            let off = |share: f32, texels: u32| ((f64::from(share) * f64::from(texels)).fract() - 0.5).abs();
            let off = off(uv[0], layout.columns).max(off(uv[1], layout.rows_per_frame));
            off_centre += usize::from(off > limits.index_uv.unwrap_or(CENTRE_TEXELS));
            farthest = farthest.max(off);
            let normal = all.normals.get(index).filter(|_| !is_soft || manifest.normal.is_some());
            let tangent = all.tangents.get(index).filter(|_| !is_soft || manifest.tangent.is_some());
            let probe = Probe {
                texel,
                position: all.positions[index].into(),
                normal: normal.map_or(Vec3::ZERO, |&normal| normal.into()),
                tangent: tangent.map_or(Vec3::ZERO, |tangent| Vec3::from_slice(tangent)),
                vertices: 1,
            };
            found.push((probe, vertex));
        }
        let probes = Self::merged(found, mesh.vertex_count());
        let faults = [
            (missing, "is missing".to_owned()),
            (outside, "points at no texel of the frame".to_owned()),
            (off_centre, format!("is off its texel's centre, by up to {farthest:.3} texels,")),
            (if is_soft { probes.misplaced() } else { 0 }, "points at the texel of a vertex elsewhere".to_owned()),
        ];
        for (count, fault) in faults.into_iter().filter(|fault| fault.0 > 0) {
            let message = format!("{}: the index UV, TEXCOORD_{set}, {fault} on {}", excerpt(file), vertices(count));
            findings.push(Finding::new(Rule::IndexUv, count, message, KEEP_UVS));
        }
        findings.extend(probes.hard_edges(file, limits).filter(|_| is_soft && !is_shadow));
        probes
    }

    fn merged(mut found: Vec<(Probe, usize)>, vertex_count: usize) -> Self {
        let vectors =
            |probe: &Probe| [probe.position, probe.normal, probe.tangent].map(|one| one.to_array().map(f32::to_bits));
        let order = |a: &Probe, b: &Probe| a.texel.cmp(&b.texel).then_with(|| vectors(a).cmp(&vectors(b)));
        found.sort_unstable_by(|a, b| order(&a.0, &b.0));
        let mut probes = Self { list: Vec::new(), of_vertex: vec![None; vertex_count] };
        for alike in found.chunk_by(|a, b| order(&a.0, &b.0).is_eq()) {
            alike.iter().for_each(|&(_, vertex)| probes.of_vertex[vertex] = Some(probes.list.len() as u32));
            probes.list.push(Probe { vertices: alike.len() as u32, ..alike[0].0 });
        }
        probes
    }

    /// The vertices of the probes whose figure is over a limit.
    pub fn count_over(&self, figures: &[f32], limit: f64) -> usize {
        let over = self.list.iter().zip(figures).filter(|&(_, &figure)| f64::from(figure) > limit);
        over.map(|(probe, _)| probe.vertices as usize).sum()
    }

    /// For each probe, how far it is from the first on its texel.
    fn spreads(&self, distance: impl Fn(&Probe, &Probe) -> f32) -> Vec<f32> {
        let groups = self.list.chunk_by(|a, b| a.texel == b.texel);
        groups.flat_map(|group| group.iter().map(|probe| distance(probe, &group[0]))).collect()
    }

    fn same_place(&self) -> f32 {
        SAME_PLACE * self.list.iter().map(|probe| probe.position.distance(self.list[0].position)).fold(0.0, f32::max)
    }

    fn misplaced(&self) -> usize {
        self.count_over(&self.spreads(|a, b| a.position.distance(b.position)), self.same_place().into())
    }

    /// A lighter mesh keeps some of the full mesh's vertices, so whatever is proved of those holds for it too.
    pub fn strays_from(&self, full: &Self, file: &str) -> Option<Finding> {
        let gap = |probe: &Probe| {
            let first = full.list.partition_point(|other| other.texel < probe.texel);
            let others = full.list[first..].iter().take_while(|other| other.texel == probe.texel);
            let mut gaps = others.map(|other| other.position.distance(probe.position));
            gaps.try_fold(f32::INFINITY, |least, gap| (gap > 0.0).then_some(least.min(gap))).unwrap_or(0.0)
        };
        let count = self.count_over(&self.list.iter().map(gap).collect::<Vec<_>>(), full.same_place().into());
        let message = format!("{}: the full mesh has no such place and texel for {}", excerpt(file), vertices(count));
        (count > 0 && !full.list.is_empty()).then(|| Finding::new(Rule::IndexUv, count, message, KEEP_UVS))
    }

    fn hard_edges(&self, file: &str, limits: &Limits) -> Option<Finding> {
        let angles = self.spreads(|a, b| {
            let chord = a.normal.normalize_or_zero().distance_squared(b.normal.normalize_or_zero());
            super::tally::degrees(chord)
        });
        let count = self.count_over(&angles, limits.hard_edges.unwrap_or(HARD_EDGE_DEGREES));
        let widest = angles.into_iter().fold(0.0, f32::max);
        let message = format!(
            "{}: a texel is shared with another normal, up to {widest:.1} degrees away, on {}",
            excerpt(file),
            vertices(count)
        );
        let fix = "bake the package again, and let no tool recompute its normals or merge its vertices";
        (count > 0).then(|| Finding::new(Rule::HardEdges, count, message, fix))
    }
}
