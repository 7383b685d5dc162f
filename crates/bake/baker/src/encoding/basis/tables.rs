//! Lays the fitted clusters out in rows, and in the two textures.

use vatforge_core::{Error, Result};
use vatforge_deform::Level;
use vatforge_package::basis::{self, FIELDS, GROUP, Header, Row};
use vatforge_package::manifest::Basis;
use vatforge_package::play::{Axes, Channels, Holds};
use vatforge_package::texture::Format;
use vatforge_package::{Layout, LayoutLimits, SAFE_SIDE, word};

use super::fitting::FittedCluster;
use crate::encoding::texel_table::TexelTable;
use crate::plan::{Plan, Stillness};

pub(super) struct Tables {
    /// What the index UV addresses. No image has it.
    pub layout: Layout,
    pub weight_layout: Layout,
    pub vector_layout: Layout,
    /// Each row, with the points that are in it. All of a still row's points have its first texel.
    rows: Vec<(Row, Vec<u32>)>,
    /// For each point, its cell of the layout.
    pub cells: Vec<u32>,
    pub still_cells: Vec<u32>,
    /// For each group of every cluster, the levels of its weights on each frame.
    weights: Vec<Vec<[i16; GROUP]>>,
}

impl Tables {
    pub fn new(plan: &Plan<'_>, stillness: &Stillness, clusters: Vec<FittedCluster>) -> Result<Self> {
        let (model, limits) = (&plan.model, plan.settings.textures.limits);
        let section = |point: u32| model.section_of(point as usize);
        let longest_row = limits.columns.unwrap_or(SAFE_SIDE) as usize;
        let (mut rows, mut weights) = (Vec::new(), Vec::new());
        for FittedCluster { points, fits } in clusters {
            let groups = fits.each_ref().map(|fit| fit.weights.len() as u8);
            let header = Header { start: 0, first_group: weights.len() as u32, groups, scale: fits[0].scale };
            let mut first = 0;
            // A player tells a vertex's section by its texel, so a cluster has a row in each of its sections.
            for own in points.chunk_by(|&a, &b| section(a) == section(b)).flat_map(|own| own.chunks(longest_row)) {
                let vectors = fits.iter().flat_map(|fit| &fit.vectors).flat_map(|words| &words[first..][..own.len()]);
                rows.push((Row { header, points: own.len(), vectors: vectors.copied().collect() }, own.to_vec()));
                first += own.len();
            }
            weights.extend(fits.into_iter().flat_map(|fit| fit.weights));
        }
        let is_still = |point: u32| stillness.is_still[point as usize];
        let still: Vec<u32> = (0..model.point_count() as u32).filter(|&point| is_still(point)).collect();
        let still_rows = still.chunk_by(|&a, &b| section(a) == section(b));
        rows.extend(still_rows.map(|own| (Row { points: 1, ..Row::default() }, own.to_vec())));
        rows.sort_by_key(|(_, points)| section(points[0]));

        let columns = limits.columns.unwrap_or(rows.iter().map(|(row, _)| row.points as u32).max().unwrap_or(1));
        let (height, mut entries) = (rows.len() as u32, rows.len() as u64);
        let (mut cells, mut still_cells) = (vec![0; model.point_count()], Vec::new());
        for (first, (row, points)) in (0..).step_by(columns as usize).zip(&mut rows) {
            row.header.start = entries as u32;
            entries += (row.points * row.header.group_count()) as u64;
            for (column, &point) in (0..).zip(&*points) {
                cells[point as usize] = if is_still(point) { first } else { first + column };
            }
            still_cells.extend(is_still(points[0]).then_some(first));
        }
        // The choice of columns is for the index UV, which addresses neither texture.
        let limits = LayoutLimits { columns: None, ..limits };
        let vector_layout = limits.fit_run(entries, 1).filter(|layout| layout.texels() <= Basis::MAX_ENTRIES);
        let vector_layout = vector_layout.filter(|_| height <= SAFE_SIDE).ok_or_else(|| {
            let cause = format!(
                "basis mode needs {entries} texels of vectors in {height} rows of points, which do not fit the limits of \
                 {SAFE_SIDE} rows and a texture of {0} x {0}",
                limits.max_size.min(Basis::MAX_ENTRIES.isqrt() as u32)
            );
            Error::options(cause, "raise --max-error, --max-fetches or --max-size, or use --mode auto")
        })?;
        Ok(Self {
            layout: Layout {
                points: columns * height,
                columns,
                rows_per_frame: height,
                frames_per_row: 1,
                width: columns,
                height,
            },
            weight_layout: plan.layout_within(limits, weights.len().div_ceil(FIELDS).max(1), 0)?,
            vector_layout,
            rows,
            cells,
            still_cells,
            weights,
        })
    }

    pub fn gpu_bytes(&self) -> u64 {
        (self.weight_layout.texels() + self.vector_layout.texels()) * Format::Exr32.gpu_bytes_per_texel()
    }

    /// The most that a point has.
    pub fn groups(&self) -> usize {
        self.rows.iter().map(|(row, _)| row.header.group_count()).max().unwrap_or(0)
    }

    /// A group or a frame that is past the last has no weight.
    fn weight_texel(&self, texel: usize, frame: u32) -> [f32; 4] {
        let levels = |field: usize| self.weights.get(FIELDS * texel + field).and_then(|own| own.get(frame as usize));
        let levels = [0, 1, 2].map(|field| levels(field).copied().unwrap_or_default());
        [0, 1, 2, 3].map(|vector| word::to_float(basis::pack(levels.map(|own| own[vector]))))
    }

    fn vector_texel(&self, entry: usize) -> [f32; 4] {
        if let Some((row, _)) = self.rows.get(entry) {
            return row.header.to_texel();
        }
        let (row, _) = &self.rows[self.rows.partition_point(|(row, _)| row.header.start as usize <= entry) - 1];
        let (own, groups) = (entry - row.header.start as usize, row.header.group_count());
        if own >= row.points * groups {
            return [0.0; 4];
        }
        let (point, group) = (own / groups, own % groups);
        [0, 1, 2, 3].map(|vector| word::to_float(row.vectors[(GROUP * group + vector) * row.points + point]))
    }

    /// The vectors, or else the weights.
    pub fn texels(&self, holds: Holds) -> TexelTable<'_> {
        match holds {
            Holds::Vectors => TexelTable::new(self.vector_layout, |entry, _| self.vector_texel(entry)),
            _ => TexelTable::new(self.weight_layout, |texel, frame| self.weight_texel(texel, frame)),
        }
    }

    pub fn weights_on(&self, frame: u32) -> Channels {
        self.texels(Holds::Positions).block(frame)
    }

    /// Gives what is added to every point's position (`kind` 0), normal (1) or tangent (2), as a player finds it.
    pub fn offsets(&self, simd: Level, kind: usize, weights: &Channels, out: &mut Axes) {
        out.iter_mut().for_each(|axis| axis.resize(self.cells.len(), 0.0));
        let mut of_row = Axes::default();
        for (row, points) in &self.rows {
            row.offsets(simd, kind, [weights; 2], 0.0, &mut of_row);
            for (axis, values) in out.iter_mut().zip(&of_row) {
                points.iter().zip(values).for_each(|(&point, &value)| axis[point as usize] = value);
            }
        }
    }
}
