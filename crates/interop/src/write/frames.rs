//! What a player plays, as the other layouts see it: a mesh, and one run of frames.

use glam::{Vec3, Vec4};
use vatforge_core::{Error, Result};
use vatforge_package::play::{Channels, Layer, Playback, Player};
use vatforge_package::{FrameBlend, JointCodec, JointPose, Primitive, StaticMesh};

use crate::axes::Bounds;
use crate::clip_list::Span;

/// Where every supplied shader looks for the index UV.
const INDEX_SET: usize = 1;

pub(crate) struct Frames<'a> {
    playback: Playback<'a>,
    /// The mesh, without its index UV.
    mesh: StaticMesh,
    /// The point of each vertex of each primitive.
    points: Vec<Vec<u32>>,
    pub spans: Vec<Span>,
    /// Each frame's clip, and its frame in the package.
    frames: Vec<(usize, u32)>,
    /// The frame that was asked for last, with its index.
    decoded: (Option<usize>, Frame),
}

/// One frame's values, by point. A list is empty when it was not baked.
#[derive(Debug, Default)]
pub(crate) struct Frame {
    /// What is added to the mesh's positions.
    pub offsets: Vec<Vec3>,
    pub normals: Vec<Vec3>,
    pub tangents: Vec<Vec3>,
    pub colors: Vec<Vec4>,
}

/// Over all frames.
pub(crate) struct Reach {
    /// The mesh's own are included.
    pub positions: Bounds,
    /// Zero is included.
    pub offsets: Bounds,
}

impl<'a> Frames<'a> {
    pub fn new(player: Player<'a>, mut mesh: StaticMesh) -> Result<Self> {
        let manifest = &player.manifest;
        let mut of_vertex = player.vertices.of_vertex.as_slice();
        let points_of = |Primitive { vertices, .. }: &Primitive| {
            vertices.uv_sets.get(manifest.mesh.index_uv)?;
            of_vertex.split_off(..vertices.positions.len())?.iter().copied().collect()
        };
        let points: Option<Vec<Vec<u32>>> = mesh.primitives.iter().map(points_of).collect();
        let points = points.filter(|points| !points.is_empty());
        let points =
            points.ok_or_else(|| Error::new("the mesh does not match the manifest", "bake the package again"))?;
        mesh.primitives
            .iter_mut()
            .for_each(|primitive| drop(primitive.vertices.uv_sets.remove(manifest.mesh.index_uv)));
        mesh.appearance.unshift_uv_sets(manifest.mesh.index_uv + 1);
        let (mut spans, mut frames) = (Vec::new(), Vec::new());
        for (index, clip) in manifest.clips.iter().enumerate() {
            // Their shaders blend the last frame into the first, so a loop must not end with its first pose.
            let count = clip.frame_count - u32::from(clip.looping && clip.frame_count > 2);
            let fps = if clip.duration > 0.0 { f64::from(clip.frame_count - 1) / clip.duration } else { manifest.fps };
            let (name, fps, looping) = (clip.name.clone(), Some((1e4 * fps).round() / 1e4), Some(clip.looping));
            spans.push(Span { name, first: frames.len(), count: count as usize, fps, looping });
            frames.extend((clip.first_frame..clip.first_frame + count).map(|frame| (index, frame)));
        }
        Ok(Self { playback: Playback::new(player)?, mesh, points, spans, frames, decoded: Default::default() })
    }

    pub fn point_count(&self) -> usize {
        self.playback.player.vertices.list.len()
    }

    pub fn frame_count(&self) -> usize {
        self.frames.len()
    }

    /// For materials that know only one rate. It is exact for a single clip.
    pub fn fps(&self) -> f64 {
        match self.spans[..] {
            [Span { fps: Some(fps), .. }] => fps,
            _ => self.playback.player.manifest.fps,
        }
    }

    /// The point of each vertex of each primitive. In a bone bake, a point is a piece.
    pub fn points(&self) -> &[Vec<u32>] {
        &self.points
    }

    pub fn has_joints(&self) -> bool {
        self.playback.player.manifest.bones.is_some()
    }

    /// Gives each piece of a bone bake its pivot in the mesh, and then its joint's pose, frame by frame.
    pub fn pieces(&self) -> Result<(Vec<Vec3>, Vec<JointPose>)> {
        let Player { manifest, textures, .. } = &self.playback.player;
        let bones = manifest.bones.as_ref().map(|bones| (bones, JointCodec::of(bones, manifest.position.format)));
        let (bones, codec) =
            bones.filter(|(bones, codec)| bones.influences == 1 && !codec.has_uneven_scale).ok_or_else(|| {
                let cause =
                    "Labs Rigid moves whole pieces, and this model blends its joints or stretches them unevenly";
                Error::options(cause, "bake its source with --layout and --mode soft")
            })?;
        let lists = self.playback.player.influences()?;
        let joints: Vec<Option<usize>> = lists[..self.point_count()].iter().map(|list| Some(list.first()?.0)).collect();
        // A piece that never moves has no joint, so it stays where its middle is.
        let middles = self.middles();
        let texel = |texels: &Channels, at: usize| Vec4::from([0, 1, 2, 3].map(|channel| texels[channel][at]));
        // Rounding leaves a hidden piece a little scale, of either sign.
        let noise = 2.5 * bones.max_stretch * manifest.position.format.rounding_error() as f32;
        let (mut stream, mut texels, mut poses) =
            (textures.open(Layer::positions(manifest))?, Channels::new(), Vec::new());
        for &(clip, frame) in &self.frames {
            stream.read_frame(frame, &mut texels)?;
            poses.extend(joints.iter().zip(&middles).map(|(joint, &middle)| {
                let Some(joint) = *joint else { return JointPose { translation: middle, ..JointPose::STILL } };
                let pose = codec.pose(joint, &manifest.clips[clip].range, |at| texel(&texels, at));
                if pose.scale.x.abs() <= noise { JointPose { scale: Vec3::ZERO, ..pose } } else { pose }
            }));
        }
        stream.read_frame(manifest.frame_count, &mut texels)?;
        let pivot = |joint: usize| codec.pivot(joint, &bones.pivot_range, |at| texel(&texels, at));
        Ok((joints.iter().zip(middles).map(|(joint, middle)| joint.map_or(middle, pivot)).collect(), poses))
    }

