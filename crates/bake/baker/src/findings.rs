//! What a bake has to say about its source and its own result.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use vatforge_core::names::list;
use vatforge_core::{ByteSize, Finding, Rule, Severity};
use vatforge_deform::Deviation;
use vatforge_package::{Manifest, StaticMesh, half_uv, octahedral};
use vatforge_scene::{Part, Scene};

use crate::clips::PlannedClip;
use crate::encoding::{self, Encoded};
pub use crate::motion_findings::{between_frames, jumps, loop_seams};
use crate::plan::Plan;
use crate::settings::{Normals, Settings};

/// One row of points longer than this cannot survive half-float UVs, which is the trap that other bakers fall into.
const HALF_UV_NOTE_POINTS: u32 = 2048;
/// Textures below this size are not worth a word about other modes.
const LARGE_BYTES: u64 = 32 << 20;
/// A skinned model that is longer than this many metres is larger than a whale.
const LONGEST_CREATURE: f32 = 20.0;
const LONGEST_OBJECT: f32 = 50.0;

pub(crate) fn of_plan(plan: &Plan<'_>) -> Vec<Finding> {
    let scene = plan.model.scene;
    let parts: Vec<&Part> = plan.baked_parts().collect();
    let own = [
        repaired_weights(scene, &parts),
        displaced_uv_sets(scene, &parts, plan.settings.mesh.index_uv),
        unlit_morphs(scene, &parts, plan.settings),
        idle_extraction(&plan.timeline.clips, plan.settings),
        jumps(plan.timeline.clips.iter()),
        loop_seams(
            plan.timeline
                .clips
                .iter()
                .filter(|planned| planned.clip.looping)
                .map(|planned| (&planned.clip, planned.seam)),
            plan.settings.search.loop_seam.metres(plan.size()),
        ),
        idle_excludes(&plan.parts.idle_excludes),
    ];
    own.into_iter().flatten().chain(plan.parts.findings.iter().chain(&scene.notes).cloned()).collect()
}

fn node_names(scene: &Scene, parts: &[&Part]) -> String {
    let nodes: BTreeSet<usize> = parts.iter().map(|part| part.node).collect();
    list(&nodes.into_iter().map(|node| scene.node_label(node)).collect::<Vec<_>>())
}

pub fn repaired_weights(scene: &Scene, parts: &[&Part]) -> Option<Finding> {
    let mut seen = HashSet::new();
    let repairs = |part: &Part| [part.geometry.influences.rescaled, part.geometry.influences.unweighted];
    let mut repaired = parts.to_vec();
    repaired.retain(|part| part.skin.is_some() && repairs(part) != [0, 0] && seen.insert(Arc::as_ptr(&part.geometry)));
    let counts = [0, 1].map(|kind| repaired.iter().map(|part| repairs(part)[kind]).sum::<usize>());
    let kinds = [
        "had weights that do not sum to 1, which were divided by their sum",
        "had no weight, and follow their first joint",
    ];
    let said = counts
        .iter()
        .zip(kinds)
        .filter(|(count, _)| **count > 0)
        .map(|(count, kind)| format!("{count} of the vertices {kind}"));
    let message = format!("in {}, {}", node_names(scene, &repaired), said.collect::<Vec<_>>().join("; "));
    let fix =
        "normalize the skin weights and export again; an engine's own skinning may treat these vertices differently";
    (!repaired.is_empty()).then(|| Finding::new(Rule::Weights, counts.iter().sum(), message, fix))
}

