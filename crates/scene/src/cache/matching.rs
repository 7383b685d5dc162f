//! Works out which cache point moves each vertex, and in what space.
//!
//! A cache lists points in the authoring tool's order, axes and units. Exporters of meshes change all three, so the
//! pairing is proved by positions where that is possible, and checked for sense where it is not.

use std::collections::HashMap;

use glam::{DAffine3, DMat3, DVec3, Vec3};
use vatforge_core::{Error, KdTree, Result};

use super::frames::Frames;
use super::{CacheOptions, UpAxis, Z_UP_TO_Y_UP};
use crate::Geometry;

/// Ways to turn a cache onto its mesh, likeliest first, since a symmetric mesh fits several.
const TURNS: [(DMat3, &str); 6] = [
    (DMat3::IDENTITY, ""),
    (Z_UP_TO_Y_UP, ", turned from Z up"),
    (DMat3::from_cols(DVec3::X, DVec3::Z, DVec3::NEG_Y), ", turned to Z up"),
    (DMat3::from_cols(DVec3::X, DVec3::Y, DVec3::NEG_Z), ", mirrored in Z"),
    (DMat3::from_cols(DVec3::NEG_X, DVec3::Y, DVec3::Z), ", mirrored in X"),
    (DMat3::from_cols(DVec3::X, DVec3::Z, DVec3::Y), ", with Y and Z swapped"),
];
/// Ratios between common units. No other scale is tried, because a cache may well start inflated.
const SCALES: [f64; 6] = [1.0, 0.01, 100.0, 0.001, 0.0254, 0.3048];

/// Places agree within this share of the mesh's size, which allows for quantized and rounded files...
const SIZE_TOLERANCE: f64 = 1e-3;
/// ...but never more than this share of a typical edge.
const EDGE_TOLERANCE: f64 = 0.25;
/// How many points may be read in search of the frame at which the mesh was exported.
const SEARCHED_POINTS: usize = 20_000_000;

/// Some of a model's parts, as one list of vertices.
#[derive(Default)]
pub(super) struct Target {
    pub parts: Vec<usize>,
    local: Shape,
    world: Shape,
    edges: Vec<[usize; 2]>,
    /// Each vertex's point, if the cache is in the file's order.
    order: Vec<u32>,
    ordered_points: usize,
}

#[derive(Default)]
struct Shape {
    places: Vec<DVec3>,
    edge: f64,
    tolerance: f64,
}

#[derive(Clone, Copy)]
pub(super) struct Space {
    /// From the cache to the world, or to each mesh's own space.
    pub matrix: DMat3,
    pub is_world: bool,
    turn: &'static str,
    scale: f64,
}

pub(super) struct Pairing {
    pub parts: Vec<usize>,
    /// This lists the cache's point for each vertex of the paired parts in turn.
    pub points: Vec<u32>,
    pub space: Space,
    /// Whether some frame of the cache lies on the mesh.
    pub is_proved: bool,
}

impl Space {
    /// Empty when the points are used as they are.
    pub fn describe(&self) -> String {
        let scaled = if self.scale == 1.0 { String::new() } else { format!(", scaled by {}", self.scale) };
        format!("{}{scaled}", self.turn)
    }
}

