// Decodes one vertex with the player's own code, and gives its position or its normal as a colour.
Shader "Hidden/vatforge/SelfTest"
{
    SubShader
    {
        Cull Off
        ZTest Always
        ZWrite Off

        Pass
        {
            HLSLPROGRAM
            #pragma target 3.5
            #pragma editor_sync_compilation
            #pragma vertex Corner
            #pragma fragment Decode
            #pragma multi_compile_local_fragment _ VAT_NORMALS VAT_PACKED_NORMALS VAT_BONES VAT_BASIS
            #pragma multi_compile_local_fragment _ VAT_FLUID VAT_SPRITE
            #pragma multi_compile_local_fragment _ VAT_ROTATIONS VAT_PAIRED_DIRECTIONS
            #pragma multi_compile_local_fragment _ VAT_SPLIT VAT_ELEVEN_BITS VAT_PACKED_JOINTS
            #include "../Shaders/VatUnity.hlsl"

            float4 _State;
            float4 _IndexUv;
            float4 _Position;
            float4 _Normal;
            float _GivesNormal;

            float4 Corner(float2 uv : TEXCOORD0) : SV_POSITION
            {
                return float4(uv * 2.0 - 1.0, 0.5, 1.0);
            }

            float4 Decode() : SV_Target
            {
                VatPlayback playback = vatUnityPlayback(_State, (float4)0.0, 0.0);
                VatVertex moved = vatUnityVertex(
                    playback, 0.0, (float3x3)0.0, _IndexUv.xy, _Position.xyz, _Normal.xyz, float3(1.0, 0.0, 0.0));
                return float4(_GivesNormal > 0.5 ? moved.normal : moved.position, 1.0);
            }
            ENDHLSL
        }
    }
}
