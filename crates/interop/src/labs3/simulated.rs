//! Fluid and Sprite exports, whose triangles or particles come and go. Their texels are positions, and not offsets.

use foldhash::HashMap;
use glam::{Vec2, Vec3, Vec4};
use vatforge_core::Rule;
use vatforge_scene::simulation::Snapshot;

use crate::axes::Bounds;
use crate::read::{Choices, Grid, Image, Log, Normals, Reading, SoftTextures};

/// What a lookup's second and fourth numbers are divided by, in an integer table and in an HDR one.
pub(super) const LOOKUP_BASES: [f32; 2] = [255.0, 2048.0];

/// The textures that have a texel for each point or particle.
pub(super) struct Stored {
    pub textures: SoftTextures,
    pub colors: Option<Image>,
}

/// The triangles that each frame draws, with the data textures' texels for corners.
pub(super) fn look_up(
    lookup: &Image,
    grid: &Grid,
    mesh: &[[usize; 3]],
    size: [usize; 2],
    is_hdr: bool,
) -> Vec<Vec<[u32; 3]>> {
    let base = LOOKUP_BASES[usize::from(is_hdr)];
    let cell = |coarse: f32, fine: f32, side: usize| (((coarse + fine / base) * side as f32) as usize).min(side - 1);
    let on_frame = |frame: usize| {
        let texel = |corner: usize| {
            let [r, g, b, a] = lookup.texels[grid.at(corner, frame)];
            (cell(b, a, size[1]) * size[0] + cell(r, g, size[0])) as u32
        };
        // The triangles that a frame does not need have all their corners on one texel.
        mesh.iter().map(|corners| corners.map(texel)).filter(|[a, b, c]| a != b && b != c && a != c).collect()
    };
    (0..grid.frames).map(on_frame).collect()
}

/// `has_uvs_in_color` says that red and green hold the surface's UVs. Otherwise the two alphas may.
pub(super) fn fluid(
    stored: &Stored,
    frames: &[Vec<[u32; 3]>],
    has_uvs_in_color: bool,
    choices: &Choices,
    log: &mut Log,
) -> Vec<Snapshot> {
    let Stored { textures, colors } = stored;
    let fullest = frames.iter().max_by_key(|triangles| triangles.len()).map_or(&[][..], Vec::as_slice);
    let reading = choose(textures, choices, |reading| facing(textures, reading, fullest), log);
    let [low, high] = textures.grid.extremes(&textures.position);
    let has_uvs_in_alpha = colors.is_some() && low.w < high.w && !matches!(textures.normals, Normals::Packed(_));
    let snapshot = |triangles: &Vec<[u32; 3]>| {
        let (mut numbers, mut texels) = (HashMap::default(), Vec::new());
        let mut number = |texel: u32| {
            *numbers.entry(texel).or_insert_with(|| {
                texels.push(texel as usize);
                texels.len() as u32 - 1
            })
        };
        let triangles = triangles.iter().map(|corners| corners.map(&mut number)).collect();
        let mut snapshot = Snapshot { triangles, ..stored.points(&reading, &texels) };
        snapshot.normals = texels.iter().filter_map(|&texel| textures.normal(reading.axes, texel)).collect();
        if has_uvs_in_color {
            snapshot.uvs = snapshot.colors.drain(..).map(|color| Vec2::new(color.x, color.y)).collect();
        } else if has_uvs_in_alpha {
            let take_uv = |(&texel, color): (&usize, &mut Vec4)| {
                Vec2::new(textures.position.get(texel).w, std::mem::replace(&mut color.w, 1.0))
            };
            snapshot.uvs = texels.iter().zip(&mut snapshot.colors).map(take_uv).collect();
        }
        snapshot
    };
    let snapshots: Vec<Snapshot> = frames.iter().map(snapshot).collect();
    check_edges(&snapshots, log);
    snapshots
}

/// `full_side` is the side of a card whose alpha is 1.
pub(super) fn sprites(stored: &Stored, full_side: f32, choices: &Choices, log: &mut Log) -> Vec<Snapshot> {
    let SoftTextures { grid, position, step, .. } = &stored.textures;
    let reading = choose(&stored.textures, choices, |_| 1.0, log);
    // An export whose alpha is never 0 hides a particle by putting it at the origin.
    let hides_at_origin = grid.extremes(position)[0].w > 0.0;
    let origin_radius = *step * reading.range.extent().length() / reading.units;
    let is_drawn = |texel: usize| match position.get(texel) {
        stored if hides_at_origin => reading.vector(stored.truncate()).length() > origin_radius,
        stored => stored.w > 0.0,
    };
    // A slot that has been free holds another particle afterwards.
    let (mut ids, mut particles) = (vec![None; grid.distinct.len()], 0..);
    let snapshot = |frame: usize| {
        let mut texels = Vec::new();
        for (id, texel) in ids.iter_mut().zip(grid.distinct.iter().map(|texel| texel + frame * grid.stride)) {
            *id = if is_drawn(texel) { id.or_else(|| particles.next()) } else { None };
            texels.extend(id.map(|_| texel));
        }
        let radii = texels.iter().map(|&texel| position.get(texel).w * full_side / 2.0).collect();
        Snapshot { ids: ids.iter().flatten().copied().collect(), radii, ..stored.points(&reading, &texels) }
    };
    (0..grid.frames).map(snapshot).collect()
}

