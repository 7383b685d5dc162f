// The sun and its shadow map, for the model and the ground.

uniform vec3 sunDirection;
uniform mat4 sunProjection;
uniform float shadowTexel; // In metres; zero when no shadows are drawn.
uniform highp sampler2DShadow shadowMap;

// 1 in full sun and 0 in shadow.
float sunlight(vec3 position, vec3 normal) {
    // Looking the shadow up a little above the surface keeps it from shading itself.
    vec3 lifted = position + (normal * 3.0 + sunDirection) * shadowTexel;
    vec3 spot = (sunProjection * vec4(lifted, 1.0)).xyz * 0.5 + 0.5;
    if (shadowTexel == 0.0 || any(greaterThan(abs(spot.xy - 0.5), vec2(0.5)))) {
        return 1.0;
    }
    vec2 spread = 1.2 / vec2(textureSize(shadowMap, 0));
    float sum = 0.0;
    for (int tap = 0; tap < 9; tap++) {
        vec2 offset = vec2(tap % 3 - 1, tap / 3 - 1) * spread;
        sum += textureLod(shadowMap, vec3(spot.xy + offset, min(spot.z, 1.0)), 0.0);
    }
    return sum / 9.0;
}
