// The main, shadow, depth, normal and motion vector passes around vat.wgsl.
// Bevy keeps glTF's axes and V, so nothing is converted.

#import bevy_pbr::{mesh_functions, mesh_view_bindings::view, view_transformations::position_world_to_clip}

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
const VAT_PARTS = (#{VAT_DEFINES}u & 64u) != 0u;
const VAT_FLUID = (#{VAT_DEFINES}u & 128u) != 0u;
const VAT_UVS = (#{VAT_DEFINES}u & 256u) != 0u;
const VAT_SPRITE = (#{VAT_DEFINES}u & 512u) != 0u;
const VAT_CARDS = (#{VAT_DEFINES}u & 1024u) != 0u;
const VAT_ROTATIONS = (#{VAT_DEFINES}u & 2048u) != 0u;
const VAT_ATTRIBUTES = (#{VAT_DEFINES}u & 4096u) != 0u;
const VAT_ELEVEN_BITS = (#{VAT_DEFINES}u & 8192u) != 0u;
const VAT_PACKED_JOINTS = (#{VAT_DEFINES}u & 16384u) != 0u;
const VAT_PAIRED_DIRECTIONS = (#{VAT_DEFINES}u & 32768u) != 0u;
const VAT_BASIS = (#{VAT_DEFINES}u & 65536u) != 0u;
const VAT_BASIS_TANGENTS = (#{VAT_DEFINES}u & 131072u) != 0u;
const VAT_FLIP_ROWS = false;

struct Simulation {
    fluid: vec4f,
    uv_range: vec4f,
    sprite: vec4f,
    basis: vec4f,
}

@group(#{MATERIAL_BIND_GROUP}) @binding(100) var<uniform> vat: VatUniforms;
@group(#{MATERIAL_BIND_GROUP}) @binding(101) var<uniform> prop_socket: vec4i;
// Four for each player: (clip, position, speed, fade start), (the previous three, fade seconds), its tint, its parts.
@group(#{MATERIAL_BIND_GROUP}) @binding(102) var<storage, read> states: array<vec4f>;
@group(#{MATERIAL_BIND_GROUP}) @binding(103) var vatClips: texture_2d<f32>;
@group(#{MATERIAL_BIND_GROUP}) @binding(104) var vatPositions: texture_2d<f32>;
@group(#{MATERIAL_BIND_GROUP}) @binding(105) var vatPositionsLow: texture_2d<f32>;
@group(#{MATERIAL_BIND_GROUP}) @binding(106) var vatNormals: texture_2d<f32>;
// Or a fluid's UVs, or the rotations of particles.
@group(#{MATERIAL_BIND_GROUP}) @binding(107) var vatTangents: texture_2d<f32>;
@group(#{MATERIAL_BIND_GROUP}) @binding(108) var vatColors: texture_2d<f32>;
// Or a fluid's lookup, or a basis's vectors.
@group(#{MATERIAL_BIND_GROUP}) @binding(109) var vatInfluences: texture_2d<f32>;
@group(#{MATERIAL_BIND_GROUP}) @binding(110) var vatSockets: texture_2d<f32>;
@group(#{MATERIAL_BIND_GROUP}) @binding(111) var vatSections: texture_2d<f32>;
@group(#{MATERIAL_BIND_GROUP}) @binding(112) var vatAttributes: texture_2d<f32>;
@group(#{MATERIAL_BIND_GROUP}) @binding(113) var<uniform> simulation: Simulation;

#ifndef PREPASS_PIPELINE
// Bevy's VertexOutput, which a stage cannot return inside another struct, and the attributes.
struct ForwardOutput {
    @builtin(position) position: vec4f,
    @location(0) world_position: vec4f,
    @location(1) world_normal: vec3f,
#ifdef VERTEX_UVS_A
    @location(2) uv: vec2f,
#endif
#ifdef VERTEX_UVS_B
    @location(3) uv_b: vec2f,
#endif
#ifdef VERTEX_TANGENTS
    @location(4) world_tangent: vec4f,
#endif
#ifdef VERTEX_COLORS
    @location(5) color: vec4f,
#endif
#ifdef VERTEX_OUTPUT_INSTANCE_INDEX
    @location(6) @interpolate(flat) instance_index: u32,
#endif
#ifdef VISIBILITY_RANGE_DITHER
    @location(7) @interpolate(flat) visibility_range_dither: i32,
#endif
    @location(10) attributes: vec4f,
}
#endif

struct Posed {
    vertex: VatVertex,
    uv: vec2f,
    attributes: vec4f,
    shown: bool,
}

fn sprite_axes(playback: VatPlayback, index_uv: vec2f, instance: u32) -> mat3x3f {
    if VAT_CARDS {
        let to_view = view.view_from_world * mesh_functions::get_world_from_local(instance);
        return vatCardAxes(mat3x3f(to_view[0].xyz, to_view[1].xyz, to_view[2].xyz));
    }
    if VAT_ROTATIONS {
        return vatSpriteAxes(vatTangents, playback, index_uv);
    }
    return mat3x3f(1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0);
}

fn animate(rest: Posed, index_uv: vec2f, instance: u32, clock: f32) -> Posed {
    let slot = mesh_functions::get_tag(instance) * 4u;
    let state = states[slot];
    let previous = states[slot + 1u];
    let playback = vatCrossFade(state.xyz, previous.xyz, vec2f(state.w, previous.w), clock);
    let own = rest.vertex;
    var posed = rest;
    if prop_socket.x >= 0 {
        posed.vertex = vatAttach(playback, prop_socket.x, own.position, own.normal, own.tangent);
        return posed;
    }
    var part = VatPart(true, 1.0);
    if VAT_PARTS {
        part = vatPart(vatSections, index_uv, states[slot + 3u]);
    }
    posed.shown = part.shown;
    if VAT_FLUID {
        let texel = vatFluidTexel(vatInfluences, simulation.fluid, playback, index_uv);
        posed.vertex = vatFluidVertex(simulation.fluid, playback, texel);
        if VAT_UVS {
            posed.uv = vatFluidUv(vatTangents, simulation.uv_range, texel);
        }
        if VAT_ATTRIBUTES {
            posed.attributes = vatFluidAttributes(vatAttributes, texel);
        }
    } else if VAT_SPRITE {
        let axes = sprite_axes(playback, index_uv, instance);
        posed.vertex = vatSpriteVertex(simulation.sprite, axes, playback, index_uv, own.position, own.normal, own.tangent);
        if VAT_ATTRIBUTES {
            posed.attributes = vatSpriteAttributes(vatAttributes, playback, index_uv);
        }
    } else if part.shown && VAT_BASIS {
        posed.vertex = vatBasisVertex(vatInfluences, simulation.basis, playback, index_uv, own.position, own.normal, own.tangent);
    } else if part.shown {
        let packing = VatPacking(VAT_ELEVEN_BITS, VAT_PACKED_JOINTS, VAT_PAIRED_DIRECTIONS);
        posed.vertex = vatPackedVertex(packing, playback, index_uv, own.position, own.normal, own.tangent);
        if VAT_ATTRIBUTES {
            posed.attributes = vatAttributesOf(vatAttributes, playback, index_uv);
        }
    }
    posed.vertex.color *= mix(vec4f(1.0), states[slot + 2u], part.tint);
    return posed;
}

@vertex
#ifdef PREPASS_PIPELINE
fn vertex(in: Vertex) -> VertexOutput {
    var out: VertexOutput;
#else
fn vertex(in: Vertex) -> ForwardOutput {
    var out: ForwardOutput;
#endif
    let placeholder = VatVertex(in.position, vec3f(0.0, 1.0, 0.0), vec3f(1.0, 0.0, 0.0), vec4f(1.0));
    var rest = Posed(placeholder, vec2f(0.0), vec4f(0.0), true);
    var index_uv = vec2f(0.0);
#ifdef VERTEX_NORMALS
    rest.vertex.normal = in.normal;
#endif
#ifdef VERTEX_TANGENTS
    rest.vertex.tangent = in.tangent.xyz;
#endif
#ifdef VERTEX_UVS_A
    rest.uv = in.uv;
#endif
#ifdef VERTEX_UVS_B
    index_uv = in.uv_b;
#endif
    let posed = animate(rest, index_uv, in.instance_index, globals.time);
    let moved = posed.vertex;
    let to_world = mesh_functions::get_world_from_local(in.instance_index);

    out.world_position = to_world * vec4f(moved.position, 1.0);
    // The triangles of a hidden part shrink to a point outside the view.
    out.position = select(vec4f(2.0, 2.0, 0.5, 1.0), position_world_to_clip(out.world_position.xyz), posed.shown);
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
    out.uv = posed.uv;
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
    // A fluid's corners stand on other points in every frame, so where they were says nothing.
    let earlier = select(globals.time - globals.delta_time, globals.time, VAT_FLUID);
    let before = animate(rest, index_uv, in.instance_index, earlier).vertex;
    out.previous_world_position =
        mesh_functions::get_previous_world_from_local(in.instance_index) * vec4f(before.position, 1.0);
#endif
#else
    out.attributes = posed.attributes;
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
    if !VAT_TANGENTS && !VAT_BONES && !VAT_BASIS_TANGENTS {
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

