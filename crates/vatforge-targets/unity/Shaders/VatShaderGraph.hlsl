// Custom Function nodes for Shader Graph: Vat and VatExtras for the vertex stage, VatNormal for the fragment stage.
// The graph's blackboard declares the textures, vectors and keywords, under the names in the .vatplay file.
#ifndef VAT_SHADER_GRAPH_INCLUDED
#define VAT_SHADER_GRAPH_INCLUDED

// A node's preview has no blackboard.
#ifndef SHADERGRAPH_PREVIEW
#define VAT_NO_DECLARATIONS
#include "VatUnity.hlsl"
#endif

// Wire the Time node to `Time`: the time-based motion vector pass gives it the frame before.
void Vat_float(
    float3 Position, float3 Normal, float3 Tangent, float2 IndexUv, float4 State, float4 Previous, float Time,
    out float3 MovedPosition, out float3 MovedNormal, out float3 MovedTangent, out float4 Color)
{
#ifdef SHADERGRAPH_PREVIEW
    MovedPosition = Position;
    MovedNormal = Normal;
    MovedTangent = Tangent;
    Color = 1.0;
#else
    float clock = vatClock.x;
    // A fluid's corner stood on an unrelated point a frame ago.
#ifndef VAT_FLUID
    clock = Time < _TimeParameters.x ? vatClock.y : clock;
#endif
    float3x3 toView = mul((float3x3)UNITY_MATRIX_V, (float3x3)UNITY_MATRIX_M);
    VatVertex moved = vatUnityVertex(vatUnityPlayback(State, Previous, clock), 0.0, toView, IndexUv, Position, Normal, Tangent);
    MovedPosition = moved.position;
    MovedNormal = moved.normal;
    MovedTangent = moved.tangent;
    Color = moved.color;
#endif
}

// Multiply the position by `Shown`, and the base colour by `PartTint`.
void VatExtras_float(
    float2 IndexUv, float2 Uv, float4 State, float4 Previous, float4 Parts, float4 Tint,
    out float2 MovedUv, out float4 Values, out float Shown, out float4 PartTint)
{
#ifdef SHADERGRAPH_PREVIEW
    MovedUv = Uv;
    Values = 0.0;
    Shown = 1.0;
    PartTint = Tint;
#else
    VatPlayback playback = vatUnityPlayback(State, Previous, vatClock.x);
    VatPart part = vatUnityPart(IndexUv, Parts);
    MovedUv = vatUnityUv(playback, IndexUv, Uv);
    Values = vatUnityAttributes(playback, IndexUv);
    Shown = part.shown ? 1.0 : 0.0;
    PartTint = lerp((float4)1.0, Tint, part.tint);
#endif
}

// Takes world-space vectors and a sampled normal map, and gives the world-space normal.
void VatNormal_float(float3 Normal, float3 Tangent, float3 Position, float2 Uv, float3 Texel, out float3 Result)
{
#ifdef SHADERGRAPH_PREVIEW
    Result = Normal;
#else
    Result = vatUnityNormal(Normal, Tangent, Position, Uv, Texel);
#endif
}

#endif
