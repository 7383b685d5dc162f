// One result for each lighting function. p.position stands for the texel of a normal map.
VatVertex probe(Probe p) {
    return VatVertex(
        vatTransformNormal(mat3(p.axisX.xyz, p.axisY.xyz, p.axisZ.xyz), p.normal.xyz),
        vatTangentFrame(p.normal.xyz, p.tangent.xyz, p.tangent.w) * p.position.xyz,
        vatDerivativeFrame(p.normal.xyz, p.axisX.xyz, p.axisY.xyz, p.uv.xy, p.uv.zw) * p.position.xyz,
        vec4(1.0));
}
