//! From C's pointers to Rust's values. Null is refused; anything else must be valid for the length given.

use std::ffi::{CStr, c_char};
use std::path::PathBuf;

use vatforge::Mesh;
use vatforge_bridge::Failure;

/// Where a mesh's points are on every frame of one clip.
#[repr(C)]
pub struct VatforgeClip {
    pub name: *const c_char,
    /// Frames a second.
    pub fps: f64,
    /// x, y and z of every point on the first frame, then on the second, and so on.
    pub frames: *const f32,
    pub frame_count: usize,
}

/// A triangle mesh with its motion, in metres, Y up and right-handed.
#[repr(C)]
pub struct VatforgeMesh {
    pub name: *const c_char,
    /// x, y and z of each point at rest.
    pub positions: *const f32,
    pub point_count: usize,
    /// Three point indices for each triangle, anticlockwise from the front.
    pub triangles: *const u32,
    pub triangle_count: usize,
    /// x, y and z at rest for each point, or for each corner of each triangle. With none, the mesh is smooth.
    pub normals: *const f32,
    pub normal_count: usize,
    /// u and v, with v from the top, for each point or each corner, or none.
    pub uvs: *const f32,
    pub uv_count: usize,
    pub clips: *const VatforgeClip,
    pub clip_count: usize,
}

/// Larger than any array that could be baked, and a guard against a count that was never set.
const MAX_ARRAY_BYTES: u64 = 64 << 30;

fn null(what: &str) -> Failure {
    Failure::options(format!("{what} is null"), "give a valid pointer")
}

pub unsafe fn text<'a>(pointer: *const c_char, what: &str) -> Result<&'a str, Failure> {
    if pointer.is_null() {
        return Err(null(what));
    }
    // SAFETY: it is not null, and the caller vouches for the rest.
    let text = unsafe { CStr::from_ptr(pointer) };
    text.to_str().map_err(|_| Failure::options(format!("{what} is not UTF-8"), "convert it, on Windows too"))
}

pub unsafe fn path(pointer: *const c_char, what: &str) -> Result<PathBuf, Failure> {
    // SAFETY: the caller vouches for the string.
    unsafe { text(pointer, what) }.map(PathBuf::from)
}

pub unsafe fn slice<'a, T>(pointer: *const T, count: usize, what: &str) -> Result<&'a [T], Failure> {
    if count == 0 {
        return Ok(&[]);
    }
    if pointer.is_null() {
        return Err(null(what));
    }
    if (count as u64).saturating_mul(size_of::<T>() as u64) > MAX_ARRAY_BYTES || !pointer.is_aligned() {
        return Err(Failure::options(
            format!("{what} is misaligned or claims over 64 GiB"),
            "check its pointer and count",
        ));
    }
    // SAFETY: it is aligned and not null, and the caller vouches for the length.
    Ok(unsafe { std::slice::from_raw_parts(pointer, count) })
}

pub unsafe fn mesh(pointer: *const VatforgeMesh) -> Result<Mesh, Failure> {
    // SAFETY: the caller vouches for every pointer and count, and an array of numbers is laid out as its rows are.
    unsafe {
        let given = &slice(pointer, 1, "mesh")?[0];
        let positions = slice(given.positions.cast(), given.point_count, "positions")?;
        let triangles = slice(given.triangles.cast(), given.triangle_count, "triangles")?;
        let mut mesh = Mesh::new(text(given.name, "the mesh's name")?, positions.to_vec(), triangles.to_vec());
        mesh.normals = slice(given.normals.cast(), given.normal_count, "normals")?.to_vec();
        mesh.uvs = slice(given.uvs.cast(), given.uv_count, "uvs")?.to_vec();
        for clip in slice(given.clips, given.clip_count, "clips")? {
            let frames = slice(clip.frames.cast(), clip.frame_count.saturating_mul(given.point_count), "frames")?;
            mesh.add_clip(text(clip.name, "a clip's name")?, clip.fps, frames.to_vec());
        }
        Ok(mesh)
    }
}
