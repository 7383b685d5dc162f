//! Follows each piece through the frames of a sequence.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use foldhash::HashMap;
use vatforge_core::{Error, Result, excerpt};

use super::frame::Frame;
use super::piece::PieceTrack;
use super::spooled::Shelf;
use crate::cache::sampled::{Builder, nothing_to_bake};
use crate::limits;

#[derive(Default)]
pub(super) struct Recording {
    tracks: Vec<PieceTrack>,
    /// The track of each piece's key.
    numbers: HashMap<String, usize>,
    shelf: Shelf,
    samples: usize,
    corners: usize,
    /// The most that any frame has of each kind of thing that is not read.
    skipped: BTreeMap<String, usize>,
    points_hash: Option<u64>,
    any_point_moves: bool,
}

impl Recording {
    pub fn add(&mut self, frame: Frame, number: f64, file: &Path, carried: &[String]) -> Result<()> {
        let sample = self.samples;
        self.samples += 1;
        self.shelf.start_frame();
        for (piece, fingerprint) in frame.contents.pieces.iter().zip(&frame.fingerprints) {
            if !self.numbers.contains_key(&piece.packing.key) {
                self.corners += piece.mesh.corner_points.len();
                limits::check(self.corners, 3 * limits::TRIANGLES, "face corners")?;
                self.numbers.insert(piece.packing.key.clone(), self.tracks.len());
                self.tracks.push(PieceTrack::new(piece, fingerprint, number));
            }
            let track = &mut self.tracks[self.numbers[&piece.packing.key]];
            track.last_sample = sample;
            track.show(sample, !piece.packing.is_hidden);
            track.fault = track.fault.take().or_else(|| Some(track.change(piece, fingerprint, number)?.in_file(file)));
            if track.fault.is_none() {
                track.record(&mut self.shelf, sample, piece, fingerprint)?;
                track.record_carried(&mut self.shelf, sample, &piece.mesh, carried)?;
            }
        }
        let has_packed = frame.contents.pieces.iter().any(|piece| !piece.packing.key.is_empty());
        for track in self.tracks.iter_mut().filter(|track| track.last_sample + 1 == sample) {
            if track.is_known_by_order && has_packed {
                return Err(Error::new(
                    "a packed primitive is gone, and nothing tells which, because they have no name or id of their own",
                    "give each piece its own `name` or `id` attribute",
                ));
            }
            track.show(sample, false);
        }
        for (kind, count) in frame.contents.skipped {
            let most = self.skipped.entry(kind).or_default();
            *most = count.max(*most);
        }
        self.any_point_moves |= self.points_hash.replace(frame.points_hash).is_some_and(|old| old != frame.points_hash);
        Ok(())
    }

    /// A change of topology in the faces that are not packed.
    pub fn fault(&self) -> Option<&Error> {
        self.tracks[*self.numbers.get("")?].fault.as_ref().filter(|fault| fault.retry.is_some())
    }

    /// `name` is for the faces that are not packed.
    pub fn finish(self, name: &str, times: Arc<[f64]>, path: &Path) -> Result<Builder> {
        let (mut builder, store) = (Builder::default(), self.shelf.finish(path));
        builder.skipped = self.skipped;
        for (index, mut track) in self.tracks.into_iter().enumerate() {
            let unnamed = || if track.is_packed { format!("packed{index}") } else { name.to_owned() };
            let name = track.name.as_deref().map_or_else(unnamed, str::to_owned);
            let node = builder.add_node(name.clone(), None, &track.motion.keys(&times))?;
            if let Some(fault) = track.fault.take() {
                builder.add_faulty(node, if track.is_packed { fault.at(excerpt(&name)) } else { fault });
                continue;
            }
            let (shown, outer) = (track.visibility(&times), std::mem::take(&mut track.outer));
            builder.add_mesh(node, &track.into_mesh(&store, &times)?.build()?, &outer, &shown)?;
        }
        if self.any_point_moves && builder.is_still() && !builder.skipped.is_empty() {
            return Err(nothing_to_bake(!builder.scene.parts.is_empty(), &builder.skipped_list()));
        }
        if let [start, .., end] = *times {
            builder.cover(Some([start, end]));
        }
        Ok(builder)
    }
}
