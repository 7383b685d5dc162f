//! The image behind `vatSections`, which the header of `vat.glsl` describes. `shader-inputs.js` makes the same one.

use vatforge_core::{Result, Staging};
use vatforge_package::Manifest;
use vatforge_package::manifest::{Section, Texture};
use vatforge_package::texture::{Compression, Format, TextureSpec, TextureWriter};

/// A package without sections has no table.
pub(crate) fn texture(name: &str, manifest: &Manifest) -> Option<Texture> {
    let texture = Texture { files: Format::Exr32.file_names(&stem(name)), format: Format::Exr32 };
    (!manifest.sections.is_empty()).then_some(texture)
}

pub(crate) fn write(name: &str, manifest: &Manifest, staging: &mut Staging) -> Result<()> {
    let sections = &manifest.sections;
    if sections.is_empty() {
        return Ok(());
    }
    let spec = TextureSpec {
        format: Format::Exr32,
        channels: 4,
        width: sections.len(),
        height: 1,
        compression: Compression::None,
    };
    let columns = manifest.layout.columns;
    TextureWriter::write_whole(staging, &stem(name), spec, |x, _| texel(&sections[x], columns)).map(drop)
}

fn stem(name: &str) -> String {
    format!("{name}_sections")
}

fn texel(section: &Section, columns: u32) -> [f32; 4] {
    let (column, row) = (section.first_point % columns, section.first_point / columns);
    [column as f32, row as f32, section.part.map_or(-1.0, |part| part as f32), section.tint.into()]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_section_is_its_first_cell_its_part_and_its_tint() {
        let section = |first_point, part, tint| Section { first_point, part, tint, nodes: Vec::new() };
        assert_eq!(texel(&section(0, None, true), 10), [0.0, 0.0, -1.0, 1.0]);
        assert_eq!(texel(&section(23, Some(4), false), 10), [3.0, 2.0, 4.0, 0.0]);
    }
}
