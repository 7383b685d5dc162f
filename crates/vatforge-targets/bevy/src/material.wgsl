// The main, shadow, depth, normal and motion vector passes around vat.wgsl.
// Bevy keeps glTF's axes and V, so nothing is converted.

#import bevy_pbr::{mesh_functions, view_transformations::position_world_to_clip}

#ifdef PREPASS_PIPELINE
#import bevy_pbr::prepass_io::{Vertex, VertexOutput}
#import bevy_render::globals::Globals
@group(0) @binding(1) var<uniform> globals: Globals;
#else
#import bevy_pbr::{
    forward_io::{Vertex, VertexOutput, FragmentOutput},
    mesh_view_bindings::globals,
    pbr_fragment::pbr_input_from_standard_material,
    pbr_functions,
    pbr_types::STANDARD_MATERIAL_FLAGS_UNLIT_BIT,
}
#endif

const VAT_SPLIT = (#{VAT_DEFINES}u & 1u) != 0u;
const VAT_NORMALS = (#{VAT_DEFINES}u & 2u) != 0u;
const VAT_PACKED_NORMALS = (#{VAT_DEFINES}u & 4u) != 0u;
const VAT_TANGENTS = (#{VAT_DEFINES}u & 8u) != 0u;
const VAT_COLORS = (#{VAT_DEFINES}u & 16u) != 0u;
const VAT_BONES = (#{VAT_DEFINES}u & 32u) != 0u;
const VAT_FLIP_ROWS = false;

@group(#{MATERIAL_BIND_GROUP}) @binding(100) var<uniform> vat: VatUniforms;
@group(#{MATERIAL_BIND_GROUP}) @binding(101) var<uniform> prop_socket: vec4i;
// Two for each player: (clip, position, speed, fade start), (the previous three, fade seconds).
@group(#{MATERIAL_BIND_GROUP}) @binding(102) var<storage, read> states: array<vec4f>;
@group(#{MATERIAL_BIND_GROUP}) @binding(103) var vatClips: texture_2d<f32>;
@group(#{MATERIAL_BIND_GROUP}) @binding(104) var vatPositions: texture_2d<f32>;
@group(#{MATERIAL_BIND_GROUP}) @binding(105) var vatPositionsLow: texture_2d<f32>;
@group(#{MATERIAL_BIND_GROUP}) @binding(106) var vatNormals: texture_2d<f32>;
@group(#{MATERIAL_BIND_GROUP}) @binding(107) var vatTangents: texture_2d<f32>;
@group(#{MATERIAL_BIND_GROUP}) @binding(108) var vatColors: texture_2d<f32>;
@group(#{MATERIAL_BIND_GROUP}) @binding(109) var vatInfluences: texture_2d<f32>;
@group(#{MATERIAL_BIND_GROUP}) @binding(110) var vatSockets: texture_2d<f32>;

fn animate(in: Vertex, normal: vec3f, tangent: vec3f, clock: f32) -> VatVertex {
    let slot = mesh_functions::get_tag(in.instance_index) * 2u;
    let state = states[slot];
    let previous = states[slot + 1u];
    let playback = vatCrossFade(state.xyz, previous.xyz, vec2f(state.w, previous.w), clock);
#ifdef VERTEX_UVS_B
    if prop_socket.x < 0 {
        return vatVertex(playback, in.uv_b, in.position, normal, tangent);
    }
#endif
    return vatAttach(playback, prop_socket.x, in.position, normal, tangent);
}

@vertex
fn vertex(in: Vertex) -> VertexOutput {
    var normal = vec3f(0.0, 1.0, 0.0);
    var tangent = vec3f(1.0, 0.0, 0.0);
#ifdef VERTEX_NORMALS
    normal = in.normal;
#endif
#ifdef VERTEX_TANGENTS
    tangent = in.tangent.xyz;
#endif
    let moved = animate(in, normal, tangent, globals.time);
    let to_world = mesh_functions::get_world_from_local(in.instance_index);

    var out: VertexOutput;
    out.world_position = to_world * vec4f(moved.position, 1.0);
    out.position = position_world_to_clip(out.world_position.xyz);
#ifdef UNCLIPPED_DEPTH_ORTHO_EMULATION
    out.unclipped_depth = out.position.z;
    out.position.z = min(out.position.z, 1.0);
#endif
#ifdef VERTEX_NORMALS
    out.world_normal = mesh_functions::mesh_normal_local_to_world(moved.normal, in.instance_index);
#endif
#ifdef VERTEX_TANGENTS
    let signed_tangent = vec4f(moved.tangent, in.tangent.w);
    out.world_tangent = mesh_functions::mesh_tangent_local_to_world(to_world, signed_tangent, in.instance_index);
#endif
#ifdef VERTEX_UVS_A
    out.uv = in.uv;
#endif
#ifdef VERTEX_UVS_B
    out.uv_b = in.uv_b;
#endif
#ifdef VERTEX_COLORS
    out.color = in.color * moved.color;
#endif
#ifdef VERTEX_OUTPUT_INSTANCE_INDEX
    out.instance_index = in.instance_index;
#endif
#ifdef PREPASS_PIPELINE
#ifdef MOTION_VECTOR_PREPASS
    let before = animate(in, normal, tangent, globals.time - globals.delta_time);
    out.previous_world_position =
        mesh_functions::get_previous_world_from_local(in.instance_index) * vec4f(before.position, 1.0);
#endif
#endif
    return out;
}

#ifndef PREPASS_PIPELINE
@fragment
fn fragment(interpolated: VertexOutput, @builtin(front_facing) front: bool) -> FragmentOutput {
    var in = interpolated;
#ifdef VERTEX_TANGENTS
#ifdef VERTEX_UVS_A
    // Bevy gives a normal-mapped mesh tangents for its rest pose, which are wrong once it moves.
    if !VAT_TANGENTS && !VAT_BONES {
        let position = in.world_position.xyz;
        let frame = vatDerivativeFrame(in.world_normal, dpdx(position), dpdy(position), dpdx(in.uv), dpdy(in.uv));
        in.world_tangent = vec4f(frame[0], sign(determinant(frame)));
    }
#endif
#endif
    var surface = pbr_input_from_standard_material(in, front);
    surface.material.base_color = pbr_functions::alpha_discard(surface.material, surface.material.base_color);
    var color = surface.material.base_color;
    if (surface.material.flags & STANDARD_MATERIAL_FLAGS_UNLIT_BIT) == 0u {
        color = pbr_functions::apply_pbr_lighting(surface);
    }
    return FragmentOutput(pbr_functions::main_pass_post_lighting_processing(surface, color));
}
#endif

