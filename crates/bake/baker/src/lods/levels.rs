//! Simplifies the mesh to each share, and says from how far away each level is drawn.

use std::collections::HashMap;

use glam::Vec3;
use vatforge_core::{Finding, Result, Rule};
use vatforge_lod::{Simplifier, Sketch, Triangle};
use vatforge_package::StaticMesh;
use vatforge_package::manifest::{Levels, Lod, ShadowMesh};

use super::gauge::{Gauge, for_each_frame};
use super::influences::{Level, Lightened};
use super::joined::Joined;
use crate::encoding::Encoded;
use crate::plan::Plan;

/// An instance is culled when its whole size is this many pixels.
const CULL_PIXELS: f64 = 4.0;
/// How many more triangles than were asked for still count as reaching the share.
const SLACK: f64 = 1.1;
/// Sliding across UV seams distorts textures, so it must cut the error by this factor to be worth it.
const SEAM_WORTH: f32 = 1.5;

#[derive(Debug, Default)]
pub(crate) struct Lods {
    pub levels: Levels,
    /// The LODs, then the shadow mesh.
    pub meshes: Vec<StaticMesh>,
    pub finding: Option<Finding>,
    /// How far a LOD that follows fewer joints may reach outside the box around the full mesh.
    pub overhang: f32,
}

impl Lods {
    /// With LODs, the full mesh's triangles are put in cache order too.
    pub fn new(plan: &Plan<'_>, encoded: &dyn Encoded, full: &mut StaticMesh) -> Result<Self> {
        let settings = &plan.settings.lods;
        let size = plan.size();
        let mut lods = Self::default();
        if !settings.shares.is_empty() || settings.has_shadow_mesh {
            lods.add_meshes(plan, encoded, full)?;
        }
        let view = settings.view;
        let mut farthest = 0f64;
        for lod in &mut lods.levels.lods {
            farthest = farthest.max(view.one_pixel_distance(lod.error));
            lod.distance = farthest;
        }
        let vanishing =
            (!settings.shares.is_empty()).then(|| view.one_pixel_distance(size / CULL_PIXELS).max(farthest));
        lods.levels.cull_distance = settings.cull_distance.map(|length| length.metres(size)).or(vanishing);
        lods.levels.lod_view = lods.levels.cull_distance.map(|_| view);
        Ok(lods)
    }

    fn add_meshes(&mut self, plan: &Plan<'_>, encoded: &dyn Encoded, full: &mut StaticMesh) -> Result<()> {
        let (model, shares) = (&plan.model, &plan.settings.lods.shares);
        let joined = Joined::new(model, full, plan.settings.mesh.index_uv);
        let rest = model.rest(0..model.point_count());
        let rest: Vec<Vec3> = (0..model.point_count()).map(|point| rest.position(point)).collect();
        let mut sketch = Sketch::new(rest.len());
        for_each_frame(plan, |_, _, positions| sketch.add_frame(positions, &rest))?;
        let simplifier = Simplifier::new(&joined.vertices, &joined.triangles, &rest, &sketch);

        let target = |level: usize| (shares[level] * joined.triangles.len() as f64).round().max(1.0);
        let simplify = |(): &mut (), level: usize| {
            let (triangles, error) = best_candidate(plan, &joined, &simplifier, target(level))?;
            let (shape, corners) = (encoded.shape(plan), simplifier.corners());
            let lightened = match encoded.lightening() {
                Some(lightening) => {
                    Level { plan, lightening, shape, joined: &joined, corners, triangles: &triangles }.lighten(error)?
                }
                None => Lightened { error, ..Lightened::default() },
            };
            Ok((triangles, lightened))
        };
        let mut missed = Vec::new();
        for (level, (triangles, Lightened { index_uvs, influences, error, overhang })) in
            plan.workers.run("simplifying", shares.len(), || (), simplify)?.into_iter().enumerate()
        {
            let file = format!("{}_lod{}.{}", full.name, level + 1, plan.settings.mesh.format);
            if triangles.len() as f64 > SLACK * target(level) {
                missed.push(format!("LOD {} has {} triangles, not {}", level + 1, triangles.len(), target(level)));
            }
            self.levels.lods.push(Lod {
                file,
                triangles: triangles.len(),
                error: error.into(),
                distance: 0.0,
                influences,
            });
            self.overhang = self.overhang.max(overhang);
            self.meshes.push(joined.level(full, &triangles, &simplifier, &index_uvs)?);
        }
        self.finding = (!missed.is_empty()).then(|| {
            let fix = "merge materials and weld loose faces in the source, or ask for a larger share";
            Finding::new(Rule::LodShare, missed.len(), missed.join("; "), fix)
        });
        if plan.settings.lods.has_shadow_mesh {
            let file = format!("{}_shadow.{}", full.name, plan.settings.mesh.format);
            let mesh = joined.shadow(full, simplifier.corners())?;
            self.levels.shadow_mesh = Some(ShadowMesh { file, triangles: mesh.triangle_count() });
            self.meshes.push(mesh);
        }
        if !shares.is_empty() {
            full.primitives = joined.level(full, &joined.triangles, &simplifier, &HashMap::new())?.primitives;
        }
        Ok(())
    }
}

/// The triangles, and their error in motion.
fn best_candidate(
    plan: &Plan<'_>,
    joined: &Joined,
    simplifier: &Simplifier<'_>,
    target: f64,
) -> Result<(Vec<Triangle>, f32)> {
    let [seamed, free] = simplifier.candidates(target as usize)?;
    let distinct = if seamed == free { vec![&seamed] } else { vec![&seamed, &free] };
    let gauge = |kept: &Vec<Triangle>| Gauge::new(plan, joined, simplifier.corners(), kept, &|point| point);
    let mut gauges: Vec<Gauge> = distinct.into_iter().map(gauge).collect();
    for_each_frame(plan, |_, _, positions| gauges.iter_mut().for_each(|gauge| gauge.add_pose(positions)))?;
    let (seamed_error, free_error) = (gauges[0].worst(), gauges[gauges.len() - 1].worst());
    let is_small_enough = seamed.len() as f64 <= SLACK * target.max(free.len() as f64);
    Ok(if is_small_enough && seamed_error <= SEAM_WORTH * free_error {
        (seamed, seamed_error)
    } else {
        (free, free_error)
    })
}
