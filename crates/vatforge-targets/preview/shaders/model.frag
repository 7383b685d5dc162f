// Lights a glTF material in a small studio. vat.glsl and sun.glsl come before this.
// One of SHADE_MATERIAL, SHADE_CLAY, SHADE_NORMALS, SHADE_HEAT, SHADE_VALUES, SHADE_LINES and SHADE_DEPTH is defined.

in vec3 worldPosition;
in vec3 worldNormal;
in vec4 worldTangent;
in vec4 vertexColor;
in vec4 lowUvs;
in vec4 highUvs;
in float heat;

const int BASE = 0, NORMAL = 1, METAL = 2, EMISSIVE = 3, OCCLUSION = 4;
uniform sampler2D baseMap, normalMap, metalMap, emissiveMap, occlusionMap;
uniform mat3 uvTransforms[5];
uniform float uvSets[5];
uniform vec4 baseColor;
uniform vec3 emissive;
uniform float metallic, roughness, normalScale, occlusionStrength, alphaCutoff, blended, unlit;
uniform vec3 eye;
uniform vec3 ramp[5];

out vec4 fragment;

vec2 uvFor(int map) {
    vec4 pair = uvSets[map] < 2.0 ? lowUvs : highUvs;
    return (uvTransforms[map] * vec3(mod(uvSets[map], 2.0) < 1.0 ? pair.xy : pair.zw, 1.0)).xy;
}

vec3 mappedNormal(vec3 normal) {
    vec2 uv = uvFor(NORMAL);
    mat3 derived = vatDerivativeFrame(normal, dFdx(worldPosition), dFdy(worldPosition), dFdx(uv), dFdy(uv));
    // A mesh without tangents has a handedness of zero.
    mat3 frame = worldTangent.w == 0.0 ? derived : vatTangentFrame(normal, worldTangent.xyz, sign(worldTangent.w));
    vec3 texel = texture(normalMap, uv).xyz * 2.0 - 1.0;
    return vatUnit(frame * vec3(texel.xy * normalScale, texel.z), normal);
}

vec3 sky(vec3 direction) {
    return mix(vec3(0.24, 0.21, 0.2), vec3(0.44, 0.5, 0.62), direction.y * 0.5 + 0.5);
}

// Lambert and GGX, with the usual approximation of visibility and Fresnel as one term.
vec3 lamp(vec3 toLamp, vec3 toEye, vec3 normal, vec3 diffuse, vec3 specular, float rough) {
    vec3 halfway = normalize(toLamp + toEye);
    float alpha = rough * rough;
    float facing = max(dot(normal, halfway), 0.0);
    float peak = alpha / (facing * facing * (alpha * alpha - 1.0) + 1.0);
    float grazing = max(dot(toLamp, halfway), 0.3);
    float highlight = peak * peak / (grazing * grazing * (rough * 4.0 + 2.0));
    return (diffuse + specular * highlight) * max(dot(normal, toLamp), 0.0);
}

vec3 studio(vec3 albedo, float metal, float rough, float occlusion, vec3 normal, vec3 surfaceNormal) {
    vec3 toEye = normalize(eye - worldPosition);
    vec3 diffuse = albedo * (1.0 - metal);
    vec3 specular = mix(vec3(0.04), albedo, metal);
    rough = clamp(rough, 0.1, 1.0);
    vec3 sun = vec3(1.05, 0.96, 0.84);
    // A card casts its shadow turned to the sun, and that would fall across half of the card itself.
#ifndef VAT_CARDS
    sun *= sunlight(worldPosition, surfaceNormal);
#endif
    return (diffuse * sky(normal) + specular * sky(reflect(-toEye, normal))) * occlusion
        + sun * lamp(sunDirection, toEye, normal, diffuse, specular, rough)
        + vec3(0.3, 0.36, 0.48) * lamp(normalize(vec3(0.7, 0.35, -0.6)), toEye, normal, diffuse, specular, rough)
        + vec3(0.14) * lamp(toEye, toEye, normal, diffuse, specular, rough);
}

// Leaves most colours as they are, rolls highlights off, and encodes as sRGB.
vec3 display(vec3 light) {
    vec3 over = max(light - 0.7, 0.0);
    light = max(min(light, 0.7) + over / (1.0 + over / 0.3), 0.0);
    return mix(light * 12.92, 1.055 * pow(light, vec3(1.0 / 2.4)) - 0.055, step(0.0031308, light));
}

void main() {
    vec4 base = baseColor * vertexColor * texture(baseMap, uvFor(BASE));
    float side = gl_FrontFacing ? 1.0 : -1.0;
    vec3 surfaceNormal = vatUnit(worldNormal, vec3(0.0, 1.0, 0.0));
    fragment = vec4(0.0, 0.0, 0.0, 1.0);
#if defined(SHADE_MATERIAL)
    vec3 normal = mappedNormal(surfaceNormal) * side;
    vec2 factors = texture(metalMap, uvFor(METAL)).bg * vec2(metallic, roughness);
    float occlusion = mix(1.0, texture(occlusionMap, uvFor(OCCLUSION)).r, occlusionStrength);
    vec3 light = studio(base.rgb, factors.x, factors.y, occlusion, normal, surfaceNormal * side);
    light += emissive * texture(emissiveMap, uvFor(EMISSIVE)).rgb;
    fragment = vec4(display(mix(light, base.rgb, unlit)), 1.0) * mix(1.0, base.a, blended);
#elif defined(SHADE_CLAY)
    fragment.rgb = display(studio(vec3(0.5, 0.46, 0.42), 0.0, 0.5, 1.0, surfaceNormal * side, surfaceNormal * side));
#elif defined(SHADE_NORMALS)
    fragment.rgb = surfaceNormal * 0.5 + 0.5;
#elif defined(SHADE_HEAT) || defined(SHADE_VALUES)
    float along = clamp(heat, 0.0, 1.0) * 4.0;
    int stop = min(int(along), 3);
    float relief = 0.7 + 0.3 * abs(dot(surfaceNormal, normalize(eye - worldPosition)));
    fragment.rgb = mix(ramp[stop], ramp[stop + 1], along - float(stop)) * relief;
#elif defined(SHADE_LINES)
    fragment.a = 0.55;
#endif
    if (base.a < alphaCutoff) {
        discard;
    }
}
