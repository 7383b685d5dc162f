//! The polygons of each node: its mesh, or its NURBS surface cut into faces.

use std::ops::Deref;

use ufbx::{ElementType, SubdivisionDisplayMode};
use vatforge_core::{Error, Result, excerpt};
use vatforge_fbx::load;

use super::curves::is_set;
use super::dropped::Dropped;
use super::visibility::Visibility;
use crate::{Faulty, SceneData, Undrawn, limits};

/// A surface that asks for more faces than this along one of its spans gets this many.
const MOST_STEPS: usize = 32;
const USUAL_STEPS: usize = 4;

pub(super) enum Polygons<'a> {
    Mesh(&'a ufbx::Mesh),
    Tessellated(ufbx::MeshRoot),
}

impl Deref for Polygons<'_> {
    type Target = ufbx::Mesh;

    fn deref(&self) -> &ufbx::Mesh {
        match self {
            Self::Mesh(mesh) => mesh,
            Self::Tessellated(mesh) => mesh,
        }
    }
}

/// A node whose geometry cannot be had as polygons is faulty, and so stops only a bake that would draw it.
pub(super) fn read<'a>(
    fbx: &'a ufbx::Scene,
    visibility: &Visibility,
    scene: &mut SceneData,
    dropped: &mut Dropped,
) -> Result<Vec<(&'a ufbx::Node, Polygons<'a>)>> {
    let mut drawn = Vec::new();
    let (mut vertices, mut triangles, mut parts) = (0, 0, 0);
    for node in &fbx.nodes {
        let own = visibility.mesh_node(node);
        match polygons(node) {
            Ok(None) => {}
            Ok(Some(mesh)) if mesh.num_triangles == 0 => {
                scene.undrawn.push(Undrawn { node: own, reason: "it has no triangles" });
            }
            Ok(Some(mesh)) => {
                vertices += mesh.num_vertices;
                triangles += mesh.num_triangles.max(mesh.num_indices / 3);
                parts += mesh.material_parts.len();
                limits::check(vertices, limits::VERTICES, "vertices")?;
                limits::check(triangles, limits::TRIANGLES, "triangles")?;
                limits::check(parts, limits::PARTS, "mesh parts")?;
                note_differences(node, &mesh, dropped);
                drawn.push((node, mesh));
            }
            Err(error) => {
                let error = error.at(format_args!("mesh {}", excerpt(&node.element.name)));
                scene.faulty.push(Faulty { node: own, error });
            }
        }
    }
    Ok(drawn)
}

fn polygons(node: &ufbx::Node) -> Result<Option<Polygons<'_>>> {
    let refusal = |what: &str| {
        Error::new(format!("it is {what}, which is not read"), "convert it to polygons, or leave it out with --exclude")
    };
    if let Some(mesh) = &node.mesh {
        return Ok(Some(Polygons::Mesh(mesh)));
    }
    let Some(attribute) = node.attrib.as_deref() else {
        return foreign_geometry(node)
            .map_or(Ok(None), |kind| Err(refusal(&format!("geometry of type {}", excerpt(kind)))));
    };
    if attribute.type_ == ElementType::NurbsTrimSurface {
        return Err(refusal("a trimmed NURBS surface"));
    }
    let Some(surface) = ufbx::as_nurbs_surface(attribute) else { return Ok(None) };
    let deformers = [ElementType::SkinDeformer, ElementType::BlendDeformer, ElementType::CacheDeformer];
    if attribute.connections_dst.iter().any(|link| deformers.contains(&link.src.type_)) {
        return Err(refusal("a NURBS surface with a deformer"));
    }
    let steps = |asked: u32| if asked == 0 { USUAL_STEPS } else { MOST_STEPS.min(asked as usize) };
    let options = ufbx::TessellateSurfaceOpts {
        temp_allocator: load::allocator(0),
        result_allocator: load::allocator(0),
        span_subdivision_u: steps(surface.span_subdivision_u),
        span_subdivision_v: steps(surface.span_subdivision_v),
        skip_mesh_parts: false,
    };
    let mesh = ufbx::tessellate_nurbs_surface(surface, options).map_err(|error| load::explain(&error))?;
    Ok(Some(Polygons::Tessellated(mesh)))
}

/// The type of a node's geometry, if ufbx does not know it, as with patches and subdivision surfaces.
pub(super) fn foreign_geometry(node: &ufbx::Node) -> Option<&str> {
    let mut unknown = node.element.connections_dst.iter().filter_map(|link| ufbx::as_unknown(&link.src));
    unknown.find(|element| element.super_type == "Geometry").map(|element| &*element.sub_type)
}

/// Whether a geometry has a deformer that ufbx does not know.
pub(super) fn has_foreign_deformer(mesh: &ufbx::Mesh) -> bool {
    let mut unknown = mesh.element.connections_dst.iter().filter_map(|link| ufbx::as_unknown(&link.src));
    unknown.any(|element| element.super_type == "Deformer" && is_set(&element.element, "Active") != Some(false))
}

fn note_differences(node: &ufbx::Node, mesh: &ufbx::Mesh, dropped: &mut Dropped) {
    let name = || node.element.name.to_string();
    let is_smooth =
        matches!(mesh.subdivision_display_mode, SubdivisionDisplayMode::Smooth | SubdivisionDisplayMode::HullAndSmooth);
    dropped.subdivided.extend((is_smooth && mesh.subdivision_preview_levels > 0).then(name));
    dropped.with_holes.extend(mesh.face_hole.contains(&true).then(name));
    dropped.with_lines.extend((mesh.num_line_faces + mesh.num_point_faces > 0).then(name));
}
