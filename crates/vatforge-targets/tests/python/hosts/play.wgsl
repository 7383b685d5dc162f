fn probe(p: Probe) -> VatVertex {
    let playback = vatCrossFade(p.state.xyz, p.previous.xyz, p.moment.xy, p.moment.z);
    if p.moment.w >= 0.0 {
        return vatAttach(playback, i32(p.moment.w), p.position.xyz, p.normal.xyz, p.tangent.xyz);
    }
    if HAS_BASIS {
        return vatBasisVertex(vatVectors, vatBasis, playback, p.uv.xy, p.position.xyz, p.normal.xyz, p.tangent.xyz);
    }
    if HAS_ELEVEN_BITS || HAS_PACKED_JOINTS || HAS_PAIRED_DIRECTIONS {
        let packing = VatPacking(HAS_ELEVEN_BITS, HAS_PACKED_JOINTS, HAS_PAIRED_DIRECTIONS);
        return vatPackedVertex(packing, playback, p.uv.xy, p.position.xyz, p.normal.xyz, p.tangent.xyz);
    }
    return vatVertex(playback, p.uv.xy, p.position.xyz, p.normal.xyz, p.tangent.xyz);
}
