// Every pass of VatLit.shader.
#include "Packages/com.unity.render-pipelines.universal/ShaderLibrary/Core.hlsl"
#include "Packages/com.unity.render-pipelines.universal/ShaderLibrary/Lighting.hlsl"
#ifdef VAT_MOTION_PASS
#include "Packages/com.unity.render-pipelines.universal/ShaderLibrary/MotionVectorsCommon.hlsl"
#endif
#include "VatVertex.hlsl"

// A map's matrix has two rows of two. Its shift is the offset, and then 1 for the second UV set.
#define VAT_MAP(name) Texture2D name; SamplerState sampler##name; float4 name##Matrix; float4 name##Shift;
#define VAT_SAMPLE(name) SAMPLE_TEXTURE2D(name, sampler##name, MapUv(input, name##Matrix, name##Shift))

// These are not in a UnityPerMaterial buffer, because the SRP Batcher would turn instancing off.
VAT_MAP(_BaseMap)
VAT_MAP(_BumpMap)
VAT_MAP(_MetallicRoughnessMap)
VAT_MAP(_OcclusionMap)
VAT_MAP(_EmissionMap)
float4 _BaseColor;
float4 _EmissionColor;
float4 _GlowColor;
float _BumpScale;
float _Metallic;
float _Roughness;
float _OcclusionStrength;
float _Cutoff;
float3 _LightDirection;
float3 _LightPosition;

Varyings ShadowVertex(Attributes input)
{
    Varyings output = Vertex(input);
#ifdef _CASTING_PUNCTUAL_LIGHT_SHADOW
    float3 toLight = normalize(_LightPosition - output.positionWS);
#else
    float3 toLight = _LightDirection;
#endif
    float4 biased = TransformWorldToHClip(ApplyShadowBias(output.positionWS, output.normalWS, toLight));
#if UNITY_REVERSED_Z
    biased.z = min(biased.z, UNITY_NEAR_CLIP_VALUE);
#else
    biased.z = max(biased.z, UNITY_NEAR_CLIP_VALUE);
#endif
    output.positionCS = biased;
    return output;
}

float2 UvSet(Varyings input, float4 shift)
{
    return shift.z > 0.5 ? input.uvs.zw : input.uvs.xy;
}

float2 MapUv(Varyings input, float4 rows, float4 shift)
{
    float2 uv = UvSet(input, shift);
    return float2(dot(rows.xy, uv), dot(rows.zw, uv)) + shift.xy;
}

float4 BaseColor(Varyings input)
{
    float4 color = _BaseColor * input.color * VAT_SAMPLE(_BaseMap);
#ifdef _ALPHATEST_ON
    clip(color.a - _Cutoff);
#endif
#ifndef _SURFACE_TYPE_TRANSPARENT
    color.a = 1.0;
#endif
    return color;
}

float3 SurfaceNormal(Varyings input, bool front)
{
    // Unity keeps a normal map's x in red or in alpha, with 1 in the other.
    float4 texel = VAT_SAMPLE(_BumpMap);
    float2 slope = (float2(texel.r * texel.a, texel.g) * 2.0 - 1.0) * _BumpScale;
    float3 unpacked = float3(slope, sqrt(max(1.0 - dot(slope, slope), 0.0001)));
    float3 normal = vatUnityNormal(input.normalWS, input.tangentWS, input.positionWS, UvSet(input, _BumpMapShift), unpacked);
    return normal * (front ? input.glowAndSide.y : -input.glowAndSide.y);
}

float4 ShadowCoord(float3 positionWS)
{
    // Early releases of Unity 6 give the light's space here even when the shadows are a picture of the screen.
#if defined(_MAIN_LIGHT_SHADOWS_SCREEN) && !defined(_SURFACE_TYPE_TRANSPARENT)
    return float4(ComputeNormalizedDeviceCoordinatesWithZ(positionWS, GetWorldToHClipMatrix()), 1.0);
#else
    return TransformWorldToShadowCoord(positionWS);
#endif
}

float3 Lit(Varyings input, float4 color, bool front)
{
    float4 metallicRoughness = VAT_SAMPLE(_MetallicRoughnessMap);
    SurfaceData surface = (SurfaceData)0;
    surface.albedo = color.rgb;
    surface.alpha = color.a;
    surface.occlusion = lerp(1.0, VAT_SAMPLE(_OcclusionMap).r, _OcclusionStrength);
    surface.metallic = _Metallic * metallicRoughness.b;
    surface.smoothness = 1.0 - _Roughness * metallicRoughness.g;
    surface.emission = _EmissionColor.rgb * VAT_SAMPLE(_EmissionMap).rgb;

    InputData lighting = (InputData)0;
    lighting.positionWS = input.positionWS;
    lighting.normalWS = SurfaceNormal(input, front);
    lighting.viewDirectionWS = GetWorldSpaceNormalizeViewDir(input.positionWS);
    lighting.normalizedScreenSpaceUV = GetNormalizedScreenSpaceUV(input.positionCS);
    lighting.shadowCoord = ShadowCoord(input.positionWS);
    lighting.shadowMask = 1.0;
    lighting.bakedGI = SampleSH(lighting.normalWS);
    return UniversalFragmentPBR(lighting, surface).rgb;
}

half4 LitFragment(Varyings input, bool front : SV_IsFrontFace) : SV_Target
{
    UNITY_SETUP_INSTANCE_ID(input);
    UNITY_SETUP_STEREO_EYE_INDEX_POST_VERTEX(input);
    float4 color = BaseColor(input);
#ifndef VAT_UNLIT
    color.rgb = Lit(input, color, front);
#endif
    color.rgb += _GlowColor.rgb * input.glowAndSide.x;
    color.rgb = MixFog(color.rgb, ComputeFogFactor(TransformWorldToHClip(input.positionWS).z));
    return color;
}

half4 DepthFragment(Varyings input) : SV_Target
{
    float alpha = BaseColor(input).a;
#ifdef _SURFACE_TYPE_TRANSPARENT
    clip(alpha - 0.5);
#endif
    return input.positionCS.z;
}

half4 NormalsFragment(Varyings input, bool front : SV_IsFrontFace) : SV_Target
{
    BaseColor(input);
    float3 normal = SurfaceNormal(input, front);
#ifdef _GBUFFER_NORMALS_OCT
    normal = PackFloat2To888(saturate(PackNormalOctQuadEncode(normal) * 0.5 + 0.5));
#endif
    return half4(normal, 0.0);
}

#ifdef VAT_MOTION_PASS
float4 MotionFragment(Varyings input) : SV_Target
{
    UNITY_SETUP_STEREO_EYE_INDEX_POST_VERTEX(input);
    BaseColor(input);
    return float4(CalcNdcMotionVectorFromCsPositions(input.steadyCS, input.previousCS), 0.0, 0.0);
}
#endif
