using System;
using System.IO;
using System.Linq;
using UnityEditor;
using UnityEditor.AssetImporters;
using UnityEngine;
using UnityEngine.Rendering;

namespace Vatforge
{
    /// <summary>Imports a .vatplay file as a prefab, with its materials, meshes and package inside.</summary>
    [ScriptedImporter(3, "vatplay", 5000)]
    sealed class VatImporter : ScriptedImporter
    {
        // The GUID in VatLit.shader.meta finds the shader under Packages and under Assets alike.
        static string DefaultShader => AssetDatabase.GUIDToAssetPath("5b0c1e7a94d34f6e8a2c7d913f6be048");

        // Without one of these that a bake defines, a shader compiles and draws nonsense.
        static readonly string[] Packings = { "VAT_ELEVEN_BITS", "VAT_PACKED_JOINTS", "VAT_PAIRED_DIRECTIONS", "VAT_BASIS" };

        [Tooltip("A shader or Shader Graph of your own. Empty means vatforge/Lit.")]
        public LazyLoadReference<Shader> shader;

        // Unlike a plain reference, a lazy one has its GUID before the shader has been imported.
        string ShaderPath => shader.isSet && AssetDatabase.TryGetGUIDAndLocalFileIdentifier(shader, out string guid, out long _)
            ? AssetDatabase.GUIDToAssetPath(guid)
            : DefaultShader;

        static string[] GatherDependenciesFromSourceFile(string path)
        {
            VatDescription description = VatDescription.Read(path);
            return description.textures.Select(texture => texture.file)
                .Concat(description.MeshFiles)
                .Select(file => VatDescription.Sibling(path, file))
                .Append(DefaultShader)
                .ToArray();
        }

        public override void OnImportAsset(AssetImportContext context)
        {
            VatDescription description = VatDescription.Read(context.assetPath);
            if (!description.IsReadable)
            {
                context.LogImportError("This file is from another version of vatforge. Install the package beside it.");
                return;
            }
            try
            {
                Shader chosen = Load<Shader>(context, ShaderPath);
                if (shader.isSet)
                {
                    foreach (string define in description.defines.Intersect(Packings).Except(chosen.keywordSpace.keywordNames))
                    {
                        context.LogImportError($"{ShaderPath} cannot play this bake without the Boolean keyword {define}. Declare it.");
                    }
                }
                new Builder(context, description, chosen).Build();
            }
            catch (FileNotFoundException error)
            {
                context.LogImportError(error.Message);
            }
        }

        static T Load<T>(AssetImportContext context, string path) where T : UnityEngine.Object
        {
            if (string.IsNullOrEmpty(path))
            {
                throw new FileNotFoundException($"The {typeof(T).Name} that {context.assetPath} is set to use has been deleted.");
            }
            context.DependsOnArtifact(path);
            T asset = AssetDatabase.LoadAssetAtPath<T>(path);
            return asset ? asset : throw new FileNotFoundException(
                $"{path} is missing or was not imported as a {typeof(T).Name}. Copy the whole bake; a GLB needs glTFast.");
        }

        sealed class Builder
        {
            readonly AssetImportContext context;
            readonly VatDescription description;
            readonly Shader shader;

            public Builder(AssetImportContext context, VatDescription description, Shader shader)
            {
                this.context = context;
                this.description = description;
                this.shader = shader;
            }

            public void Build()
            {
                ReportImportSettings();
                var package = ScriptableObject.CreateInstance<VatPackage>();
                package.name = description.name;
                package.clips = description.clips;
                package.parts = description.parts;
                package.sockets = description.sockets;
                package.socketAnchors = description.socketAnchors;
                package.socketFrames = description.socketFrames;
                package.castSize = description.castSize;
                package.cullDistance = description.cullDistance;
                // Only the full mesh's file has real materials. The others list their parts in the same order.
                Material[] sources = Renderers(description.meshes[0].file).SelectMany(each => each.sharedMaterials).ToArray();
                VatGltf gltf = VatGltf.Read(PathOf(description.meshes[0].file));
                Material[] materials = sources.Select((source, submesh) => Convert(source, gltf, submesh)).ToArray();
                package.levels = description.meshes.Select(each => Level(each.file, each.distance, materials)).ToArray();
                context.AddObjectToAsset("package", package);

                var root = new GameObject(description.name);
                context.AddObjectToAsset("prefab", root);
                context.SetMainObject(root);
                root.AddComponent<VatPlayer>().package = package;
                Renderer[][] parts = package.levels
                    .Select((level, index) => new[] { Part(root, $"LOD{index}", level) })
                    .ToArray();
                if (!string.IsNullOrEmpty(description.shadowMesh))
                {
                    Material[] plain = { Convert(null, null, materials.Length) };
                    package.shadow = Level(description.shadowMesh, 0, plain);
                    Renderer shadow = Part(root, "Shadow", package.shadow);
                    shadow.shadowCastingMode = ShadowCastingMode.ShadowsOnly;
                    parts[0][0].shadowCastingMode = ShadowCastingMode.Off;
                    parts[0] = new[] { parts[0][0], shadow };
                }
                if (parts.Length > 1)
                {
                    AddLods(root, parts);
                }
            }

