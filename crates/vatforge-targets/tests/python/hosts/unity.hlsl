void probe(Probe p, out float3 position, out float3 normal, out float3 tangent, out float4 color) {
    UNITY_MATRIX_M = transpose(float4x4(p.axisX, p.axisY, p.axisZ, float4(0.0, 0.0, 0.0, 1.0)));
    vatState = float4(p.state.xyz, p.moment.x);
    vatPrevious = float4(p.previous.xyz, p.moment.y);
    vatClock = p.moment.zzzz;
    vatProp = p.moment.w + 1.0;
    Attributes input = {p.position.xyz, p.normal.xyz, p.tangent, (float4)1.0, (float2)0.0, p.uv.xy};
    Varyings output = Vertex(input);
    position = output.positionWS;
    normal = output.normalWS;
    tangent = output.tangentWS;
    color = output.color;
}
