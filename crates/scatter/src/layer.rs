//! Where instances stand.
//!
//! Variants of one spacing share a lattice of square sites, each of which holds at most one instance. A site is never
//! narrower than the spacing, so only touching sites can clash. Sites are filled in four passes, by the parity of their
//! column and row: those of one pass do not touch, so they can be filled in any order, and a change can travel at most
//! three sites. Wider layers go first, and later ones keep clear of them.

use std::ops::Range;

use glam::{DVec2, Vec2};
use vatforge_core::Workers;

use crate::plan::{Plan, Rules};
use crate::random::{Random, pick};

/// Spots that a crowded site tries before it stays empty.
const TRIES: usize = 16;
/// Up to here, widening the sites until no neighbours can clash packs more than the 60% that trying spots does.
const MOST_JITTER_IN_ROWS: f64 = 0.2;
const SITES_PER_JOB: usize = 4096;

/// Sites are numbered from the origin, so that enlarging the area moves nothing.
#[derive(Debug, Clone)]
pub(crate) struct Lattice {
    variants: Vec<usize>,
    spacing: f64,
    pitch: f64,
    /// Columns and rows on each side of the origin.
    reach: [i64; 2],
}

impl Lattice {
    /// Gives a lattice for each spacing, the widest first.
    pub fn for_rules(size: DVec2, rules: &[Rules]) -> Vec<Self> {
        let mut order: Vec<_> = (0..rules.len()).filter(|&variant| rules[variant].density > 0.0).collect();
        order.sort_by(|&a, &b| rules[b].spacing.total_cmp(&rules[a].spacing));
        let lattice = |variants: &[usize]| {
            let spacing = rules[variants[0]].spacing;
            let density: f64 = variants.iter().map(|&variant| rules[variant].density).sum();
            let jitter = variants.iter().map(|&variant| rules[variant].jitter).fold(0.0, f64::max);
            let narrowest = if jitter <= MOST_JITTER_IN_ROWS { spacing / (1.0 - jitter) } else { spacing };
            let pitch = density.sqrt().recip().max(narrowest);
            let reach = (size / 2.0 / pitch).ceil().to_array().map(|sites| sites as i64);
            Self { variants: variants.to_vec(), spacing, pitch, reach }
        };
        order.chunk_by(|&a, &b| rules[a].spacing == rules[b].spacing).map(lattice).collect()
    }

    pub fn site_count(&self) -> f64 {
        4.0 * self.reach[0] as f64 * self.reach[1] as f64
    }

    fn index(&self, [column, row]: [i64; 2]) -> usize {
        ((row + self.reach[1]) * 2 * self.reach[0] + column + self.reach[0]) as usize
    }

    /// The columns and rows of the sites that a rectangle touches.
    fn covering(&self, low: DVec2, high: DVec2) -> [Range<i64>; 2] {
        [0, 1].map(|axis| {
            let reach = self.reach[axis];
            // Counting from the lattice's edge lets the cast round down.
            let site = |at: f64| ((at / self.pitch + reach as f64) as i64).clamp(0, 2 * reach - 1) - reach;
            site(low[axis])..site(high[axis]) + 1
        })
    }

    /// The `nth` site of a pass, which has a quarter of them.
    fn site_of_pass(&self, pass: [i64; 2], nth: usize) -> [i64; 2] {
        let steps = [nth as i64 % self.reach[0], nth as i64 / self.reach[0]];
        [0, 1].map(|axis| 2 * steps[axis] - self.reach[axis] + (self.reach[axis] + pass[axis]) % 2)
    }
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Place {
    /// Already rounded as the file holds it.
    point: Vec2,
    variant: u8,
}

/// What a site was asked to hold.
struct Demand {
    site: [i64; 2],
    variant: usize,
    /// Over 1 where the spacing makes sites larger than the density wants.
    instances: f64,
    point: Option<Vec2>,
}

#[derive(Debug)]
pub(crate) struct Layer {
    lattice: Lattice,
    random: Random,
    sites: Vec<Option<Place>>,
}

/// Fills every layer. Also gives, for each variant, how many instances its density and weights asked for.
pub(crate) fn place(plan: &Plan, threads: usize) -> (Vec<Layer>, Vec<f64>) {
    let rules: Vec<_> = plan.variants.iter().map(|variant| variant.rules).collect();
    let (mut layers, mut asked) = (Vec::new(), vec![0.0; rules.len()]);
    for lattice in Lattice::for_rules(plan.size, &rules) {
        let random = Random::new(plan.seed).branch(lattice.spacing.abs().to_bits());
        let mut layer = Layer { sites: vec![None; lattice.site_count() as usize], random, lattice };
        for pass in [[0, 0], [1, 1], [0, 1], [1, 0]] {
            for demand in layer.run_pass(plan, &layers, pass, threads).into_iter().flatten() {
                asked[demand.variant] += demand.instances;
                let place = demand.point.map(|point| Place { point, variant: demand.variant as u8 });
                layer.sites[layer.lattice.index(demand.site)] = place;
            }
        }
        layers.push(layer);
    }
    (layers, asked)
}

impl Layer {
    fn run_pass(&self, plan: &Plan, earlier: &[Self], pass: [i64; 2], threads: usize) -> Vec<Vec<Demand>> {
        let count = self.sites.len() / 4;
        Workers::map(threads, count.div_ceil(SITES_PER_JOB), |job| {
            let mut shares = Vec::new();
            (job * SITES_PER_JOB..count.min((job + 1) * SITES_PER_JOB))
                .filter_map(|nth| self.fill(plan, earlier, self.lattice.site_of_pass(pass, nth), &mut shares))
                .collect()
        })
    }

