//! From C's pointers to Rust's values. Null is refused; anything else must be valid for the length given.

use std::ffi::{CStr, c_char};
use std::path::PathBuf;

use vatforge::{Mesh, Simulation, SimulationFrame};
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

/// Numbers that each point of a frame has. The option "attributes" names those that reach the material.
#[repr(C)]
pub struct VatforgeAttribute {
    pub name: *const c_char,
    /// 1, 2 or 3.
    pub components: usize,
    /// That many for each point.
    pub values: *const f32,
}

/// One frame of a fluid or of particles. Each array after `triangle_count` is null, or has an entry for each point.
#[repr(C)]
pub struct VatforgeFrame {
    /// x, y and z of each point, in metres, Y up and right-handed. A frame may have none.
    pub positions: *const f32,
    pub point_count: usize,
    /// Three point indices for each triangle of a fluid, anticlockwise from the front.
    pub triangles: *const u32,
    pub triangle_count: usize,
    /// x, y and z. With none, a fluid is smooth.
    pub normals: *const f32,
    /// u and v, with v from the top.
    pub uvs: *const f32,
    /// x, y and z in metres a second, which a fluid follows between frames.
    pub velocities: *const f32,
    /// Linear red, green and blue, and opacity.
    pub colors: *const f32,
    /// The number that a particle keeps for its whole life.
    pub ids: *const i64,
    /// Half the side of a particle's card, or the scale of its mesh.
    pub radii: *const f32,
    /// x, y, z and w of the quaternion that turns a particle's mesh.
    pub orientations: *const f32,
    pub attributes: *const VatforgeAttribute,
    pub attribute_count: usize,
}

/// A fluid if any frame has triangles, and otherwise particles.
#[repr(C)]
pub struct VatforgeSimulation {
    pub name: *const c_char,
    /// Frames a second.
    pub fps: f64,
    pub frames: *const VatforgeFrame,
    pub frame_count: usize,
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

pub unsafe fn simulation(pointer: *const VatforgeSimulation) -> Result<Simulation, Failure> {
    // SAFETY: the caller vouches for every pointer and count.
    unsafe {
        let given = &slice(pointer, 1, "simulation")?[0];
        let mut simulation = Simulation::new(text(given.name, "the simulation's name")?, given.fps);
        for own in slice(given.frames, given.frame_count, "frames")? {
            simulation.frames.push(frame(own)?);
        }
        Ok(simulation)
    }
}

/// Copies an array that may be null.
unsafe fn optional<T: Clone>(pointer: *const T, count: usize, what: &str) -> Result<Vec<T>, Failure> {
    // SAFETY: the caller vouches for the length.
    unsafe { slice(pointer, if pointer.is_null() { 0 } else { count }, what) }.map(<[T]>::to_vec)
}

unsafe fn frame(given: &VatforgeFrame) -> Result<SimulationFrame, Failure> {
    let (mut frame, points) = (SimulationFrame::default(), given.point_count);
    // SAFETY: the caller vouches for every pointer and count, and an array of numbers is laid out as its rows are.
    unsafe {
        frame.positions = slice(given.positions.cast(), points, "positions")?.to_vec();
        frame.triangles = slice(given.triangles.cast(), given.triangle_count, "triangles")?.to_vec();
        frame.normals = optional(given.normals.cast(), points, "normals")?;
        frame.uvs = optional(given.uvs.cast(), points, "uvs")?;
        frame.velocities = optional(given.velocities.cast(), points, "velocities")?;
        frame.colors = optional(given.colors.cast(), points, "colors")?;
        frame.ids = optional(given.ids, points, "ids")?;
        frame.radii = optional(given.radii, points, "radii")?;
        frame.orientations = optional(given.orientations.cast(), points, "orientations")?;
        for attribute in slice(given.attributes, given.attribute_count, "attributes")? {
            let values = slice(attribute.values, attribute.components.saturating_mul(points), "an attribute's values")?;
            frame.attributes.insert(text(attribute.name, "an attribute's name")?.into(), values.to_vec());
        }
    }
    Ok(frame)
}