impl Stored {
    fn points(&self, reading: &Reading, texels: &[usize]) -> Snapshot {
        let place = |&texel: &usize| reading.vector(self.textures.position.get(texel).truncate());
        let colors = self.colors.iter().flat_map(|image| texels.iter().map(|&texel| image.get(texel)));
        Snapshot { positions: texels.iter().map(place).collect(), colors: colors.collect(), ..Snapshot::default() }
    }
}

/// The mean cosine between the way that the triangles face and the normal at a corner. A wrong mirror makes it negative.
fn facing(textures: &SoftTextures, reading: &Reading, triangles: &[[u32; 3]]) -> f32 {
    let cosine = |corners: &[u32; 3]| {
        let [a, b, c] = corners.map(|texel| reading.vector(textures.position.get(texel as usize).truncate()));
        Some((b - a).cross(c - a).try_normalize()?.dot(textures.normal(reading.axes, corners[0] as usize)?))
    };
    let cosines: Vec<f32> = triangles.iter().step_by(triangles.len() / 4096 + 1).filter_map(cosine).collect();
    if cosines.is_empty() { 1.0 } else { cosines.iter().sum::<f32>() / cosines.len() as f32 }
}

/// The right reading fills the export's bounds, and makes its triangles face as their normals do.
fn choose(textures: &SoftTextures, choices: &Choices, facing: impl Fn(&Reading) -> f32, log: &mut Log) -> Reading {
    let [min, max] = textures.grid.extremes(&textures.position).map(Vec4::truncate);
    let judged = |reading: &Reading| {
        let reach = Bounds { min, max }.map(|corner| reading.vector(corner));
        let gap = |bounds: Bounds| {
            (reach.min.distance(bounds.min) + reach.max.distance(bounds.max)) / bounds.extent().length()
        };
        (*reading, choices.bounds.map_or(0.0, gap) + 1.0 - facing(reading))
    };
    let mut ranked: Vec<(Reading, f32)> = choices.scales.iter().flatten().map(judged).collect();
    ranked.sort_by(|a, b| a.1.total_cmp(&b.1));
    let (reading, misfit) = *ranked.iter().find(|(one, _)| Some(one.axes) == choices.stated).unwrap_or(&ranked[0]);
    let best = ranked[0].0.axes;
    if choices.stated.is_none() {
        let rivals = ranked.iter().filter(|(other, own)| other.axes != reading.axes && *own < misfit + 0.02);
        log.axes(reading.axes, "the bounds and normals", rivals.map(|(other, _)| other.axes).collect());
    } else if facing(&reading) < 0.0 && facing(&ranked[0].0) > 0.5 {
        let message = format!("read as {}, the surface is inside out", reading.axes.title());
        log.note(Rule::StretchedEdges, 1, message, format!("it is not as {}: give --export-axes {best}", best.title()));
    }
    reading
}

/// A lookup that was resized, filtered or made for other textures joins points at random, and so closes no surface.
fn check_edges(snapshots: &[Snapshot], log: &mut Log) {
    let is_torn = |snapshot: &&Snapshot| {
        let size = Bounds::around(snapshot.positions.iter().copied()).extent().length();
        let longest_edge = |corners: &[u32; 3]| {
            let [a, b, c]: [Vec3; 3] = corners.map(|point| snapshot.positions[point as usize]);
            a.distance(b).max(b.distance(c)).max(c.distance(a))
        };
        let long = snapshot.triangles.iter().filter(|corners| longest_edge(corners) > size / 4.0).count();
        long > 200 && 5 * long > snapshot.triangles.len()
    };
    let torn: Vec<usize> =
        (1..).zip(snapshots).filter(|(_, snapshot)| is_torn(snapshot)).map(|(frame, _)| frame).collect();
    if let Some(first) = torn.first() {
        let message = format!(
            "on {} frames, from frame {first} on, the lookup joins points from all over the surface",
            torn.len()
        );
        log.note(
            Rule::StretchedEdges,
            torn.len(),
            message,
            "use the textures of one export, and do not resize or compress them",
        );
    }
}
