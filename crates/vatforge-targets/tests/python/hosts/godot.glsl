// Godot's built-ins around the material, which the test puts in place of the marker.
vec3 VERTEX, NORMAL, TANGENT, BINORMAL, ALBEDO, EMISSION;
vec2 UV, UV2;
vec4 COLOR, INSTANCE_CUSTOM;
mat4 MODELVIEW_MATRIX;
float TIME, METALLIC, ROUGHNESS, ALPHA, ALPHA_SCISSOR_THRESHOLD;
bool FRONT_FACING;
#define INSTANCE_ID gl_VertexID
#define dFdx(value) (value)
#define dFdy(value) (value)

MATERIAL

VatVertex probe(Probe p) {
    VERTEX = p.position.xyz;
    NORMAL = p.normal.xyz;
    TANGENT = p.tangent.xyz;
    BINORMAL = cross(NORMAL, TANGENT) * p.tangent.w;
    UV2 = p.uv.xy;
    COLOR = vec4(1.0);
    MODELVIEW_MATRIX = mat4(p.axisX, p.axisY, p.axisZ, vec4(0.0, 0.0, 0.0, 1.0));
    vat_use_states = true;
    vat_use_clock = true;
    vat_clock = p.moment.z;
    vat_socket = int(p.moment.w);
    vertex();
    return VatVertex(VERTEX, NORMAL, TANGENT, COLOR);
}
