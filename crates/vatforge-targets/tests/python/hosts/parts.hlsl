void probe(Probe p, out float3 position, out float3 normal, out float3 tangent, out float4 color) {
    VatPart part = vatPart(p.uv.xy, p.state);
    position = float3(part.shown, part.tint, vatInMask(p.state, int(p.moment.w)));
    normal = 0.0;
    tangent = 0.0;
    color = 0.0;
}
