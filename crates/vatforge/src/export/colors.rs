//! Carries an export's colour texture over into a package.

use vatforge_core::Staging;
use vatforge_interop::Colors;
use vatforge_package::Layout;
use vatforge_package::manifest::Texture;
use vatforge_package::texture::{Format, TextureSpec, TextureWriter};

use crate::plan::Plan;
use crate::{Result, Target};

fn stem(name: &str) -> String {
    format!("{name}_col")
}

/// Browsers and Bevy's default features load no EXR.
pub(crate) fn texture(colors: &Colors, plan: &Plan<'_>, name: &str) -> Texture {
    let needs_png = matches!(plan.options.target, Some(Target::Web | Target::Bevy));
    let format = if colors.fits_bytes() || needs_png { Format::Png8 } else { Format::Exr16 };
    Texture { files: format.file_names(&stem(name)), format }
}

/// Writes the file that [`texture`] names.
pub(crate) fn write(
    colors: &Colors,
    plan: &Plan<'_>,
    layout: &Layout,
    name: &str,
    staging: &mut Staging,
) -> Result<()> {
    // Vertices that share a point came from one texel of the export, so any of them speaks for it.
    let mut origins = vec![(0, 0); plan.model.point_count()];
    for part in &plan.model.parts {
        let node = plan.model.scene.parts[part.part].node;
        part.vertices.iter().for_each(|vertex| origins[vertex.point as usize] = (node, vertex.source as usize));
    }
    let (columns, rows) = (layout.columns as usize, layout.rows_per_frame as usize);
    let color = |x: usize, y: usize| {
        let across = Some((x / columns) as u32).filter(|&across| across < layout.frames_per_row)?;
        let (planned, k) = plan.timeline.locate((y / rows) as u32 * layout.frames_per_row + across)?;
        let &(node, vertex) = origins.get(y % rows * columns + x % columns)?;
        Some(colors.at(node, vertex, planned.animation, planned.clip.source.start + planned.clip.frame_time(k)))
    };
    let spec = TextureSpec {
        format: texture(colors, plan, name).format,
        channels: 4,
        width: layout.width as usize,
        height: layout.height as usize,
        compression: plan.options.compression,
    };
    TextureWriter::write_whole(staging, &stem(name), spec, |x, y| color(x, y).unwrap_or_default())?;
    Ok(())
}
