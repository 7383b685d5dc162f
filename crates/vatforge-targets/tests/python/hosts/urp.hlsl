// Stand-ins for what VatPasses.hlsl uses of the Universal Render Pipeline.
#define SAMPLE_TEXTURE2D(image, state, uv) image.Sample(state, uv)
#define UNITY_INSTANCING_BUFFER_START(name)
#define UNITY_INSTANCING_BUFFER_END(name)
#define UNITY_DEFINE_INSTANCED_PROP(type, name) static type name;
#define UNITY_ACCESS_INSTANCED_PROP(buffer, name) name
#define UNITY_VERTEX_INPUT_INSTANCE_ID
#define UNITY_VERTEX_OUTPUT_STEREO
#define UNITY_SETUP_INSTANCE_ID(input)
#define UNITY_TRANSFER_INSTANCE_ID(input, output)
#define UNITY_INITIALIZE_VERTEX_OUTPUT_STEREO(output)
#define UNITY_SETUP_STEREO_EYE_INDEX_POST_VERTEX(input)
#define UNITY_ANY_INSTANCING_ENABLED 0
#define UNITY_REVERSED_Z 1
#define UNITY_NEAR_CLIP_VALUE 1.0

static float4x4 UNITY_MATRIX_M, UNITY_MATRIX_V, UNITY_PREV_MATRIX_M, _NonJitteredViewProjMatrix, _PrevViewProjMatrix;

struct SurfaceData { float3 albedo, emission; float alpha, occlusion, metallic, smoothness; };
struct InputData {
    float3 positionWS, normalWS, viewDirectionWS, bakedGI;
    float2 normalizedScreenSpaceUV;
    float4 shadowCoord, shadowMask;
};

float4 TransformWorldToHClip(float3 position) { return float4(position, 1.0); }
float4 TransformWorldToShadowCoord(float3 position) { return 0.0; }
float4x4 GetWorldToHClipMatrix() { return UNITY_MATRIX_V; }
float3 ComputeNormalizedDeviceCoordinatesWithZ(float3 position, float4x4 toClip) { return 0.5; }
float3 ApplyShadowBias(float3 position, float3 normal, float3 toLight) { return position; }
float3 GetWorldSpaceNormalizeViewDir(float3 position) { return 0.0; }
float2 GetNormalizedScreenSpaceUV(float4 position) { return 0.0; }
float2 CalcNdcMotionVectorFromCsPositions(float4 now, float4 before) { return 0.0; }
float3 SampleSH(float3 normal) { return 0.0; }
float ComputeFogFactor(float depth) { return 0.0; }
float3 MixFog(float3 color, float fog) { return color; }
float4 UniversalFragmentPBR(InputData lighting, SurfaceData surface) { return lighting.shadowCoord; }
