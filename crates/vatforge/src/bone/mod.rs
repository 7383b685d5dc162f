//! The bone bake: a transform for each joint and frame, which the shader skins the mesh with.

mod influences;
mod motion;
mod obstacles;
mod polar;
mod skeleton;
mod table;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use glam::Vec3;
use vatforge_core::{Rule, Staging};
use vatforge_deform::{Deformer, Detail, Deviation, Skinning, Span};
use vatforge_package::manifest::{Bones, Texture};
use vatforge_package::texture::{Format, TextureSpec, TextureWriter};
use vatforge_package::{JointPose, Layout, LayoutLimits};

pub(crate) use self::motion::{Motion, palettes};
pub(crate) use self::skeleton::Skeleton;
use self::table::JointTable;
use crate::plan::{Plan, PlannedClip};
use crate::{Error, Finding, Result};

const JOINTS: &str = "joints";
const INFLUENCES: &str = "influences";

/// What a bone bake will store.
#[derive(Debug)]
pub(crate) struct BonePlan {
    pub motion: Arc<Motion>,
    pub format: Format,
    /// Of the influence texture.
    pub layout: Layout,
    /// Without file names.
    pub bones: Bones,
    table: JointTable,
}

/// `--columns` is for the index UV, which does not address this texture.
fn joint_limits(plan: &Plan<'_>) -> LayoutLimits {
    LayoutLimits { columns: None, ..plan.options.layout_limits() }
}

fn joint_layout(plan: &Plan<'_>, texels_per_joint: u32) -> Result<Layout> {
    plan.layout_within(joint_limits(plan), plan.model.rig.joints.len() * texels_per_joint as usize, 1)
}

fn influence_layout(plan: &Plan<'_>, skeleton: &Skeleton) -> Result<Layout> {
    let (lists, slots) = (skeleton.influences.lists.len(), skeleton.influences.longest);
    plan.options.layout_limits().fit(lists as u32, slots as u64).ok_or_else(|| {
        let cause = format!("{lists} different lists of up to {slots} influences do not fit one texture");
        Error::options(cause, "use a larger --max-size, other --columns or fewer --influences")
    })
}

impl BonePlan {
    /// Leaves each clip with the range that its texels are shares of, and with bounds that hold between frames.
    pub fn new(plan: &mut Plan<'_>, motion: Arc<Motion>, format: Format) -> Result<Self> {
        let skeleton = &motion.skeleton;
        let (joints, layout) = (joint_layout(plan, motion.texels_per_joint)?, influence_layout(plan, skeleton)?);
        let table = JointTable::new(plan, &motion, format)?;
        let swings = plan.for_each_clip("bounding", |planned| motion.swing(planned))?;
        for (planned, swing) in plan.timeline.clips.iter_mut().zip(swings) {
            planned.clip.bounds = planned.clip.bounds.grown(swing);
        }
        let bones = Bones {
            joints: skeleton.pivots.len() as u32,
            texels_per_joint: motion.texels_per_joint,
            influences: skeleton.influences.longest as u32,
            max_stretch: motion.max_stretch,
            pivot_range: table.pivot_range,
            layout: joints,
            influence_texture: Texture { files: Vec::new(), format: Format::Png8 },
        };
        Ok(Self { motion, format, layout, bones, table })
    }

    /// What the two textures would take on a GPU with this many frames, if they fit.
    pub fn gpu_bytes(plan: &Plan<'_>, motion: &Motion, format: Format, frames: u64) -> Option<u64> {
        let points = motion.skeleton.pivots.len() as u32 * motion.texels_per_joint;
        let joints = joint_limits(plan).fit(points, frames + 1)?.texels() * format.gpu_bytes_per_texel();
        Some(joints + influence_layout(plan, &motion.skeleton).ok()?.texels() * Format::Png8.gpu_bytes_per_texel())
    }

    /// The joints on a clip's `k`th frame, as a shader reads them.
    pub fn frame(&self, planned: &PlannedClip, k: u32) -> impl Iterator<Item = JointPose> {
        self.table.frame(&self.bones, planned, k)
    }

    /// As a shader reads them.
    pub fn pivots(&self) -> &[Vec3] {
        &self.table.pivots
    }

