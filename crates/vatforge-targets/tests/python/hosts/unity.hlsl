// A test may define the instance's TINT and PARTS, the VIEW's rows, and what else to SHOW in place of the colour.
void probe(Probe p, out float3 position, out float3 normal, out float3 tangent, out float4 color) {
    VatInstance instance;
    instance.toWorld = transpose(float4x4(p.axisX, p.axisY, p.axisZ, float4(0.0, 0.0, 0.0, 1.0)));
    instance.state = float4(p.state.xyz, p.moment.x);
    instance.previous = float4(p.previous.xyz, p.moment.y);
    instance.tint = float4(TINT, 1.0);
    instance.parts = PARTS;
    float3x3 view = VIEW;
    UNITY_MATRIX_V = float4x4(float4(view[0], 0.0), float4(view[1], 0.0), float4(view[2], 0.0), float4(0.0, 0.0, 0.0, 1.0));
    vatProp = p.moment.w + 1.0;
    Attributes input = (Attributes)0;
    input.position = p.position.xyz;
    input.normal = p.normal.xyz;
    input.tangent = p.tangent;
    input.color = 1.0;
    input.indexUv = p.uv.xy;
#ifdef VAT_CROWD
    // The instance is the second of its cell, and has not yet moved to the clock's epoch.
    instance.epochAndProps = float4(1024.0, 0.0, 0.0, 0.0);
    vatClock = float4(p.moment.zz - 2.0, 1026.0, 0.0);
    input.instanceID = 1;
    vatFirst = 2.0;
    vatOrder[3] = 2;
    vatInstances[2] = instance;
#else
    UNITY_MATRIX_M = instance.toWorld;
    vatState = instance.state;
    vatPrevious = instance.previous;
    vatTint = instance.tint;
    vatParts = instance.parts;
    vatClock = float4(p.moment.zz, 512.0, 0.0);
#endif
    Varyings output = Vertex(input);
    position = output.positionWS;
    normal = output.normalWS;
    tangent = output.tangentWS;
    color = SHOW;
}
