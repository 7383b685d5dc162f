//! Fills in an [`Asset`] from a package.

use std::cmp::Reverse;
use std::path::Path;

use vatforge_package::manifest::{Clip, Lod, Texture};
use vatforge_package::{Layout, Manifest, StaticMesh};

use super::{Asset, ClipInfo, Finding, LodInfo, Metrics, TextureInfo};

impl Asset {
    pub(crate) fn new(path: &Path) -> Self {
        Self { path: path.display().to_string(), ..Self::default() }
    }

    /// Everything that can be said without reading a texture or the source.
    pub(crate) fn of_package(path: &Path, manifest: &Manifest, mesh: Option<&StaticMesh>) -> Self {
        let texture = |(texture, layout): (&Texture, &Layout)| TextureInfo {
            files: texture.files.clone(),
            format: texture.format.to_string(),
            width: layout.width,
            height: layout.height,
        };
        let metrics = Metrics {
            gpu_bytes: Some(manifest.gpu_bytes()),
            vertices: mesh.map(StaticMesh::vertex_count),
            triangles: mesh.map(StaticMesh::triangle_count),
            points: Some(manifest.bones.as_ref().map_or(manifest.layout, |bones| bones.layout).points as usize),
            joints: manifest.bones.as_ref().map(|bones| bones.joints as usize),
            fetches_per_vertex: Some(manifest.fetches_per_vertex()),
            frames: Some(manifest.frame_count.into()),
            ..Metrics::default()
        };
        let clips = manifest.clips.iter().map(ClipInfo::new).collect();
        let lod = |Lod { file, triangles, error, distance }| LodInfo { file, triangles, error, distance };
        let lods = manifest.levels.lods.iter().cloned().map(lod).collect();
        Self {
            mode: Some(manifest.mode.into()),
            metrics,
            textures: manifest.textures().map(texture).collect(),
            clips,
            lods,
            ..Self::new(path)
        }
    }

    pub(crate) fn add_findings(&mut self, findings: impl IntoIterator<Item = Finding>) {
        self.findings.extend(findings);
        self.findings.sort_by_key(|finding| Reverse(finding.severity));
    }
}

impl ClipInfo {
    pub(crate) fn new(clip: &Clip) -> Self {
        Self {
            name: clip.name.clone(),
            duration: clip.duration,
            frames: clip.frame_count,
            looping: Some(clip.looping),
            speed: clip.speed,
        }
    }
}
