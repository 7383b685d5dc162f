//! Places instances of packages over an area.

use std::path::{Path, PathBuf};

use vatforge_core::names::list;
use vatforge_core::{Finding, Monitor, Result, Rule, Workers};
use vatforge_scatter::{FIELD, Field, Outputs, Plan, color_of};

use crate::replace::require_no_source;
use crate::report::{Asset, ScatterInfo, VariantInfo};

/// What [`scatter`] writes besides the GLB.
#[derive(Debug, Clone, Default)]
#[cfg_attr(feature = "clap", derive(clap::Args), command(about = None, long_about = None))]
#[non_exhaustive]
pub struct ScatterOptions {
    /// Also write a row for each instance, for an engine's data table.
    #[cfg_attr(feature = "clap", arg(long, value_name = "FILE.csv"))]
    pub csv: Option<PathBuf>,

    /// Also draw the placement from above.
    #[cfg_attr(feature = "clap", arg(long, value_name = "FILE.png"))]
    pub map: Option<PathBuf>,

    /// Replace files that vatforge did not write, or that were changed since.
    #[cfg_attr(feature = "clap", arg(long))]
    pub force: bool,

    /// Threads to use; 0 is one for each core. The files are the same for any number.
    #[cfg_attr(feature = "clap", arg(long, default_value_t = 0))]
    pub threads: usize,
}

/// Places the variants of a YAML plan, and writes them in cells as a GLB file with `EXT_mesh_gpu_instancing`.
///
/// The result has [`Asset::scatter`]. Its `max_error` is the most that rounding moved any part of an instance.
pub fn scatter(plan: impl AsRef<Path>, output: impl AsRef<Path>, options: &ScatterOptions) -> Result<Asset> {
    let (plan, output) = (Plan::read(plan.as_ref())?, output.as_ref());
    if FIELD.is_blocked(output) {
        plan.variants.iter().try_for_each(|variant| require_no_source(&variant.package().manifest, output))?;
    }
    let field = Field::scatter(&plan, Workers::new(options.threads, &Monitor::default()).threads());
    let outputs =
        Outputs { glb: output, csv: options.csv.as_deref(), map: options.map.as_deref(), force: options.force };
    let bytes = field.write(outputs)?;

    let variants = plan.variants.iter().zip(&field.tallies).enumerate().map(|(index, (variant, tally))| {
        let [red, green, blue] = color_of(index);
        let color = format!("#{red:02x}{green:02x}{blue:02x}");
        VariantInfo { name: variant.name.clone(), instances: tally.placed, asked: tally.asked, color }
    });
    let (variants, rounding): (Vec<_>, _) = (variants.collect(), field.rounding());
    let mut asset = Asset::new(output);
    asset.metrics.file_bytes = Some(bytes);
    asset.metrics.max_error = Some(rounding.metres);
    asset.add_findings([crowded_out(&variants), nothing_placed(&variants)].into_iter().flatten());
    asset.scatter = Some(ScatterInfo {
        instances: variants.iter().map(|variant| variant.instances).sum(),
        cells: field.cell_count(),
        max_rotation_degrees: rounding.degrees,
        max_speed_error: rounding.speed,
        variants,
    });
    Ok(asset)
}

fn names_where(variants: &[VariantInfo], applies: impl Fn(&VariantInfo) -> bool) -> Vec<String> {
    variants.iter().filter(|variant| applies(variant)).map(|variant| variant.name.clone()).collect()
}

fn crowded_out(variants: &[VariantInfo]) -> Option<Finding> {
    let names = names_where(variants, |variant| (variant.instances as f64) < 0.9 * variant.asked as f64);
    (!names.is_empty()).then(|| {
        let message = format!("spacing left no room for over a tenth of the instances of {}", list(&names));
        let fix = "lower the spacing, the density or the jitter, or give the variants one spacing; wider variants take their room first";
        Finding::new(Rule::CrowdedOut, names.len(), message, fix)
    })
}

fn nothing_placed(variants: &[VariantInfo]) -> Option<Finding> {
    let names = names_where(variants, |variant| variant.asked == 0);
    (!names.is_empty()).then(|| {
        let message = format!("the density and weights give no instance of {}", list(&names));
        let fix = "raise the density, which is per square metre, lower the spacing, or check that the weight map is not black";
        Finding::new(Rule::NothingPlaced, names.len(), message, fix)
    })
}
