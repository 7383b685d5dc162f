// One result for each lighting function. p.position stands for the texel of a normal map.
void probe(Probe p, out float3 position, out float3 normal, out float3 tangent, out float4 color) {
    position = vatTransformNormal(transpose(float3x3(p.axisX.xyz, p.axisY.xyz, p.axisZ.xyz)), p.normal.xyz);
    normal = mul(vatTangentFrame(p.normal.xyz, p.tangent.xyz, p.tangent.w), p.position.xyz);
    tangent = mul(vatDerivativeFrame(p.normal.xyz, p.axisX.xyz, p.axisY.xyz, p.uv.xy, p.uv.zw), p.position.xyz);
    color = 1.0;
}
