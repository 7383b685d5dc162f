//! How basis mode measures and writes itself, once it has been fitted.

use vatforge_core::{Result, Staging};
use vatforge_deform::{Deformer, Detail, Deviation, Span};
use vatforge_package::Kernels;
use vatforge_package::manifest::{Basis, Mode, Texture};
use vatforge_package::play::{Axes, FrameStream, Holds};
use vatforge_package::texture::Format;

use super::replay::BasisReplay;
use super::tables::Tables;
use crate::encoding::contract::{Blame, Encoded, FrameErrors, Replay, Storage, Tolerance};
use crate::plan::Plan;

const WEIGHTS: &str = "weights";
const VECTORS: &str = "vectors";

pub(super) struct EncodedBasis {
    pub tables: Tables,
    pub errors: FrameErrors,
}

impl EncodedBasis {
    /// Adds up every point on every frame from the stored words, and so takes nothing on trust from the fit.
    pub fn new(plan: &Plan<'_>, tables: Tables) -> Result<Self> {
        let jobs = plan.frame_jobs(|_| true);
        let scratch = || (Deformer::new(&plan.model, Detail::Shading), Axes::default());
        let errors = plan.workers.run("measuring vectors", jobs.len(), scratch, |(source, offsets), job| {
            let planned = &plan.timeline.clips[jobs[job].0];
            jobs[job].1.clone().try_fold(FrameErrors::default(), |errors, k| {
                source.set_pose(&planned.frame_pose(plan.model.scene, k))?;
                let frame = planned.clip.first_frame + k;
                let worst = Deviation::of_squares(misses(plan, &tables, frame, source, offsets));
                Ok(errors.with(FrameErrors { worst, frame }))
            })
        })?;
        let errors = errors.into_iter().fold(FrameErrors::default(), FrameErrors::with);
        Ok(Self { tables, errors })
    }
}

/// The squares of the worst distance and chords on one frame, on which `source` is posed.
fn misses(plan: &Plan<'_>, tables: &Tables, frame: u32, source: &mut Deformer<'_>, offsets: &mut Axes) -> [f32; 3] {
    let (all, kernels) = (0..plan.model.point_count(), Kernels(plan.model.settings.level));
    let (weights, mut worst) = (tables.weights_on(frame), [0.0; 3]);
    let (mut played, mut squares) = (Axes::default(), Vec::new());
    for (kind, (wanted, rest)) in source.span(all.clone()).kinds().zip(plan.model.rest(all).kinds()).enumerate() {
        tables.offsets(kernels.0, kind, &weights, offsets);
        for ((played, offsets), rest) in played.iter_mut().zip(&*offsets).zip(rest) {
            kernels.positions(rest, [offsets; 2], 0.0, [0.0, 1.0], played);
        }
        let compare = if kind == 0 { Kernels::squared_distances } else { Kernels::squared_chords };
        compare(kernels, played.each_ref().map(Vec::as_slice), wanted, &mut squares);
        worst[kind] = squares.iter().copied().fold(0.0, f32::max);
    }
    worst
}

impl Encoded for EncodedBasis {
    fn storage(&self, plan: &Plan<'_>, name: &str) -> Storage {
        let basis = Basis {
            groups: self.tables.groups() as u32,
            tangents: plan.model.settings.tangents,
            layout: self.tables.weight_layout,
            vectors: Texture::named(name, VECTORS, Format::Exr32),
            vector_layout: self.tables.vector_layout,
        };
        Storage {
            basis: Some(basis),
            still_points: self.tables.still_cells.clone(),
            ..Storage::new(Mode::Basis, self.tables.layout, Texture::named(name, WEIGHTS, Format::Exr32))
        }
    }

    fn shape<'a>(&'a self, plan: &'a Plan<'_>) -> Span<'a> {
        plan.model.rest(0..plan.model.point_count())
    }

    fn index_uv(&self, point: u32) -> [f32; 2] {
        self.tables.layout.index_uv(self.tables.cells[point as usize])
    }

    fn measure(&self, _: &Plan<'_>, tolerance: Tolerance) -> Result<Option<FrameErrors>> {
        Ok(Some(self.errors).filter(|errors| tolerance.allows(errors.worst, false)))
    }

    fn replay<'a>(&'a self, plan: &'a Plan<'a>) -> Box<dyn Replay + 'a> {
        Box::new(BasisReplay::new(plan, self))
    }

    fn stream<'a>(&'a self, _: &'a Plan<'a>, holds: Holds) -> Box<dyn FrameStream + 'a> {
        Box::new(self.tables.texels(holds))
    }

    fn write(&self, plan: &Plan<'_>, name: &str, staging: &mut Staging) -> Result<Option<FrameErrors>> {
        for (holds, suffix) in [(Holds::Positions, WEIGHTS), (Holds::Vectors, VECTORS)] {
            self.tables.texels(holds).write(plan, Format::Exr32, &format!("{name}_{suffix}"), staging)?;
        }
        Ok(None)
    }

    fn blame(&self, plan: &Plan<'_>) -> Blame {
        Blame::format_or(plan, Format::Exr32, "basis mode".into(), "use --mode auto")
    }
}
