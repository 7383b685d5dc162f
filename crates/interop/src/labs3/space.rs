//! An export's axes, units and bounds.

use glam::Vec3;
use vatforge_core::{Error, Result, Rule, excerpt};

use super::bounds::units_per_metre;
use super::read::Opened;
use crate::axes::{Axes, Bounds};
use crate::read::labs::Metadata;
use crate::read::{Choices, Files, Hints, Log, Reading, Role, missing_range};

/// Gives the bounds that the metadata states, in the engine's axes and units.
pub(super) fn stated_bounds(metadata: &Metadata) -> Option<Bounds> {
    let corner = |end: &str| {
        let [x, y, z] = ["x", "y", "z"].map(|axis| metadata.number(&format!("bound{end}{axis}")));
        Some(Vec3::new(x? as f32, y? as f32, z? as f32))
    };
    Some(Bounds { min: corner("min")?, max: corner("max")? }).filter(|bounds| bounds.extent().min_element() > 0.0)
}

fn stated_axes(files: &Files, metadata: &Metadata) -> Result<Option<Axes>> {
    let Some(title) = metadata.text("axissystem") else { return Ok(files.get(Role::Material).map(|_| Axes::Unity)) };
    let axes = Axes::ALL.into_iter().find(|axes| axes.title().eq_ignore_ascii_case(title.trim()));
    axes.map(Some)
        .ok_or_else(|| Error::new(format!("the axis system {} is unknown", excerpt(title)), "give --export-axes"))
}

/// What the files say about axes, units and bounds.
pub(super) struct Space {
    axes: Option<Axes>,
    /// The textures' units per metre.
    units: Option<f32>,
    /// The bounds are in source axes and metres.
    pub bounds: Option<Bounds>,
}

impl Space {
    /// Also brings the mesh to metres. Labs scales it for the engine, but always calls its unit a centimetre.
    pub fn find(export: &mut Opened, hints: &Hints, log: &mut Log) -> Result<Self> {
        let axes =
            hints.given.axes.map_or_else(|| stated_axes(export.files, export.metadata), |axes| Ok(Some(axes)))?;
        let stated = stated_bounds(export.metadata);
        let fbx_unit = export.mesh.fbx_unit;
        let Some(mesh_units) = units_per_metre(&export.helpers) else {
            let units = hints.units().or(axes.map(Axes::preset_units));
            export.mesh.scale(fbx_unit.zip(units).map_or(1.0, |(fbx_unit, units)| 1.0 / (fbx_unit * units)));
            if hints.units().is_none() {
                log.assumed("the mesh has lost its helper triangles, so its size is the preset's", "--export-units");
            }
            let bounds =
                stated.zip(axes.zip(units)).map(|(stated, (axes, units))| stated.map(|v| axes.load(v) / units));
            return Ok(Self { axes, units, bounds });
        };
        export.mesh.scale(1.0 / mesh_units);
        let bounds = Bounds::around(export.helpers.as_flattened().iter().map(|&corner| corner / mesh_units));
        let from_metadata = stated.and_then(|stated| matching_units(stated, bounds));
        if stated.is_some() && from_metadata.is_none() {
            let message = "the bounds in the metadata are not those of the mesh; the mesh's were used";
            log.note(Rule::Bounds, 1, message, "export the mesh and the metadata again, together");
        }
        let from_mesh = fbx_unit.map(|unit| mesh_units / unit).or(Some(mesh_units).filter(|&units| units > 1.0));
        Ok(Self { axes, units: hints.units().or(from_metadata).or(from_mesh), bounds: Some(bounds) })
    }

    pub fn choices(&self, is_hdr: bool, hints: &Hints) -> Result<Choices> {
        let each_axes = |reading: &dyn Fn(Axes) -> Reading| Axes::ALL.map(reading).to_vec();
        let scales = match (hints.range(), self.bounds) {
            (None, Some(bounds)) if !is_hdr => {
                vec![each_axes(&|axes| Reading::new(axes, bounds.map(|corner| axes.store(corner)), 1.0))]
            }
            (None, None) if !is_hdr => {
                let source = "neither helper triangles nor a JSON with axes give the bounds";
                return Err(missing_range(source, "MINX,MINY,MINZ,MAXX,MAXY,MAXZ"));
            }
            (range, _) => {
                // A glTF mesh is in metres whatever the preset was.
                let usual = self.axes.map_or(1.0, Axes::preset_units);
                let possible = self.units.map_or(vec![usual, 100.0 / usual], |units| vec![units]);
                let range = range.unwrap_or(Bounds::UNIT);
                possible.into_iter().map(|units| each_axes(&|axes| Reading::new(axes, range, units))).collect()
            }
        };
        Ok(Choices { stated: self.axes, scales, bounds: self.bounds })
    }
}

/// The scale at which the metadata's box is the mesh's, in some axes.
fn matching_units(stated: Bounds, in_metres: Bounds) -> Option<f32> {
    let (size, units) = (stated.extent().length(), stated.extent().length() / in_metres.extent().length());
    let matches = |axes: Axes| {
        let stored = in_metres.map(|corner| axes.store(corner) * units);
        stored.min.distance(stated.min) + stored.max.distance(stated.max) < 1e-3 * size
    };
    Axes::ALL.into_iter().any(matches).then_some(units)
}
