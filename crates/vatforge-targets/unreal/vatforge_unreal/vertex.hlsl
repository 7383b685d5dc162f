// The end of the vertex Custom node. Unreal's importer turns glTF's (x, y, z) metres into (x, z, y)
// centimetres and keeps V, so .xzy converts either way.
float3x3 model = transpose(float3x3(AxisX, AxisY, AxisZ));
// Unreal turns the mesh's tangent by the instance's rotation alone, which this undoes.
float3 restTangent = mul(float3x3(normalize(AxisX), normalize(AxisY), normalize(AxisZ)), RestTangentWorld).xzy;
float3 restPosition = RestPosition.xzy * 0.01;

VatPlayback playback = decoder.vatCrossFade(
    float3(Clip, Position, Speed),
    float3(PreviousClip, PreviousPosition, PreviousSpeed),
    float2(FadeStart, FadeSeconds),
    Clock);
VatVertex moved;
#ifdef VAT_SOCKETS
if (Socket >= 0.0) {
    moved = decoder.vatAttach(playback, int(Socket + 0.5), restPosition, RestNormal.xzy, restTangent);
} else
#endif
{
    moved = decoder.vatVertex(playback, IndexUv, restPosition, RestNormal.xzy, restTangent);
}

Normal = decoder.vatTransformNormal(model, moved.normal.xzy);
Tangent = mul(model, moved.tangent.xzy);
Color = moved.color.rgb;
Opacity = moved.color.a;
return mul(model, (moved.position - restPosition).xzy * 100.0);