    /// Skins every point on every frame from the rounded texels, and gives the worst. Gives nothing, and stops early,
    /// once a frame is not acceptable.
    pub fn measure(&self, plan: &Plan<'_>, accepts: impl Fn(Deviation) -> bool + Sync) -> Result<Option<Deviation>> {
        let (jobs, missed) = (plan.frame_jobs(|_| true), AtomicBool::new(false));
        let scratch = || (Deformer::new(&plan.model, Detail::Shading), Skinning::default());
        let worst = plan.workers.run("measuring joints", jobs.len(), scratch, |(source, skinning), job| {
            let (planned, mut worst) = (&plan.timeline.clips[jobs[job].0], Deviation::default());
            for k in jobs[job].1.clone().take_while(|_| !missed.load(Relaxed)) {
                skinning.set(self.frame(planned, k).zip(self.pivots()).map(|(pose, &pivot)| pose.matrices(pivot)));
                source.set_palette(&self.motion.palettes[(planned.clip.first_frame + k) as usize])?;
                worst = source.deviation(&self.motion.skeleton.binding, skinning, worst);
                missed.fetch_or(!accepts(worst), Relaxed);
            }
            Ok(worst)
        })?;
        Ok((!missed.into_inner()).then(|| worst.into_iter().fold(Deviation::default(), Deviation::worst)))
    }

    /// The manifest's entries: `position`, and `bones`.
    pub fn textures(&self, name: &str) -> (Texture, Bones) {
        let texture =
            |suffix: &str, format: Format| Texture { files: format.file_names(&format!("{name}_{suffix}")), format };
        (
            texture(JOINTS, self.format),
            Bones { influence_texture: texture(INFLUENCES, Format::Png8), ..self.bones.clone() },
        )
    }

    pub fn shape(&self) -> Span<'_> {
        self.motion.skeleton.binding.shape()
    }

    pub fn index_uv(&self, point: u32) -> [f32; 2] {
        self.layout.index_uv(self.motion.skeleton.influences.list_of[point as usize])
    }

    /// Writes the files that [`Self::textures`] names.
    pub fn write(&self, plan: &Plan<'_>, name: &str, staging: &mut Staging) -> Result<()> {
        let mut write = |suffix: &str, format, layout: &Layout, texel: &dyn Fn(usize, usize) -> [f32; 4]| {
            let (width, height) = (layout.width as usize, layout.height as usize);
            let spec = TextureSpec { format, channels: 4, width, height, compression: plan.options.compression };
            let at = |x, y| {
                layout
                    .owner(x as u32, y as u32)
                    .map_or([0.0; 4], |(point, frame)| texel(point as usize, frame as usize))
            };
            TextureWriter::write_whole(staging, &format!("{name}_{suffix}"), spec, at)
        };
        let (joints, influences) = (&self.bones.layout, &self.motion.skeleton.influences);
        write(JOINTS, self.format, joints, &|point, frame| {
            self.table.texel(frame * joints.points as usize + point).into()
        })?;
        write(INFLUENCES, Format::Png8, &self.layout, &|list, slot| influences.texel(list, slot))?;
        Ok(())
    }

    /// What was given up to make the model skinnable, and what that cost.
    pub fn findings(&self, worst: Deviation) -> Vec<Finding> {
        let influences = &self.motion.skeleton.influences;
        let (kept, most) = (influences.longest, influences.longest_in_source);
        let cut = self.motion.skeleton.has_cut_influences().then(|| {
            let message = format!(
                "{} points have up to {most} influences and keep their strongest {kept}; with that, a vertex is at worst \
                 {:.3} mm from the source",
                influences.cut_points,
                worst.position * 1e3
            );
            let fix = match most {
                ..=Bones::MAX_INFLUENCES => format!("use --influences {} to keep them all", most.next_power_of_two()),
                _ => "use --mode soft to keep them all".into(),
            };
            Finding::new(Rule::InfluencesDropped, influences.cut_points, message, fix)
        });
        let skinned = self.motion.skeleton.skins_face_normals.then(|| {
            let message = format!(
                "normals are skinned instead of following their faces, which turns one by at worst {:.1} degrees",
                worst.normal_degrees
            );
            Finding::new(Rule::SkinnedNormals, 1, message, "use --mode soft for exact flat shading")
        });
        cut.into_iter().chain(skinned).collect()
    }
}
