//! The part of the text report that only a scatter has.

use vatforge::ScatterInfo;

use super::text::table;
use super::units::{count, counted};

pub fn lines(scatter: &ScatterInfo) -> Vec<String> {
    let rows = (scatter.variants.iter())
        .map(|variant| [variant.name.clone(), count(variant.instances), count(variant.asked), variant.color.clone()]);
    let mut lines = vec![
        format!("  rounding {:.4} degrees, {:.4} of speed", scatter.max_rotation_degrees, scatter.max_speed_error),
        format!("  placed   {} in {}", counted(scatter.instances as usize, "instance"), counted(scatter.cells, "cell")),
    ];
    lines.extend(table(["variant", ">placed", ">asked", "on the map"], rows));
    lines
}
