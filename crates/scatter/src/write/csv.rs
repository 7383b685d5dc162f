//! A row for each instance, in the GLB's order and with its values.

use std::fmt::Write;

use vatforge_core::{Result, StagedFile, Workers};

use crate::field::Cell;
use crate::instance::{Instance, SHORT_ONE};
use crate::{Field, Variant};

pub(super) const HEADER: &str =
    "Name,Variant,CellColumn,CellRow,X,Y,Z,QX,QY,QZ,QW,Scale,Clip,ClipIndex,Position,Speed\r\n";
const ROWS_PER_JOB: usize = 2048;
const JOBS_IN_MEMORY: usize = 64;

struct Rows<'a> {
    cell: &'a Cell,
    variant: usize,
    /// This is the index of the first of these instances within its node.
    index: usize,
    instances: &'a [Instance],
}

pub(super) fn write(field: &Field, file: &mut StagedFile) -> Result<()> {
    file.append(HEADER.as_bytes())?;
    let mut jobs = Vec::new();
    for cell in &field.cells {
        for (variant, instances) in cell.batches() {
            let chunks = instances.chunks(ROWS_PER_JOB).enumerate();
            jobs.extend(chunks.map(|(chunk, instances)| Rows {
                cell,
                variant,
                index: chunk * ROWS_PER_JOB,
                instances,
            }));
        }
    }
    for jobs in jobs.chunks(JOBS_IN_MEMORY) {
        let texts = Workers::map(field.threads, jobs.len(), |job| jobs[job].text(&field.plan.variants));
        texts.iter().try_for_each(|text| file.append(text.as_bytes()))?;
    }
    Ok(())
}

impl Rows<'_> {
    fn text(&self, variants: &[Variant]) -> String {
        let (Cell { column, row, .. }, variant) = (self.cell, &variants[self.variant]);
        let node = format!("cell_{column}_{row}_{}", self.variant);
        let name = as_text(&variant.name);
        let mut text = String::new();
        for (index, instance) in (self.index..).zip(self.instances) {
            let Instance { translation: [x, y, z], scale, playback: [clip_index, phase, _], .. } = *instance;
            let [qx, qy, qz, qw] = instance.quaternion().normalize().as_quat().to_array();
            let clip = &variant.model.package.manifest.clips[clip_index as usize];
            let position = (f64::from(phase) / SHORT_ONE * clip.duration) as f32;
            let (clip, speed) = (as_text(&clip.name), instance.speed());
            write!(text, "{node}_{index},{name},{column},{row},{x},{y},{z},{qx},{qy},{qz},{qw},{scale},{clip},{clip_index},{position},{speed}\r\n")
                .expect("a String takes any text");
        }
        text
    }
}

/// Quotes a name. An apostrophe goes before one that a spreadsheet would run as a formula.
fn as_text(name: &str) -> String {
    let is_formula = name.trim_start().starts_with(['=', '+', '-', '@']) || name.starts_with(['\t', '\r']);
    format!("\"{}{}\"", if is_formula { "'" } else { "" }, name.replace('"', "\"\""))
}
