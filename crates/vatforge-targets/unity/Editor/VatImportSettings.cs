using System.IO;
using System.Linq;
using UnityEditor;
using UnityEngine;

namespace Vatforge
{
    /// <summary>Keeps Unity from converting, resizing or compressing the files that a .vatplay names.</summary>
    sealed class VatImportSettings : AssetPostprocessor
    {
        public override uint GetVersion() => 1;

        void OnPreprocessTexture()
        {
            VatDescription.TextureFile texture = VatDescription.Beside(assetPath)
                .SelectMany(description => description.textures)
                .FirstOrDefault(candidate => candidate.file == Path.GetFileName(assetPath));
            if (texture == null)
            {
                return;
            }
            var importer = (TextureImporter)assetImporter;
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
            settings.format = Format(texture.storage);
            importer.SetPlatformTextureSettings(settings);
        }

        // Only for FBX meshes: glTFast's defaults already leave the UVs alone.
        void OnPreprocessModel()
        {
            string file = Path.GetFileName(assetPath);
            if (!VatDescription.Beside(assetPath).Any(description => description.MeshFiles.Contains(file)))
            {
                return;
            }
            var importer = (ModelImporter)assetImporter;
            importer.meshCompression = ModelImporterMeshCompression.Off;
            importer.weldVertices = false;
            importer.generateSecondaryUV = false;
            importer.swapUVChannels = false;
            importer.importNormals = ModelImporterNormals.Import;
            importer.bakeAxisConversion = false;
            // The file states its unit, from which Unity scales the vertices to metres.
            importer.useFileScale = true;
            importer.globalScale = 1;
            importer.animationType = ModelImporterAnimationType.None;
        }

        static TextureImporterFormat Format(string storage) => storage switch
        {
            "unorm16" => TextureImporterFormat.RGBA64,
            "half" => TextureImporterFormat.RGBAHalf,
            "float" => TextureImporterFormat.RGBAFloat,
            _ => TextureImporterFormat.RGBA32,
        };
    }
}
