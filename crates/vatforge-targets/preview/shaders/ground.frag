// A grid that takes shadows and fades into the backdrop. sun.glsl comes before this.

in vec3 worldPosition;

uniform vec3 middle;
uniform float radius;
uniform float cell;
uniform vec2 travelled;

out vec4 fragment;

float grid(float spacing) {
    vec2 cells = (worldPosition.xz + travelled) / spacing;
    vec2 perPixel = fwidth(cells);
    vec2 pixels = abs(fract(cells - 0.5) - 0.5) / perPixel;
    // Lines that crowd together would shimmer, so they go.
    float room = 1.0 - smoothstep(0.04, 0.3, max(perPixel.x, perPixel.y));
    return max(1.0 - min(pixels.x, pixels.y), 0.0) * room;
}

void main() {
    vec3 color = vec3(0.33, 0.37, 0.45) + 0.07 * grid(cell) + 0.09 * grid(cell * 10.0);
    color *= mix(0.58, 1.0, sunlight(worldPosition, vec3(0.0, 1.0, 0.0)));
    fragment = vec4(color, 1.0) * (1.0 - smoothstep(0.25, 1.0, distance(worldPosition, middle) / radius));
}
