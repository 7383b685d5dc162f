Shader "vatforge/Lit"
{
    Properties
    {
        [MainColor] _BaseColor ("Colour", Color) = (1, 1, 1, 1)
        [MainTexture] [NoScaleOffset] _BaseMap ("Colour map", 2D) = "white" {}
        _Metallic ("Metallic", Range(0, 1)) = 0
        _Roughness ("Roughness", Range(0, 1)) = 0.8
        [NoScaleOffset] _MetallicRoughnessMap ("Roughness (G) and metallic (B)", 2D) = "white" {}
        _BumpScale ("Normal strength", Float) = 0
        [NoScaleOffset] _BumpMap ("Normal map", 2D) = "bump" {}
        [HDR] _EmissionColor ("Emission", Color) = (0, 0, 0, 1)
        [NoScaleOffset] _EmissionMap ("Emission map", 2D) = "white" {}
        [Toggle(_ALPHATEST_ON)] _AlphaClip ("Cut out", Float) = 0
        _Cutoff ("Cut-off", Range(0, 1)) = 0.5
        [Enum(UnityEngine.Rendering.CullMode)] _Cull ("Cull", Float) = 2

        vatState ("Clip, position, speed, fade start", Vector) = (0, 0, 1, 0)
        vatPrevious ("Previous clip, position, speed, fade seconds", Vector) = (0, 0, 0, 0)
        vatProp ("0, or 1 + the socket to ride in", Float) = 0
        [NoScaleOffset] vatClips ("Clip table", 2D) = "black" {}
        [NoScaleOffset] vatPositions ("Positions", 2D) = "black" {}
        [NoScaleOffset] vatPositionsLow ("Positions, low bytes", 2D) = "black" {}
        [NoScaleOffset] vatNormals ("Normals", 2D) = "black" {}
        [NoScaleOffset] vatTangents ("Tangents", 2D) = "black" {}
        [NoScaleOffset] vatColors ("Colours", 2D) = "black" {}
        [NoScaleOffset] vatInfluences ("Influences", 2D) = "black" {}
        [NoScaleOffset] vatSockets ("Sockets", 2D) = "black" {}
        vatLayout ("Layout", Vector) = (1, 1, 1, 0)
        vatBoneLayout ("Bone layout", Vector) = (1, 1, 1, 0)
        vatBones ("Bones", Vector) = (1, 1, 1, 0)
        vatPivotMin ("Pivot minimum", Vector) = (1, 1, 1, 0)
        vatPivotSize ("Pivot range", Vector) = (1, 1, 1, 0)
        vatSocketLayout ("Socket layout", Vector) = (1, 1, 1, 0)
    }

    SubShader
    {
        // Batching would merge meshes into world space, where the baked offsets mean nothing.
        Tags { "RenderType" = "Opaque" "RenderPipeline" = "UniversalPipeline" "DisableBatching" = "True" }
        Cull [_Cull]

        HLSLINCLUDE
        #pragma target 3.5
        #pragma target 4.5 VAT_CROWD
        #pragma multi_compile_instancing
        #pragma multi_compile_local _ VAT_CROWD
        #pragma multi_compile_local _ VAT_SOCKETS
        #pragma shader_feature_local _ VAT_NORMALS VAT_PACKED_NORMALS VAT_BONES
        #pragma shader_feature_local VAT_SPLIT
        #pragma shader_feature_local VAT_TANGENTS
        #pragma shader_feature_local VAT_COLORS
        #pragma shader_feature_local_fragment _ALPHATEST_ON
        ENDHLSL

        Pass
        {
            Name "ForwardLit"
            Tags { "LightMode" = "UniversalForwardOnly" }
            HLSLPROGRAM
            #pragma vertex Vertex
            #pragma fragment LitFragment
            #pragma multi_compile _ _MAIN_LIGHT_SHADOWS _MAIN_LIGHT_SHADOWS_CASCADE _MAIN_LIGHT_SHADOWS_SCREEN
            #pragma multi_compile _ _ADDITIONAL_LIGHTS
            #pragma multi_compile _ _FORWARD_PLUS _CLUSTER_LIGHT_LOOP
            #pragma multi_compile_fragment _ _ADDITIONAL_LIGHT_SHADOWS
            #pragma multi_compile_fragment _ _SHADOWS_SOFT
            #pragma multi_compile_fragment _ _SCREEN_SPACE_OCCLUSION
            #pragma multi_compile_fog
            #include "VatPasses.hlsl"
            ENDHLSL
        }

        Pass
        {
            Name "ShadowCaster"
            Tags { "LightMode" = "ShadowCaster" }
            ColorMask 0
            HLSLPROGRAM
            #pragma vertex ShadowVertex
            #pragma fragment DepthFragment
            #pragma multi_compile_vertex _ _CASTING_PUNCTUAL_LIGHT_SHADOW
            #include "VatPasses.hlsl"
            ENDHLSL
        }

        Pass
        {
            Name "DepthOnly"
            Tags { "LightMode" = "DepthOnly" }
            ColorMask R
            HLSLPROGRAM
            #pragma vertex Vertex
            #pragma fragment DepthFragment
            #include "VatPasses.hlsl"
            ENDHLSL
        }

        Pass
        {
            Name "DepthNormals"
            Tags { "LightMode" = "DepthNormalsOnly" }
            HLSLPROGRAM
            #pragma vertex Vertex
            #pragma fragment NormalsFragment
            #pragma multi_compile_fragment _ _GBUFFER_NORMALS_OCT
            #include "VatPasses.hlsl"
            ENDHLSL
        }

        Pass
        {
            Name "MotionVectors"
            Tags { "LightMode" = "MotionVectors" }
            ColorMask RG
            HLSLPROGRAM
            #pragma vertex Vertex
            #pragma fragment MotionFragment
            #define VAT_MOTION_PASS
            #include "VatPasses.hlsl"
            ENDHLSL
        }
    }
}
