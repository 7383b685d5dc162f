// Every pass of VatLit.shader. They share one vertex function, so shadows and depth move with the colour.
#include "Packages/com.unity.render-pipelines.universal/ShaderLibrary/Core.hlsl"
#include "Packages/com.unity.render-pipelines.universal/ShaderLibrary/Lighting.hlsl"
#ifdef VAT_MOTION_PASS
#include "Packages/com.unity.render-pipelines.universal/ShaderLibrary/MotionVectorsCommon.hlsl"
#endif
#include "VatUnity.hlsl"

// These are not in a UnityPerMaterial buffer, because the SRP Batcher would turn instancing off.
TEXTURE2D(_BaseMap);
TEXTURE2D(_BumpMap);
TEXTURE2D(_MetallicRoughnessMap);
TEXTURE2D(_EmissionMap);
SAMPLER(sampler_BaseMap);
SAMPLER(sampler_BumpMap);
SAMPLER(sampler_MetallicRoughnessMap);
SAMPLER(sampler_EmissionMap);
float4 _BaseColor;
float4 _EmissionColor;
float _BumpScale;
float _Metallic;
float _Roughness;
float _Cutoff;
float vatProp;
float3 _LightDirection;
float3 _LightPosition;

UNITY_INSTANCING_BUFFER_START(VatStates)
    UNITY_DEFINE_INSTANCED_PROP(float4, vatState)
    UNITY_DEFINE_INSTANCED_PROP(float4, vatPrevious)
UNITY_INSTANCING_BUFFER_END(VatStates)

// The same as Instance in VatCrowd.cs.
struct VatInstance
{
    float4x4 toWorld;
    float4 state;
    float4 previous;
};

#ifdef VAT_CROWD
StructuredBuffer<VatInstance> vatInstances;
#endif

struct Attributes
{
    float3 position : POSITION;
    float3 normal : NORMAL;
    float4 tangent : TANGENT;
    float4 color : COLOR;
    float2 uv : TEXCOORD0;
    float2 indexUv : TEXCOORD1;
#if defined(VAT_CROWD) && !UNITY_ANY_INSTANCING_ENABLED
    uint instanceID : SV_InstanceID;
#else
    UNITY_VERTEX_INPUT_INSTANCE_ID
#endif
};

struct Varyings
{
    float4 positionCS : SV_POSITION;
    float2 uv : TEXCOORD0;
    float3 positionWS : TEXCOORD1;
    float3 normalWS : TEXCOORD2;
    float3 tangentWS : TEXCOORD3;
    float4 color : TEXCOORD4;
#ifdef VAT_MOTION_PASS
    float4 steadyCS : TEXCOORD5;
    float4 previousCS : TEXCOORD6;
#endif
    UNITY_VERTEX_OUTPUT_STEREO
};

VatInstance ReadInstance(Attributes input)
{
#if defined(VAT_CROWD) && UNITY_ANY_INSTANCING_ENABLED
    return vatInstances[unity_InstanceID];
#elif defined(VAT_CROWD)
    return vatInstances[input.instanceID];
#else
    VatInstance instance;
    instance.toWorld = UNITY_MATRIX_M;
    instance.state = UNITY_ACCESS_INSTANCED_PROP(VatStates, vatState);
    instance.previous = UNITY_ACCESS_INSTANCED_PROP(VatStates, vatPrevious);
    return instance;
#endif
}

VatVertex Animate(Attributes input, VatInstance instance, float clock)
{
    return vatUnityVertex(
        instance.state, instance.previous, clock, vatProp, input.indexUv, input.position, input.normal, input.tangent.xyz);
}

Varyings Vertex(Attributes input)
{
    Varyings output = (Varyings)0;
    UNITY_SETUP_INSTANCE_ID(input);
    UNITY_INITIALIZE_VERTEX_OUTPUT_STEREO(output);
    VatInstance instance = ReadInstance(input);
    VatVertex moved = Animate(input, instance, vatClock.x);
    output.uv = input.uv;
    output.color = input.color * moved.color;
    output.positionWS = mul(instance.toWorld, float4(moved.position, 1.0)).xyz;
    output.normalWS = vatTransformNormal((float3x3)instance.toWorld, moved.normal);
    output.tangentWS = mul((float3x3)instance.toWorld, moved.tangent);
    output.positionCS = TransformWorldToHClip(output.positionWS);
#ifdef VAT_MOTION_PASS
#ifndef VAT_CROWD
    instance.toWorld = UNITY_PREV_MATRIX_M;
#endif
    VatVertex before = Animate(input, instance, vatClock.y);
    output.steadyCS = mul(_NonJitteredViewProjMatrix, float4(output.positionWS, 1.0));
    output.previousCS = mul(_PrevViewProjMatrix, mul(instance.toWorld, float4(before.position, 1.0)));
#endif
    return output;
}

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

float4 BaseColor(Varyings input)
{
    float4 color = _BaseColor * input.color * SAMPLE_TEXTURE2D(_BaseMap, sampler_BaseMap, input.uv);
#ifdef _ALPHATEST_ON
    clip(color.a - _Cutoff);
#endif
    return color;
}

float3 SurfaceNormal(Varyings input, bool front)
{
    // Unity keeps a normal map's x in red or in alpha, with 1 in the other.
    float4 texel = SAMPLE_TEXTURE2D(_BumpMap, sampler_BumpMap, input.uv);
    float2 slope = (float2(texel.r * texel.a, texel.g) * 2.0 - 1.0) * _BumpScale;
    float3 unpacked = float3(slope, sqrt(max(1.0 - dot(slope, slope), 0.0001)));
    float3 normal = vatUnityNormal(input.normalWS, input.tangentWS, input.positionWS, input.uv, unpacked);
    return front ? normal : -normal;
}

half4 LitFragment(Varyings input, bool front : SV_IsFrontFace) : SV_Target
{
    UNITY_SETUP_STEREO_EYE_INDEX_POST_VERTEX(input);
    float4 metallicRoughness = SAMPLE_TEXTURE2D(_MetallicRoughnessMap, sampler_MetallicRoughnessMap, input.uv);
    SurfaceData surface = (SurfaceData)0;
    surface.albedo = BaseColor(input).rgb;
    surface.alpha = 1.0;
    surface.occlusion = 1.0;
    surface.metallic = _Metallic * metallicRoughness.b;
    surface.smoothness = 1.0 - _Roughness * metallicRoughness.g;
    surface.emission = _EmissionColor.rgb * SAMPLE_TEXTURE2D(_EmissionMap, sampler_EmissionMap, input.uv).rgb;

    InputData lighting = (InputData)0;
    lighting.positionWS = input.positionWS;
    lighting.normalWS = SurfaceNormal(input, front);
    lighting.viewDirectionWS = GetWorldSpaceNormalizeViewDir(input.positionWS);
    lighting.normalizedScreenSpaceUV = GetNormalizedScreenSpaceUV(input.positionCS);
    lighting.shadowCoord = TransformWorldToShadowCoord(input.positionWS);
    lighting.shadowMask = 1.0;
    lighting.bakedGI = SampleSH(lighting.normalWS);
    half4 color = UniversalFragmentPBR(lighting, surface);
    color.rgb = MixFog(color.rgb, ComputeFogFactor(TransformWorldToHClip(input.positionWS).z));
    return color;
}

half4 DepthFragment(Varyings input) : SV_Target
{
    BaseColor(input);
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