    /// `shares` is scratch space.
    fn fill(&self, plan: &Plan, earlier: &[Self], site: [i64; 2], shares: &mut Vec<f64>) -> Option<Demand> {
        let Lattice { variants, pitch, spacing, .. } = &self.lattice;
        let mut random = self.random_at(site);
        let lot = random.unit();
        let mut offsets = std::iter::repeat_with(|| DVec2::new(random.unit(), random.unit()) - 0.5).peekable();
        let centre = DVec2::new(site[0] as f64, site[1] as f64) + 0.5;
        let spot = |variant: usize, offset: DVec2| {
            ((centre + offset * plan.variants[variant].rules.jitter) * *pitch).as_vec2().as_dvec2()
        };
        let weight = |variant: usize, point: DVec2| plan.weight(&plan.variants[variant], point);

        let first = *offsets.peek()?;
        shares.clear();
        shares.extend(variants.iter().map(|&variant| {
            plan.variants[variant].rules.density * pitch * pitch * weight(variant, spot(variant, first))
        }));
        let instances = shares.iter().sum::<f64>().max(1.0);
        let variant = variants[pick(shares, lot * instances)?];

        let is_free = |point: &DVec2| earlier.iter().chain([self]).all(|layer| layer.has_room(*point, *spacing));
        let spots = offsets.take(TRIES).map(|offset| spot(variant, offset));
        let point = spots.filter(|&point| weight(variant, point) > 0.0).find(is_free);
        Some(Demand { site, variant, instances, point: point.map(|point| point.as_vec2()) })
    }

    fn random_at(&self, [column, row]: [i64; 2]) -> Random {
        self.random.branch((column as u64) << 32 ^ u64::from(row as u32))
    }

    /// Whether a disc as wide as `spacing` stays clear of this layer's discs.
    fn has_room(&self, point: DVec2, spacing: f64) -> bool {
        let distance = (spacing + self.lattice.spacing) / 2.0;
        // Neighbours in rows that are exactly one spacing apart must not clash through rounding.
        let distance = distance - rounding_near(point.abs() + distance);
        distance <= 0.0
            || (self.places(point - distance, point + distance))
                .all(|(_, place)| place.point.as_dvec2().distance_squared(point) >= distance * distance)
    }

    fn places(&self, low: DVec2, high: DVec2) -> impl Iterator<Item = ([i64; 2], Place)> {
        let [columns, rows] = self.lattice.covering(low, high);
        (rows.flat_map(move |row| columns.clone().map(move |column| [column, row])))
            .filter_map(|site| Some((site, self.sites[self.lattice.index(site)]?)))
    }

    /// Each instance of a cell: its variant, its point, and random numbers of its own.
    pub fn in_cell(&self, plan: &Plan, cell: [usize; 2]) -> impl Iterator<Item = (usize, DVec2, Random)> {
        let corner = DVec2::new(cell[0] as f64, cell[1] as f64) * plan.cell - plan.size / 2.0;
        let margin = rounding_near(plan.size);
        (self.places(corner - margin, corner + plan.cell + margin))
            .filter(move |(_, place)| plan.cell_of(place.point.as_dvec2()) == cell)
            .map(|(site, place)| (place.variant.into(), place.point.as_dvec2(), self.random_at(site).branch(0)))
    }
}

/// The most that float32 changes the distance between two points within these coordinates.
fn rounding_near(coordinates: DVec2) -> f64 {
    coordinates.element_sum() * f64::from(f32::EPSILON)
}
