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
        _OcclusionStrength ("Occlusion strength", Range(0, 1)) = 1
        [NoScaleOffset] _OcclusionMap ("Occlusion (R)", 2D) = "white" {}
        [HDR] _EmissionColor ("Emission", Color) = (0, 0, 0, 1)
        [NoScaleOffset] _EmissionMap ("Emission map", 2D) = "white" {}
        [HDR] _GlowColor ("Glow at the first attribute's highest value", Color) = (0, 0, 0, 1)
        _GlowRange ("That attribute's lowest value, and 1 / its span", Vector) = (0, 1, 0, 0)
        [Toggle(VAT_UNLIT)] _Unlit ("Unlit", Float) = 0
        [Toggle(_ALPHATEST_ON)] _AlphaClip ("Cut out", Float) = 0
        _Cutoff ("Cut-off", Range(0, 1)) = 0.5
        [Enum(UnityEngine.Rendering.CullMode)] _Cull ("Cull", Float) = 2
        [Toggle(_SURFACE_TYPE_TRANSPARENT)] _Blended ("Blended", Float) = 0
        [Enum(UnityEngine.Rendering.BlendMode)] _SrcBlend ("Source blend", Float) = 1
        [Enum(UnityEngine.Rendering.BlendMode)] _DstBlend ("Destination blend", Float) = 0
        [ToggleUI] _ZWrite ("Write depth", Float) = 1
        [HideInInspector] _BaseMapMatrix ("", Vector) = (1, 0, 0, 1)
        [HideInInspector] _BaseMapShift ("", Vector) = (0, 0, 0, 0)
        [HideInInspector] _BumpMapMatrix ("", Vector) = (1, 0, 0, 1)
        [HideInInspector] _BumpMapShift ("", Vector) = (0, 0, 0, 0)
        [HideInInspector] _MetallicRoughnessMapMatrix ("", Vector) = (1, 0, 0, 1)
        [HideInInspector] _MetallicRoughnessMapShift ("", Vector) = (0, 0, 0, 0)
        [HideInInspector] _OcclusionMapMatrix ("", Vector) = (1, 0, 0, 1)
        [HideInInspector] _OcclusionMapShift ("", Vector) = (0, 0, 0, 0)
        [HideInInspector] _EmissionMapMatrix ("", Vector) = (1, 0, 0, 1)
        [HideInInspector] _EmissionMapShift ("", Vector) = (0, 0, 0, 0)

        vatState ("Clip, position, speed, fade start", Vector) = (0, 0, 1, 0)
        vatPrevious ("Previous clip, position, speed, fade seconds", Vector) = (0, 0, 0, 0)
        vatTint ("Tint, linear", Vector) = (1, 1, 1, 1)
        vatParts ("Mask of the parts that are shown", Vector) = (16777215, 16777215, 16777215, 16777215)
        [HideInInspector] vatPropBit ("", Float) = 0
        vatProp ("0, or 1 + the socket to ride in", Float) = 0
        [NoScaleOffset] vatClips ("Clip table", 2D) = "black" {}
        [NoScaleOffset] vatPositions ("Positions", 2D) = "black" {}
        [NoScaleOffset] vatPositionsLow ("Positions, low bytes", 2D) = "black" {}
        [NoScaleOffset] vatNormals ("Normals", 2D) = "black" {}
        [NoScaleOffset] vatTangents ("Tangents", 2D) = "black" {}
        [NoScaleOffset] vatColors ("Colours", 2D) = "black" {}
        [NoScaleOffset] vatInfluences ("Influences", 2D) = "black" {}
        [NoScaleOffset] vatVectors ("Basis vectors", 2D) = "black" {}
        [NoScaleOffset] vatSockets ("Sockets", 2D) = "black" {}
        [NoScaleOffset] vatSections ("Sections", 2D) = "black" {}
        [NoScaleOffset] vatLookup ("Fluid lookup", 2D) = "black" {}
        [NoScaleOffset] vatUvs ("Fluid UVs", 2D) = "black" {}
        [NoScaleOffset] vatRotations ("Particle rotations", 2D) = "black" {}
        [NoScaleOffset] vatAttributes ("Attributes", 2D) = "black" {}
        vatLayout ("Layout", Vector) = (1, 1, 1, 0)
        vatBoneLayout ("Bone layout", Vector) = (1, 1, 1, 0)
        vatBones ("Bones", Vector) = (1, 1, 1, 0)
        vatPivotMin ("Pivot minimum", Vector) = (1, 1, 1, 0)
        vatPivotSize ("Pivot range", Vector) = (1, 1, 1, 0)
        vatBasis ("Basis", Vector) = (1, 1, 1, 1)
        vatSocketLayout ("Socket layout", Vector) = (1, 1, 1, 0)
        vatFluid ("Fluid", Vector) = (1, 1, 2, 0)
        vatUvRange ("Fluid UV range", Vector) = (0, 0, 1, 1)
        vatSprite ("Sprite", Vector) = (1, 0, 0, 0)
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
        #pragma shader_feature_local _ VAT_NORMALS VAT_PACKED_NORMALS VAT_BONES VAT_BASIS
        #pragma shader_feature_local _ VAT_SPLIT VAT_ELEVEN_BITS VAT_PACKED_JOINTS
        #pragma shader_feature_local _ VAT_TANGENTS VAT_BASIS_TANGENTS
        #pragma shader_feature_local VAT_PAIRED_DIRECTIONS
        #pragma shader_feature_local VAT_COLORS
        #pragma shader_feature_local VAT_PARTS
        #pragma shader_feature_local _ VAT_FLUID VAT_SPRITE
        #pragma shader_feature_local _ VAT_UVS VAT_CARDS VAT_ROTATIONS
        #pragma shader_feature_local VAT_ATTRIBUTES
        #pragma shader_feature_local_fragment _ALPHATEST_ON
        #pragma shader_feature_local_fragment _SURFACE_TYPE_TRANSPARENT
        ENDHLSL

        Pass
        {
            Name "ForwardLit"
            Tags { "LightMode" = "UniversalForwardOnly" }
            Blend [_SrcBlend] [_DstBlend], One [_DstBlend]
            ZWrite [_ZWrite]
            HLSLPROGRAM
            #pragma vertex Vertex
            #pragma fragment LitFragment
            #pragma shader_feature_local_fragment VAT_UNLIT
            #pragma multi_compile _ _MAIN_LIGHT_SHADOWS _MAIN_LIGHT_SHADOWS_CASCADE _MAIN_LIGHT_SHADOWS_SCREEN
            #pragma multi_compile _ _ADDITIONAL_LIGHTS
            #if UNITY_VERSION >= 60010000
            #pragma multi_compile _ _CLUSTER_LIGHT_LOOP
            #pragma multi_compile_fragment _ _REFLECTION_PROBE_ATLAS
            #else
            #pragma multi_compile _ _FORWARD_PLUS
            #endif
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
