//! The bake from end to end: read, plan, write the textures, then the mesh, then the manifest.

use std::path::Path;

use vatforge_package::manifest::{self, Box3, Clip, Mode};
use vatforge_package::{Manifest, Package, Staging, StaticMesh};

use crate::lods::Lods;
use crate::mesh::static_mesh;
use crate::plan::Plan;
use crate::soft::{SoftPlan, SoftTextures};
use crate::source::Source;
use crate::{Asset, BakeOptions, Result, findings};

/// Bakes a model into a package in the folder `output`, which is made if need be.
///
/// Findings do not make it fail. When it does fail, it has written nothing, and an earlier package there is whole.
pub fn bake(source: impl AsRef<Path>, output: impl AsRef<Path>, options: &BakeOptions) -> Result<Asset> {
    options.validate()?;
    let source = Source::load(source.as_ref(), options)?;
    bake_source(&source, output.as_ref(), options).map_err(|error| error.in_file(&source.path))
}

pub(crate) fn bake_source(source: &Source, output: &Path, options: &BakeOptions) -> Result<Asset> {
    let mut plan = Plan::new(&source.scene, options)?;
    let mut draft = Draft::new(source, &mut plan)?;
    let manifest_name = format!("{}{}", draft.name, manifest::SUFFIX);
    let path = output.join(&manifest_name);

    let lods = Lods::new(&plan, &mut draft.mesh, draft.soft.survey.size)?;
    draft.manifest.levels = lods.levels;

    let mut staging = Staging::new(output, &source.inputs);
    for (file, mesh) in draft.manifest.mesh_files().zip([&draft.mesh].into_iter().chain(&lods.meshes)) {
        staging.write(file, &mesh.to_glb()?)?;
    }
    let errors = draft.soft.write(&plan, &draft.name, &mut staging)?;
    widen_bounds(&mut draft.manifest, errors.position);
    if let Some(target) = options.target {
        vatforge_targets::write_files(target.engine(), &draft.name, &draft.manifest, &mut staging)?;
    }
    draft.manifest.hashes = staging.hashes().clone();
    staging.write(&manifest_name, &manifest::to_readable_json(&draft.manifest))?;

    let mut asset = draft.describe(&path, &plan);
    let (error, settings) = (f64::from(errors.position), plan.model.settings);
    asset.metrics.file_bytes = Some(staging.bytes());
    asset.metrics.max_error = Some(error);
    asset.metrics.max_normal_degrees = settings.normals.then(|| errors.normal_degrees());
    asset.metrics.max_tangent_degrees = settings.tangents.then(|| errors.tangent_degrees());
    asset.add_findings(lods.finding);
    asset.add_findings(findings::position_error(&draft.manifest, error, draft.soft.survey.error_limit, options));

    let earlier = Package::open(&path).map(|earlier| earlier.manifest.hashes).unwrap_or_default();
    staging.commit_replacing(&earlier)?;
    Ok(asset)
}

/// A package that is decided but not yet written.
pub(crate) struct Draft {
    name: String,
    soft: SoftPlan,
    mesh: StaticMesh,
    /// Without hashes, and with bounds that do not yet allow for rounding.
    manifest: Manifest,
}

impl Draft {
    pub fn new(source: &Source, plan: &mut Plan<'_>) -> Result<Self> {
        let options = plan.options;
        let name = options.package_name(&source.stem());
        let soft = SoftPlan::new(plan)?;
        let SoftTextures { position, normal, tangent } = soft.textures(plan, &name);
        let clips: Vec<Clip> = plan.timeline.clips.iter().map(|planned| planned.clip.clone()).collect();
        let is_packed = normal == Some(manifest::Normals::PositionAlpha);
        let manifest = Manifest {
            format: manifest::FORMAT.into(),
            version: manifest::VERSION,
            requires: is_packed.then(|| manifest::PACKED_NORMALS.into()).into_iter().collect(),
            mode: Mode::Soft,
            fps: options.fps,
            frame_count: plan.timeline.frame_count() as u32,
            mesh: manifest::Mesh { file: format!("{name}_mesh.glb"), index_uv: options.index_uv },
            layout: soft.layout,
            bounds: clips.iter().fold(Box3::EMPTY, |all, clip| all.union(clip.bounds)),
            position,
            normal,
            tangent,
            clips,
            levels: Default::default(),
            sources: source.for_manifest(),
            hashes: Default::default(),
            settings: options.to_settings(soft.survey.error_limit),
        };
        let mesh = static_mesh(&plan.model, &name, options.index_uv, |point| soft.layout.index_uv(point));
        Ok(Self { name, soft, mesh, manifest })
    }

    pub fn describe(&self, path: &Path, plan: &Plan<'_>) -> Asset {
        let mut asset = Asset::of_package(path, &self.manifest, Some(&self.mesh));
        asset.metrics.splits = Some(plan.model.split_count());
        asset.metrics.size = Some(self.soft.survey.size);
        asset.metrics.error_limit = Some(self.soft.survey.error_limit);
        asset.parts = plan.parts.nodes.clone();
        asset.add_findings(findings::half_uvs(&self.manifest, &self.mesh).into_iter().chain(findings::of_plan(plan)));
        asset
    }
}

/// Makes the bounds hold every decoded position, also where a GPU rounds differently.
fn widen_bounds(manifest: &mut Manifest, error: f32) {
    let farthest =
        |corners: Box3| corners.min.into_iter().chain(corners.max).fold(0.0, |most: f32, end| most.max(end.abs()));
    for clip in &mut manifest.clips {
        clip.bounds = clip.bounds.grown(error + 4.0 * f32::EPSILON * (farthest(clip.bounds) + farthest(clip.range)));
        manifest.bounds = manifest.bounds.union(clip.bounds);
    }
}
