VatVertex probe(Probe p) {
    VatPart part = vatPart(p.uv.xy, p.state);
    return VatVertex(vec3(part.shown, part.tint, vatInMask(p.state, int(p.moment.w))), vec3(0.0), vec3(0.0), vec4(0.0));
}
