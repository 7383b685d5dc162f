// A square of floor, as a strip of four vertices.

uniform mat4 viewProjection;
uniform vec3 middle;
uniform float radius;

out vec3 worldPosition;

void main() {
    vec2 corner = vec2(gl_VertexID / 2, gl_VertexID % 2) * 2.0 - 1.0;
    worldPosition = middle + vec3(corner.x, 0.0, corner.y) * radius;
    gl_Position = viewProjection * vec4(worldPosition, 1.0);
}
