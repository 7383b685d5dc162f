//! The reference decoder: plays a package as a vertex shader does.

use std::path::{Path, PathBuf};

use glam::{Vec3, Vec4};
use vatforge_core::{Context, Error, Result, read_file};

use crate::manifest::{Box3, Clip, Texture};
use crate::texture::TextureReader;
use crate::{BoneDecoder, Layout, Manifest, Primitive, StaticMesh, octahedral};

const MAX_MANIFEST_BYTES: u64 = 256 << 20;

/// A package on disk. Its mesh and textures are read when they are asked for.
#[derive(Debug, Clone)]
pub struct Package {
    pub manifest: Manifest,
    /// Of the manifest.
    pub path: PathBuf,
}

/// One frame's values for every texel of its block, by point. A list is empty when it was not baked.
#[derive(Debug, Clone, Default)]
pub struct Frame {
    /// To be added to the mesh's positions.
    pub offsets: Vec<Vec3>,
    pub normals: Vec<Vec3>,
    pub tangents: Vec<Vec3>,
    pub colors: Vec<Vec4>,
}

impl Package {
    pub fn open(path: &Path) -> Result<Self> {
        let manifest = Manifest::parse(&read_file(path, MAX_MANIFEST_BYTES)?).in_file(path)?;
        Ok(Self { manifest, path: path.to_owned() })
    }

    /// The path of a file that the manifest names.
    pub fn file(&self, name: &str) -> PathBuf {
        self.path.with_file_name(name)
    }

    /// Reads one of the package's meshes, be it GLB or FBX.
    pub fn read_mesh(&self, name: &str) -> Result<StaticMesh> {
        StaticMesh::read(&self.file(name))
    }

    pub(crate) fn open_texture(&self, texture: &Texture, channels: usize, layout: Layout) -> Result<TextureReader> {
        let paths: Vec<_> = texture.files.iter().map(|name| self.file(name)).collect();
        TextureReader::open(&paths, texture.format, channels, layout)
    }

    /// The point that each vertex of a primitive fetches.
    pub fn points_of(&self, primitive: &Primitive) -> Result<Vec<u32>> {
        let set = self.manifest.mesh.index_uv;
        let fault =
            |cause: String| Error::new(cause, "bake the package again").in_file(&self.file(&self.manifest.mesh.file));
        let uvs = primitive
            .vertices
            .uv_sets
            .get(set)
            .ok_or_else(|| fault(format!("the index UV, TEXCOORD_{set}, is missing")))?;
        let point = |uv: &[f32; 2]| {
            self.manifest.layout.point_at(*uv).ok_or_else(|| fault(format!("index UV {uv:?} is outside 0 to 1")))
        };
        uvs.iter().map(point).collect()
    }

    /// Moves a mesh of this package to a time in a clip.
    pub fn pose(&self, mesh: &mut StaticMesh, clip: &Clip, time: f64) -> Result<()> {
        Poser::default().pose(self, mesh, clip, time)
    }
}

/// Poses the meshes of one package again and again, without reading its textures from the top each time.
#[derive(Default)]
pub struct Poser {
    decoder: Option<FrameDecoder>,
    /// The last two frames, each with its number and range.
    frames: Vec<((u32, Box3), Frame)>,
}

