#import bevy_pbr::forward_io::VertexOutput

@fragment
fn fragment(in: VertexOutput, @location(10) attributes: vec4f) -> @location(0) vec4f {
    return vec4f(attributes.x, in.uv, 1.0);
}
