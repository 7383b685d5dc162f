//! One texture that is painted from the top down, a frame at a time, by jobs on many threads.

use std::collections::VecDeque;

use vatforge_core::{InOrder, Result, Staging};
use vatforge_deform::Level;
use vatforge_package::Layout;
use vatforge_package::play::{Channels, Layer};
use vatforge_package::texture::{Compression, STRIP_ROW_MULTIPLE, Strip, TextureSpec, TextureWriter};

/// Enough to pay for a Huffman table and a write, and few enough to stay in the CPU's second cache.
const STRIP_TEXELS: usize = 1 << 16;

/// Where a frame's texels go.
#[derive(Debug, Clone, Copy)]
pub(super) struct Spot {
    /// The first block. Any further channels go into the blocks after it.
    pub block: u32,
    pub first_point: usize,
    /// The rows above this one will be finished then.
    pub finished: usize,
}

/// Calls `put` with the place and the range of each row's part of a run of points.
fn each_row(
    layout: &Layout,
    block: u32,
    first_point: usize,
    count: usize,
    mut put: impl FnMut(usize, usize, std::ops::Range<usize>),
) {
    let (columns, (left, top)) = (layout.columns as usize, layout.origin(block));
    let mut done = 0;
    while done < count {
        let point = first_point + done;
        let length = (columns - point % columns).min(count - done);
        put(left as usize + point % columns, top as usize + point / columns, done..done + length);
        done += length;
    }
}

/// Somewhere that a texture's texels go.
pub(super) trait Canvas: Sync {
    /// Job `job` of a run calls this once, with nothing if it has failed. The texels are rounded already.
    fn paint(&self, job: usize, work: Option<(&Channels, Spot)>) -> Result<()>;
}

/// Strips depend on the image alone, so the files' bytes do not depend on the threads.
pub(super) struct FileCanvas {
    sheet: InOrder<Sheet>,
    writer: InOrder<TextureWriter>,
}

struct Sheet {
    layout: Layout,
    spec: TextureSpec,
    strip_rows: usize,
    /// The strips that are begun and not finished, and how many came before them.
    open: VecDeque<Strip>,
    closed: usize,
}

impl FileCanvas {
    pub fn new(layer: Layer<'_>, compression: Compression, staging: &mut Staging) -> Result<Self> {
        let spec = layer.layout.spec(layer.texture.format, layer.channels, compression);
        let strip_rows = (STRIP_TEXELS / spec.width).max(1).next_multiple_of(STRIP_ROW_MULTIPLE);
        Ok(Self {
            sheet: InOrder::new(Sheet { layout: layer.layout, spec, strip_rows, open: VecDeque::new(), closed: 0 }),
            writer: InOrder::new(TextureWriter::create_named(staging, layer.texture.files.clone(), spec)?),
        })
    }

    pub fn finish(self, staging: &mut Staging) -> Result<()> {
        let (mut sheet, mut writer) = (self.sheet.into_inner(), self.writer.into_inner());
        while let Some(mut strip) = sheet.close(usize::MAX) {
            strip.encode();
            writer.append(&strip)?;
        }
        writer.finish(staging).map(drop)
    }
}

impl Canvas for FileCanvas {
    fn paint(&self, job: usize, work: Option<(&Channels, Spot)>) -> Result<()> {
        let turn_to_write = self.writer.turn(job);
        let mut strips: Vec<Strip> = self.sheet.turn(job).take(|sheet| {
            let Some((channels, spot)) = work else { return Vec::new() };
            sheet.put(channels, spot);
            std::iter::from_fn(|| sheet.close(spot.finished)).collect()
        });
        strips.iter_mut().for_each(Strip::encode);
        turn_to_write.take(|writer| strips.iter().try_for_each(|strip| writer.append(strip)))
    }
}

impl Sheet {
    fn strip(&mut self, number: usize) -> &mut Strip {
        while self.closed + self.open.len() <= number {
            let top = (self.closed + self.open.len()) * self.strip_rows;
            let mut strip = Strip::new(self.spec, Level::new());
            strip.start(top..self.spec.height.min(top + self.strip_rows));
            self.open.push_back(strip);
        }
        &mut self.open[number - self.closed]
    }

    fn put(&mut self, channels: &Channels, spot: Spot) {
        let (layout, mut part) = (self.layout, vec![Vec::new(); self.spec.channels]);
        for (block, own) in (spot.block..).zip(channels.chunks(self.spec.channels)) {
            each_row(&layout, block, spot.first_point, own[0].len(), |x, y, range| {
                part.iter_mut().zip(own).for_each(|(part, values)| values[range.clone()].clone_into(part));
                self.strip(y / self.strip_rows).put(x, y, &mut part);
            });
        }
    }

    /// Gives the top strip if it lies wholly above a row.
    fn close(&mut self, finished: usize) -> Option<Strip> {
        let top = self.closed * self.strip_rows;
        if top >= self.spec.height || top + self.strip_rows > finished {
            return None;
        }
        self.strip(self.closed);
        self.closed += 1;
        self.open.pop_front()
    }
}

/// Keeps the whole image, for a bake that is played and not written.
pub(super) struct MemoryCanvas {
    layout: Layout,
    pub image: InOrder<Channels>,
}

impl MemoryCanvas {
    pub fn new(layer: Layer<'_>) -> Self {
        Self {
            layout: layer.layout,
            image: InOrder::new(vec![vec![0.0; layer.layout.texels() as usize]; layer.channels]),
        }
    }
}

impl Canvas for MemoryCanvas {
    fn paint(&self, job: usize, work: Option<(&Channels, Spot)>) -> Result<()> {
        self.image.turn(job).take(|image| {
            let Some((channels, spot)) = work else { return };
            for (block, own) in (spot.block..).zip(channels.chunks(image.len())) {
                each_row(&self.layout, block, spot.first_point, own[0].len(), |x, y, range| {
                    for (plane, values) in image.iter_mut().zip(own) {
                        plane[y * self.layout.width as usize + x..][..range.len()]
                            .copy_from_slice(&values[range.clone()]);
                    }
                });
            }
        });
        Ok(())
    }
}
