fn probe(p: Probe) -> VatVertex {
    let part = vatPart(vatSections, p.uv.xy, p.state);
    return VatVertex(vec3f(f32(part.shown), part.tint, f32(vatInMask(p.state, i32(p.moment.w)))), vec3f(), vec3f(), vec4f());
}
