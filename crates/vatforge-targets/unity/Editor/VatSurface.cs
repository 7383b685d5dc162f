using System;
using System.Linq;
using UnityEngine;
using UnityEngine.Rendering;

namespace Vatforge
{
    /// <summary>Copies the look of a material that glTFast or the FBX importer made.</summary>
    static class VatSurface
    {
        /// <summary>`gltf` is the material in the GLB, or null for an FBX.</summary>
        public static void Copy(Material source, VatGltf.Surface gltf, Material target)
        {
            gltf ??= Describe(source);

            void Each(Action<string> copy, params string[] names)
            {
                string name = names.FirstOrDefault(candidate => source.HasProperty(candidate));
                if (name != null)
                {
                    copy(name);
                }
            }
            void Map(string to, VatGltf.Map map, params string[] names)
            {
                Each(name => target.SetTexture(to, source.GetTexture(name)), names);
                (Vector4 matrix, Vector4 shift) = map.Placement();
                target.SetVector(to + "Matrix", matrix);
                target.SetVector(to + "Shift", shift);
            }
            void Number(string to, params string[] names) =>
                Each(name => target.SetFloat(to, source.GetFloat(name)), names);

            Map("_BaseMap", gltf.pbrMetallicRoughness.baseColorTexture, "baseColorTexture", "_BaseMap");
            Map("_BumpMap", gltf.normalTexture, "normalTexture", "_BumpMap");
            Map("_MetallicRoughnessMap", gltf.pbrMetallicRoughness.metallicRoughnessTexture, "metallicRoughnessTexture");
            Map("_OcclusionMap", gltf.occlusionTexture, "occlusionTexture");
            Map("_EmissionMap", gltf.emissiveTexture, "emissiveTexture", "_EmissionMap");
            float strength = gltf.extensions.KHR_materials_emissive_strength.emissiveStrength;
            Each(name => target.SetColor("_BaseColor", source.GetColor(name)), "baseColorFactor", "_BaseColor");
            Each(name => target.SetColor("_EmissionColor", source.GetColor(name) * strength), "emissiveFactor", "_EmissionColor");
            Number("_Metallic", "metallicFactor", "_Metallic");
            Number("_Roughness", "roughnessFactor");
            Number("_OcclusionStrength", "occlusionTexture_strength");
            if (target.HasTexture("_BumpMap") && target.GetTexture("_BumpMap"))
            {
                target.SetFloat("_BumpScale", 1);
                Number("_BumpScale", "normalTexture_scale", "_BumpScale");
            }
            target.SetFloat("_Cull", (int)(gltf.doubleSided ? CullMode.Off : CullMode.Back));
            if (source.shader.name.Contains("unlit", StringComparison.OrdinalIgnoreCase))
            {
                target.SetFloat("_Unlit", 1);
                target.EnableKeyword("VAT_UNLIT");
            }
            SetAlphaMode(gltf, target);
        }

        static VatGltf.Surface Describe(Material source) =>
            new VatGltf.Surface { alphaMode = source.renderQueue > (int)RenderQueue.GeometryLast ? "BLEND" : "OPAQUE" };

        static void SetAlphaMode(VatGltf.Surface gltf, Material target)
        {
            if (gltf.alphaMode == "MASK")
            {
                target.SetFloat("_AlphaClip", 1);
                target.SetFloat("_Cutoff", gltf.alphaCutoff);
                target.EnableKeyword("_ALPHATEST_ON");
                target.renderQueue = (int)RenderQueue.AlphaTest;
            }
            else if (gltf.alphaMode == "BLEND")
            {
                target.SetFloat("_Blended", 1);
                target.SetFloat("_SrcBlend", (int)BlendMode.SrcAlpha);
                target.SetFloat("_DstBlend", (int)BlendMode.OneMinusSrcAlpha);
                target.SetFloat("_ZWrite", 0);
                target.EnableKeyword("_SURFACE_TYPE_TRANSPARENT");
                target.SetOverrideTag("RenderType", "Transparent");
                target.SetShaderPassEnabled("MotionVectors", false);
                target.renderQueue = (int)RenderQueue.Transparent;
            }
        }
    }
}
