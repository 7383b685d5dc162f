using System;
using System.Collections.Generic;
using System.Linq;
using System.Text.Json;
using UnityEditor;
using UnityEditor.AssetImporters;
using UnityEngine;
using Vatforge;

/// <summary>A bake's files as Unity's own importers would leave them. unity_project.py works that out.</summary>
sealed class Project
{
    public sealed class Image
    {
        public string path;
        public int width, height, format, maxSize;
        public bool srgb, mipmaps, alphaIsTransparency;
        public TextureImporterAlphaSource alphaSource;
    }

    public sealed class Model
    {
        public string path;
        public string[] materials, shaders;
        public float[][] vertices;
    }

    public const string CustomShader = "Assets/Own.shadergraph";

    public string description, shaderGuid;
    public bool usesCustomShader;
    public Dictionary<string, float> shaderProperties;
    public Image[] images;
    public Model[] models;

    public AssetImportContext Import()
    {
        foreach (string path in new[] { shaderGuid, CustomShader })
        {
            var properties = shaderProperties.ToDictionary(each => each.Key, each => (object)each.Value);
            AssetDatabase.TestAssets[path] = new Shader { name = path, TestProperties = properties };
        }
        Array.ForEach(images, Add);
        Array.ForEach(models, Add);
        var context = new AssetImportContext { assetPath = description };
        var importer = new VatImporter();
        importer.shader.TestGuid = usesCustomShader ? CustomShader : null;
        importer.OnImportAsset(context);
        AssetDatabase.TestAssets[description] = context.TestObjects.GetValueOrDefault("package");
        return context;
    }

    static void Add(Image image)
    {
        (int width, int height) = (Math.Min(image.width, image.maxSize), Math.Min(image.height, image.maxSize));
        AssetDatabase.TestAssets[image.path] = new Texture2D(width, height, (TextureFormat)image.format, image.mipmaps, !image.srgb);
        AssetImporter.TestImporters[image.path] = new TextureImporter
        {
            TestSize = (image.width, image.height),
            alphaSource = image.alphaSource,
            alphaIsTransparency = image.alphaIsTransparency,
        };
    }

    static void Add(Model model)
    {
        // glTFast gives a blended material a cut-off of 0.
        Material Surface(string name, string shader) =>
            new Material(new Shader { name = shader, TestProperties = { ["alphaCutoff"] = 0f, ["emissiveFactor"] = Color.white } }) { name = name };
        var root = new GameObject(model.path);
        root.AddComponent<MeshRenderer>().sharedMaterials = model.materials.Zip(model.shaders, Surface).ToArray();
        root.AddComponent<MeshFilter>().sharedMesh = new Mesh
        {
            subMeshCount = model.materials.Length,
            vertices = model.vertices.Select(row => new Vector3(row[0], row[1], row[2])).ToArray(),
            uv2 = model.vertices.Select(row => new Vector2(row[3], row[4])).ToArray(),
        };
        AssetDatabase.TestAssets[model.path] = root;
    }

    public static readonly JsonSerializerOptions Json = new JsonSerializerOptions { IncludeFields = true };
}