impl Target {
    /// `meshes` gives each part's index, node, geometry and place in the world.
    pub fn new<'a>(meshes: impl Iterator<Item = (usize, usize, &'a Geometry, DAffine3)>) -> Self {
        let mut target = Self::default();
        let mut first_point_of_node = HashMap::new();
        for (part, node, geometry, placement) in meshes {
            let (base, places) = (target.order.len(), geometry.vertices.positions.iter().map(widen));
            target.parts.push(part);
            target.local.places.extend(places.clone());
            target.world.places.extend(places.map(|place| placement.transform_point3(place)));
            let edges = geometry.triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c]]);
            target.edges.extend(edges.map(|edge| edge.map(|vertex| base + vertex as usize)));
            let next = target.ordered_points as u32;
            if geometry.source_points.is_empty() {
                target.order.extend((next..).take(geometry.vertices.positions.len()));
            } else {
                let first = *first_point_of_node.entry(node).or_insert(next);
                target.order.extend(geometry.source_points.iter().map(|point| point.saturating_add(first)));
            }
            let ends = target.order[base..].iter().map(|&point| point as usize + 1);
            target.ordered_points = ends.fold(target.ordered_points, usize::max);
        }
        target.local.measure(&target.edges);
        target.world.measure(&target.edges);
        target
    }

    fn shape(&self, space: &Space) -> &Shape {
        if space.is_world { &self.world } else { &self.local }
    }

    fn pairing(&self, points: Vec<u32>, space: Space, is_proved: bool) -> Pairing {
        Pairing { parts: self.parts.clone(), points, space, is_proved }
    }

    fn lies_on_in_order(&self, frame: &[[f32; 3]], space: &Space) -> bool {
        let shape = self.shape(space);
        let mut pairs = shape.places.iter().zip(&self.order);
        pairs.all(|(place, &point)| (space.matrix * widen(&frame[point as usize])).distance(*place) < shape.tolerance)
    }

    fn nearest_points(&self, tree: &KdTree<3>, space: &Space) -> Option<Vec<u32>> {
        let (to_cache, reach) = (space.matrix.inverse(), self.reach(space));
        self.shape(space)
            .places
            .iter()
            .map(|&place| tree.nearest_within(&(to_cache * place).as_vec3().to_array(), reach))
            .collect()
    }

    /// The tolerance in the cache's units.
    fn reach(&self, space: &Space) -> f32 {
        (self.shape(space).tolerance / space.scale) as f32
    }

    /// Numbers the distinct places as they first appear, which undoes an exporter's splits if it kept the order.
    fn welded_order(&self) -> (Vec<u32>, usize) {
        let mut known = HashMap::new();
        let number = |place: &DVec3| {
            let next = known.len() as u32;
            *known.entry((*place + 0.0).to_array().map(f64::to_bits)).or_insert(next)
        };
        (self.world.places.iter().map(number).collect(), known.len())
    }

    /// The typical ratio of an edge in the cache to the same edge in the mesh, unless the pairing tears the mesh:
    /// its edges stretch unevenly by more than `spread`, or have grown long beside the whole.
    fn stretch(&self, order: &[u32], frame: &[[f32; 3]], space: &Space, spread: f64) -> Option<f64> {
        let rest = self.shape(space);
        let mut moved =
            Shape { places: order.iter().map(|&point| widen(&frame[point as usize])).collect(), ..Shape::default() };
        moved.measure(&self.edges);
        if moved.edge == 0.0 || rest.edge == 0.0 {
            return Some(1.0);
        }
        let sound = self.edges.iter().filter(|edge| rest.length(edge) > rest.tolerance);
        let mut ratios: Vec<f64> = sound.map(|edge| moved.length(edge) / rest.length(edge)).collect();
        let (typical, high) = (quantile(&mut ratios, 0.5), quantile(&mut ratios, 0.97));
        let is_whole = high <= spread * typical && typical * rest.size() <= 3.0 * moved.size();
        is_whole.then_some(typical)
    }
}

impl Shape {
    fn length(&self, &[a, b]: &[usize; 2]) -> f64 {
        self.places[a].distance(self.places[b])
    }

    fn size(&self) -> f64 {
        let bound = |pick: fn(DVec3, DVec3) -> DVec3| self.places.iter().copied().reduce(pick).unwrap_or_default();
        bound(DVec3::min).distance(bound(DVec3::max))
    }

    fn measure(&mut self, edges: &[[usize; 2]]) {
        let mut lengths: Vec<f64> = edges.iter().map(|edge| self.length(edge)).filter(|&length| length > 0.0).collect();
        self.edge = quantile(&mut lengths, 0.5);
        self.tolerance = (SIZE_TOLERANCE * self.size()).min(EDGE_TOLERANCE * self.edge);
    }
}

fn widen(place: &[f32; 3]) -> DVec3 {
    Vec3::from(*place).as_dvec3()
}

fn quantile(values: &mut [f64], share: f64) -> f64 {
    if values.is_empty() {
        return 0.0;
    }
    *values.select_nth_unstable_by((share * values.len() as f64) as usize, f64::total_cmp).1
}

/// Every space that the options leave open. They speak of the world, so with one of them the world comes first.
fn spaces(options: &CacheOptions) -> Vec<Space> {
    let turns = match options.up {
        UpAxis::Auto => &TURNS[..],
        UpAxis::Y => &TURNS[..1],
        UpAxis::Z => &TURNS[1..2],
    };
    let scales = options.unit.map_or(SCALES.to_vec(), |unit| vec![unit]);
    let is_told = options.up != UpAxis::Auto || options.unit.is_some();
    let mut spaces = Vec::new();
    for &(matrix, turn) in turns {
        for &scale in &scales {
            spaces.extend([is_told, !is_told].map(|is_world| Space { matrix: matrix * scale, is_world, turn, scale }));
        }
    }
    spaces
}

/// `targets` is the whole model, then what is shown of it, and then each of its meshes alone.
pub(super) fn pair(targets: &[Target], frames: &Frames, options: &CacheOptions) -> Result<Pairing> {
    let spaces = spaces(options);
    let in_order: Vec<&Target> = targets.iter().filter(|target| target.ordered_points == frames.points).collect();
    if let Some(pairing) = prove_order(&in_order, frames, &spaces)? {
        return Ok(pairing);
    }
    for frame in [0, frames.last()] {
        if let Some(pairing) = pair_by_place(targets, frames, frame, &spaces)? {
            return Ok(pairing);
        }
    }
    trust_order(targets, &frames.frame(0)?, &spaces)
}

