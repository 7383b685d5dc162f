// A spatial material around vat.gdshaderinc. Godot keeps glTF's axes and V, so nothing is converted.

// Godot's own transform of normals is wrong for a MultiMesh instance with uneven scale.
#ifdef VAT_TWO_SIDED
render_mode skip_vertex_transform, cull_disabled;
#else
render_mode skip_vertex_transform;
#endif

uniform vec4 albedo : source_color = vec4(1.0);
uniform sampler2D albedo_texture : source_color, hint_default_white, filter_linear_mipmap_anisotropic;
uniform float metallic = 0.0;
uniform float roughness = 1.0;
uniform sampler2D metallic_roughness_texture : hint_default_white, filter_linear_mipmap;
uniform vec3 emission : source_color = vec3(0.0);
uniform sampler2D emission_texture : source_color, hint_default_white, filter_linear_mipmap;
uniform float normal_scale = 0.0;
uniform sampler2D normal_texture : hint_normal, filter_linear_mipmap;
uniform float alpha_scissor = 0.5;

// With this off, INSTANCE_CUSTOM.xyz is the instance's (clip, position, speed).
uniform bool vat_use_states = false;
// Two texels for each instance: (clip, position, speed, fade start), (the previous three, fade seconds).
uniform highp sampler2D vat_states;
// With this off, the clock is TIME.
uniform bool vat_use_clock = false;
uniform float vat_clock = 0.0;
// From 0 up, the mesh is a prop that rides in this socket.
uniform int vat_socket = -1;

varying vec3 vat_normal;
varying vec4 vat_tangent;

void vertex() {
    vec4 state = vec4(INSTANCE_CUSTOM.xyz, 0.0);
    vec4 previous = vec4(0.0);
    if (vat_use_states) {
        int width = textureSize(vat_states, 0).x;
        ivec2 texel = ivec2((INSTANCE_ID * 2) % width, (INSTANCE_ID * 2) / width);
        state = texelFetch(vat_states, texel, 0);
        previous = texelFetch(vat_states, texel + ivec2(1, 0), 0);
    }
    float clock = vat_use_clock ? vat_clock : TIME;
    VatPlayback playback = vatCrossFade(state.xyz, previous.xyz, vec2(state.w, previous.w), clock);

    VatVertex moved = VatVertex(VERTEX, NORMAL, TANGENT, vec4(1.0));
    if (vat_socket < 0) {
        moved = vatVertex(playback, UV2, VERTEX, NORMAL, TANGENT);
    }
#ifdef VAT_SOCKETS
    if (vat_socket >= 0) {
        moved = vatAttach(playback, vat_socket, VERTEX, NORMAL, TANGENT);
    }
#endif

    mat3 to_view = mat3(MODELVIEW_MATRIX);
    float handedness = dot(cross(NORMAL, TANGENT), BINORMAL) * determinant(to_view) < 0.0 ? -1.0 : 1.0;
    VERTEX = (MODELVIEW_MATRIX * vec4(moved.position, 1.0)).xyz;
    NORMAL = vatTransformNormal(to_view, moved.normal);
    TANGENT = vatUnit(to_view * moved.tangent, TANGENT);
    BINORMAL = cross(NORMAL, TANGENT) * handedness;
    COLOR *= moved.color;
    vat_normal = NORMAL;
    vat_tangent = vec4(TANGENT, handedness);
}

void fragment() {
    vec4 base = albedo * COLOR * texture(albedo_texture, UV);
    vec4 surface = texture(metallic_roughness_texture, UV);
    ALBEDO = base.rgb;
    METALLIC = metallic * surface.b;
    ROUGHNESS = roughness * surface.g;
    EMISSION = emission * texture(emission_texture, UV).rgb;
#ifdef VAT_CUTOUT
    ALPHA = base.a;
    ALPHA_SCISSOR_THRESHOLD = alpha_scissor;
#endif

#if defined(VAT_TANGENTS) || defined(VAT_BONES)
    mat3 frame = vatTangentFrame(vat_normal, vat_tangent.xyz, vat_tangent.w < 0.0 ? -1.0 : 1.0);
#else
    mat3 frame = vatDerivativeFrame(vat_normal, dFdx(VERTEX), dFdy(VERTEX), dFdx(UV), dFdy(UV));
#endif
    // Godot compresses normal maps to two channels.
    vec2 slope = (texture(normal_texture, UV).xy * 2.0 - 1.0) * normal_scale;
    NORMAL = normalize(frame * vec3(slope, sqrt(max(1.0 - dot(slope, slope), 0.0001))));
#ifdef VAT_TWO_SIDED
    NORMAL = FRONT_FACING ? NORMAL : -NORMAL;
#endif
}
