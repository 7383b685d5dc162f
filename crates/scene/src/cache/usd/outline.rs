//! The faces of a prim, and its points at any time.

use vatforge_core::{Error, Result};

use super::prim::Prim;
use crate::cache::changing_topology;
use crate::limits;

pub(super) type Points = Vec<[f32; 3]>;

pub(super) struct Outline {
    /// The time codes at which its points are keyed, if they are.
    pub times: Vec<f64>,
    /// There are no points at a time when it is not drawn.
    pub points_at: Box<dyn Fn(f64) -> Result<Points>>,
    /// The number of corners of each face, and then the point of every corner.
    pub counts: Vec<u32>,
    pub order: Vec<u32>,
    /// Each face's smoothing group, or none if every face is flat.
    pub groups: Option<Vec<u32>>,
}

impl Outline {
    /// Of a mesh, or of the surface of a tetrahedral mesh.
    pub fn of_mesh(prim: &Prim) -> Result<Self> {
        let bare = Self::without_faces(prim)?;
        let (counts, order) = if prim.kind == "TetMesh" {
            let order = topology(prim, "surfaceFaceVertexIndices")?;
            (vec![3; order.len() / 3], order)
        } else {
            (topology(prim, "faceVertexCounts")?, topology(prim, "faceVertexIndices")?)
        };
        let groups = bare.groups.as_ref().map(|_| vec![1; counts.len()]);
        Ok(Self { counts, order, groups, ..bare })
    }

    /// A mesh's points alone, for faces that may change.
    pub fn without_faces(prim: &Prim) -> Result<Self> {
        let points = prim.attribute("points")?;
        let times = if points.is_keyed() { prim.clock().needed(&points.times).to_vec() } else { Vec::new() };
        let groups = (!prim.is_token("subdivisionScheme", &["none", "bilinear"])?).then(Vec::new);
        let points_at = Box::new(move |time| points.at(time).map(Option::unwrap_or_default));
        Ok(Self { times, points_at, counts: Vec::new(), order: Vec::new(), groups })
    }

    pub fn check_faces(&self, points: usize) -> Result<()> {
        let (corners, indices) = (self.counts.iter().map(|&count| u64::from(count)).sum::<u64>(), self.order.len());
        if corners != indices as u64 {
            let cause = format!("faceVertexCounts add up to {corners}, but there are {indices} faceVertexIndices");
            return Err(Error::malformed(cause));
        }
        if let Some(index) = self.order.iter().find(|&&index| index as usize >= points) {
            let cause = format!("a face names point {}, but there are {points}", index.cast_signed());
            return Err(Error::malformed(cause));
        }
        limits::check(self.counts.len().max(indices / 3), limits::TRIANGLES, "faces")
    }
}

/// Some exporters write the same faces at every frame, and none while the mesh does not exist. Neither is a change.
fn topology(prim: &Prim, name: &str) -> Result<Vec<u32>> {
    let attribute = prim.attribute(name)?;
    let mut first: Option<(f64, Vec<u32>)> = None;
    for &time in if attribute.is_keyed() { prim.clock().needed(&attribute.times) } else { &[0.0] } {
        let Some(indices) = attribute.at::<Vec<u32>>(time)?.filter(|indices| !indices.is_empty()) else { continue };
        match &first {
            None => first = Some((time, indices)),
            Some((_, known)) if *known == indices => {}
            Some((start, _)) => {
                return Err(changing_topology(time, &format!("its {name} differ from those of frame {start}")));
            }
        }
    }
    Ok(first.map(|(_, indices)| indices).unwrap_or_default())
}
