//! Poses what plays and its source side by side, before their vertices have been paired.

use vatforge_core::Result;
use vatforge_deform::{Deformer, Detail, Span};
use vatforge_package::play::{Channels, Layer, Player, Posed, Wanted};

use crate::reference::Reference;
use crate::spans::span;
use crate::texels::Stream;

pub(crate) struct Poses<'a, 'r, 'p> {
    reference: &'a Reference<'r>,
    player: &'a Player<'p>,
    positions: (Stream<'a>, Vec<Channels>),
    normals: Option<(Stream<'a>, Vec<Channels>)>,
    deformer: Deformer<'a>,
    posed: Posed,
}

impl<'a, 'r, 'p> Poses<'a, 'r, 'p> {
    pub fn new(reference: &'a Reference<'r>, player: &'a Player<'p>) -> Self {
        let open = |layer| (Stream::open(player, layer), Vec::new());
        Self {
            reference,
            player,
            positions: open(Layer::positions(&player.manifest)),
            normals: Layer::of(&player.manifest)[1].map(open),
            deformer: Deformer::new(&reference.plan.model, Detail::Shading),
            posed: Posed::new(Wanted::Everything),
        }
    }

    /// Gives the unique vertices and then the source's points, if both have this frame. Frames must be asked for in order.
    pub fn on_frame(&mut self, frame: u32) -> Result<Option<[Span<'_>; 2]>> {
        fn read<'c>((stream, frames): &'c mut (Stream<'_>, Vec<Channels>), frame: u32) -> Option<&'c Channels> {
            (stream.read(frame..frame + 1, frames) == 1).then(|| &frames[0])
        }
        let mut clips = self.player.manifest.clips.iter().zip(&self.reference.clips);
        let holder = clips.find(|(clip, _)| (clip.first_frame..clip.first_frame + clip.frame_count).contains(&frame));
        let Some((clip, Some(planned))) = holder else { return Ok(None) };
        let Some(positions) = read(&mut self.positions, frame) else { return Ok(None) };
        let normals = self.normals.as_mut().and_then(|normals| read(normals, frame));
        self.player.decode(clip, [[Some(positions), normals, None, None, None]; 2], 0.0, &mut self.posed);
        let model = &self.reference.plan.model;
        self.deformer.set_pose(&planned.frame_pose(model.scene, frame - clip.first_frame))?;
        Ok(Some([span(&self.posed, 0..self.player.vertices.list.len()), self.deformer.span(0..model.point_count())]))
    }
}
