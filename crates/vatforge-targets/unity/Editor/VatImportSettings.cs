using System.Collections.Generic;
using UnityEditor;
using UnityEngine;

namespace Vatforge
{
    /// <summary>
    /// Names the import settings that spoil a package's files, and puts them right. A bake's .meta files have the right
    /// ones already. An AssetPostprocessor would make Unity import every texture and model in the project again.
    /// </summary>
    static class VatImportSettings
    {
        public const string Remedy = "Change it in the Inspector, or run Tools > vatforge > Repair Import Settings.";
        static readonly string[] Platforms = { "Standalone", "Android", "iPhone", "WebGL" };

        /// <summary>What is wrong with a texture as Unity has imported it, overrides for the platform included.</summary>
        public static IEnumerable<string> TextureFaults(string path, Texture2D texture, string storage)
        {
            var importer = (TextureImporter)AssetImporter.GetAtPath(path);
            importer.GetSourceTextureWidthAndHeight(out int width, out int height);
            if (texture.width != width || texture.height != height)
            {
                yield return $"{path} was resized from {width} x {height} to {texture.width} x {texture.height}. " +
                    "Max Size must be 16384, and Non-Power of 2 must be None.";
            }
            if (texture.format != Format(storage))
            {
                yield return $"{path} was imported as {texture.format}. Format must be {Format(storage)}, on every platform.";
            }
            if (texture.isDataSRGB)
            {
                yield return $"{path}: sRGB (Color Texture) must be off.";
            }
            if (texture.mipmapCount > 1)
            {
                yield return $"{path}: Generate Mipmap must be off, or a quality setting may shrink the texture.";
            }
            if (importer.alphaIsTransparency || importer.alphaSource != TextureImporterAlphaSource.FromInput)
            {
                yield return $"{path}: Alpha Source must be Input Texture Alpha, and Alpha Is Transparency must be off.";
            }
        }

        /// <summary>Only an FBX has such settings: glTFast's defaults leave the UVs alone.</summary>
        public static IEnumerable<string> MeshFaults(string path)
        {
            if (!(AssetImporter.GetAtPath(path) is ModelImporter importer))
            {
                yield break;
            }
            (bool isWrong, string rule)[] rules =
            {
                (importer.meshCompression != ModelImporterMeshCompression.Off, "Mesh Compression must be Off"),
                (importer.weldVertices, "Weld Vertices must be off"),
                (importer.generateSecondaryUV, "Generate Lightmap UVs must be off"),
                (importer.swapUVChannels, "Swap UVs must be off"),
                (importer.importNormals != ModelImporterNormals.Import, "Normals must be Import"),
                (importer.bakeAxisConversion, "Bake Axis Conversion must be off"),
                (!importer.useFileScale || importer.globalScale != 1, "Scale Factor must be 1, with Convert Units on"),
            };
            foreach ((bool isWrong, string rule) in rules)
            {
                if (isWrong)
                {
                    yield return $"{path}: {rule}.";
                }
            }
        }

        [MenuItem("Tools/vatforge/Repair Import Settings")]
        static void RepairAll()
        {
            foreach (string path in VatDescription.AllInProject())
            {
                VatDescription description = VatDescription.Read(path);
                foreach (VatDescription.TextureFile texture in description.textures)
                {
                    if (AssetImporter.GetAtPath(VatDescription.Sibling(path, texture.file)) is TextureImporter importer)
                    {
                        Repair(importer, texture.storage);
                    }
                }
                foreach (string file in description.MeshFiles)
                {
                    if (AssetImporter.GetAtPath(VatDescription.Sibling(path, file)) is ModelImporter importer)
                    {
                        Repair(importer);
                    }
                }
            }
        }

        static void Repair(TextureImporter importer, string storage)
        {
            importer.textureType = TextureImporterType.Default;
            importer.textureShape = TextureImporterShape.Texture2D;
            importer.sRGBTexture = false;
            importer.mipmapEnabled = false;
            importer.filterMode = FilterMode.Point;
            importer.npotScale = TextureImporterNPOTScale.None;
            importer.alphaSource = TextureImporterAlphaSource.FromInput;
            importer.alphaIsTransparency = false;
            TextureImporterPlatformSettings settings = importer.GetDefaultPlatformTextureSettings();
            settings.maxTextureSize = 16384;
            settings.textureCompression = TextureImporterCompression.Uncompressed;
            settings.crunchedCompression = false;
            // The two enumerations give a format the same number.
            settings.format = (TextureImporterFormat)Format(storage);
            importer.SetPlatformTextureSettings(settings);
            foreach (string platform in Platforms)
            {
                importer.ClearPlatformTextureSettings(platform);
            }
            importer.SaveAndReimport();
        }

        static void Repair(ModelImporter importer)
        {
            importer.meshCompression = ModelImporterMeshCompression.Off;
            importer.weldVertices = false;
            importer.generateSecondaryUV = false;
            importer.swapUVChannels = false;
            importer.importNormals = ModelImporterNormals.Import;
            importer.bakeAxisConversion = false;
            // The file states its unit, from which Unity scales the vertices to metres.
            importer.useFileScale = true;
            importer.globalScale = 1;
            importer.SaveAndReimport();
        }

        static TextureFormat Format(string storage) => storage switch
        {
            "unorm16" => TextureFormat.RGBA64,
            "half" => TextureFormat.RGBAHalf,
            "float" => TextureFormat.RGBAFloat,
            _ => TextureFormat.RGBA32,
        };
    }
}