fn displaced_uv_sets(scene: &Scene, parts: &[&Part], index_set: usize) -> Option<Finding> {
    let materials: BTreeSet<usize> = parts.iter().filter_map(|part| part.material).collect();
    let last_sets = materials.into_iter().filter_map(|material| scene.appearance.last_uv_set(material));
    let displaced: Vec<usize> = last_sets.filter(|&set| set >= index_set).collect();
    let free = displaced.iter().max()? + 1;
    let message = format!(
        "the index UV takes TEXCOORD_{index_set}, so the UVs that {} of the materials read there or above moved up, as far as \
         TEXCOORD_{free}; some engines load only two sets",
        displaced.len()
    );
    let fix = format!("check those materials in the engine, or bake with --index-uv {free} if it loads that many sets");
    Some(Finding::new(Rule::UvSetDisplaced, displaced.len(), message, fix))
}

fn unlit_morphs(scene: &Scene, parts: &[&Part], settings: &Settings) -> Option<Finding> {
    let mut unlit = parts.to_vec();
    unlit.retain(|Part { geometry, .. }| {
        let deltas = geometry.morphs.items();
        !deltas.is_empty()
            && !geometry.vertices.normals.is_empty()
            && deltas.iter().all(|delta| delta.normal == [0.0; 3])
    });
    (!unlit.is_empty() && settings.mesh.hard_edge_degrees.is_none() && settings.textures.normals != Normals::None).then(
        || {
            let message = format!(
                "the morph targets of {} have no normal deltas, so lighting does not follow them",
                node_names(scene, &unlit)
            );
            Finding::new(
                Rule::MorphNormals,
                unlit.len(),
                message,
                "bake with --hard-edge-angle 60, or export morph normals",
            )
        },
    )
}

fn idle_excludes(patterns: &[String]) -> Option<Finding> {
    (!patterns.is_empty()).then(|| {
        let message = format!("--exclude {} matches no mesh node", list(patterns));
        Finding::new(Rule::UnmatchedPattern, patterns.len(), message, "`vatforge inspect` lists the mesh nodes' names")
    })
}

pub fn half_uvs(manifest: &Manifest, mesh: &StaticMesh) -> Option<Finding> {
    let layout = &manifest.layout;
    let misses = half_uv::count_misses(layout, mesh.uvs(manifest.mesh.index_uv));
    let block = format!("{} x {} texels", layout.columns, layout.rows_per_frame);
    if misses == 0 {
        let message = format!(
            "the {} points are safe with half-float UVs: a frame is wrapped into {block}, where every index UV stays on its \
             texel whether it is rounded or truncated",
            layout.points
        );
        let note = Finding::new(Rule::UvHalfPrecision, 0, message, "nothing to do");
        return (layout.points > HALF_UV_NOTE_POINTS).then_some(note.with_severity(Severity::Note));
    }
    let message = format!(
        "{misses} vertices fetch a wrong texel if the engine stores UVs as half floats, because a frame is {block}"
    );
    let other_cure = half_uv::safe_columns(layout.points)
        .map_or("split the model, since no --columns is safe for this many points".into(), |columns| {
            format!("bake with --columns {columns}")
        });
    Some(Finding::new(
        Rule::UvHalfPrecision,
        misses,
        message,
        format!("turn on full-precision UVs in the engine, or {other_cure}"),
    ))
}

/// It is only a warning when the user chose what is to blame, and stated no limit.
pub(crate) fn position_error(plan: &Plan<'_>, encoded: &dyn Encoded, error: f64) -> Option<Finding> {
    let limit = plan.error_limit();
    let blame = (error > limit).then(|| encoded.blame(plan))?;
    let message = format!(
        "{} puts a vertex {:.3} mm from the source, over the limit of {:.3} mm",
        blame.culprit,
        error * 1e3,
        limit * 1e3
    );
    let finding =
        Finding::new(Rule::PositionError, 1, message, format!("{}, or allow it with --max-error", blame.cure));
    let is_expected = blame.was_asked_for && !plan.settings.search.is_error_stated;
    Some(if is_expected { finding.with_severity(Severity::Warning) } else { finding })
}

