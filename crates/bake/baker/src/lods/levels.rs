//! Simplifies the mesh to each share, and says from how far away each level is drawn.

use glam::Vec3;
use vatforge_core::{Finding, Result, Rule};
use vatforge_deform::{Deformer, Detail};
use vatforge_lod::{Simplifier, Sketch, SurfaceDistance, Triangle};
use vatforge_package::StaticMesh;
use vatforge_package::manifest::{Levels, Lod, ShadowMesh};

use super::joined::Joined;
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
}

impl Lods {
    /// With LODs, the full mesh's triangles are put in cache order too.
    pub fn new(plan: &Plan<'_>, full: &mut StaticMesh) -> Result<Self> {
        let settings = &plan.settings.lods;
        let size = plan.size();
        let mut lods = Self::default();
        if !settings.shares.is_empty() || settings.has_shadow_mesh {
            lods.add_meshes(plan, full)?;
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

    fn add_meshes(&mut self, plan: &Plan<'_>, full: &mut StaticMesh) -> Result<()> {
        let (model, shares) = (&plan.model, &plan.settings.lods.shares);
        let joined = Joined::new(model, full, plan.settings.mesh.index_uv);
        let rest = model.rest(0..model.point_count());
        let rest: Vec<Vec3> = (0..model.point_count()).map(|point| rest.position(point)).collect();
        let mut sketch = Sketch::new(rest.len());
        for_each_frame(plan, |positions| sketch.add_frame(positions, &rest))?;
        let simplifier = Simplifier::new(&joined.vertices, &joined.triangles, &rest, &sketch);

        let target = |level: usize| (shares[level] * joined.triangles.len() as f64).round().max(1.0);
        let simplify = |(): &mut (), level: usize| best_candidate(plan, &joined, &simplifier, target(level));
        let mut missed = Vec::new();
        for (level, (triangles, error)) in
            plan.workers.run("simplifying", shares.len(), || (), simplify)?.into_iter().enumerate()
        {
            let file = format!("{}_lod{}.{}", full.name, level + 1, plan.settings.mesh.format);
            if triangles.len() as f64 > SLACK * target(level) {
                missed.push(format!("LOD {} has {} triangles, not {}", level + 1, triangles.len(), target(level)));
            }
            self.levels.lods.push(Lod { file, triangles: triangles.len(), error: error.into(), distance: 0.0 });
            self.meshes.push(joined.level(full, &triangles, &simplifier)?);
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
            full.primitives = joined.level(full, &joined.triangles, &simplifier)?.primitives;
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
    let point = |vertex: u32| joined.vertices[simplifier.corners()[vertex as usize] as usize].point;
    // Each section is measured alone, since another that lies close to it may be hidden.
    let sections = plan.sections.list.len().max(1);
    let by_section = |triangles: &[Triangle]| {
        let mut lists = vec![Vec::new(); sections];
        for triangle in triangles {
            lists[joined.vertices[triangle[0] as usize].section as usize].push(triangle.map(point));
        }
        lists
    };
    let [seamed, free] = simplifier.candidates(target as usize)?;
    let distinct = if seamed == free { vec![&seamed] } else { vec![&seamed, &free] };
    let surfaces = distinct.iter().flat_map(|kept| by_section(&joined.triangles).into_iter().zip(by_section(kept)));
    let mut gauges: Vec<_> = surfaces.map(|(full, kept)| SurfaceDistance::new(full, kept)).collect();
    for_each_frame(plan, |positions| gauges.iter_mut().for_each(|gauge| gauge.add_pose(positions)))?;
    let worst = |own: &[SurfaceDistance]| own.iter().map(SurfaceDistance::worst).fold(0.0, f32::max);
    let seamed_error = worst(&gauges[..sections]);
    let free_error = worst(&gauges[gauges.len() - sections..]);
    let is_small_enough = seamed.len() as f64 <= SLACK * target.max(free.len() as f64);
    Ok(if is_small_enough && seamed_error <= SEAM_WORTH * free_error {
        (seamed, seamed_error)
    } else {
        (free, free_error)
    })
}

fn for_each_frame(plan: &Plan<'_>, mut visit: impl FnMut(&[Vec3])) -> Result<()> {
    let (mut deformer, mut positions) = (Deformer::new(&plan.model, Detail::Positions), Vec::new());
    for (done, planned) in plan.timeline.clips.iter().enumerate() {
        for k in 0..planned.clip.stored_frames() {
            plan.workers.tell("measuring LODs", done, plan.timeline.clips.len())?;
            deformer.set_pose(&planned.frame_pose(plan.model.scene, k))?;
            positions.clear();
            for points in plan.spans() {
                let span = deformer.span(points.clone());
                positions.extend((0..points.len()).map(|index| span.position(index)));
            }
            visit(&positions);
        }
    }
    Ok(())
}
