//! A few vertices as the reference player decodes them, for the self-tests that run in an engine's editor.

use serde::Serialize;
use vatforge_core::{Error, Result, Staging};
use vatforge_package::{Manifest, Primitive, StaticMesh};

use crate::Target;

const VERTICES: usize = 8;

#[derive(Serialize)]
struct Probes {
    /// In metres. It is five times what a GPU's rounding needs.
    tolerance: f32,
    probes: Vec<Probe>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Probe {
    clip: usize,
    time: f32,
    index_uv: [f32; 2],
    rest_position: [f32; 3],
    rest_normal: [f32; 3],
    position: [f32; 3],
    /// Zeros if the package stores no normals.
    normal: [f32; 3],
}

/// Stages `NAME.vatprobe`, if the engine has a self-test. `pose` puts some vertices at a clip's time.
pub fn write_probes(
    engine: Target,
    name: &str,
    manifest: &Manifest,
    mesh: &StaticMesh,
    pose: impl Fn(StaticMesh, usize, f64) -> Result<StaticMesh>,
    staging: &mut Staging,
) -> Result<()> {
    if !matches!(engine, Target::Unity | Target::Unreal) {
        return Ok(());
    }
    let few = spread_over(mesh, manifest.mesh.index_uv);
    let (rest, mut probes) = (&few.primitives[0].vertices, Vec::new());
    let has_normals = manifest.normal.is_some() || manifest.basis.is_some();
    for (clip, quarters) in [(0, 1), (manifest.clips.len() - 1, 3)] {
        let played = &manifest.clips[clip];
        // A moment between two frames reads both, and no rounding moves it onto another pair.
        let time = played.frame_time((played.frame_count - 1) * quarters / 4) + 0.4 * played.frame_time(1);
        let posed = pose(few.clone(), clip, time)?.primitives.swap_remove(0).vertices;
        probes.extend((0..rest.positions.len()).map(|vertex| Probe {
            clip,
            time: time as f32,
            index_uv: rest.uv_sets[manifest.mesh.index_uv][vertex],
            rest_position: rest.positions[vertex],
            rest_normal: rest.normals[vertex],
            position: posed.positions[vertex],
            normal: if has_normals { posed.normals[vertex] } else { [0.0; 3] },
        }));
    }
    let size = manifest.bounds.extent().iter().map(|side| side * side).sum::<f32>().sqrt();
    let reach = manifest.bounds.min.iter().chain(&manifest.bounds.max).fold(0.0, |most: f32, end| most.max(end.abs()));
    let text = serde_json::to_string(&Probes { tolerance: 1e-4 * size + 1e-6 * reach, probes })
        .map_err(|error| Error::write(format!("the self-test cannot be written ({error})"), "bake without --target"))?;
    staging.write(&format!("{name}.vatprobe"), (text + "\n").as_bytes())
}

/// Corners of triangles from the first to the last, since an importer may drop a vertex that no triangle uses.
fn spread_over(mesh: &StaticMesh, index_uv: usize) -> StaticMesh {
    let corners =
        mesh.primitives.iter().flat_map(|own| own.triangles.iter().map(|corners| (&own.vertices, corners[0])));
    let mut few = Primitive::default();
    few.vertices.uv_sets = vec![Vec::new(); index_uv + 1];
    for (all, corner) in corners.step_by((mesh.triangle_count().saturating_sub(1) / (VERTICES - 1)).max(1)) {
        let corner = corner as usize;
        few.vertices.positions.push(all.positions[corner]);
        few.vertices.normals.push(all.normals.get(corner).copied().unwrap_or_default());
        few.vertices.uv_sets[index_uv].push(all.uv_sets[index_uv][corner]);
    }
    StaticMesh { primitives: vec![few], ..StaticMesh::default() }
}
