// One result for each lighting function. p.position stands for the texel of a normal map.
fn probe(p: Probe) -> VatVertex {
    return VatVertex(
        vatTransformNormal(mat3x3f(p.axisX.xyz, p.axisY.xyz, p.axisZ.xyz), p.normal.xyz),
        vatTangentFrame(p.normal.xyz, p.tangent.xyz, p.tangent.w) * p.position.xyz,
        vatDerivativeFrame(p.normal.xyz, p.axisX.xyz, p.axisY.xyz, p.uv.xy, p.uv.zw) * p.position.xyz,
        vec4f(1.0));
}
