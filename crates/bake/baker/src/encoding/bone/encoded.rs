//! How bone mode measures and writes itself, once its format and frames are chosen.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use glam::{Affine3A, DVec3, Mat3, Vec3};
use vatforge_core::{Error, Finding, Result, Rule, Staging, excerpt};
use vatforge_deform::{Deformer, Detail, Deviation, Joint, Palette, Skinning, Span};
use vatforge_package::Layout;
use vatforge_package::manifest::{Bones, Mode, Texture};
use vatforge_package::play::{FrameStream, Holds};
use vatforge_package::texture::Format;

use super::joint_frames::{JointFrames, palettes};
use super::layouts::{influence_layout, joint_layout};
use super::replay::JointReplay;
use super::skin::{Skin, skinned};
use super::table::JointTable;
use crate::clips::PlannedClip;
use crate::encoding::contract::{Blame, Encoded, FrameErrors, Replay, Shareable, Storage, Tolerance};
use crate::encoding::texel_table::TexelTable;
use crate::encoding::{FULL_TIER, Lightening, Shifts, TIERS};
use crate::plan::Plan;

const JOINTS: &str = "joints";
const INFLUENCES: &str = "influences";

pub(super) struct EncodedJoints {
    frames: Arc<JointFrames>,
    table: Arc<JointTable>,
    /// For each clip, how far a point may swing outside the bounds of its frames.
    swings: Vec<f32>,
    format: Format,
    influence_layout: Layout,
    /// The manifest's entry, without file names.
    bones: Bones,
    member: Option<Member>,
}

/// A mesh that plays the joints of a whole cast.
struct Member {
    /// The stem of the joint texture's name.
    cast: String,
    skin: Skin,
    /// Its source on each frame of the texture.
    palettes: Vec<Palette>,
}

impl EncodedJoints {
    /// Leaves each clip with the range that its texels are shares of, and with bounds that hold between frames.
    pub fn new(plan: &mut Plan<'_>, frames: Arc<JointFrames>, format: Format) -> Result<Self> {
        let skeleton = &frames.skeleton;
        let texels_per_joint = frames.codec(format).texels_per_joint();
        let layout = joint_layout(plan, skeleton.pivots.len(), texels_per_joint)?;
        let influence_layout = influence_layout(plan, &skeleton.skin.influences)?;
        let table = Arc::new(JointTable::new(plan, &frames, format)?);
        let swings = plan.for_each_clip("bounding", |planned| frames.swing(planned))?;
        grow_bounds(plan, &swings);
        let bones = Bones {
            joints: skeleton.pivots.len() as u32,
            texels_per_joint,
            influences: skeleton.skin.influences.longest as u32,
            max_stretch: frames.max_stretch,
            pivot_range: table.pivot_range,
            layout,
            influence_texture: Texture { files: Vec::new(), format: Format::Png8 },
        };
        Ok(Self { frames, table, swings, format, influence_layout, bones, member: None })
    }

    fn skin(&self) -> &Skin {
        self.member.as_ref().map_or(&self.frames.skeleton.skin, |member| &member.skin)
    }

    fn palettes(&self) -> &[Palette] {
        self.member.as_ref().map_or(&self.frames.palettes[..], |member| &member.palettes)
    }

    /// Sets the joints that a clip's `k`th frame plays.
    fn pose(&self, planned: &PlannedClip, k: u32, skinning: &mut Skinning) {
        let joints = self.table.frame(planned, k);
        let matrices = |_, column: usize| joints[column].matrices(self.table.pivots[column]);
        skinning.set(self.skin().joints((Affine3A::IDENTITY, Mat3::IDENTITY), matrices));
    }

    fn write_texture(&self, plan: &Plan<'_>, holds: Holds, name: &str, staging: &mut Staging) -> Result<()> {
        let (suffix, format) =
            if holds == Holds::Influences { (INFLUENCES, Format::Png8) } else { (JOINTS, self.format) };
        self.texels(holds).write(plan, format, &format!("{name}_{suffix}"), staging)
    }

