// Places one vertex of one instance. vat.glsl comes before this.

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec4 tangent;
layout(location = 3) in vec4 color;
layout(location = 4) in vec2 uv0;
layout(location = 5) in vec2 uv1;
layout(location = 6) in vec2 uv2;
layout(location = 7) in vec2 uv3;
layout(location = 8) in vec2 indexUv;
layout(location = 9) in vec3 place; // x, z, yaw
layout(location = 10) in vec4 state; // clip, position, speed, start of the fade
layout(location = 11) in vec4 previous; // clip, position, speed, length of the fade
layout(location = 12) in vec4 mask;
layout(location = 13) in vec3 tint;

uniform mat4 viewProjection;
uniform mat3 viewAxes; // Right, up and back.
uniform float clock;
uniform float rootYaw;
uniform sampler2D heatMap;
uniform float heatStride;
uniform vec4 valueChannels; // 1 for each channel of the attribute that is shown.
uniform vec2 valueRange;

out vec3 worldPosition;
out vec3 worldNormal;
out vec4 worldTangent;
out vec4 vertexColor;
out vec4 lowUvs;
out vec4 highUvs;
out float heat;

float heatIn(int clip) {
    ivec2 cell = ivec2(indexUv * vatLayout.xy);
    int index = clip * int(heatStride) + cell.y * int(vatLayout.x) + cell.x;
    int width = textureSize(heatMap, 0).x;
    return texelFetch(heatMap, ivec2(index % width, index / width), 0).r;
}

void main() {
#ifdef VAT_PARTS
    VatPart part = vatPart(indexUv, mask);
#else
    VatPart part = VatPart(true, 1.0);
#endif
    if (!part.shown) {
        gl_Position = vec4(2.0, 2.0, 2.0, 1.0);
        return;
    }
    VatPlayback playback = vatCrossFade(state.xyz, previous.xyz, vec2(state.w, previous.w), clock);
    float yaw = place.z + rootYaw;
    mat3 turn = mat3(cos(yaw), 0.0, -sin(yaw), 0.0, 1.0, 0.0, sin(yaw), 0.0, cos(yaw));
#ifdef VAT_CARDS
    VatVertex moved = vatCard(playback, indexUv, position, transpose(viewAxes) * turn);
#else
    VatVertex moved = vatVertex(playback, indexUv, position, normal, tangent.xyz);
#endif
    worldPosition = turn * moved.position + vec3(place.x, 0.0, place.y);
    worldNormal = turn * moved.normal;
    worldTangent = vec4(turn * moved.tangent, tangent.w);
    vertexColor = color * moved.color * vec4(mix(vec3(1.0), tint, part.tint), 1.0);
    lowUvs = vec4(uv0, uv1);
#ifdef VAT_UVS
    lowUvs.xy = vatFluidUv(playback, indexUv);
#endif
    highUvs = vec4(uv2, uv3);
#if defined(SHADE_VALUES) && defined(VAT_ATTRIBUTES)
    vec4 chosen = vatAttributesOf(playback, indexUv) * valueChannels;
    float value = dot(valueChannels, valueChannels) > 1.0 ? length(chosen) : dot(chosen, valueChannels);
    heat = (value - valueRange.x) / max(valueRange.y - valueRange.x, 1e-20);
#else
    heat = heatIn(int(state.x));
#endif
    gl_Position = viewProjection * vec4(worldPosition, 1.0);
}
