// Custom Function nodes for Shader Graph: Vat for the vertex stage, VatNormal for the fragment stage.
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
    float clock = Time < _TimeParameters.x ? vatClock.y : vatClock.x;
    VatVertex moved = vatUnityVertex(State, Previous, clock, 0.0, IndexUv, Position, Normal, Tangent);
    MovedPosition = moved.position;
    MovedNormal = moved.normal;
    MovedTangent = moved.tangent;
    Color = moved.color;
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
