// The nodes that feed the vertex Custom node, whose code the test puts in place of the marker.
float3 custom(Probe p, inout float3 Normal, inout float3 Tangent, inout float3 Color, inout float Opacity) {
    float3 AxisX = p.axisX.xyz, AxisY = p.axisY.xyz, AxisZ = p.axisZ.xyz;
    float2 IndexUv = p.uv.xy;
    float3 RestPosition = p.position.xyz, RestNormal = p.normal.xyz;
    float3 RestTangentWorld = mul(p.tangent.xyz, float3x3(normalize(AxisX), normalize(AxisY), normalize(AxisZ)));
    float Clip = p.state.x, Position = p.state.y, Speed = p.state.z;
    float PreviousClip = p.previous.x, PreviousPosition = p.previous.y, PreviousSpeed = p.previous.z;
    float FadeStart = p.moment.x, FadeSeconds = p.moment.y, Clock = p.moment.z, Socket = p.moment.w;
    CUSTOM_NODE
}

void probe(Probe p, out float3 position, out float3 normal, out float3 tangent, out float4 color) {
    float3 tint = 0.0;
    float opacity = 0.0;
    normal = 0.0;
    tangent = 0.0;
    float3 offset = custom(p, normal, tangent, tint, opacity);
    position = mul(p.position.xyz, float3x3(p.axisX.xyz, p.axisY.xyz, p.axisZ.xyz)) + offset;
    color = float4(tint, opacity);
}
