//! Fills in an [`Asset`] from a package.

use std::cmp::Reverse;
use std::path::Path;

use vatforge_bake::{Bake, Proof, Timeline};
use vatforge_check::Accuracy;
use vatforge_core::Finding;
use vatforge_package::manifest::{Clip, Lod, Mode, Texture};
use vatforge_package::{Layout, Manifest, StaticMesh};

use super::asset::{Asset, ClipInfo, LodInfo, Metrics, TextureInfo};
use super::parts::{switchable_parts, untinted_nodes};

impl Asset {
    pub(crate) fn new(path: &Path) -> Self {
        Self { path: path.display().to_string(), ..Self::default() }
    }

    /// The first of a bake's packages, holding the others.
    pub(crate) fn of_cast(mut packages: Vec<Self>) -> Self {
        let lead = packages.remove(0);
        Self { cast: packages, ..lead }
    }

    /// Everything that can be said without reading a texture or the source.
    pub(crate) fn of_package(path: &Path, manifest: &Manifest, mesh: Option<&StaticMesh>) -> Self {
        let texture = |(texture, layout): (&Texture, Layout)| TextureInfo {
            files: texture.files.clone(),
            format: texture.format.to_string(),
            width: layout.width,
            height: layout.height,
        };
        let metrics = Metrics {
            gpu_bytes: Some(manifest.gpu_bytes()),
            vertices: mesh.map(StaticMesh::vertex_count),
            triangles: mesh.map(StaticMesh::triangle_count),
            points: manifest.basis.is_none().then_some(manifest.position_layout().points as usize),
            joints: manifest.bones.as_ref().map(|bones| bones.joints as usize),
            fetches_per_vertex: Some(manifest.fetches_per_vertex()),
            frames: Some(manifest.frame_count.into()),
            ..Metrics::default()
        };
        let clips = manifest.clips.iter().map(ClipInfo::new).collect();
        let lod = |Lod { file, triangles, error, distance, influences }| LodInfo {
            file,
            triangles,
            error,
            distance,
            influences,
        };
        let lods = manifest.levels.lods.iter().cloned().map(lod).collect();
        Self {
            mode: Some(manifest.mode.into()),
            metrics,
            textures: manifest.textures().map(texture).collect(),
            clips,
            lods,
            switchable_parts: switchable_parts(manifest, mesh),
            untinted: untinted_nodes(manifest),
            ..Self::new(path)
        }
    }

    /// Adds what only the bake knows of a package that it has decided on.
    pub(crate) fn of_bake(path: &Path, bake: &Bake<'_>, manifest: &Manifest, proof: Proof) -> Self {
        let plan = bake.plan();
        let mut asset = Self::of_package(path, manifest, Some(&bake.mesh));
        asset.metrics.splits = (manifest.mode == Mode::Soft).then(|| plan.model.split_count());
        asset.metrics.size = Some(plan.size());
        asset.metrics.error_limit = Some(plan.error_limit());
        asset.metrics.error_limit_between_frames = Some(plan.between_limit());
        asset.metrics.dimensions = Some(plan.rest_bounds().extent().map(f64::from));
        asset.metrics.max_error = Some(proof.stored.position.into());
        asset.metrics.max_error_between_frames = Some(proof.in_play.metres);
        asset.worst_between_frames = Some(proof.in_play.place);
        asset.trade_offs = bake.trade_offs().to_vec();
        asset.parts = plan.parts.nodes.clone();
        asset.add_findings(proof.findings);
        asset.describe_retargeting(plan.model.scene, &manifest.clips);
        asset
    }

    pub(crate) fn set_accuracy(&mut self, accuracy: Accuracy) {
        self.metrics.size = accuracy.size;
        self.metrics.error_limit = accuracy.error_limit;
        self.metrics.error_limit_between_frames = accuracy.error_limit_between_frames;
        self.metrics.max_error = accuracy.max_error;
        self.metrics.p99_error = accuracy.p99_error;
        self.metrics.rms_error = accuracy.rms_error;
        self.metrics.max_error_between_frames = accuracy.max_error_between_frames;
        self.metrics.max_normal_degrees = accuracy.max_normal_degrees;
        self.metrics.max_tangent_degrees = accuracy.max_tangent_degrees;
        self.worst = accuracy.worst;
        self.worst_between_frames = accuracy.worst_between_frames;
    }

    pub(crate) fn add_findings(&mut self, findings: impl IntoIterator<Item = Finding>) {
        self.findings.extend(findings);
        self.findings.sort_by_key(|finding| Reverse(finding.severity));
    }
}

impl ClipInfo {
    /// Describes clips that were never posed, so that only what was said about their loops is known.
    pub(crate) fn unsurveyed(timeline: &Timeline) -> Vec<Self> {
        timeline.clips.iter().map(|planned| Self { looping: planned.forced_loop, ..Self::new(&planned.clip) }).collect()
    }

    pub(crate) fn new(clip: &Clip) -> Self {
        Self {
            name: clip.name.clone(),
            duration: clip.duration,
            frames: clip.frame_count,
            fps: (clip.duration > 0.0).then(|| (1e3 * f64::from(clip.frame_count - 1) / clip.duration).round() / 1e3),
            looping: Some(clip.looping),
            speed: clip.speed,
        }
    }
}
