//! Some of a detail's faces, with only the points and values that they use.

use std::sync::Arc;

use foldhash::HashMap;
use vatforge_core::Result;

use crate::detail::Place;
use crate::primitives::Face;
use crate::{Detail, Numbers, Owner};

#[derive(Debug)]
pub struct Mesh {
    /// In the order in which the faces first use them, so that particles beside the mesh do not renumber it.
    pub points: Vec<[f32; 3]>,
    /// The detail's number for each point.
    pub source_points: Vec<u32>,
    pub face_sizes: Vec<u32>,
    /// The corners of each face run clockwise.
    pub corner_points: Vec<u32>,
    pub normals: Option<Values>,
    pub uvs: Option<Values>,
    pub colors: Option<Values>,
    pub alphas: Option<Values>,
    /// Where its other attributes are.
    pub detail: Arc<Detail>,
    faces: Vec<Face>,
}

/// A value for each corner, point or face of a mesh, or one for all of it.
#[derive(Debug, Clone)]
pub struct Values {
    pub owner: Owner,
    pub triples: Vec<[f32; 3]>,
}

/// What a face is drawn with, and can be chosen by.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct FaceKind {
    pub material: Option<Arc<str>>,
    /// Its `name`, and the groups that it is in.
    pub labels: Vec<Arc<str>>,
}

const UNUSED: u32 = u32::MAX;

impl Mesh {
    /// Each of `faces` has at least three corners. `numbers` is scratch space that may be shared by many calls.
    pub(crate) fn new(detail: &Arc<Detail>, faces: Vec<Face>, numbers: &mut Vec<u32>) -> Self {
        numbers.resize(numbers.len().max(detail.points.len()), UNUSED);
        let (mut source_points, mut corner_points) = (Vec::new(), Vec::new());
        for &vertex in faces.iter().flat_map(|&face| detail.primitives.vertices_of(face)) {
            let point = detail.vertex_points[vertex as usize];
            let number = &mut numbers[point as usize];
            if *number == UNUSED {
                *number = source_points.len() as u32;
                source_points.push(point);
            }
            corner_points.push(*number);
        }
        source_points.iter().for_each(|&point| numbers[point as usize] = UNUSED);
        let look = &detail.look;
        let [normals, uvs, colors, alphas] = [&look.normals, &look.uvs, &look.colors, &look.alphas]
            .map(|attribute| attribute.as_ref().map(|attribute| gather(detail, &faces, &source_points, attribute)));
        Self {
            points: source_points.iter().map(|&point| detail.points[point as usize]).collect(),
            face_sizes: faces.iter().map(|face| face.size).collect(),
            source_points,
            corner_points,
            normals,
            uvs,
            colors,
            alphas,
            detail: detail.clone(),
            faces,
        }
    }

    /// Any attribute of numbers, with how many each of its values has.
    pub fn values(&self, name: &str) -> Result<Option<(usize, Values)>> {
        let found = self.detail.floats(name)?;
        Ok(found.map(|found| (found.size, gather(&self.detail, &self.faces, &self.source_points, &found))))
    }

    /// The distinct kinds of face, and which of them each face is.
    pub fn face_kinds(&self) -> (Vec<FaceKind>, Vec<usize>) {
        let detail = &*self.detail;
        if detail.look.names.is_none() && detail.look.materials.is_none() && detail.groups.is_empty() {
            return (vec![FaceKind { material: None, labels: Vec::new() }], vec![0; self.faces.len()]);
        }
        let (mut kinds, mut numbers) = (Vec::new(), HashMap::default());
        let number_of = |&face: &Face| {
            let place = first_place(detail, face);
            let name = detail.text_at(detail.look.names.as_ref(), place);
            let kind = FaceKind {
                material: detail.text_at(detail.look.materials.as_ref(), place),
                labels: name.into_iter().chain(detail.groups_of(place.primitive)).collect(),
            };
            *numbers.entry(kind).or_insert_with_key(|kind| {
                kinds.push(kind.clone());
                kinds.len() - 1
            })
        };
        let of_faces = self.faces.iter().map(number_of).collect();
        (kinds, of_faces)
    }
}

pub(crate) fn first_place(detail: &Detail, face: Face) -> Place {
    Place { vertex: detail.primitives.vertices_of(face)[0] as usize, primitive: face.primitive as usize }
}

fn gather(detail: &Detail, faces: &[Face], points: &[u32], attribute: &Numbers<f32>) -> Values {
    let at = |element: &u32| attribute.triple(*element as usize);
    let triples = match attribute.owner {
        Owner::Vertex => faces.iter().flat_map(|&face| detail.primitives.vertices_of(face)).map(at).collect(),
        Owner::Point => points.iter().map(at).collect(),
        Owner::Primitive => faces.iter().map(|face| at(&face.primitive)).collect(),
        Owner::Detail => vec![at(&0)],
    };
    Values { owner: attribute.owner, triples }
}
