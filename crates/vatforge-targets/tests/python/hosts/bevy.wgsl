// Stand-ins for what the vertex stage of material.wgsl imports from Bevy.
struct Vertex { instance_index: u32, position: vec3f, normal: vec3f, tangent: vec4f, uv_b: vec2f, color: vec4f }
struct VertexOutput {
    position: vec4f, world_position: vec4f, world_normal: vec3f, world_tangent: vec4f, uv_b: vec2f, color: vec4f
}
struct Globals { time: f32 }

var<private> globals: Globals;
var<private> prop_socket: vec4i;
var<private> states: array<vec4f, 2>;
var<private> model: mat3x3f;

fn get_tag(instance: u32) -> u32 { return 0u; }
fn position_world_to_clip(position: vec3f) -> vec4f { return vec4f(position, 1.0); }
fn mesh_normal_local_to_world(normal: vec3f, instance: u32) -> vec3f { return vatTransformNormal(model, normal); }
fn mesh_tangent_local_to_world(to_world: mat4x4f, tangent: vec4f, instance: u32) -> vec4f {
    return vec4f(model * tangent.xyz, tangent.w);
}
fn get_world_from_local(instance: u32) -> mat4x4f {
    return mat4x4f(vec4f(model[0], 0.0), vec4f(model[1], 0.0), vec4f(model[2], 0.0), vec4f(0.0, 0.0, 0.0, 1.0));
}

fn probe(p: Probe) -> VatVertex {
    model = mat3x3f(p.axisX.xyz, p.axisY.xyz, p.axisZ.xyz);
    states = array(vec4f(p.state.xyz, p.moment.x), vec4f(p.previous.xyz, p.moment.y));
    globals.time = p.moment.z;
    prop_socket = vec4i(i32(p.moment.w));
    let out = vertex(Vertex(0u, p.position.xyz, p.normal.xyz, p.tangent, p.uv.xy, vec4f(1.0)));
    return VatVertex(out.world_position.xyz, out.world_normal, out.world_tangent.xyz, out.color);
}