fn prove_order(targets: &[&Target], frames: &Frames, spaces: &[Space]) -> Result<Option<Pairing>> {
    if targets.is_empty() {
        return Ok(None);
    }
    let mut best: Option<(usize, &Target)> = None;
    for index in 0..frames.times.len().min(1 + SEARCHED_POINTS / frames.points) {
        let frame = frames.frame(index)?;
        let mut better = spaces[..best.map_or(spaces.len(), |best| best.0)].iter().enumerate();
        let fitting = |space| targets.iter().copied().find(|target| target.lies_on_in_order(&frame, space));
        best = better.find_map(|(rank, space)| Some((rank, fitting(space)?))).or(best);
        // A later frame may fit by a turn that is really part of the motion, so the search goes on for a plainer one.
        if best.is_some_and(|(rank, _)| index == 0 || rank == 0) {
            break;
        }
    }
    Ok(best.map(|(rank, target)| target.pairing(target.order.clone(), spaces[rank], true)))
}

fn pair_by_place(targets: &[Target], frames: &Frames, index: usize, spaces: &[Space]) -> Result<Option<Pairing>> {
    let frame = frames.frame(index)?;
    let tree = tree_of(&frame, (0..frame.len() as u32).collect());
    // A small mesh of the model could lie on the cache by chance.
    let is_likely = |(index, target): &(usize, &Target)| *index == 0 || 2 * target.order.len() >= frames.points;
    for (_, target) in targets.iter().enumerate().filter(is_likely) {
        if let Some((points, space)) =
            spaces.iter().find_map(|space| Some((target.nearest_points(&tree, space)?, space)))
        {
            refuse_parting_twins(frames, &frame, &points, target.reach(space))?;
            return Ok(Some(target.pairing(points, *space, true)));
        }
    }
    Ok(None)
}

/// Of points in the very same place, only the lowest number is kept.
fn tree_of(frame: &[[f32; 3]], mut points: Vec<u32>) -> KdTree<'_, 3> {
    points.sort_unstable_by_key(|&point| (frame[point as usize].map(f32::to_bits), point));
    points.dedup_by_key(|point| frame[*point as usize]);
    KdTree::of_some(frame, points)
}

/// Places cannot tell apart points that start together, as on a crack or a sewn seam, and later separate.
fn refuse_parting_twins(frames: &Frames, frame: &[[f32; 3]], points: &[u32], reach: f32) -> Result<()> {
    let mut is_used = vec![false; frame.len()];
    points.iter().for_each(|&point| is_used[point as usize] = true);
    let (used, unused): (Vec<u32>, Vec<u32>) = (0..frame.len() as u32).partition(|&point| is_used[point as usize]);
    let used = tree_of(frame, used);
    let twin = |point: u32| Some([used.nearest_within(&frame[point as usize], reach)?, point]);
    let twins: Vec<_> = unused.into_iter().filter_map(twin).collect();
    for index in (0..=8).map(|eighth| frames.last() * eighth / 8).filter(|_| !twins.is_empty()) {
        let later = frames.frame(index)?;
        let gap = |pair: [u32; 2]| widen(&later[pair[0] as usize]).distance(widen(&later[pair[1] as usize]));
        if let Some([a, b]) = twins.iter().find(|&&pair| gap(pair) > 4.0 * f64::from(reach)) {
            return Err(Error::new(
                format!(
                    "points {a} and {b} start in one place and then part, and the mesh does not say which is which"
                ),
                "export the mesh as OBJ or FBX, which keep the point order",
            ));
        }
    }
    Ok(())
}

fn trust_order(targets: &[Target], frame: &[[f32; 3]], spaces: &[Space]) -> Result<Pairing> {
    /// A file's own order is believed unless it is plainly wrong; a guessed one has to fit closely.
    const SPREADS: [f64; 2] = [4.0, 1.35];
    let (plainest, mut count_agrees) = (spaces[0], false);
    for target in targets {
        let orders = [(target.order.clone(), target.ordered_points), target.welded_order()];
        for ((order, _), spread) in orders.into_iter().zip(SPREADS).filter(|((_, count), _)| *count == frame.len()) {
            count_agrees = true;
            let Some(stretch) = target.stretch(&order, frame, &plainest, spread) else { continue };
            // No simulation starts five times its size, so that is a difference of units.
            let misfit = |space: &Space| libm::log(stretch * space.scale).abs();
            let alike =
                spaces.iter().filter(|space| (space.turn, space.is_world) == (plainest.turn, plainest.is_world));
            let rescaled = alike.min_by(|a, b| misfit(a).total_cmp(&misfit(b))).filter(|_| misfit(&plainest) > 1.6);
            return Ok(target.pairing(order, *rescaled.unwrap_or(&plainest), false));
        }
    }
    let cause = if count_agrees {
        "the cache's points are in another order than the mesh's".to_owned()
    } else {
        let (vertices, places) = (targets[0].ordered_points, targets[0].welded_order().1);
        let distinct = if places == vertices { String::new() } else { format!(" in {places} places") };
        format!("the cache has {} points and the mesh has {vertices} vertices{distinct}", frame.len())
    };
    Err(Error::new(
        format!("{cause}, and neither its first frame nor its last lies on the mesh"),
        "export the mesh that the cache was made from, at the cache's first frame, with its points in order",
    ))
}
