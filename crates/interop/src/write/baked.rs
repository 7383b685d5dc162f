//! One of our packages as the other layouts see it: a mesh, and one run of frames.

use glam::Vec3;
use vatforge_core::{Error, Result};
use vatforge_package::{Frame, FrameDecoder, Package, StaticMesh};

use crate::axes::Bounds;
use crate::clip_list::Span;

/// Where every supplied shader looks for the index UV.
const INDEX_SET: usize = 1;

pub(crate) struct Baked<'a> {
    package: &'a Package,
    /// Without its index UV.
    mesh: StaticMesh,
    /// Per primitive and vertex.
    points: Vec<Vec<u32>>,
    pub spans: Vec<Span>,
    /// Each frame's clip, and its frame in the package.
    frames: Vec<(usize, u32)>,
    decoder: FrameDecoder,
    decoded: Option<(usize, Frame)>,
}

/// Over all frames.
pub(crate) struct Reach {
    /// The mesh's own are included.
    pub positions: Bounds,
    /// Zero is included.
    pub offsets: Bounds,
}

impl<'a> Baked<'a> {
    pub fn open(package: &'a Package) -> Result<Self> {
        let manifest = &package.manifest;
        let mut mesh = package.read_mesh(&manifest.mesh.file)?;
        let points: Vec<_> =
            mesh.primitives.iter().map(|primitive| package.points_of(primitive)).collect::<Result<_>>()?;
        if points.is_empty() || points.iter().flatten().any(|&point| point >= manifest.layout.points) {
            return Err(
                Error::new("the mesh does not match the manifest", "bake the package again").in_file(&package.path)
            );
        }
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
        Ok(Self { package, mesh, points, spans, frames, decoder: FrameDecoder::new(package)?, decoded: None })
    }

    pub fn point_count(&self) -> usize {
        self.package.manifest.layout.points as usize
    }

    pub fn frame_count(&self) -> usize {
        self.frames.len()
    }

    /// For materials that know only one rate. It is exact for a single clip.
    pub fn fps(&self) -> f64 {
        match self.spans[..] {
            [Span { fps: Some(fps), .. }] => fps,
            _ => self.package.manifest.fps,
        }
    }

    pub fn has_normals(&self) -> bool {
        self.package.manifest.normal.is_some()
    }

    pub fn has_colors(&self) -> bool {
        self.package.manifest.color.is_some()
    }

    pub fn mirrored_tangents(&self) -> usize {
        let tangents = self.mesh.primitives.iter().flat_map(|primitive| &primitive.vertices.tangents);
        tangents.filter(|tangent| tangent[3] < 0.0).count()
    }

    /// Past the end, the last frame repeats.
    pub fn frame(&mut self, index: usize) -> Result<&Frame> {
        let index = index.min(self.frames.len() - 1);
        let frame = match self.decoded.take() {
            Some((known, frame)) if known == index => frame,
            _ => self.decoder.frame(&self.package.manifest.clips[self.frames[index].0], self.frames[index].1)?,
        };
        Ok(&self.decoded.insert((index, frame)).1)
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
            return Err(Error::new("a position is not finite", "bake the package again").in_file(&self.package.path));
        }
        Ok(Reach { positions, offsets: Bounds::around(moves.iter().flat_map(|moves| [moves.min, moves.max])) })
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
