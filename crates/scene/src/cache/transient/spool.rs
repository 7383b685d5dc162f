//! Keeps snapshots in a temporary file, for the formats that are slow to parse.

use std::io::Write;
use std::num::NonZero;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use glam::{Quat, Vec2, Vec3, Vec4};
use tempfile::SpooledTempFile;
use vatforge_core::{Context, Error, Monitor, Result, Workers, file_name};
use vatforge_gltf::SideFile;

use super::Catalog;
use crate::SourceFile;
use crate::cache::CacheOptions;
use crate::cache::frames::{SPOOL_MEMORY, no_room, read_at, unreadable};
use crate::cache::sequence::Sequence;
use crate::simulation::{Carried, Doubts, Snapshot, Snapshots};

/// More files at once would wait on the disk, and cost memory.
const MOST_THREADS: usize = 8;

pub(in crate::cache) struct SnapshotSpool {
    file: Mutex<SpooledTempFile>,
    entries: Vec<Entry>,
}

struct Entry {
    bytes: std::ops::Range<u64>,
    /// Of each carried attribute.
    components: Vec<usize>,
    doubts: Doubts,
}

impl SnapshotSpool {
    pub fn new() -> Self {
        Self { file: SpooledTempFile::new(SPOOL_MEMORY).into(), entries: Vec::new() }
    }

    pub fn push(&mut self, mut snapshot: Snapshot) -> Result<()> {
        let mut writer = Writer(Vec::new());
        each_list(&mut snapshot, &mut writer);
        self.file.get_mut().unwrap_or_else(PoisonError::into_inner).write_all(&writer.0).map_err(no_room)?;
        let start = self.entries.last().map_or(0, |entry| entry.bytes.end);
        let components = snapshot.attributes.iter().map(|carried| carried.components).collect();
        self.entries.push(Entry { bytes: start..start + writer.0.len() as u64, components, doubts: snapshot.doubts });
        Ok(())
    }
}

impl Snapshots for SnapshotSpool {
    fn read(&self, sample: usize) -> Result<Snapshot> {
        let Entry { bytes: place, components, doubts } = &self.entries[sample];
        let mut bytes = vec![0; (place.end - place.start) as usize];
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        read_at(&mut *file, place.start, &mut bytes).map_err(unreadable)?;
        drop(file);
        let attributes = components.iter().map(|&components| Carried { components, values: Vec::new() }).collect();
        let mut snapshot = Snapshot { attributes, doubts: *doubts, ..Snapshot::default() };
        each_list(&mut snapshot, &mut Reader(bytes.as_chunks().0));
        Ok(snapshot)
    }
}

/// Writes a list as 32-bit words, or fills it from them.
trait Codec {
    fn list<T: Copy, const N: usize>(
        &mut self,
        list: &mut Vec<T>,
        to: impl Fn(T) -> [u32; N],
        from: impl Fn([u32; N]) -> T,
    );

    fn floats<T: Copy, const N: usize>(
        &mut self,
        list: &mut Vec<T>,
        to: impl Fn(&T) -> [f32; N],
        from: impl Fn([f32; N]) -> T,
    ) {
        self.list(list, |item| to(&item).map(f32::to_bits), |words| from(words.map(f32::from_bits)));
    }
}

fn each_list(snapshot: &mut Snapshot, codec: &mut impl Codec) {
    let Snapshot { positions, velocities, colors, attributes, triangles, materials, normals, uvs, ids, .. } = snapshot;
    for vectors in attributes.iter_mut().map(|carried| &mut carried.values).chain([positions, velocities, normals]) {
        codec.floats(vectors, Vec3::to_array, Vec3::from_array);
    }
    codec.floats(colors, Vec4::to_array, Vec4::from_array);
    codec.floats(uvs, Vec2::to_array, Vec2::from_array);
    codec.list(triangles, |triangle| triangle, |triangle| triangle);
    codec.list(materials, |material| [material], |[material]| material);
    codec.list(ids, |id| [(id >> 32) as u32, id as u32], |[high, low]| i64::from(high) << 32 | i64::from(low));
    codec.floats(&mut snapshot.orientations, |turn| turn.to_array(), Quat::from_array);
    for numbers in [&mut snapshot.radii, &mut snapshot.ages] {
        codec.floats(numbers, |&number| [number], |[number]| number);
    }
}

struct Writer(Vec<u8>);

impl Codec for Writer {
    fn list<T: Copy, const N: usize>(
        &mut self,
        list: &mut Vec<T>,
        to: impl Fn(T) -> [u32; N],
        _: impl Fn([u32; N]) -> T,
    ) {
        let items: Vec<[[u8; 4]; N]> = list.iter().map(|&item| to(item).map(u32::to_ne_bytes)).collect();
        self.0.extend((list.len() as u32).to_ne_bytes());
        self.0.extend_from_slice(items.as_flattened().as_flattened());
    }
}

struct Reader<'a>(&'a [[u8; 4]]);

impl Codec for Reader<'_> {
    fn list<T: Copy, const N: usize>(
        &mut self,
        list: &mut Vec<T>,
        _: impl Fn(T) -> [u32; N],
        from: impl Fn([u32; N]) -> T,
    ) {
        let count = self.0.split_off_first().map_or(0, |&count| u32::from_ne_bytes(count) as usize);
        let words = self.0.split_off(..count * N).unwrap_or_default();
        list.extend(words.as_chunks().0.iter().map(|item| from(item.map(u32::from_ne_bytes))));
    }
}

/// One file of a sequence. Its snapshot numbers the materials as its own catalog does.
#[derive(Default)]
pub(in crate::cache) struct Parsed<T> {
    pub snapshot: Snapshot,
    pub catalog: Catalog,
    pub hash: String,
    /// What else its format's reader needs of it.
    pub extra: T,
}

/// Every file of a sequence.
pub(in crate::cache) struct Spooled<T> {
    pub spool: SnapshotSpool,
    pub catalog: Catalog,
    pub source: SourceFile,
    pub extras: Vec<T>,
}

/// Parses each file once, on several threads. `named` is the one that the user gave.
pub(in crate::cache) fn read_sequence<T: Send>(
    sequence: &Sequence,
    named: &Path,
    options: &CacheOptions,
    parse: impl Fn(&Path) -> Result<Parsed<T>> + Sync,
) -> Result<Spooled<T>> {
    let source = SourceFile { name: file_name(named), hash: String::new(), side_files: Vec::new() };
    let mut all = Spooled { spool: SnapshotSpool::new(), catalog: Catalog::default(), source, extras: Vec::new() };
    let threads = Workers::new(options.threads.map_or(0, NonZero::get), &Monitor::default()).threads();
    for batch in sequence.files.chunks(threads.min(MOST_THREADS)) {
        for ((number, file), parsed) in batch.iter().zip(Workers::map(threads, batch.len(), |at| parse(&batch[at].1))) {
            let locate =
                |error: Error| if sequence.files.len() > 1 { error.at(format_args!("frame {number}")) } else { error };
            let Parsed { mut snapshot, catalog, hash, extra } = parsed.map_err(locate).in_file(file)?;
            let numbers = all.catalog.merge(catalog);
            snapshot.materials.iter_mut().for_each(|own| *own = numbers.get(*own as usize).copied().unwrap_or(*own));
            all.spool.push(snapshot)?;
            all.extras.push(extra);
            match file_name(file) {
                name if name == all.source.name => all.source.hash = hash,
                path => all.source.side_files.push(SideFile { path, hash }),
            }
        }
    }
    Ok(all)
}
