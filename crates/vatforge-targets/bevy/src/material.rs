//! The extension of `StandardMaterial` that runs the decoder.

use std::sync::{Mutex, PoisonError};

use bevy::asset::uuid_handle;
use bevy::mesh::MeshVertexBufferLayoutRef;
use bevy::pbr::{ExtendedMaterial, MaterialExtension, MaterialExtensionKey, MaterialExtensionPipeline};
use bevy::prelude::*;
use bevy::render::render_resource::{AsBindGroup, FrontFace, RenderPipelineDescriptor, SpecializedMeshPipelineError};
use bevy::render::storage::ShaderBuffer;
use bevy::shader::{ShaderDefVal, ShaderRef};

const SHADER: Handle<Shader> = uuid_handle!("6f1c7a52-3d0b-4b8e-9c41-7be2a5d09e13");

/// The decoder's switches, in the order of their bits in `material.wgsl`.
pub(crate) const DEFINES: [&str; 18] = [
    "VAT_SPLIT",
    "VAT_NORMALS",
    "VAT_PACKED_NORMALS",
    "VAT_TANGENTS",
    "VAT_COLORS",
    "VAT_BONES",
    "VAT_PARTS",
    "VAT_FLUID",
    "VAT_UVS",
    "VAT_SPRITE",
    "VAT_CARDS",
    "VAT_ROTATIONS",
    "VAT_ATTRIBUTES",
    "VAT_ELEVEN_BITS",
    "VAT_PACKED_JOINTS",
    "VAT_PAIRED_DIRECTIONS",
    "VAT_BASIS",
    "VAT_BASIS_TANGENTS",
];

/// The users' fragment shaders. A pipeline's key must be `Copy`, so it holds an index into these and not a handle.
static FRAGMENT_SHADERS: Mutex<Vec<Handle<Shader>>> = Mutex::new(Vec::new());

/// A standard material on an animated mesh.
pub type VatMaterial = ExtendedMaterial<StandardMaterial, VatExtension>;

/// A package's textures and numbers. The plugin makes these.
#[derive(Asset, AsBindGroup, TypePath, Clone)]
#[bind_group_data(VatKey)]
pub struct VatExtension {
    pub(crate) defines: u32,
    pub(crate) is_mirrored: bool,
    pub(crate) fragment_shader: Option<usize>,
    /// In the order of `VatUniforms` in `vat.wgsl`.
    #[uniform(100)]
    pub(crate) vectors: [Vec4; 6],
    /// From 0 up in `x`, the mesh is a prop in this socket.
    #[uniform(101)]
    pub(crate) socket: IVec4,
    #[storage(102, read_only, visibility(vertex))]
    pub(crate) states: Handle<ShaderBuffer>,
    #[texture(103, filterable = false, visibility(vertex))]
    pub(crate) clips: Handle<Image>,
    #[texture(104, filterable = false, visibility(vertex))]
    pub(crate) positions: Handle<Image>,
    #[texture(105, filterable = false, visibility(vertex))]
    pub(crate) positions_low: Handle<Image>,
    #[texture(106, filterable = false, visibility(vertex))]
    pub(crate) normals: Handle<Image>,
    /// Or a fluid's UVs, or the rotations of particles: a stage may have only 16 textures.
    #[texture(107, filterable = false, visibility(vertex))]
    pub(crate) tangents: Handle<Image>,
    #[texture(108, filterable = false, visibility(vertex))]
    pub(crate) colors: Handle<Image>,
    /// Or a fluid's lookup, or a basis's vectors.
    #[texture(109, filterable = false, visibility(vertex))]
    pub(crate) influences: Handle<Image>,
    #[texture(110, filterable = false, visibility(vertex))]
    pub(crate) sockets: Handle<Image>,
    #[texture(111, filterable = false, visibility(vertex))]
    pub(crate) sections: Handle<Image>,
    #[texture(112, filterable = false, visibility(vertex))]
    pub(crate) attributes: Handle<Image>,
    /// In the order of `Simulation` in `material.wgsl`.
    #[uniform(113)]
    pub(crate) simulation: [Vec4; 4],
}

impl VatExtension {
    pub(crate) fn shaded_by(self, shader: Option<&Handle<Shader>>) -> Self {
        let mut known = FRAGMENT_SHADERS.lock().unwrap_or_else(PoisonError::into_inner);
        let fragment_shader = shader.map(|shader| {
            known.iter().position(|other| other == shader).unwrap_or_else(|| {
                known.push(shader.clone());
                known.len() - 1
            })
        });
        Self { fragment_shader, ..self }
    }
}

/// What tells one package's pipeline from another's.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct VatKey {
    defines: u32,
    is_mirrored: bool,
    fragment_shader: Option<usize>,
}

impl From<&VatExtension> for VatKey {
    fn from(extension: &VatExtension) -> Self {
        let &VatExtension { defines, is_mirrored, fragment_shader, .. } = extension;
        Self { defines, is_mirrored, fragment_shader }
    }
}

impl MaterialExtension for VatExtension {
    fn vertex_shader() -> ShaderRef {
        SHADER.into()
    }

    fn fragment_shader() -> ShaderRef {
        SHADER.into()
    }

    fn prepass_vertex_shader() -> ShaderRef {
        SHADER.into()
    }

    fn specialize(
        _: &MaterialExtensionPipeline,
        descriptor: &mut RenderPipelineDescriptor,
        _: &MeshVertexBufferLayoutRef,
        key: MaterialExtensionKey<Self>,
    ) -> Result<(), SpecializedMeshPipelineError> {
        let key = key.bind_group_data;
        if key.is_mirrored {
            descriptor.primitive.front_face = FrontFace::Cw;
        }
        let defines = ShaderDefVal::UInt("VAT_DEFINES".into(), key.defines);
        descriptor.vertex.shader_defs.push(defines.clone());
        if let Some(fragment) = &mut descriptor.fragment {
            fragment.shader_defs.push(defines);
            if let Some(index) = key.fragment_shader.filter(|_| fragment.shader == SHADER) {
                fragment.shader = FRAGMENT_SHADERS.lock().unwrap_or_else(PoisonError::into_inner)[index].clone();
            }
        }
        Ok(())
    }
}

pub(crate) fn add_shader(app: &mut App) {
    // The decoder uses bindings that its host declares, so the two must be one module.
    let source = concat!(include_str!("material.wgsl"), include_str!("vat.wgsl"));
    app.world_mut()
        .resource_mut::<Assets<Shader>>()
        .insert(&SHADER, Shader::from_wgsl(source, "vatforge/material.wgsl"))
        .expect("a UUID is always a valid asset id");
}
