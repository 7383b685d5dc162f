//! What the simplifier knows of a vertex.

use glam::{Vec2, Vec3};

#[derive(Debug, Clone, Copy)]
pub struct Vertex {
    /// The point is an index into the rest positions and the sketch.
    pub point: u32,
    /// No triangle may mix these.
    pub primitive: usize,
    /// Sections are shown and hidden apart, so they are never joined, and each keeps a triangle.
    pub section: u32,
    pub normal: Vec3,
    pub uv: Vec2,
}
