// vat.hlsl in Unity's conventions. Its importers negate x, flip V, and store images bottom row first.
#ifndef VAT_UNITY_INCLUDED
#define VAT_UNITY_INCLUDED

#define VAT_FLIP_ROWS
#include "vat.hlsl"

// (now, the frame before), set by VatClock.
float4 vatClock;

// `state` and `previous` are VatState's two vectors. `prop` is 0 for the character, or 1 + a socket's index.
VatVertex vatUnityVertex(
    float4 state, float4 previous, float clock, float prop, float2 indexUv, float3 position, float3 normal, float3 tangent)
{
    const float3 mirror = float3(-1.0, 1.0, 1.0);
    VatPlayback playback = vatCrossFade(state.xyz, previous.xyz, float2(state.w, previous.w), clock);
    VatVertex moved;
#ifdef VAT_SOCKETS
    if (prop > 0.5)
    {
        moved = vatAttach(playback, int(prop - 0.5), position * mirror, normal * mirror, tangent * mirror);
    }
    else
#endif
    {
        float2 fromTop = float2(indexUv.x, 1.0 - indexUv.y);
        moved = vatVertex(playback, fromTop, position * mirror, normal * mirror, tangent * mirror);
    }
    moved.position *= mirror;
    moved.normal *= mirror;
    moved.tangent *= mirror;
    return moved;
}

// A normal map's unpacked `texel` on the animated surface. The three vectors are in one space.
float3 vatUnityNormal(float3 normal, float3 tangent, float3 position, float2 uv, float3 texel)
{
    float2 fromTop = float2(uv.x, -uv.y);
    float3x3 frame = vatDerivativeFrame(normal, ddx(position), ddy(position), ddx(fromTop), ddy(fromTop));
#if defined(VAT_TANGENTS) || defined(VAT_BONES)
    // The derivatives still give the handedness, which makes it independent of the importer's conventions.
    float3 up = mul(frame, float3(0.0, 1.0, 0.0));
    frame = vatTangentFrame(normal, tangent, dot(cross(normal, tangent), up) < 0.0 ? -1.0 : 1.0);
#endif
    return normalize(mul(frame, texel));
}

#endif
