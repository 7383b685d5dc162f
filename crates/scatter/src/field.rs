//! Every instance of a plan, by cell and variant.

use vatforge_core::Workers;
use vatforge_package::manifest::Box3;

use crate::Plan;
use crate::instance::{Instance, Rounding};
use crate::layer::{self, Layer};
use crate::look::Look;

#[derive(Debug)]
pub struct Field<'a> {
    pub(crate) plan: &'a Plan,
    pub(crate) threads: usize,
    /// The cells run row by row, and empty ones are left out.
    pub(crate) cells: Vec<Cell>,
    /// There is a tally for each variant.
    pub tallies: Vec<Tally>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Tally {
    /// Density and weights asked for this many instances, before spacing took some away.
    pub asked: u64,
    pub placed: u64,
}

#[derive(Debug)]
pub(crate) struct Cell {
    pub column: usize,
    pub row: usize,
    pub bounds: Box3,
    rounding: Rounding,
    /// Each variant has a list of its instances.
    instances: Vec<Vec<Instance>>,
    /// Each variant has the look of each of its instances, or none if it is not varied.
    pub looks: Vec<Vec<Look>>,
}

impl<'a> Field<'a> {
    pub fn scatter(plan: &'a Plan, threads: usize) -> Self {
        let (layers, asked) = layer::place(plan, threads);
        let [columns, rows] = plan.cells();
        let mut cells = Workers::map(threads, columns * rows, |index| {
            Cell::gather(plan, &layers, index % columns, index / columns)
        });
        cells.retain(|cell| cell.count() > 0);
        let placed = |variant: usize| cells.iter().map(|cell| cell.instances[variant].len() as u64).sum();
        let tally = |(variant, asked): (usize, &f64)| Tally { asked: asked.round() as u64, placed: placed(variant) };
        let tallies = asked.iter().enumerate().map(tally).collect();
        Self { plan, threads, cells, tallies }
    }

    /// Counts the cells that hold an instance.
    pub fn cell_count(&self) -> usize {
        self.cells.len()
    }

    pub fn rounding(&self) -> Rounding {
        self.cells.iter().map(|cell| cell.rounding).fold(Rounding::default(), Rounding::max)
    }
}

impl Cell {
    fn gather(plan: &Plan, layers: &[Layer], column: usize, row: usize) -> Self {
        let mut instances = vec![Vec::new(); plan.variants.len()];
        let mut looks = vec![Vec::new(); plan.variants.len()];
        let (mut bounds, mut worst) = (Box3::EMPTY, Rounding::default());
        layers.iter().flat_map(|layer| layer.in_cell(plan, [column, row])).for_each(|(index, point, random)| {
            let variant = &plan.variants[index];
            let (instance, rounding) = Instance::new(plan, variant, point, random);
            (bounds, worst) = (bounds.union(instance.bounds(variant)), worst.max(rounding));
            instances[index].push(instance);
            if variant.wardrobe.is_varied() {
                looks[index].push(variant.wardrobe.draw(random));
            }
        });
        instances.iter_mut().for_each(Vec::shrink_to_fit);
        Self { column, row, bounds: bounds.grown(0.0), rounding: worst, instances, looks }
    }

    fn count(&self) -> usize {
        self.instances.iter().map(Vec::len).sum()
    }

    /// Each variant that is here, with its instances.
    pub fn batches(&self) -> impl Iterator<Item = (usize, &[Instance])> {
        self.instances.iter().map(Vec::as_slice).enumerate().filter(|(_, instances)| !instances.is_empty())
    }
}
