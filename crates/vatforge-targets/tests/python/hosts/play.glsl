VatVertex probe(Probe p) {
    VatPlayback playback = vatCrossFade(p.state.xyz, p.previous.xyz, p.moment.xy, p.moment.z);
#ifdef VAT_SOCKETS
    if (p.moment.w >= 0.0) {
        return vatAttach(playback, int(p.moment.w), p.position.xyz, p.normal.xyz, p.tangent.xyz);
    }
#endif
    return vatVertex(playback, p.uv.xy, p.position.xyz, p.normal.xyz, p.tangent.xyz);
}
