// vat.hlsl in Unity's conventions. Its importers negate x, flip V, and store images bottom row first.
#ifndef VAT_UNITY_INCLUDED
#define VAT_UNITY_INCLUDED

#define VAT_FLIP_ROWS
#include "vat.hlsl"

// (now, the frame before, the epoch that both count from), set by VatClock.
float4 vatClock;

float2 vatFlipV(float2 uv)
{
    return float2(uv.x, 1.0 - uv.y);
}

// `state` and `previous` are the two vectors that VatState packs.
VatPlayback vatUnityPlayback(float4 state, float4 previous, float clock)
{
    return vatCrossFade(state.xyz, previous.xyz, float2(state.w, previous.w), clock);
}

// `prop` is 0 for the character, or 1 + a socket's index. Only cards use `toView`, which starts in object space.
VatVertex vatUnityVertex(
    VatPlayback playback, float prop, float3x3 toView, float2 indexUv, float3 position, float3 normal, float3 tangent)
{
    const float3 mirror = float3(-1.0, 1.0, 1.0);
    VatVertex moved;
#ifdef VAT_SOCKETS
    if (prop > 0.5)
    {
        moved = vatAttach(playback, int(prop - 0.5), position * mirror, normal * mirror, tangent * mirror);
    }
    else
#endif
    {
#if defined(VAT_SPRITE) && defined(VAT_CARDS)
        float3x3 fromGltf = float3x3(toView[0] * mirror, toView[1] * mirror, toView[2] * mirror);
        moved = vatCard(playback, vatFlipV(indexUv), position * mirror, fromGltf);
#else
        moved = vatVertex(playback, vatFlipV(indexUv), position * mirror, normal * mirror, tangent * mirror);
#endif
    }
    moved.position *= mirror;
    moved.normal *= mirror;
    moved.tangent *= mirror;
    return moved;
}

// The first UV set, which a fluid takes from a texture.
float2 vatUnityUv(VatPlayback playback, float2 indexUv, float2 uv)
{
#if defined(VAT_FLUID) && defined(VAT_UVS)
    return vatFlipV(vatFluidUv(playback, vatFlipV(indexUv)));
#else
    return uv;
#endif
}

float4 vatUnityAttributes(VatPlayback playback, float2 indexUv)
{
#ifdef VAT_ATTRIBUTES
    return vatAttributesOf(playback, vatFlipV(indexUv));
#else
    return 0.0;
#endif
}

VatPart vatUnityPart(float2 indexUv, float4 mask)
{
#ifdef VAT_PARTS
    return vatPart(vatFlipV(indexUv), mask);
#else
    VatPart whole = {true, 1.0};
    return whole;
#endif
}

// A normal map's unpacked `texel` on the animated surface. The three vectors are in one space.
float3 vatUnityNormal(float3 normal, float3 tangent, float3 position, float2 uv, float3 texel)
{
    float2 fromTop = float2(uv.x, -uv.y);
    float3x3 frame = vatDerivativeFrame(normal, ddx(position), ddy(position), ddx(fromTop), ddy(fromTop));
#if defined(VAT_TANGENTS) || defined(VAT_BONES) || defined(VAT_BASIS_TANGENTS)
    // The derivatives still give the handedness, which makes it independent of the importer's conventions.
    float3 up = mul(frame, float3(0.0, 1.0, 0.0));
    frame = vatTangentFrame(normal, tangent, dot(cross(normal, tangent), up) < 0.0 ? -1.0 : 1.0);
#endif
    return normalize(mul(frame, texel));
}

#endif
