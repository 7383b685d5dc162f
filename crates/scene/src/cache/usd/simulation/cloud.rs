//! A Points prim or a point instancer, as particles.

use std::collections::HashSet;

use glam::DQuat;
use vatforge_core::Result;

use super::column::{Column, Shading, held, values};
use crate::cache::transient::{Cloud, Placing};
use crate::cache::usd::attribute::Attribute;
use crate::cache::usd::clock::{OFF_FRAME, merged};
use crate::cache::usd::colors::{DISPLAY_COLOR, DISPLAY_OPACITY};
use crate::cache::usd::prim::Prim;
use crate::simulation::Snapshot;

pub(super) struct Particles {
    /// The time codes of its samples.
    pub times: Vec<f64>,
    points: Attribute,
    ids: Attribute,
    invisible: Attribute,
    orientations: Attribute,
    radii: Option<Column>,
    widths: Option<Column>,
    scales: Option<Column>,
    ages: Option<Column>,
    shading: Shading,
}

impl Particles {
    pub fn open(prim: &Prim, attributes: &[String]) -> Result<Self> {
        let points = prim.attribute(if prim.kind == "Points" { "points" } else { "positions" })?;
        let names = prim.property_names()?;
        let turns = ["orientationsf", "orientations", "primvars:orient"]
            .into_iter()
            .filter(|name| names.iter().any(|own| own == name));
        let mut turns = turns.map(|name| prim.attribute(name)).collect::<Result<Vec<_>>>()?;
        turns.retain(|turns| turns.first::<Vec<DQuat>>().is_ok_and(|first| first.is_some()));
        let shading = Shading {
            colors: Column::open(prim, DISPLAY_COLOR, 3)?,
            alphas: Column::open(prim, DISPLAY_OPACITY, 1)?,
            velocities: Column::open(prim, "velocities", 3)?,
            carried: Column::carried(prim, attributes)?,
        };
        let own = Self {
            times: Vec::new(),
            points,
            ids: prim.attribute("ids")?,
            invisible: prim.attribute("invisibleIds")?,
            orientations: turns.into_iter().next().map_or_else(|| prim.attribute("orientations"), Ok)?,
            radii: Column::open(prim, "primvars:pscale", 1)?,
            widths: Column::first_of(prim, &["primvars:widths", "widths"], 1)?,
            scales: Column::first_of(prim, &["scales", "primvars:scale"], 3)?,
            ages: Column::open(prim, "primvars:age", 1)?,
            shading,
        };
        Ok(Self { times: own.key_times(), ..own })
    }

    fn key_times(&self) -> Vec<f64> {
        let attributes = [&self.points, &self.ids, &self.invisible, &self.orientations];
        let keyed = attributes.into_iter().filter(|it| it.is_keyed()).flat_map(|it| it.times.iter().copied());
        let columns = [&self.radii, &self.widths, &self.scales, &self.ages].into_iter().flatten();
        merged(keyed.chain(columns.flat_map(Column::times)).chain(self.shading.times()))
    }

    /// Between two samples of the same particles, USD blends them. Otherwise the earlier one holds.
    fn played_at(&self, code: f64) -> Result<f64> {
        let before = held(&self.times, code);
        let after = self.times.iter().copied().find(|&time| time > before).filter(|_| code > before + OFF_FRAME);
        let Some(after) = after else { return Ok(before) };
        let members = |code| -> Result<_> {
            Ok((self.points.at::<Vec<[f32; 3]>>(code)?.map(|points| points.len()), self.ids.at::<Vec<i64>>(code)?))
        };
        Ok(if members(before)? == members(after)? { code } else { before })
    }

    /// `number` is its place among the simulation's objects.
    pub fn add_to(&self, number: usize, code: f64, placing: &Placing, out: &mut Snapshot) -> Result<()> {
        let code = self.played_at(code)?;
        let mut cloud = Cloud { points: self.points.at(code)?.unwrap_or_default(), ..Cloud::default() };
        let counts = cloud.counts();
        if counts.points == 0 {
            return Ok(());
        }
        cloud.ids = self.ids.at(code)?.unwrap_or_default();
        let invisible: HashSet<i64> = self.invisible.at::<Vec<i64>>(code)?.into_iter().flatten().collect();
        if !invisible.is_empty() {
            // Without ids, those that are hidden are named by their order.
            cloud.ids.extend(cloud.ids.len() as i64..counts.points as i64);
            cloud.chosen =
                Some((0..counts.points as u32).filter(|&at| !invisible.contains(&cloud.ids[at as usize])).collect());
        }
        cloud.orientations =
            self.orientations.at::<Vec<DQuat>>(code)?.into_iter().flatten().map(DQuat::as_quat).collect();
        cloud.radii = values(&self.radii, code, counts, out)?;
        cloud.widths = values(&self.widths, code, counts, out)?;
        cloud.scales = values(&self.scales, code, counts, out)?;
        cloud.ages = values(&self.ages, code, counts, out)?;
        cloud.look = self.shading.at(code, counts, out)?;
        cloud.add_to(number, placing, out)
    }
}
