// The nodes that feed the vertex Custom node, whose code the test puts in place of the marker. A test may define the
// instance's TINT and PARTS, the VIEW's rows, and what else to SHOW in place of the colour.
struct Outputs {
    float3 Normal, Tangent, Color;
    float Opacity, Glow;
    float2 Uv;
    float4 Attributes;
};

float3 custom(
    Probe p, inout float3 Normal, inout float3 Tangent, inout float3 Color, inout float Opacity, inout float2 Uv,
    inout float4 Attributes, inout float Glow) {
    float3 AxisX = p.axisX.xyz, AxisY = p.axisY.xyz, AxisZ = p.axisZ.xyz;
    float3 ViewRight = VIEW[0], ViewUp = VIEW[1], ViewForward = -VIEW[2];
    float2 IndexUv = p.uv.xy;
    float3 RestPosition = p.position.xyz, RestNormal = p.normal.xyz;
    float3 RestTangentWorld = mul(p.tangent.xyz, float3x3(normalize(AxisX), normalize(AxisY), normalize(AxisZ)));
    float Clip = p.state.x, Position = p.state.y, Speed = p.state.z;
    float PreviousClip = p.previous.x, PreviousPosition = p.previous.y, PreviousSpeed = p.previous.z;
    float FadeStart = p.moment.x, FadeSeconds = p.moment.y, Socket = p.moment.w;
    // The instance has not yet moved to the clock's epoch.
    float Clock = p.moment.z - 2.0, CrowdEpoch = 1026.0, Epoch = 1024.0;
    float TintR = TINT.r, TintG = TINT.g, TintB = TINT.b;
    float4 hidden = 16777215.0 - PARTS;
    float HiddenParts0 = hidden.x, HiddenParts1 = hidden.y, HiddenParts2 = hidden.z, HiddenParts3 = hidden.w;
    CUSTOM_NODE
}

void probe(Probe p, out float3 position, out float3 normal, out float3 tangent, out float4 color) {
    Outputs output = {};
    float3 offset = custom(
        p, output.Normal, output.Tangent, output.Color, output.Opacity, output.Uv, output.Attributes, output.Glow);
    position = mul(p.position.xyz, float3x3(p.axisX.xyz, p.axisY.xyz, p.axisZ.xyz)) + offset;
    normal = output.Normal;
    tangent = output.Tangent;
    color = SHOW;
}
