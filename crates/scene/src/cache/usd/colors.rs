//! The colour and opacity of a mesh's corners, or of an instancer's instances, at every time.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use glam::Vec4;
use vatforge_core::{Context, Result};

use super::clock::{Clock, Span, merged};
use super::prim::Prim;
use super::primvars::{Place, Primvar, Scope};
use crate::ColorBinding;
use crate::cache::colors::{ColorPlayback, ColorRecorder};

pub(super) const DISPLAY_COLOR: &str = "primvars:displayColor";
pub(super) const DISPLAY_OPACITY: &str = "primvars:displayOpacity";

pub(super) struct Colors {
    color: Option<Primvar>,
    opacity: Option<Primvar>,
    /// Where they are read from, for messages.
    path: PathBuf,
}

/// Colours, with an entry for each corner or vertex.
pub(super) struct Painted {
    pub binding: ColorBinding,
    /// When they change. If they never do, they belong in the mesh, and need no texture.
    pub span: Option<Span>,
    pub is_translucent: bool,
}

/// One instance's colour at some time codes.
#[derive(Default)]
pub(super) struct Tint {
    keys: Vec<(f64, [f32; 4])>,
}

impl Colors {
    /// `color` names the primvar that has the colour. Only a mesh without a material shows its display opacity.
    pub fn of_mesh(prim: &Prim, color: &str, has_opacity: bool) -> Result<Option<Self>> {
        let opacity = if has_opacity { Primvar::inherited::<f32>(prim, DISPLAY_OPACITY)? } else { None };
        Ok(Self::new(prim, Primvar::inherited::<[f32; 3]>(prim, color)?, opacity))
    }

    /// The display colours that an instancer has for each of its instances.
    pub fn of_instances(prim: &Prim) -> Result<Option<Self>> {
        let of_each = |primvar: Option<Primvar>| primvar.filter(|primvar| primvar.scope != Scope::Whole);
        let color = of_each(Primvar::own::<[f32; 3]>(prim, DISPLAY_COLOR)?);
        Ok(Self::new(prim, color, of_each(Primvar::own::<f32>(prim, DISPLAY_OPACITY)?)))
    }

    fn new(prim: &Prim, color: Option<Primvar>, opacity: Option<Primvar>) -> Option<Self> {
        (color.is_some() || opacity.is_some()).then(|| Self { color, opacity, path: prim.layers.assets.root().into() })
    }

    pub fn times(&self) -> Vec<f64> {
        merged(self.color.iter().chain(&self.opacity).flat_map(Primvar::times))
    }

    pub fn of_points(&self, time: f64, count: usize) -> Result<Vec<[f32; 4]>> {
        let place = |index| Place { face: index, point: index, corner: index };
        self.at(time, place(count), &(0..count).map(place).collect::<Vec<_>>())
    }

    fn at(&self, time: f64, counts: Place, places: &[Place]) -> Result<Vec<[f32; 4]>> {
        let mut colors = vec![[1.0; 4]; places.len()];
        if let Some(primvar) = &self.color
            && let Some(values) = primvar.at::<[f32; 3]>(time, counts)?
        {
            let own = places.iter().map(|&place| &values[primvar.scope.index(place)]);
            colors.iter_mut().zip(own).for_each(|(color, own)| color[..3].copy_from_slice(own));
        }
        if let Some(primvar) = &self.opacity
            && let Some(values) = primvar.at::<f32>(time, counts)?
        {
            colors.iter_mut().zip(places).for_each(|(color, &place)| color[3] = values[primvar.scope.index(place)]);
        }
        Ok(colors)
    }

    /// `corners` are those that are drawn, and `counts` is of the whole mesh.
    pub fn paint(&self, corners: &[Place], counts: Place, clock: Clock) -> Result<Painted> {
        let (mut places, mut known) = (Vec::new(), HashMap::new());
        let entry = |&place: &Place| {
            let indices = [&self.color, &self.opacity].map(|it| it.as_ref().map(|it| it.scope.index(place)));
            *known.entry(indices).or_insert_with(|| {
                places.push(place);
                places.len() as u32 - 1
            })
        };
        let entries: Vec<u32> = corners.iter().map(entry).collect();
        let times = self.times();
        let times = if times.is_empty() { &[0.0] } else { clock.needed(&times) };
        record(times, |key| self.at(times[key], counts, &places), entries, clock, self.path.clone())
    }
}

impl Tint {
    pub fn push(&mut self, time: f64, color: [f32; 4]) {
        self.keys.push((time, color));
    }

    pub fn paint(&self, vertices: usize, clock: Clock) -> Result<Painted> {
        let times: Vec<f64> = self.keys.iter().map(|key| key.0).collect();
        record(&times, |key| Ok(vec![self.keys[key].1]), vec![0; vertices], clock, PathBuf::new())
    }
}

fn record(
    times: &[f64],
    colors_at: impl Fn(usize) -> Result<Vec<[f32; 4]>>,
    entries: Vec<u32>,
    clock: Clock,
    path: PathBuf,
) -> Result<Painted> {
    let (mut recorder, mut is_translucent) = (ColorRecorder::new(), false);
    for (key, &time) in times.iter().enumerate() {
        let colors = colors_at(key)?;
        is_translucent |= colors.iter().any(|color| color[3] < 1.0);
        recorder.push(clock.seconds(time), &colors).at(format_args!("frame {time}"))?;
    }
    if let Some(binding) = recorder.finish(path, entries.iter().copied()) {
        return Ok(Painted { binding, span: Span::of(times), is_translucent });
    }
    // Equal colours share an entry, so that they split no vertex.
    let (colors, mut firsts) = (colors_at(0)?, HashMap::new());
    let entries = entries.into_iter().map(|own| *firsts.entry(colors[own as usize].map(f32::to_bits)).or_insert(own));
    let still = colors.iter().map(|&color| Vec4::from(color).clamp(Vec4::ZERO, Vec4::ONE)).collect();
    let cache = Arc::new(ColorPlayback { clips: Vec::new(), still: Some(still) });
    Ok(Painted { binding: ColorBinding { cache, entries: entries.collect() }, span: None, is_translucent })
}