            // The prefab is built all the same, so that the scenes which use it stay whole.
            void ReportImportSettings()
            {
                var faults = description.textures
                    .SelectMany(each => VatImportSettings.TextureFaults(PathOf(each.file), Sibling<Texture2D>(each.file), each.storage))
                    .Concat(description.MeshFiles.Select(PathOf).SelectMany(VatImportSettings.MeshFaults));
                foreach (string fault in faults)
                {
                    context.LogImportError($"{fault} {VatImportSettings.Remedy}");
                }
            }

            // Unity leaves a level when the model's longest side covers less than a share of the screen's height.
            void AddLods(GameObject root, Renderer[][] parts)
            {
                Vector3 size = description.Bounds.size;
                float reach = 2 * Mathf.Tan(description.lodFovDegrees * Mathf.Deg2Rad / 2);
                var lods = new LOD[parts.Length];
                float share = 1;
                for (int index = 0; index < lods.Length; index++)
                {
                    bool last = index + 1 == lods.Length;
                    float end = last ? description.cullDistance : description.meshes[index + 1].distance;
                    float wanted = Mathf.Max(size.x, size.y, size.z) / (Mathf.Max(end, 1e-6f) * reach);
                    share = last && end == 0 ? 0 : Mathf.Min(wanted, share * 0.99f);
                    lods[index] = new LOD(share, parts[index]);
                }
                var group = root.AddComponent<LODGroup>();
                group.SetLODs(lods);
                group.RecalculateBounds();
            }

            static Renderer Part(GameObject root, string name, VatPackage.Level level)
            {
                var part = new GameObject(name);
                part.transform.SetParent(root.transform, false);
                part.AddComponent<MeshFilter>().sharedMesh = level.mesh;
                var renderer = part.AddComponent<MeshRenderer>();
                renderer.sharedMaterials = level.materials;
                return renderer;
            }

            MeshRenderer[] Renderers(string file) => Sibling<GameObject>(file).GetComponentsInChildren<MeshRenderer>();

            VatPackage.Level Level(string file, float distance, Material[] materials)
            {
                Mesh mesh = Join(Renderers(file).Select(part => part.GetComponent<MeshFilter>().sharedMesh).ToArray());
                mesh.name = Path.GetFileNameWithoutExtension(file);
                if (description.ReadsMeshTangents)
                {
                    // glTFast mirrors tangents in z, though positions in x.
                    mesh.RecalculateTangents();
                }
                mesh.bounds = description.Bounds;
                context.AddObjectToAsset($"mesh {file}", mesh);
                return new VatPackage.Level { mesh = mesh, materials = materials, distance = distance };
            }

            // glTFast splits a mesh whose primitives have different attributes, and before 6.10 every mesh.
            static Mesh Join(Mesh[] pieces)
            {
                if (pieces.Length == 1)
                {
                    return Instantiate(pieces[0]);
                }
                CombineInstance[] submeshes = pieces
                    .SelectMany(piece => Enumerable.Range(0, piece.subMeshCount)
                        .Select(index => new CombineInstance { mesh = piece, subMeshIndex = index }))
                    .ToArray();
                bool large = submeshes.Sum(submesh => submesh.mesh.vertexCount) > ushort.MaxValue;
                var joined = new Mesh { indexFormat = large ? IndexFormat.UInt32 : IndexFormat.UInt16 };
                joined.CombineMeshes(submeshes, mergeSubMeshes: false, useMatrices: false);
                return joined;
            }

            Material Convert(Material source, VatGltf gltf, int submesh)
            {
                var material = new Material(shader) { name = source ? source.name : "Default", enableInstancing = true };
                if (source)
                {
                    VatSurface.Copy(source, gltf?.Find(source.name, submesh), material);
                }
                if (description.attributes.FirstOrDefault() is { } first)
                {
                    material.SetVector("_GlowRange", new Vector4(first.min, 1 / Mathf.Max(first.max - first.min, 1e-20f), 0, 0));
                }
                Array.ForEach(description.defines, define => material.EnableKeyword(define));
                foreach (VatDescription.TextureFile texture in description.textures)
                {
                    material.SetTexture(texture.name, Sibling<Texture2D>(texture.file));
                }
                foreach (VatDescription.Uniform vector in description.vectors)
                {
                    float[] v = vector.value;
                    material.SetVector(vector.name, new Vector4(v[0], v[1], v[2], v[3]));
                }
                context.AddObjectToAsset($"material {submesh}", material);
                return material;
            }

            string PathOf(string file) => VatDescription.Sibling(context.assetPath, file);

            T Sibling<T>(string file) where T : UnityEngine.Object => Load<T>(context, PathOf(file));
        }
    }
}
