// The end of the vertex Custom node. Unreal's importer turns glTF's (x, y, z) metres into (x, z, y)
// centimetres and keeps V, so .xzy converts either way.
float3x3 model = transpose(float3x3(AxisX, AxisY, AxisZ));
// Unreal turns the mesh's tangent by the instance's rotation alone, which this undoes.
float3 restTangent = mul(float3x3(normalize(AxisX), normalize(AxisY), normalize(AxisZ)), RestTangentWorld).xzy;
float3 restPosition = RestPosition.xzy * 0.01;

// Without the rounding, a compiler may add the small clock to a large epoch first.
VatPlayback playback = decoder.vatCrossFade(
    float3(Clip, Position, Speed),
    float3(PreviousClip, PreviousPosition, PreviousSpeed),
    float2(FadeStart, FadeSeconds),
    Clock + round(CrowdEpoch - Epoch));
VatPart part = {true, 1.0};
// The corners of a hidden triangle all stay at the origin.
VatVertex moved = {(float3)0.0, RestNormal.xzy, restTangent, (float4)1.0};
#ifdef VAT_SOCKETS
if (Socket >= 0.0) {
    part.tint = 0.0;
    moved = decoder.vatAttach(playback, int(Socket + 0.5), restPosition, RestNormal.xzy, restTangent);
} else
#endif
{
#ifdef VAT_PARTS
    // Custom data starts as zeros, so it lists the hidden parts and not the shown ones.
    part = decoder.vatPart(IndexUv, 16777215.0 - float4(HiddenParts0, HiddenParts1, HiddenParts2, HiddenParts3));
#endif
#ifdef VAT_CARDS
    float3x3 toView = float3x3(mul(ViewRight, model).xzy, mul(ViewUp, model).xzy, -mul(ViewForward, model).xzy);
    moved = decoder.vatCard(playback, IndexUv, restPosition, toView);
#else
    if (part.shown) {
        moved = decoder.vatVertex(playback, IndexUv, restPosition, RestNormal.xzy, restTangent);
    }
#endif
}

Normal = decoder.vatTransformNormal(model, moved.normal.xzy);
Tangent = mul(model, moved.tangent.xzy);
Color = moved.color.rgb * lerp((float3)1.0, float3(TintR, TintG, TintB), part.tint);
Opacity = moved.color.a;
#ifdef VAT_UVS
Uv = decoder.vatFluidUv(playback, IndexUv);
#endif
#ifdef VAT_ATTRIBUTES
Attributes = decoder.vatAttributesOf(playback, IndexUv);
Glow = saturate((Attributes.x - glowRange.x) * glowRange.y);
#endif
return mul(model, (moved.position - restPosition).xzy * 100.0);
