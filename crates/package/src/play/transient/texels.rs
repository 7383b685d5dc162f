//! From points to the texels of each texture, and back.

use glam::{Quat, Vec2, Vec3, Vec4};

use super::points::Points;
use crate::manifest::{Box3, Manifest, Texture};
use crate::octahedral;
use crate::play::layers::{Channels, Holds, Layer};

impl<'a> Layer<'a> {
    /// The textures of a fluid or sprite package that have a texel for each point.
    pub fn of_points(manifest: &'a Manifest) -> Vec<Self> {
        let layer = |holds, channels, texture: Option<&'a Texture>| {
            texture.map(|texture| Self { holds, texture, layout: *manifest.point_layout(), channels })
        };
        let layers = [
            Some(Self::positions(manifest)),
            layer(Holds::Normals, 3, manifest.normal_texture()),
            layer(Holds::Colors, 4, manifest.color.as_ref()),
            layer(Holds::Attributes, 4, manifest.attributes.as_ref().map(|attributes| &attributes.texture)),
            layer(Holds::Uvs, 4, manifest.fluid.as_ref().and_then(|fluid| Some(&fluid.uv.as_ref()?.texture))),
            layer(Holds::Rotations, 4, manifest.sprite.as_ref().and_then(|sprite| sprite.rotation.as_ref())),
        ];
        layers.into_iter().flatten().collect()
    }

    pub fn lookup(manifest: &'a Manifest) -> Option<Self> {
        let fluid = manifest.fluid.as_ref()?;
        Some(Self { holds: Holds::Lookup, texture: &fluid.lookup, layout: fluid.lookup_layout, channels: 4 })
    }
}

fn planes<T: Copy, const N: usize>(values: &[T], texel: impl Fn(T) -> [f32; N]) -> Channels {
    (0..N).map(|channel| values.iter().map(|&value| texel(value)[channel]).collect()).collect()
}

fn triples(channels: &[Vec<f32>]) -> impl Iterator<Item = Vec3> {
    channels[0].iter().zip(&channels[1]).zip(&channels[2]).map(|((&x, &y), &z)| Vec3::new(x, y, z))
}

fn quads(channels: &[Vec<f32>]) -> impl Iterator<Item = Vec4> {
    triples(channels).zip(&channels[3]).map(|(triple, &alpha)| triple.extend(alpha))
}

/// The RGBA that holds each of some 32-bit words.
pub fn lookup_texels(words: &[u32]) -> Channels {
    let byte = |shift: u32| words.iter().map(|word| f32::from((word >> shift) as u8) * (1.0 / 255.0)).collect();
    [24, 16, 8, 0].map(byte).into()
}

pub(super) fn words(channels: &[Vec<f32>]) -> Vec<u32> {
    quads(channels).map(|texel| u32::from_be_bytes(texel.to_array().map(|value| (value * 255.0 + 0.5) as u8))).collect()
}

/// The corner and the size of the rectangle that a fluid's UVs are shares of.
fn uv_range(manifest: &Manifest) -> (Vec2, Vec2) {
    let uv = manifest.fluid.as_ref().and_then(|fluid| fluid.uv.as_ref());
    uv.map_or((Vec2::ZERO, Vec2::ONE), |uv| (uv.min.into(), Vec2::from(uv.max) - Vec2::from(uv.min)))
}

impl Points {
    /// What a texture holds of them, before rounding. A fluid's ends follow its positions, as further channels.
    pub fn to_texels(&self, holds: Holds, manifest: &Manifest, range: &Box3) -> Channels {
        match holds {
            Holds::Positions => self.position_texels(manifest, range),
            Holds::Normals => planes(&self.normals, |normal| (normal * 0.5 + 0.5).to_array()),
            Holds::Colors => planes(&self.colors, |color| color.to_array()),
            Holds::Attributes => planes(&self.attributes, |values| values.to_array()),
            Holds::Rotations => planes(&self.rotations, |turn| (Vec4::from(turn) * 0.5 + 0.5).to_array()),
            Holds::Uvs => {
                let (min, size) = uv_range(manifest);
                let word = |&uv: &Vec2| {
                    // A side of no length gives NaN, which becomes 0.
                    let [u, v] = ((uv - min) / size * 65535.0 + 0.5).to_array().map(|level| u32::from(level as u16));
                    u << 16 | v
                };
                lookup_texels(&self.uvs.iter().map(word).collect::<Vec<_>>())
            }
            Holds::Tangents | Holds::Influences | Holds::Vectors | Holds::Lookup => Channels::new(),
        }
    }

    fn position_texels(&self, manifest: &Manifest, range: &Box3) -> Channels {
        let shares = |places: &[Vec3]| -> Channels {
            let axis = |(axis, extent): (usize, f32)| {
                let (low, scale) = (range.min[axis], if extent > 1e-30 { 1.0 / extent } else { 0.0 });
                places.iter().map(|place| ((place[axis] - low) * scale).clamp(0.0, 1.0) + 0.0).collect()
            };
            range.extent().into_iter().enumerate().map(axis).collect()
        };
        let mut channels = shares(&self.positions);
        if let Some(sprite) = &manifest.sprite {
            channels.push(self.scales.iter().map(|scale| (scale / sprite.max_scale).min(1.0)).collect());
        } else if manifest.has_packed_normals() {
            channels.push(self.normals.iter().map(|&normal| f32::from(octahedral::encode(normal)) / 65535.0).collect());
        }
        if !self.ends.is_empty() {
            let alpha = (channels.len() == 4).then(|| vec![0.0; self.ends.len()]);
            channels.extend(shares(&self.ends).into_iter().chain(alpha));
        }
        channels
    }

    /// Takes in one texture's texels, as [`Self::to_texels`] has them.
    pub fn read_texels(&mut self, holds: Holds, channels: &[Vec<f32>], manifest: &Manifest, range: &Box3) {
        match holds {
            Holds::Positions => {
                let (low, extent) = (Vec3::from(range.min), Vec3::from(range.extent()));
                let (own, ends) = channels.split_at(manifest.position_channels());
                self.positions = triples(own).map(|texel| low + texel * extent).collect();
                if !ends.is_empty() {
                    self.ends = triples(ends).map(|texel| low + texel * extent).collect();
                }
                if let Some(sprite) = &manifest.sprite {
                    self.scales = own[3].iter().map(|alpha| alpha * sprite.max_scale).collect();
                } else if manifest.has_packed_normals() {
                    self.normals =
                        own[3].iter().map(|alpha| octahedral::decode((alpha * 65535.0 + 0.5) as u16)).collect();
                }
            }
            Holds::Normals => self.normals = triples(channels).map(|texel| 2.0 * texel - 1.0).collect(),
            Holds::Colors => self.colors = quads(channels).collect(),
            Holds::Attributes => self.attributes = quads(channels).collect(),
            Holds::Rotations => {
                let turn = |texel: Vec4| Quat::from_vec4((2.0 * texel - 1.0).normalize_or(Vec4::W));
                self.rotations = quads(channels).map(turn).collect();
            }
            Holds::Uvs => {
                let (min, size) = uv_range(manifest);
                let uv = |word: u32| min + Vec2::new((word >> 16) as f32, (word & 0xFFFF) as f32) / 65535.0 * size;
                self.uvs = words(channels).into_iter().map(uv).collect();
            }
            Holds::Tangents | Holds::Influences | Holds::Vectors | Holds::Lookup => {}
        }
    }
}
