// The vertex stage around vat.gdshaderinc. Godot keeps glTF's axes and V, so nothing is converted.

// Godot's own transform of normals is wrong for a MultiMesh instance with uneven scale.
render_mode skip_vertex_transform;

// With this off, INSTANCE_CUSTOM.xyz is the instance's (clip, position, speed). With it on, that is where the
// instance is in vat_states.
uniform bool vat_use_states = false;
// Four texels for each instance: (clip, position, speed, fade start), (the previous three, fade seconds),
// (tint, the epoch that its times count from), and its parts.
uniform highp sampler2DArray vat_states;
// With this off, the clock is TIME.
uniform bool vat_use_clock = false;
// The latest epoch, and the seconds since.
uniform vec2 vat_clock = vec2(0.0);
// From 0 up, the mesh is a prop that rides in this socket.
uniform int vat_socket = -1;
uniform mat4 vat_prop_offset;

// The baked colour times the instance's tint, linear.
varying vec4 vat_color;
// -1 on a mirrored instance, and otherwise 1.
varying flat float vat_mirror;
#ifdef VAT_ATTRIBUTES
varying vec4 vat_attributes;
#endif

vec4 vat_state(ivec3 texel) {
#ifdef VAT_FLOATS_AS_BYTES
    return vec4(
        vatFloat(texelFetch(vat_states, ivec3(4 * texel.x, texel.yz), 0)),
        vatFloat(texelFetch(vat_states, ivec3(4 * texel.x + 1, texel.yz), 0)),
        vatFloat(texelFetch(vat_states, ivec3(4 * texel.x + 2, texel.yz), 0)),
        vatFloat(texelFetch(vat_states, ivec3(4 * texel.x + 3, texel.yz), 0)));
#else
    return texelFetch(vat_states, texel, 0);
#endif
}

void vertex() {
    vec4 state = vec4(INSTANCE_CUSTOM.xyz, 0.0);
    vec4 previous = vec4(0.0);
    vec4 tint = vec4(1.0, 1.0, 1.0, 0.0);
    vec4 parts = vec4(16777215.0);
    if (vat_use_states) {
        vec3 place = round(INSTANCE_CUSTOM.xyz);
        ivec3 texel = ivec3(4 * vatInt(place.x), vatInt(place.y), vatInt(place.z));
        state = vat_state(texel);
        previous = vat_state(texel + ivec3(1, 0, 0));
        tint = vat_state(texel + ivec3(2, 0, 0));
        parts = vat_state(texel + ivec3(3, 0, 0));
    } else if (OUTPUT_IS_SRGB && COLOR == vec4(0.0)) {
        // The Compatibility renderer gives this to a MultiMesh that has custom data and no colours.
        COLOR = vec4(1.0);
    }
    float clock = vat_use_clock ? (vat_clock.x - tint.w) + vat_clock.y : TIME;
    VatPlayback playback = vatCrossFade(state.xyz, previous.xyz, vec2(state.w, previous.w), clock);

    VatVertex moved = VatVertex(VERTEX, NORMAL, TANGENT, vec4(1.0));
    VatPart part = VatPart(true, 0.0);
    if (vat_socket < 0) {
        part.tint = 1.0;
#ifdef VAT_PARTS
        part = vatPart(UV2, parts);
#endif
        if (part.shown) {
#ifdef VAT_CARDS
            // Like Godot's billboards, cards face the camera in the shadow pass too.
            moved = vatCard(playback, UV2, VERTEX, transpose(mat3(MAIN_CAM_INV_VIEW_MATRIX)) * mat3(MODEL_MATRIX));
#else
            moved = vatVertex(playback, UV2, VERTEX, NORMAL, TANGENT);
#endif
        }
    }
#ifdef VAT_SOCKETS
    if (vat_socket >= 0) {
        mat4 held = vatSocket(playback, vat_socket) * vat_prop_offset;
        moved.position = (held * vec4(VERTEX, 1.0)).xyz;
        moved.normal = vatTransformNormal(mat3(held), NORMAL);
        moved.tangent = mat3(held) * TANGENT;
    }
#endif
#ifdef VAT_UVS
    UV = vatFluidUv(playback, UV2);
#endif
#ifdef VAT_ATTRIBUTES
    vat_attributes = vat_socket < 0 ? vatAttributesOf(playback, UV2) : vec4(0.0);
#endif

    mat3 to_view = mat3(MODELVIEW_MATRIX);
    vat_mirror = determinant(to_view) < 0.0 ? -1.0 : 1.0;
    float handedness = dot(cross(NORMAL, TANGENT), BINORMAL) < 0.0 ? -vat_mirror : vat_mirror;
    // The triangles of a hidden part shrink to a point behind the camera.
    VERTEX = part.shown ? (MODELVIEW_MATRIX * vec4(moved.position, 1.0)).xyz : vec3(0.0, 0.0, 1.0);
    NORMAL = vatTransformNormal(to_view, moved.normal);
    TANGENT = vatUnit(to_view * moved.tangent, TANGENT);
    BINORMAL = vatUnit(cross(NORMAL, TANGENT), BINORMAL) * handedness;
    vat_color = moved.color * vec4(mix(vec3(1.0), tint.rgb, part.tint), 1.0);
}
