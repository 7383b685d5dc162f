void probe(Probe p, out float3 position, out float3 normal, out float3 tangent, out float4 color) {
    VatPlayback playback = vatCrossFade(p.state.xyz, p.previous.xyz, p.moment.xy, p.moment.z);
#ifdef VAT_CARDS
    float3x3 modelView = transpose(float3x3(p.axisX.xyz, p.axisY.xyz, p.axisZ.xyz));
    VatVertex moved = vatCard(playback, p.uv.xy, p.position.xyz, modelView);
#else
    VatVertex moved = vatVertex(playback, p.uv.xy, p.position.xyz, p.normal.xyz, p.tangent.xyz);
#endif
    position = moved.position;
    normal = moved.normal;
    tangent = moved.tangent;
    color = moved.color;
#ifdef VAT_UVS
    if (p.moment.w == 1.0) color = vatFluidUv(playback, p.uv.xy).xyxy;
#endif
#ifdef VAT_ATTRIBUTES
    if (p.moment.w == 2.0) color = vatAttributesOf(playback, p.uv.xy);
#endif
}
