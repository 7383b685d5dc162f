// The vertex function of every pass, so that shadows and depth move with the colour.
#include "VatUnity.hlsl"

float vatProp;
float vatPropBit;
float4 _GlowRange;

UNITY_INSTANCING_BUFFER_START(VatStates)
    UNITY_DEFINE_INSTANCED_PROP(float4, vatState)
    UNITY_DEFINE_INSTANCED_PROP(float4, vatPrevious)
    UNITY_DEFINE_INSTANCED_PROP(float4, vatTint)
    UNITY_DEFINE_INSTANCED_PROP(float4, vatParts)
UNITY_INSTANCING_BUFFER_END(VatStates)

// The same as VatInstance in VatCrowdRenderer.cs.
struct VatInstance
{
    float4x4 toWorld;
    float4 state;
    float4 previous;
    float4 tint;
    float4 parts;
    float4 epochAndProps;
};

#ifdef VAT_CROWD
StructuredBuffer<VatInstance> vatInstances;
// A draw call is one cell, whose instances are listed from vatFirst on.
StructuredBuffer<int> vatOrder;
float vatFirst;
#endif

struct Attributes
{
    float3 position : POSITION;
    float3 normal : NORMAL;
    float4 tangent : TANGENT;
    float4 color : COLOR;
    float2 uv : TEXCOORD0;
    float2 indexUv : TEXCOORD1;
    float2 secondUv : TEXCOORD2;
#if defined(VAT_CROWD) && !UNITY_ANY_INSTANCING_ENABLED
    uint instanceID : SV_InstanceID;
#else
    UNITY_VERTEX_INPUT_INSTANCE_ID
#endif
};

struct Varyings
{
    float4 positionCS : SV_POSITION;
    float4 uvs : TEXCOORD0;
    float3 positionWS : TEXCOORD1;
    float3 normalWS : TEXCOORD2;
    float3 tangentWS : TEXCOORD3;
    float4 color : TEXCOORD4;
    // From 0 to 1 with the first attribute, and -1 where the rasteriser has the front and back the wrong way round.
    float2 glowAndSide : TEXCOORD5;
#ifdef VAT_MOTION_PASS
    float4 steadyCS : TEXCOORD6;
    float4 previousCS : TEXCOORD7;
#endif
    UNITY_VERTEX_INPUT_INSTANCE_ID
    UNITY_VERTEX_OUTPUT_STEREO
};

VatInstance ReadInstance(Attributes input)
{
#if defined(VAT_CROWD) && UNITY_ANY_INSTANCING_ENABLED
    return vatInstances[vatOrder[uint(vatFirst) + unity_InstanceID]];
#elif defined(VAT_CROWD)
    return vatInstances[vatOrder[uint(vatFirst) + input.instanceID]];
#else
    VatInstance instance;
    instance.toWorld = UNITY_MATRIX_M;
    instance.state = UNITY_ACCESS_INSTANCED_PROP(VatStates, vatState);
    instance.previous = UNITY_ACCESS_INSTANCED_PROP(VatStates, vatPrevious);
    instance.tint = UNITY_ACCESS_INSTANCED_PROP(VatStates, vatTint);
    instance.parts = UNITY_ACCESS_INSTANCED_PROP(VatStates, vatParts);
    instance.epochAndProps = float4(vatClock.z, 0.0, 0.0, 0.0);
    return instance;
#endif
}

VatPlayback PlaybackAt(VatInstance instance, float clock)
{
    // Without the rounding, a compiler may add the small clock to a large epoch first.
    return vatUnityPlayback(instance.state, instance.previous, clock + round(vatClock.z - instance.epochAndProps.x));
}

VatVertex Animate(Attributes input, VatInstance instance, VatPlayback playback)
{
    float3x3 toView = mul((float3x3)UNITY_MATRIX_V, (float3x3)instance.toWorld);
    return vatUnityVertex(playback, vatProp, toView, input.indexUv, input.position, input.normal, input.tangent.xyz);
}

Varyings Vertex(Attributes input)
{
    Varyings output = (Varyings)0;
    UNITY_SETUP_INSTANCE_ID(input);
    UNITY_TRANSFER_INSTANCE_ID(input, output);
    UNITY_INITIALIZE_VERTEX_OUTPUT_STEREO(output);
    VatInstance instance = ReadInstance(input);
    VatPart part = vatUnityPart(input.indexUv, instance.parts);
    if (vatProp > 0.5)
    {
        part.shown = !vatInMask(instance.epochAndProps.yyyy, int(vatPropBit));
        part.tint = 0.0;
    }
    // The corners of a hidden triangle all stay at the origin.
    output.positionCS.w = 1.0;
    if (part.shown)
    {
        VatPlayback playback = PlaybackAt(instance, vatClock.x);
        VatVertex moved = Animate(input, instance, playback);
        output.uvs = float4(vatUnityUv(playback, input.indexUv, input.uv), input.secondUv);
        output.color = input.color * moved.color * lerp((float4)1.0, instance.tint, part.tint);
        output.positionWS = mul(instance.toWorld, float4(moved.position, 1.0)).xyz;
        output.normalWS = vatTransformNormal((float3x3)instance.toWorld, moved.normal);
        output.tangentWS = mul((float3x3)instance.toWorld, moved.tangent);
        output.positionCS = TransformWorldToHClip(output.positionWS);
        output.glowAndSide = float2(saturate((vatUnityAttributes(playback, input.indexUv).x - _GlowRange.x) * _GlowRange.y), 1.0);
#ifdef VAT_CROWD
        output.glowAndSide.y = determinant((float3x3)instance.toWorld) < 0.0 ? -1.0 : 1.0;
#endif
#ifdef VAT_MOTION_PASS
#ifndef VAT_CROWD
        instance.toWorld = UNITY_PREV_MATRIX_M;
#endif
        // A fluid's corner stood on an unrelated point a frame ago.
#ifndef VAT_FLUID
        moved = Animate(input, instance, PlaybackAt(instance, vatClock.y));
#endif
        output.steadyCS = mul(_NonJitteredViewProjMatrix, float4(output.positionWS, 1.0));
        output.previousCS = mul(_PrevViewProjMatrix, mul(instance.toWorld, float4(moved.position, 1.0)));
#endif
    }
    return output;
}
