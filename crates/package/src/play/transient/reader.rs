//! Reads the frames of a fluid or sprite package.

use std::ops::Range;

use vatforge_core::{Error, Result};

use super::points::Points;
use super::texels::words;
use crate::layout::Layout;
use crate::manifest::{Box3, Fluid, Manifest};
use crate::play::layers::{Channels, FrameStream, Holds, Layer};
use crate::play::player::Player;

/// It is quickest when frames are asked for in order.
pub struct PointReader<'a> {
    images: Vec<Image<'a>>,
    /// A fluid's lookup, with the words that it opens with.
    lookup: Option<(Image<'a>, Vec<u32>)>,
}

struct Image<'a> {
    holds: Holds,
    layout: Layout,
    stream: Box<dyn FrameStream + 'a>,
}

impl<'a> PointReader<'a> {
    pub fn new(player: &Player<'a>) -> Result<Self> {
        let manifest = &player.manifest;
        let open = |layer: Layer<'_>| {
            // A fluid's frames begin and end anywhere, so its images are read a row at a time.
            let read_as = if manifest.fluid.is_some() { layer.layout.by_rows() } else { layer.layout };
            let stream = player.textures.open(Layer { layout: read_as, ..layer })?;
            Ok(Image { holds: layer.holds, layout: layer.layout, stream })
        };
        let with_header = |mut image: Image<'a>| {
            let header = words(&image.run(0..Fluid::HEADER_WORDS * manifest.frame_count)?);
            Ok((image, header))
        };
        Ok(Self {
            images: Layer::of_points(manifest).into_iter().map(open).collect::<Result<_>>()?,
            lookup: Layer::lookup(manifest).map(|layer| open(layer).and_then(with_header)).transpose()?,
        })
    }

    /// `range` is that of the clip that plays the frame.
    pub fn read(&mut self, manifest: &Manifest, range: &Box3, frame: u32) -> Result<Points> {
        let mut points = Points::default();
        let mut run = None;
        if let Some((fluid, (lookup, header))) = manifest.fluid.as_ref().zip(self.lookup.as_mut()) {
            let entry = header.as_chunks().0[frame as usize];
            run = Some(read_corners(manifest, fluid, lookup, entry, &mut points.corners)?);
        }
        for image in &mut self.images {
            let channels = match run.clone() {
                Some(run) => image.run(run)?,
                None => image.block(frame)?,
            };
            points.read_texels(image.holds, &channels, manifest, range);
        }
        Ok(points)
    }

    /// Reads whatever lies below the last frame that was read, where a file may be damaged too.
    pub fn finish(self) -> Result<()> {
        self.images.into_iter().chain(self.lookup.map(|(image, _)| image)).try_for_each(|image| image.stream.finish())
    }
}

/// Gives the points that a frame's corners use.
fn read_corners(
    manifest: &Manifest,
    fluid: &Fluid,
    lookup: &mut Image<'_>,
    entry: [u32; 3],
    corners: &mut Vec<u32>,
) -> Result<Range<u32>> {
    let [start, count, first_point] = entry;
    let damaged = |cause: &str| {
        Error::new(cause, "bake it again, and keep image tools away from it").in_file(fluid.lookup.files[0].as_ref())
    };
    let end = start.saturating_add(count.div_ceil(4 / fluid.index_bytes));
    if count > manifest.layout.points || end > fluid.lookup_layout.points {
        return Err(damaged("a frame has more corners than the mesh or the lookup holds"));
    }
    *corners = words(&lookup.run(start..end)?);
    if fluid.index_bytes == 2 {
        *corners = corners.iter().flat_map(|word| [word >> 16, word & 0xFFFF]).take(count as usize).collect();
    }
    let last = first_point.saturating_add(corners.iter().copied().max().unwrap_or(0));
    // Every point that is stored is on some corner, which also bounds what a damaged file can make us read.
    if last >= fluid.point_layout.points || last - first_point > count {
        return Err(damaged("a corner names a point that its frame does not have"));
    }
    Ok(first_point..last + 1)
}

impl Image<'_> {
    fn block(&mut self, frame: u32) -> Result<Channels> {
        let mut channels = Channels::new();
        self.stream.read_frame(frame, &mut channels)?;
        channels.iter_mut().for_each(|values| values.truncate(self.layout.points as usize));
        Ok(channels)
    }

    /// Some entries of an image that is read by rows. The channels of each of its blocks follow one another.
    fn run(&mut self, entries: Range<u32>) -> Result<Channels> {
        let (columns, blocks) = (self.layout.columns as usize, self.layout.frames_per_row as usize);
        let (mut next, end) = (entries.start as usize, entries.end as usize);
        let (mut run, mut row) = (vec![Vec::new(); 4], Channels::new());
        while next < end {
            self.stream.read_frame((next / columns) as u32, &mut row)?;
            let (left, count) = (next % columns, (columns - next % columns).min(end - next));
            run.resize(blocks * row.len(), Vec::new());
            for (channel, values) in run.iter_mut().enumerate() {
                values.extend_from_slice(&row[channel % row.len()][channel / row.len() * columns + left..][..count]);
            }
            next += count;
        }
        Ok(run)
    }
}
