//! The image behind `vatClips`, which the header of `vat.glsl` describes. `shader-inputs.js` makes the same one.

use vatforge_core::{Result, Staging};
use vatforge_package::manifest::{Clip, Texture};
use vatforge_package::texture::{Compression, Format, TextureSpec, TextureWriter};

/// The texels of a row that come before its jumps.
const HEAD: usize = 3;

pub(crate) fn texture(name: &str) -> Texture {
    Texture { files: Format::Exr32.file_names(&stem(name)), format: Format::Exr32 }
}

pub(crate) fn write(name: &str, clips: &[Clip], staging: &mut Staging) -> Result<()> {
    let spec = TextureSpec {
        format: Format::Exr32,
        channels: 4,
        width: width(clips),
        height: clips.len(),
        compression: Compression::None,
    };
    TextureWriter::write_whole(staging, &stem(name), spec, |x, y| texel(&clips[y], x)).map(drop)
}

fn stem(name: &str) -> String {
    format!("{name}_clips")
}

fn width(clips: &[Clip]) -> usize {
    HEAD + clips.iter().map(|clip| clip.jumps.len().div_ceil(4)).max().unwrap_or(0)
}

fn texel(clip: &Clip, x: usize) -> [f32; 4] {
    let extend = |[x, y, z]: [f32; 3], flag: bool| [x, y, z, flag.into()];
    let place = |jump: usize| clip.jumps.get(jump).map_or(0.0, |&time| clip.place_of(time) as f32);
    match x {
        0 => [clip.first_frame as f32, clip.frame_count as f32, clip.duration as f32, (1 + clip.jumps.len()) as f32],
        1 => extend(clip.range.min, clip.looping),
        2 => extend(clip.range.extent(), clip.interpolate),
        _ => std::array::from_fn(|channel| place(4 * (x - HEAD) + channel)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn jumps_follow_the_three_texels_that_every_clip_has() {
        let smooth = Clip { first_frame: 7, frame_count: 5, duration: 2.0, ..Clip::default() };
        let jumping = Clip { jumps: vec![0.25, 0.5, 1.0, 1.125, 2.0], ..smooth.clone() };
        assert_eq!(texel(&smooth, 0), [7.0, 5.0, 2.0, 1.0]);
        assert_eq!(
            [0, 3, 4].map(|x| texel(&jumping, x)),
            [[7.0, 5.0, 2.0, 6.0], [0.5, 1.0, 2.0, 2.25], [4.0, 0.0, 0.0, 0.0]]
        );
        let clips = [smooth, jumping];
        assert_eq!([width(&clips[..1]), width(&clips)], [3, 5]);
    }
}