impl Poser {
    pub fn pose(&mut self, package: &Package, mesh: &mut StaticMesh, clip: &Clip, time: f64) -> Result<()> {
        let blend = clip.frames_at(time);
        if let Some(bones) = &package.manifest.bones {
            return BoneDecoder::new(package, bones)?.pose(package, mesh, clip, blend);
        }
        let decoder = match &mut self.decoder {
            Some(decoder) => decoder,
            none => none.insert(FrameDecoder::new(package)?),
        };
        let mut known = std::mem::take(&mut self.frames);
        for key in [blend.from, blend.to].map(|frame| (frame, clip.range)) {
            let kept = known.iter().position(|frame| frame.0 == key).map(|at| known.swap_remove(at));
            let kept = kept.or_else(|| self.frames.first().filter(|frame| frame.0 == key).cloned());
            self.frames.push(kept.map_or_else(|| decoder.frame(clip, key.0).map(|frame| (key, frame)), Ok)?);
        }
        let (from, to) = (&self.frames[0].1, &self.frames[1].1);
        for primitive in &mut mesh.primitives {
            let points = package.points_of(primitive)?;
            let vertices = &mut primitive.vertices;
            if !from.colors.is_empty() {
                let color = |&point: &u32| from.colors[point as usize].lerp(to.colors[point as usize], blend.share);
                tint(&mut vertices.color_sets, points.iter().map(color).collect());
            }
            for (vertex, point) in points.into_iter().enumerate() {
                let mix =
                    |from: &[Vec3], to: &[Vec3]| Some(from.get(point as usize)?.lerp(to[point as usize], blend.share));
                let direction = |from: &[Vec3], to: &[Vec3]| mix(from, to)?.try_normalize();
                let offset = mix(&from.offsets, &to.offsets).unwrap_or_default();
                vertices.positions[vertex] = (Vec3::from(vertices.positions[vertex]) + offset).into();
                if let Some((normal, baked)) =
                    vertices.normals.get_mut(vertex).zip(direction(&from.normals, &to.normals))
                {
                    *normal = baked.into();
                }
                if let Some((tangent, baked)) =
                    vertices.tangents.get_mut(vertex).zip(direction(&from.tangents, &to.tangents))
                {
                    *tangent = baked.extend(tangent[3]).into();
                }
            }
        }
        Ok(())
    }
}

/// Multiplies the first set of vertex colours, which glTF keeps within 0 to 1.
fn tint(sets: &mut Vec<Vec<[f32; 4]>>, tints: Vec<Vec4>) {
    if sets.is_empty() {
        sets.push(vec![[1.0; 4]; tints.len()]);
    }
    for (color, tint) in sets[0].iter_mut().zip(tints) {
        *color = (Vec4::from(*color) * tint).clamp(Vec4::ZERO, Vec4::ONE).into();
    }
}

/// Decodes whole frames of a soft package. It is quickest when they are asked for in order.
pub struct FrameDecoder {
    position: TextureReader,
    normal: Option<TextureReader>,
    tangent: Option<TextureReader>,
    color: Option<TextureReader>,
    packed_normals: bool,
}

impl FrameDecoder {
    pub fn new(package: &Package) -> Result<Self> {
        let manifest = &package.manifest;
        let open = |texture, channels| package.open_texture(texture, channels, manifest.layout);
        let packed_normals = manifest.has_packed_normals();
        Ok(Self {
            position: open(&manifest.position, 3 + usize::from(packed_normals))?,
            normal: manifest.normal_texture().map(|texture| open(texture, 3)).transpose()?,
            tangent: manifest.tangent.as_ref().map(|texture| open(texture, 3)).transpose()?,
            color: manifest.color.as_ref().map(|texture| open(texture, 4)).transpose()?,
            packed_normals,
        })
    }

    /// `frame` counts from the start of the texture, and belongs to `clip`.
    pub fn frame(&mut self, clip: &Clip, frame: u32) -> Result<Frame> {
        let directions = |reader: &mut Option<TextureReader>| match reader {
            Some(reader) => Ok(vectors(reader.frame(frame)?).map(|t| (2.0 * t - 1.0).normalize_or_zero()).collect()),
            None => Ok(Vec::new()),
        };
        let (mut normals, tangents) = (directions(&mut self.normal)?, directions(&mut self.tangent)?);
        let colors = match &mut self.color {
            Some(reader) => {
                let texels = reader.frame(frame)?;
                vectors(texels).zip(&texels[3]).map(|(rgb, &alpha)| rgb.extend(alpha)).collect()
            }
            None => Vec::new(),
        };
        let texels = self.position.frame(frame)?;
        if self.packed_normals {
            normals = texels[3].iter().map(|alpha| octahedral::decode((alpha * 65535.0).round() as u16)).collect();
        }
        let (low, extent) = (Vec3::from(clip.range.min), Vec3::from(clip.range.extent()));
        Ok(Frame { offsets: vectors(texels).map(|t| low + t * extent).collect(), normals, tangents, colors })
    }
}

fn vectors(channels: &[Vec<f32>]) -> impl Iterator<Item = Vec3> {
    channels[0].iter().zip(&channels[1]).zip(&channels[2]).map(|((&x, &y), &z)| Vec3::new(x, y, z))
}
