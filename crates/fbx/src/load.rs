//! Parses the file into metres and Y up, within limits, and words ufbx's errors.

use std::borrow::Cow;

use encoding_rs::Encoding;
use ufbx::{AllocatorOpts, ErrorType, LoadOpts, SceneRoot, SpaceConversion};
use vatforge_core::{Error, Result};

/// Arrays are deflated, so what parsing may allocate is capped in proportion to the file.
const MEMORY_FREE: usize = 256 << 20;
const MEMORY_PER_INPUT_BYTE: usize = 128;
const MAX_DEPTH: u32 = 4096;
/// The format and the exporter are named this early.
const HEADER_BYTES: usize = 2048;

pub fn load(bytes: &[u8]) -> Result<SceneRoot> {
    let bytes = plain_bytes(bytes);
    if !bytes.is_empty() && !header_has(&bytes, "FBX") {
        return Err(Error::new(
            "this is not an FBX file",
            "check the path; if the file is in Git LFS, run git lfs pull",
        ));
    }
    let options = LoadOpts {
        temp_allocator: allocator(bytes.len()),
        result_allocator: allocator(bytes.len()),
        file_format: ufbx::FileFormat::Fbx,
        index_error_handling: ufbx::IndexErrorHandling::NoIndex,
        node_depth_limit: MAX_DEPTH,
        generate_missing_normals: true,
        use_blender_pbr_material: true,
        target_axes: ufbx::CoordinateAxes::right_handed_y_up(),
        target_unit_meters: 1.0,
        handedness_conversion_axis: ufbx::MirrorAxis::Z,
        space_conversion: space_conversion(&bytes),
        ..LoadOpts::default()
    };
    ufbx::load_memory(&bytes, options).map_err(|error| explain(&error))
}

pub fn allocator(input_bytes: usize) -> AllocatorOpts {
    let memory_limit = input_bytes.saturating_mul(MEMORY_PER_INPUT_BYTE).saturating_add(MEMORY_FREE);
    AllocatorOpts { memory_limit, ..AllocatorOpts::default() }
}

/// An ASCII file that went through an editor may have become UTF-16, or gained a byte order mark.
fn plain_bytes(bytes: &[u8]) -> Cow<'_, [u8]> {
    let decode = |(encoding, _): (&'static Encoding, _)| encoding.decode(bytes).0.into_owned().into_bytes().into();
    Encoding::for_bom(bytes).map_or(bytes.into(), decode)
}

/// Both ways give the same poses. The choice leaves joints with a scale of 1, which is what a socket needs: Blender
/// reaches centimetres by scaling its top nodes, and other programs by writing larger numbers.
fn space_conversion(bytes: &[u8]) -> SpaceConversion {
    if header_has(bytes, "Blender") { SpaceConversion::AdjustTransforms } else { SpaceConversion::ModifyGeometry }
}

fn header_has(bytes: &[u8], word: &str) -> bool {
    bytes[..bytes.len().min(HEADER_BYTES)].windows(word.len()).any(|found| found == word.as_bytes())
}

/// Whether some joint is linked in the additive mode. ufbx does not keep the mode, so it is looked for in the bytes.
pub fn has_additive_skin(bytes: &[u8]) -> bool {
    let is_a_mode = |start: usize| {
        let before = &bytes[..start];
        let in_text = before.strip_suffix(b"\"").and_then(|text| text.trim_ascii_end().strip_suffix(b"Mode:"));
        before.ends_with(b"\x04ModeS\x08\0\0\0") || in_text.and_then(<[u8]>::last).is_some_and(u8::is_ascii_whitespace)
    };
    memchr::memmem::find_iter(bytes, b"Additive").any(is_a_mode)
}

pub fn explain(error: &ufbx::Error) -> Error {
    const COPY_AGAIN: &str = "copy, download or export it again";
    match error.type_ {
        ErrorType::EmptyFile => Error::new("the file is empty", COPY_AGAIN),
        ErrorType::TruncatedFile => Error::new("the file is cut short", COPY_AGAIN),
        ErrorType::MemoryLimit | ErrorType::AllocationLimit | ErrorType::OutOfMemory => Error::new(
            format!(
                "it unpacks to more than the limit of {} MiB plus {MEMORY_PER_INPUT_BYTE} times its size",
                MEMORY_FREE >> 20
            ),
            "export it again, or split the model",
        ),
        ErrorType::NodeDepthLimit => {
            Error::new(format!("its nodes are nested deeper than the limit of {MAX_DEPTH}"), "flatten the hierarchy")
        }
        ErrorType::UnsupportedVersion => Error::new("this version of FBX cannot be read", "export as FBX 2020"),
        _ => Error::new(format!("the file is damaged, or not what its name says ({})", error.description), COPY_AGAIN),
    }
}