/// Says so when root motion was asked for and there is none.
fn idle_extraction(clips: &[PlannedClip], settings: &Settings) -> Option<Finding> {
    let travels = |planned: &PlannedClip| {
        planned.to_manifest().track.iter().any(|[x, z, yaw]| x.abs().max(z.abs()) > 1e-3 || yaw.abs() > 1e-2)
    };
    (settings.clips.extracts_root_motion && !clips.iter().any(travels)).then(|| {
        let fix = "if they should, export them with root motion, or name the node that travels with --root-joint";
        Finding::new(Rule::NoRootMotion, clips.len(), "no clip travels or turns, so nothing was extracted", fix)
    })
}

/// Reports normals or tangents that the stored frames turn too far, as a check would.
pub(crate) fn turned_directions(plan: &Plan<'_>, encoded: &dyn Encoded, worst: Deviation) -> Vec<Finding> {
    let search = &plan.settings.search;
    let limit = search.normal_limit();
    let baked = plan.model.settings;
    let turns = [("normal", baked.normals, worst.normal_degrees), ("tangent", baked.tangents, worst.tangent_degrees)];
    let report = |(noun, _, degrees): (&str, bool, f32)| {
        let message = format!("a {noun} is {degrees:.2} degrees from the source's; the limit is {limit}");
        let cure = match limit < octahedral::WORST_DEGREES.into() {
            true => "bake with --mode auto and no --position-format",
            false => "bake with --mode soft and --normals texture",
        };
        let fix = format!("{cure}, or allow it with --limit normal-error=DEGREES");
        let finding = Finding::new(Rule::NormalError, 1, message, fix);
        let was_asked_for = encoded.has_excused_normals() && search.normal_degrees.is_none();
        if was_asked_for { finding.with_severity(Severity::Note) } else { finding }
    };
    turns.into_iter().filter(|&(_, is_baked, degrees)| is_baked && f64::from(degrees) > limit).map(report).collect()
}

/// Says what another mode would save, for textures that take this many bytes.
pub fn smaller_mode(plan: &Plan<'_>, gpu_bytes: u64) -> Option<Finding> {
    let (mode, bytes) = (gpu_bytes > LARGE_BYTES).then(|| encoding::smaller_mode(plan))??;
    let [now, then] = [gpu_bytes, bytes].map(|bytes| ByteSize::from(bytes).rounded());
    let message = format!(
        "the textures take {now}; in {mode} mode they would take about {then}, {} times less",
        gpu_bytes / bytes.max(1)
    );
    (bytes < gpu_bytes / 2)
        .then(|| Finding::new(Rule::SmallerMode, 1, message, format!("bake with --mode auto or --mode {mode}")))
}

/// Warns of a model whose size suggests that its numbers are centimetres. A cache's may as well be millimetres.
pub fn units(plan: &Plan<'_>, is_cache: bool) -> Option<Finding> {
    let longest = plan.rest_bounds().extent().into_iter().fold(0.0, f32::max);
    let is_skinned = plan.baked_parts().any(|part| part.skin.is_some());
    too_large_for_metres(longest, is_skinned, is_cache)
}

/// The same for anything whose longest side is known.
pub fn too_large_for_metres(longest: f32, is_skinned: bool, is_cache: bool) -> Option<Finding> {
    let message = format!("the model is {longest:.1} m across, which suggests that it is in centimetres");
    let (if_centimetres, if_millimetres) = (longest / 100.0, longest / 1000.0);
    let (message, fix) = if is_cache {
        let fix = format!(
            "if it was read in metres, --cache-unit 1cm makes it {if_centimetres:.2} m, \
             and --cache-unit 1mm makes it {if_millimetres:.2} m"
        );
        (message + " or millimetres", fix)
    } else {
        (message, format!("bake with --scale 0.01 to make it {if_centimetres:.2} m, or export it in metres"))
    };
    (longest > if is_skinned { LONGEST_CREATURE } else { LONGEST_OBJECT })
        .then(|| Finding::new(Rule::Units, 1, message, fix))
}
