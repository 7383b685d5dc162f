//! A row for each instance, in the GLB's order and with its values.

use std::fmt::Write;

use vatforge_core::{Result, StagedFile, Workers};

use crate::field::Cell;
use crate::instance::{Instance, SHORT_ONE};
use crate::look::Look;
use crate::{Field, Plan, Variant};

const HEADER: &str = "Name,Variant,CellColumn,CellRow,X,Y,Z,QX,QY,QZ,QW,Scale,Clip,ClipIndex,Position,Speed";
const LOOK_HEADER: &str = ",Parts,MaskX,MaskY,MaskZ,MaskW,Tint";
const ROWS_PER_JOB: usize = 2048;
const JOBS_IN_MEMORY: usize = 64;

struct Rows<'a> {
    cell: &'a Cell,
    variant: usize,
    /// This is the index of the first of these instances within its node.
    index: usize,
    instances: &'a [Instance],
}

/// A table to which someone has added columns is no longer ours to replace.
pub(super) fn is_table(head: &[u8]) -> bool {
    ["", LOOK_HEADER].iter().any(|more| head.starts_with(format!("{HEADER}{more}\r\n").as_bytes()))
}

pub(super) fn write(field: &Field, file: &mut StagedFile) -> Result<()> {
    let look_header = if field.plan.is_varied() { LOOK_HEADER } else { "" };
    file.append(format!("{HEADER}{look_header}\r\n").as_bytes())?;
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
        let texts = Workers::map(field.threads, jobs.len(), |job| jobs[job].text(field.plan));
        texts.iter().try_for_each(|text| file.append(text.as_bytes()))?;
    }
    Ok(())
}

impl Rows<'_> {
    fn text(&self, plan: &Plan) -> String {
        let has_looks = plan.is_varied();
        let (Cell { column, row, .. }, variant) = (self.cell, &plan.variants[self.variant]);
        let node = format!("cell_{column}_{row}_{}", self.variant);
        let name = as_text(&variant.name);
        let mut text = String::new();
        for (index, instance) in (self.index..).zip(self.instances) {
            let Instance { translation: [x, y, z], scale, playback: [clip_index, phase, _], .. } = *instance;
            let [qx, qy, qz, qw] = instance.quaternion().normalize().as_quat().to_array();
            let clip = &variant.model.package.manifest.clips[clip_index as usize];
            let position = (f64::from(phase) / SHORT_ONE * clip.duration) as f32;
            let (clip, speed) = (as_text(&clip.name), instance.speed());
            write!(text, "{node}_{index},{name},{column},{row},{x},{y},{z},{qx},{qy},{qz},{qw},{scale},{clip},{clip_index},{position},{speed}")
                .expect("a String takes any text");
            if has_looks {
                let look =
                    self.cell.looks[self.variant].get(index).copied().unwrap_or_else(|| variant.wardrobe.plain());
                text += &look_columns(variant, look);
            }
            text += "\r\n";
        }
        text
    }
}

fn look_columns(variant: &Variant, look: Look) -> String {
    let parts = variant.model.package.manifest.parts.iter().enumerate();
    let shown = parts.filter(|&(index, _)| look.parts.shows(Some(index))).map(|(_, part)| part.name.as_str());
    let names = as_text(&shown.collect::<Vec<_>>().join(";"));
    let [x, y, z, w] = look.parts.to_floats();
    let [red, green, blue] = look.tint.srgb;
    format!(",{names},{x},{y},{z},{w},#{red:02x}{green:02x}{blue:02x}")
}

/// Quotes a name. An apostrophe goes before one that a spreadsheet would run as a formula.
fn as_text(name: &str) -> String {
    let is_formula = name.trim_start().starts_with(['=', '+', '-', '@']) || name.starts_with(['\t', '\r']);
    format!("\"{}{}\"", if is_formula { "'" } else { "" }, name.replace('"', "\"\""))
}
