// Stand-ins for UnityEditor. Members that start with Test are not Unity's.
using System;
using System.Collections.Generic;
using System.Linq;
using UnityEngine;
using Object = UnityEngine.Object;

namespace UnityEditor
{
    public enum ModelImporterMeshCompression { Off }
    public enum ModelImporterNormals { Import }
    public enum TextureImporterAlphaSource { None, FromInput }
    public enum TextureImporterCompression { Uncompressed }
    public enum TextureImporterFormat { }
    public enum TextureImporterNPOTScale { None }
    public enum TextureImporterShape { Texture2D = 1 }
    public enum TextureImporterType { Default }

    public sealed class MenuItem : Attribute
    {
        public MenuItem(string itemName) { }
    }

    /// <summary>A GUID is its asset's path, except for the one that the tests name.</summary>
    public static class AssetDatabase
    {
        public static readonly Dictionary<string, Object> TestAssets = new Dictionary<string, Object>();
        public static string[] GetAllAssetPaths() => TestAssets.Keys.ToArray();
        public static string GUIDToAssetPath(string guid) => TestAssets.ContainsKey(guid) ? guid : "";
        public static T LoadAssetAtPath<T>(string path) where T : Object => TestAssets.GetValueOrDefault(path) as T;
        public static bool TryGetGUIDAndLocalFileIdentifier<T>(LazyLoadReference<T> assetRef, out string guid, out long localId) where T : Object
        {
            (guid, localId) = (assetRef.TestGuid, 0);
            return guid != null;
        }
    }

    public class AssetImporter : Object
    {
        public static readonly Dictionary<string, AssetImporter> TestImporters = new Dictionary<string, AssetImporter>();
        public static AssetImporter GetAtPath(string path) => TestImporters.GetValueOrDefault(path);
        public void SaveAndReimport() { }
    }

    public sealed class TextureImporterPlatformSettings
    {
        public int maxTextureSize { get; set; }
        public bool crunchedCompression { get; set; }
        public TextureImporterCompression textureCompression { get; set; }
        public TextureImporterFormat format { get; set; }
    }

    public sealed class TextureImporter : AssetImporter
    {
        public (int, int) TestSize;
        public TextureImporterType textureType { get; set; }
        public TextureImporterShape textureShape { get; set; }
        public TextureImporterNPOTScale npotScale { get; set; }
        public TextureImporterAlphaSource alphaSource { get; set; }
        public FilterMode filterMode { get; set; }
        public bool sRGBTexture { get; set; }
        public bool mipmapEnabled { get; set; }
        public bool alphaIsTransparency { get; set; }
        public void GetSourceTextureWidthAndHeight(out int width, out int height) => (width, height) = TestSize;
        public TextureImporterPlatformSettings GetDefaultPlatformTextureSettings() => new TextureImporterPlatformSettings();
        public void SetPlatformTextureSettings(TextureImporterPlatformSettings settings) { }
        public void ClearPlatformTextureSettings(string platform) { }
    }

    public sealed class ModelImporter : AssetImporter
    {
        public ModelImporterMeshCompression meshCompression { get; set; }
        public ModelImporterNormals importNormals { get; set; }
        public bool weldVertices { get; set; }
        public bool generateSecondaryUV { get; set; }
        public bool swapUVChannels { get; set; }
        public bool bakeAxisConversion { get; set; }
        public bool useFileScale { get; set; }
        public float globalScale { get; set; }
    }
}

namespace UnityEditor.AssetImporters
{
    public sealed class ScriptedImporterAttribute : Attribute
    {
        public ScriptedImporterAttribute(int version, string extension, int importQueueOffset) { }
    }

    public abstract class ScriptedImporter : AssetImporter
    {
        public abstract void OnImportAsset(AssetImportContext context);
    }

    public sealed class AssetImportContext
    {
        public readonly Dictionary<string, Object> TestObjects = new Dictionary<string, Object>();
        public readonly List<string> TestDependencies = new List<string>(), TestErrors = new List<string>();
        public string assetPath { get; set; }
        public void AddObjectToAsset(string identifier, Object asset) => TestObjects.Add(identifier, asset);
        public void SetMainObject(Object asset) { }
        public void DependsOnArtifact(string path) => TestDependencies.Add(path);
        public void LogImportError(string message) => TestErrors.Add(message);
    }
}
