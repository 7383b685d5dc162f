//! The transform that a point's attributes give to whatever is instanced on it.

use glam::{DAffine3, DMat3, DMat4, DQuat, DVec3};
use vatforge_core::Result;

use crate::{Detail, Numbers, Owner};

type Column = Option<Numbers<f64>>;

pub(crate) struct Instancing {
    transform: Column,
    orient: Column,
    /// `N`, or else `v`, which +Z is turned to.
    forward: Column,
    up: Column,
    rot: Column,
    pscale: Column,
    scale: Column,
    trans: Column,
    pivot: Column,
}

impl Instancing {
    pub fn of(detail: &Detail) -> Result<Self> {
        let column = |name, sizes: &[usize]| {
            detail.doubles_on(Owner::Point, name).map(|found| found.filter(|found| sizes.contains(&found.size)))
        };
        Ok(Self {
            transform: column("transform", &[9, 16])?,
            orient: column("orient", &[4])?,
            forward: column("N", &[3])?.or(column("v", &[3])?),
            up: column("up", &[3])?,
            rot: column("rot", &[4])?,
            pscale: column("pscale", &[1])?,
            scale: column("scale", &[3])?,
            trans: column("trans", &[3])?,
            pivot: column("pivot", &[3])?,
        })
    }

    /// All of the transform but the move to the point's position.
    pub fn at(&self, point: usize) -> DAffine3 {
        let vector = |column: &Column| column.as_ref().map(|column| DVec3::from_slice(column.get(point)));
        let turn = |column: &Column| {
            let stored = DQuat::from_slice(column.as_ref()?.get(point));
            Some(DMat3::from_quat(stored.normalize())).filter(DMat3::is_finite)
        };
        let middle = match self.transform.as_ref().map(|column| column.get(point)) {
            Some(rows) if rows.len() == 9 => DAffine3::from_mat3(DMat3::from_cols_slice(rows)),
            Some(rows) => DAffine3::from_mat4(DMat4::from_cols_slice(rows)),
            None => {
                let facing = turn(&self.orient).or_else(|| facing(vector(&self.forward)?, vector(&self.up)));
                let size = self.pscale.as_ref().map_or(1.0, |column| column.get(point)[0]);
                let scale = DMat3::from_diagonal(vector(&self.scale).unwrap_or(DVec3::ONE) * size);
                DAffine3::from_mat3(turn(&self.rot).unwrap_or_default() * facing.unwrap_or_default() * scale)
            }
        };
        let [trans, pivot] = [&self.trans, &self.pivot].map(|column| vector(column).unwrap_or_default());
        DAffine3::from_translation(trans) * middle * DAffine3::from_translation(-pivot)
    }
}

/// Turns +Z to `forward`, and +Y towards `up` if there is one.
fn facing(forward: DVec3, up: Option<DVec3>) -> Option<DMat3> {
    let z = forward.try_normalize()?;
    Some(match up.and_then(|up| up.cross(z).try_normalize()) {
        Some(x) => DMat3::from_cols(x, z.cross(x), z),
        None => DMat3::from_quat(DQuat::from_rotation_arc(DVec3::Z, z)),
    })
}
