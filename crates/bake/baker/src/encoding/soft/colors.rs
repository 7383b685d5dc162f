//! The texture of colours that change.

use vatforge_core::{Result, Staging};
use vatforge_package::Layout;
use vatforge_package::texture::TextureWriter;

use crate::plan::Plan;

/// Gives a point's colour on a frame of the texture, and black where there is no such frame.
pub(super) fn lookup<'a>(plan: &'a Plan<'a>) -> impl Fn(usize, u32) -> [f32; 4] + Send + Sync + 'a {
    // Vertices that share a point have one colour, so any of them speaks for it.
    let mut origins = vec![(0, 0); plan.model.point_count()];
    for part in &plan.model.parts {
        let node = plan.model.scene.parts[part.part].node;
        part.vertices.iter().for_each(|vertex| origins[vertex.point as usize] = (node, vertex.source as usize));
    }
    move |point, frame| {
        let Some((colors, (planned, k))) = plan.colors.as_ref().zip(plan.timeline.locate(frame)) else {
            return [0.0; 4];
        };
        let (node, vertex) = origins[point];
        (colors.at)(node, vertex, planned.animation, planned.clip.source.start + planned.timing().time(k))
    }
}

pub(super) fn write(plan: &Plan<'_>, layout: &Layout, name: &str, staging: &mut Staging) -> Result<()> {
    let Some(colors) = &plan.colors else { return Ok(()) };
    let spec = layout.spec(colors.format, 4, plan.settings.textures.compression);
    TextureWriter::write_blocks(staging, &format!("{name}_col"), spec, layout, &lookup(plan))
}
