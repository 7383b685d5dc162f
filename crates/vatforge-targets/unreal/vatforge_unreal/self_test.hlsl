// The end of the self-test's Custom node. A probe is five rows: its clip, time and index UV, the mesh's position and
// normal, and then the two that the bake decoded. The result is the worst miss in millimetres and in degrees, and a
// blue that shows that this code ran, and not the material that Unreal draws while it compiles.
float2 worst = (float2)0.0;
[loop] for (int row = 0; row < 5 * probeCount; row += 5) {
    VatPlayback playback = decoder.vatPlay(float3(probes[row].xy, 0.0), 0.0);
    VatVertex moved = decoder.vatVertex(playback, probes[row].zw, probes[row + 1].xyz, probes[row + 2].xyz, (float3)0.0);
    float3 normal = probes[row + 4].xyz;
    float turn = degrees(distance(moved.normal, normal)) * dot(normal, normal);
    worst = max(worst, float2(distance(moved.position, probes[row + 3].xyz) * 1000.0, turn));
}
return float3(worst, 0.25);
