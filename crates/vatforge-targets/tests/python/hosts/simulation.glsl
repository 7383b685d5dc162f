// The UV or the attributes take the place of the colour when `moment.w` is 1 or 2.
VatVertex probe(Probe p) {
    VatPlayback playback = vatCrossFade(p.state.xyz, p.previous.xyz, p.moment.xy, p.moment.z);
#ifdef VAT_CARDS
    VatVertex moved = vatCard(playback, p.uv.xy, p.position.xyz, mat3(p.axisX.xyz, p.axisY.xyz, p.axisZ.xyz));
#else
    VatVertex moved = vatVertex(playback, p.uv.xy, p.position.xyz, p.normal.xyz, p.tangent.xyz);
#endif
#ifdef VAT_UVS
    if (p.moment.w == 1.0) moved.color = vatFluidUv(playback, p.uv.xy).xyxy;
#endif
#ifdef VAT_ATTRIBUTES
    if (p.moment.w == 2.0) moved.color = vatAttributesOf(playback, p.uv.xy);
#endif
    return moved;
}
