void probe(Probe p, out float3 position, out float3 normal, out float3 tangent, out float4 color) {
    VatPlayback playback = vatCrossFade(p.state.xyz, p.previous.xyz, p.moment.xy, p.moment.z);
    VatVertex moved = vatVertex(playback, p.uv.xy, p.position.xyz, p.normal.xyz, p.tangent.xyz);
#ifdef VAT_SOCKETS
    if (p.moment.w >= 0.0) {
        moved = vatAttach(playback, int(p.moment.w), p.position.xyz, p.normal.xyz, p.tangent.xyz);
    }
#endif
    position = moved.position;
    normal = moved.normal;
    tangent = moved.tangent;
    color = moved.color;
}