    /// For each point, the mean of its vertices in the mesh.
    fn middles(&self) -> Vec<Vec3> {
        let mut sums = vec![Vec4::ZERO; self.point_count()];
        let positions = self.mesh.primitives.iter().flat_map(|primitive| &primitive.vertices.positions);
        for (&position, &point) in positions.zip(self.points.iter().flatten()) {
            sums[point as usize] += Vec3::from(position).extend(1.0);
        }
        sums.into_iter().map(|sum| sum.truncate() / sum.w.max(1.0)).collect()
    }

    pub fn has_normals(&self) -> bool {
        let manifest = &self.playback.player.manifest;
        manifest.normal.is_some() || manifest.basis.is_some()
    }

    pub fn has_colors(&self) -> bool {
        self.playback.player.manifest.color.is_some()
    }

    pub fn mirrored_tangents(&self) -> usize {
        let tangents = self.mesh.primitives.iter().flat_map(|primitive| &primitive.vertices.tangents);
        tangents.filter(|tangent| tangent[3] < 0.0).count()
    }

    /// Past the end, the last frame repeats.
    pub fn frame(&mut self, index: usize) -> Result<&Frame> {
        let index = index.min(self.frames.len() - 1);
        if self.decoded.0 != Some(index) {
            let (clip, frame) = self.frames[index];
            let posed = self.playback.pose(clip, FrameBlend { from: frame, to: frame, share: 0.0 })?;
            let points = 0..posed.positions[0].len();
            let frame = Frame {
                offsets: points.clone().map(|point| posed.position(point)).collect(),
                normals: points.clone().map_while(|point| posed.normal(point)).map(Vec3::normalize_or_zero).collect(),
                tangents: points.map_while(|point| posed.tangent(point)).map(Vec3::normalize_or_zero).collect(),
                colors: posed.tints.clone(),
            };
            self.decoded = (Some(index), frame);
        }
        Ok(&self.decoded.1)
    }

    pub fn reach(&mut self) -> Result<Reach> {
        let mut moves = vec![Bounds::cube(0.0, 0.0); self.point_count()];
        for index in 0..self.frame_count() {
            moves.iter_mut().zip(&self.frame(index)?.offsets).for_each(|(moves, &offset)| *moves = moves.with(offset));
        }
        let rests = self.mesh.primitives.iter().flat_map(|primitive| &primitive.vertices.positions);
        let ends = |(&rest, &point): (&[f32; 3], &u32)| {
            [moves[point as usize].min, moves[point as usize].max].map(|offset| Vec3::from(rest) + offset)
        };
        let positions = Bounds::around(rests.zip(self.points.iter().flatten()).flat_map(ends));
        if !positions.extent().is_finite() {
            return Err(Error::new("a position is not finite", "bake the package again"));
        }
        Ok(Reach { positions, offsets: Bounds::around(moves.iter().flat_map(|moves| [moves.min, moves.max])) })
    }

    /// Multiplies the vertex colours of a mesh from [`Self::mesh`] by the first frame's, if colours change.
    pub fn freeze_colors(&mut self, mesh: &mut StaticMesh) -> Result<()> {
        let colors = self.frame(0)?.colors.clone();
        for (primitive, points) in mesh.primitives.iter_mut().zip(&self.points).filter(|_| !colors.is_empty()) {
            let sets = &mut primitive.vertices.color_sets;
            sets.resize(sets.len().max(1), vec![[1.0; 4]; points.len()]);
            for (own, &point) in sets[0].iter_mut().zip(points) {
                *own = (Vec4::from(*own) * colors[point as usize]).clamp(Vec4::ZERO, Vec4::ONE).into();
            }
        }
        Ok(())
    }

    /// The mesh, with each point's texel on the first frame as the index UV of a texture of this size.
    pub fn mesh(&self, size: [usize; 2], texel: impl Fn(usize) -> [usize; 2]) -> StaticMesh {
        let uv =
            |&point: &u32| [0, 1].map(|axis| ((texel(point as usize)[axis] as f64 + 0.5) / size[axis] as f64) as f32);
        let mut mesh = self.mesh.clone();
        for (primitive, points) in mesh.primitives.iter_mut().zip(&self.points) {
            let sets = &mut primitive.vertices.uv_sets;
            sets.resize(sets.len().max(INDEX_SET), vec![[0.0; 2]; points.len()]);
            sets.insert(INDEX_SET, points.iter().map(uv).collect());
        }
        mesh.appearance.shift_uv_sets(INDEX_SET);
        mesh
    }
}