    /// A block is a frame in the joint texture, and an influence in the other.
    fn texels(&self, holds: Holds) -> TexelTable<'_> {
        let (skin, joints) = (self.skin(), self.bones.layout);
        if holds == Holds::Influences {
            return TexelTable::new(self.influence_layout, |list, slot| {
                skin.influences.texel(list, slot as usize, &skin.columns)
            });
        }
        TexelTable::new(joints, move |point, frame| {
            self.table.texel(frame as usize * joints.points as usize + point).into()
        })
    }
}

impl Encoded for EncodedJoints {
    fn storage(&self, _: &Plan<'_>, name: &str) -> Storage {
        let bones = Bones { influence_texture: Texture::named(name, INFLUENCES, Format::Png8), ..self.bones.clone() };
        let joints = Texture::named(self.member.as_ref().map_or(name, |member| &member.cast), JOINTS, self.format);
        Storage { bones: Some(bones), ..Storage::new(Mode::Bone, self.influence_layout, joints) }
    }

    fn shape<'a>(&'a self, _: &'a Plan<'_>) -> Span<'a> {
        self.skin().binding.shape()
    }

    /// Points that have the same influences have the same index UV.
    fn index_uv(&self, point: u32) -> [f32; 2] {
        self.influence_layout.index_uv(self.skin().influences.list_of[point as usize])
    }

    fn anchor(&self, plan: &Plan<'_>, node: usize) -> DVec3 {
        self.frames.skeleton.pivot_near(plan, node).unwrap_or_default()
    }

    /// Skins every point on every frame from the rounded texels.
    fn measure(&self, plan: &Plan<'_>, tolerance: Tolerance) -> Result<Option<FrameErrors>> {
        let jobs = plan.frame_jobs(|_| true);
        let missed = AtomicBool::new(false);
        let scratch = || (Deformer::new(&plan.model, Detail::Shading), Skinning::default());
        let worst = plan.workers.run("measuring joints", jobs.len(), scratch, |(source, skinning), job| {
            let planned = &plan.timeline.clips[jobs[job].0];
            let mut errors = FrameErrors::default();
            for k in jobs[job].1.clone().take_while(|_| !missed.load(Relaxed)) {
                self.pose(planned, k, skinning);
                let frame = planned.clip.first_frame + k;
                if plan.model.rig.caches.is_empty() {
                    source.set_palette(&self.palettes()[frame as usize])?;
                } else {
                    source.set_pose(&planned.frame_pose(plan.model.scene, k))?;
                }
                let worst = source.deviation(&self.skin().binding, skinning, errors.worst);
                errors = errors.with(FrameErrors { worst, frame });
                missed.fetch_or(!tolerance.allows(worst, self.has_excused_normals()), Relaxed);
            }
            Ok(errors)
        })?;
        Ok((!missed.into_inner()).then(|| worst.into_iter().fold(FrameErrors::default(), FrameErrors::with)))
    }

    fn has_excused_normals(&self) -> bool {
        self.skin().skins_face_normals
    }

    fn replay<'a>(&'a self, plan: &'a Plan<'a>) -> Box<dyn Replay + 'a> {
        Box::new(JointReplay::new(plan.extents(), self.skin(), &self.table.pivots, |planned, k| {
            Ok(self.table.frame(planned, k))
        }))
    }

    fn stream<'a>(&'a self, _: &'a Plan<'a>, holds: Holds) -> Box<dyn FrameStream + 'a> {
        Box::new(self.texels(holds))
    }

    fn write(&self, plan: &Plan<'_>, name: &str, staging: &mut Staging) -> Result<Option<FrameErrors>> {
        if self.member.is_none() {
            self.write_texture(plan, Holds::Positions, name, staging)?;
        }
        self.write_texture(plan, Holds::Influences, name, staging).map(|()| None)
    }

    fn shareable(&self) -> Option<&dyn Shareable> {
        Some(self)
    }

    fn lightening(&self) -> Option<&dyn Lightening> {
        self.skin().influences.has_tiers.then_some(self)
    }

    fn findings(&self, worst: Deviation) -> Vec<Finding> {
        let influences = &self.skin().influences;
        let (kept, most) = (influences.longest, influences.longest_in_source);
        let cut = self.skin().has_cut_influences().then(|| {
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
        let skinned = self.skin().skins_face_normals.then(|| {
            let message = format!(
                "normals are skinned instead of following their faces, which turns one by at worst {:.1} degrees",
                worst.normal_degrees
            );
            Finding::new(Rule::SkinnedNormals, 1, message, "use --mode soft for exact flat shading")
        });
        cut.into_iter().chain(skinned).collect()
    }

    fn blame(&self, plan: &Plan<'_>) -> Blame {
        if !self.skin().has_cut_influences() {
            return Blame::format_or(plan, self.format, format!("bone mode in {}", self.format), "use --mode auto");
        }
        Blame {
            culprit: "dropping influences".into(),
            cure: "keep more --influences or use --mode soft",
            was_asked_for: plan.settings.skin.influences.is_some() || plan.settings.search.is_format_stated,
        }
    }
}

impl Lightening for EncodedJoints {
    fn influences(&self, point: u32) -> [usize; TIERS] {
        let influences = &self.skin().influences;
        influences.tiers_of(point).map(|list| influences.lists[list as usize].len())
    }

    fn index_uv(&self, point: u32, tier: usize) -> [f32; 2] {
        self.influence_layout.index_uv(self.skin().influences.tiers_of(point)[tier])
    }

    fn shifts(&self, planned: &PlannedClip, k: u32, points: &[u32]) -> Vec<Shifts> {
        let (shape, influences) = (self.skin().binding.shape(), &self.skin().influences);
        let mut skinning = Skinning::default();
        self.pose(planned, k, &mut skinning);
        let shifts = |&point: &u32| {
            let (place, lists) = (shape.position(point as usize), influences.tiers_of(point));
            let played = |list: u32| skinned(place, &influences.lists[list as usize], &skinning);
            let in_full = played(lists[FULL_TIER]);
            lists.map(|list| if list == lists[FULL_TIER] { Vec3::ZERO } else { played(list) - in_full })
        };
        points.iter().map(shifts).collect()
    }
}

impl Shareable for EncodedJoints {
    fn write_shared(&self, ensemble: &Plan<'_>, cast: &str, staging: &mut Staging) -> Result<()> {
        self.write_texture(ensemble, Holds::Positions, cast, staging)
    }

    fn member(&self, ensemble: &Plan<'_>, cast: &str, plan: &mut Plan<'_>) -> Result<Box<dyn Encoded>> {
        plan.take_frames_of(ensemble);
        let palettes = palettes(plan)?;
        plan.measure_bounds(&palettes)?;
        grow_bounds(plan, &self.swings);
        let twin = |(own, joint): (u32, &Joint)| {
            // A joint that is hidden at times is told from the same joint of another part by how it moves.
            let is_same = |&(other, twin): &(u32, &Joint)| {
                let mut frames = palettes.iter().zip(self.frames.palettes.iter());
                (twin.node, twin.inverse_bind) == (joint.node, joint.inverse_bind)
                    && frames.all(|(ours, theirs)| ours.matrix(own) == theirs.matrix(other))
            };
            let twin = (0..).zip(&ensemble.model.rig.joints).find(is_same);
            twin.map(|(twin, _)| twin as usize).ok_or_else(|| {
                let name = excerpt(&plan.model.scene.node_label(joint.node));
                Error::new(format!("the cast's joints do not move {name} as this model does"), "bake it without --cast")
            })
        };
        let twins = (0..).zip(&plan.model.rig.joints).map(twin).collect::<Result<Vec<_>>>()?;
        let still: Vec<bool> = twins.iter().map(|&twin| self.skin().still[twin]).collect();
        let mut skin = Skin::new(plan, &palettes[0], &still)?;
        skin.columns.iter_mut().zip(twins).for_each(|(own, twin)| *own = own.and(self.skin().columns[twin]));
        Ok(Box::new(Self {
            frames: self.frames.clone(),
            table: self.table.clone(),
            swings: self.swings.clone(),
            format: self.format,
            influence_layout: influence_layout(plan, &skin.influences)?,
            bones: Bones { influences: skin.influences.longest as u32, ..self.bones.clone() },
            member: Some(Member { cast: cast.into(), skin, palettes }),
        }))
    }
}

fn grow_bounds(plan: &mut Plan<'_>, swings: &[f32]) {
    for (planned, &swing) in plan.timeline.clips.iter_mut().zip(swings) {
        planned.clip.bounds = planned.clip.bounds.grown(swing);
    }
}
