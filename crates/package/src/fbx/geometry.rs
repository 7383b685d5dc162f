//! The records of an FBX geometry.

use glam::Vec3;
use vatforge_gltf::Vertices;

use super::record::{Record, record};
use crate::StaticMesh;

/// The units and axes of the vertices. All three open at the same size and the same way up.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Style {
    /// Unity gets metres whether or not it applies the file's scale.
    Metres,
    /// Unreal gets centimetres whether or not it converts the scene's unit.
    Centimetres,
    /// As Blender exports: metres with Z up, under a node that turns and scales them. OpenVAT's Unity graph expects it.
    Blender,
}

impl Style {
    fn store(self, v: Vec3) -> [f64; 3] {
        if self == Self::Blender { [v.x, -v.z, v.y] } else { v.to_array() }.map(f64::from)
    }
}

/// Data for each corner of each triangle.
struct Element {
    class: &'static str,
    set: usize,
    name: String,
    mapping: &'static str,
    reference: &'static str,
    data: Vec<Record>,
}

pub(super) fn records(mesh: &StaticMesh, slots: &[Option<usize>], style: Style) -> Vec<Record> {
    let units = if style == Style::Centimetres { 100.0 } else { 1.0 };
    let corners = corners(mesh);
    let positions = per_vertex(mesh, [0.0; 3], |vertices| Some(&vertices.positions));
    let positions = positions.into_iter().flat_map(|position| style.store(position.into())).map(|at| at * units);
    // A polygon ends with the complement of its last index.
    let polygons = corners.as_chunks().0.iter().flat_map(|&[a, b, c]| [a, b, !c]);

    let mut elements = directions(mesh, &corners, style);
    elements.extend(sets(mesh, &corners, style));
    elements.push(material_slots(mesh, slots));
    let layers: Vec<_> =
        (0..=elements.iter().map(|element| element.set).max().unwrap_or(0)).map(|set| layer(&elements, set)).collect();
    let head = [
        record("GeometryVersion").int(124),
        record("Vertices").numbers(positions),
        record("PolygonVertexIndex").ints(polygons),
    ];
    head.into_iter().chain(elements.into_iter().map(Element::into_record)).chain(layers).collect()
}

fn corners(mesh: &StaticMesh) -> Vec<i32> {
    let (mut corners, mut first) = (Vec::new(), 0);
    for primitive in &mesh.primitives {
        corners.extend(primitive.triangles.as_flattened().iter().map(|&corner| first + corner as i32));
        first += primitive.vertices.positions.len() as i32;
    }
    corners
}

/// One attribute of all primitives, end to end. Those without it get `neutral`.
fn per_vertex<T: Copy>(mesh: &StaticMesh, neutral: T, list: impl Fn(&Vertices) -> Option<&Vec<T>>) -> Vec<T> {
    let mut values = Vec::new();
    for primitive in &mesh.primitives {
        let end = values.len() + primitive.vertices.positions.len();
        values.extend(list(&primitive.vertices).into_iter().flatten());
        values.resize(end, neutral);
    }
    values
}

fn directions(mesh: &StaticMesh, corners: &[i32], style: Style) -> Vec<Element> {
    let normals = per_vertex(mesh, [0.0, 1.0, 0.0], |vertices| Some(&vertices.normals));
    let tangents = per_vertex(mesh, [1.0, 0.0, 0.0, 1.0], |vertices| Some(&vertices.tangents));
    let normal = |vertex: usize| Vec3::from(normals[vertex]);
    let tangent = |vertex: usize| Vec3::from_slice(&tangents[vertex]);
    let element = |class, array, direction: &dyn Fn(usize) -> Vec3| {
        let values = corners.iter().flat_map(|&vertex| style.store(direction(vertex as usize)));
        Element::per_corner(class, 0, String::new(), "Direct", vec![record(array).numbers(values)])
    };
    let mut elements = Vec::new();
    if mesh.primitives.iter().any(|primitive| !primitive.vertices.normals.is_empty()) {
        elements.push(element("LayerElementNormal", "Normals", &normal));
    }
    if mesh.primitives.iter().any(|primitive| !primitive.vertices.tangents.is_empty()) {
        let binormal = |vertex: usize| normal(vertex).cross(tangent(vertex)) * tangents[vertex][3];
        elements.push(element("LayerElementBinormal", "Binormals", &binormal));
        elements.push(element("LayerElementTangent", "Tangents", &tangent));
    }
    elements
}

/// UV sets are named as Houdini names them, and the index UV as OpenVAT does in its style.
fn sets(mesh: &StaticMesh, corners: &[i32], style: Style) -> Vec<Element> {
    let most = |count: fn(&Vertices) -> usize| mesh.primitives.iter().map(|p| count(&p.vertices)).max().unwrap_or(0);
    let numbered = |name: &str, set: usize| if set == 0 { name.to_owned() } else { format!("{name}{}", set + 1) };
    let colors = (0..most(|vertices| vertices.color_sets.len())).map(|set| {
        let values = per_vertex(mesh, [1.0; 4], |vertices| vertices.color_sets.get(set)).into_iter().flatten();
        let data = vec![record("Colors").numbers(values.map(f64::from)), record("ColorIndex").ints(corners.to_vec())];
        Element::per_corner("LayerElementColor", set, numbered("Cd", set), "IndexToDirect", data)
    });
    let uvs = (0..most(|vertices| vertices.uv_sets.len())).map(|set| {
        let values = per_vertex(mesh, [0.0; 2], |vertices| vertices.uv_sets.get(set));
        let values = values.into_iter().flat_map(|[u, v]| [f64::from(u), 1.0 - f64::from(v)]);
        let data = vec![record("UV").numbers(values), record("UVIndex").ints(corners.to_vec())];
        let name = if (style, set) == (Style::Blender, 1) { "VAT_UV".to_owned() } else { numbered("uv", set) };
        Element::per_corner("LayerElementUV", set, name, "IndexToDirect", data)
    });
    colors.chain(uvs).collect()
}

fn material_slots(mesh: &StaticMesh, slots: &[Option<usize>]) -> Element {
    let per_triangle = mesh.primitives.iter().flat_map(|primitive| {
        let slot = slots.partition_point(|&material| material < primitive.material);
        std::iter::repeat_n(slot as i32, primitive.triangles.len())
    });
    let data = vec![record("Materials").ints(per_triangle)];
    Element {
        mapping: "ByPolygon",
        ..Element::per_corner("LayerElementMaterial", 0, String::new(), "IndexToDirect", data)
    }
}

fn layer(elements: &[Element], set: usize) -> Record {
    let entry = |element: &Element| {
        record("LayerElement").with([record("Type").text(element.class), record("TypedIndex").int(set as i32)])
    };
    let entries = elements.iter().filter(|element| element.set == set).map(entry);
    record("Layer").int(set as i32).with([record("Version").int(100)]).with(entries)
}

impl Element {
    fn per_corner(class: &'static str, set: usize, name: String, reference: &'static str, data: Vec<Record>) -> Self {
        Self { class, set, name, mapping: "ByPolygonVertex", reference, data }
    }

    fn into_record(self) -> Record {
        let head = [
            record("Version").int(101),
            record("Name").text(&self.name),
            record("MappingInformationType").text(self.mapping),
            record("ReferenceInformationType").text(self.reference),
        ];
        record(self.class).int(self.set as i32).with(head).with(self.data)
    }
}
