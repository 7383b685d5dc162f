using System;
using System.Linq;
using UnityEngine;

namespace Vatforge
{
    /// <summary>Copies the look of a material that glTFast or the FBX importer made.</summary>
    static class VatSurface
    {
        public static void Copy(Material source, Material target)
        {
            void Each(Action<string> copy, params string[] names)
            {
                string name = names.FirstOrDefault(candidate => source.HasProperty(candidate));
                if (name != null)
                {
                    copy(name);
                }
            }
            void Map(string to, params string[] names) =>
                Each(name => target.SetTexture(to, source.GetTexture(name)), names);
            void Tint(string to, params string[] names) =>
                Each(name => target.SetColor(to, source.GetColor(name)), names);
            void Number(string to, params string[] names) =>
                Each(name => target.SetFloat(to, source.GetFloat(name)), names);

            Map("_BaseMap", "baseColorTexture", "_BaseMap");
            Map("_BumpMap", "normalTexture", "_BumpMap");
            Map("_MetallicRoughnessMap", "metallicRoughnessTexture");
            Map("_EmissionMap", "emissiveTexture", "_EmissionMap");
            Tint("_BaseColor", "baseColorFactor", "_BaseColor");
            Tint("_EmissionColor", "emissiveFactor", "_EmissionColor");
            Number("_Metallic", "metallicFactor", "_Metallic");
            Number("_Roughness", "roughnessFactor");
            Number("_Cutoff", "alphaCutoff", "_Cutoff");
            Number("_Cull", "_Cull", "_CullMode");
            if (target.HasTexture("_BumpMap") && target.GetTexture("_BumpMap"))
            {
                target.SetFloat("_BumpScale", 1);
                Number("_BumpScale", "normalTexture_scale", "_BumpScale");
            }
            if (source.renderQueue >= (int)UnityEngine.Rendering.RenderQueue.AlphaTest)
            {
                target.SetFloat("_AlphaClip", 1);
                target.EnableKeyword("_ALPHATEST_ON");
                target.renderQueue = (int)UnityEngine.Rendering.RenderQueue.AlphaTest;
            }
        }
    }
}
