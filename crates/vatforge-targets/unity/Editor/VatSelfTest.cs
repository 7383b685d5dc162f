using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using UnityEditor;
using UnityEngine;

namespace Vatforge
{
    /// <summary>Decodes a few vertices of each package on this GPU, and compares them with the bake's own values.</summary>
    static class VatSelfTest
    {
        const float NormalDegrees = 1;

        /// <summary>The contents of a .vatprobe file, in glTF's space.</summary>
        [Serializable]
        sealed class Probes
        {
            public float tolerance;
            public Probe[] probes;
        }

        [Serializable]
        sealed class Probe
        {
            public int clip;
            public float time;
            public float[] indexUv;
            public float[] restPosition;
            public float[] restNormal;
            public float[] position;
            /// <summary>Zeros if the package stores no normals.</summary>
            public float[] normal;

            public Vector2 IndexUv => new Vector2(indexUv[0], 1 - indexUv[1]);
        }

        [MenuItem("Tools/vatforge/Self-Test")]
        static void TestAll()
        {
            string[] paths = VatDescription.AllInProject();
            if (paths.Length == 0)
            {
                Debug.LogWarning("vatforge: there is no .vatplay file in this project.");
            }
            foreach (string path in paths)
            {
                List<string> faults = Faults(path);
                faults.ForEach(fault => Debug.LogError($"vatforge: {fault}"));
                if (faults.Count == 0)
                {
                    Debug.Log($"vatforge: {path} passed. Its vertices decode as they did in the bake.");
                }
            }
        }

        public static List<string> Faults(string path)
        {
            VatDescription description = VatDescription.Read(path);
            var package = AssetDatabase.LoadAssetAtPath<VatPackage>(path);
            string probePath = Path.ChangeExtension(path, "vatprobe");
            if (!package || !File.Exists(probePath))
            {
                string fault = package ? $"{probePath} is missing. Bake again, and copy all the files." : $"{path} did not import.";
                return new List<string> { fault };
            }
            Probes probes = JsonUtility.FromJson<Probes>(File.ReadAllText(probePath));
            List<string> faults = SettingFaults(path, description).Select(each => $"{each} {VatImportSettings.Remedy}").ToList();
            if (QualitySettings.activeColorSpace != ColorSpace.Linear)
            {
                faults.Add("Project Settings > Player > Color Space must be Linear.");
            }
            string[] symptoms = { MeshFault(package.levels[0].mesh, probes), DecodingFault(package, description, probes) };
            string cause = faults.Count > 0 ? "The settings above explain it." : "Copy all the files of one bake again.";
            faults.AddRange(symptoms.Where(symptom => symptom != null).Select(symptom => $"{path}: {symptom} {cause}"));
            return faults;
        }

        static IEnumerable<string> SettingFaults(string path, VatDescription description)
        {
            IEnumerable<string> OfTexture(VatDescription.TextureFile texture)
            {
                string file = VatDescription.Sibling(path, texture.file);
                return VatImportSettings.TextureFaults(file, AssetDatabase.LoadAssetAtPath<Texture2D>(file), texture.storage);
            }
            return description.textures.SelectMany(OfTexture)
                .Concat(description.MeshFiles.SelectMany(file => VatImportSettings.MeshFaults(VatDescription.Sibling(path, file))));
        }

        static string MeshFault(Mesh mesh, Probes all)
        {
            Vector3[] positions = mesh.vertices;
            Vector2[] uvs = mesh.uv2;
            foreach (Probe probe in all.probes)
            {
                (Vector2 uv, Vector3 rest) = (probe.IndexUv, ToUnity(probe.restPosition));
                int[] found = Enumerable.Range(0, uvs.Length).Where(vertex => Vector2.Distance(uvs[vertex], uv) < 1e-5f).ToArray();
                if (found.Length == 0)
                {
                    return "the mesh has lost its index UV. On the mesh's importer, lightmap or secondary UVs must be off.";
                }
                if (found.All(vertex => Vector3.Distance(positions[vertex], rest) > all.tolerance))
                {
                    return "the mesh's vertices have moved. Its importer must not scale, turn or compress it.";
                }
            }
            return null;
        }

        static string DecodingFault(VatPackage package, VatDescription description, Probes all)
        {
            Material played = package.levels[0].materials[0];
            var material = new Material(Shader.Find("Hidden/vatforge/SelfTest"));
            Array.ForEach(description.defines, define => material.EnableKeyword(define));
            Array.ForEach(description.textures, texture => material.SetTexture(texture.name, played.GetTexture(texture.name)));
            Array.ForEach(description.vectors, vector => material.SetVector(vector.name, played.GetVector(vector.name)));
            float metres = 0, degrees = 0;
            foreach (Probe probe in all.probes)
            {
                material.SetVector("_State", new Vector4(probe.clip, probe.time, 0, 0));
                material.SetVector("_IndexUv", probe.IndexUv);
                material.SetVector("_Position", ToUnity(probe.restPosition));
                material.SetVector("_Normal", ToUnity(probe.restNormal));
                metres = Math.Max(metres, Vector3.Distance(Decode(material, false), ToUnity(probe.position)));
                // The angle to a vector of zeros is zero.
                degrees = Math.Max(degrees, Vector3.Angle(Decode(material, true), ToUnity(probe.normal)));
            }
            UnityEngine.Object.DestroyImmediate(material);
            return metres <= all.tolerance && degrees <= NormalDegrees
                ? null
                : $"vertices decode up to {metres * 1000:0.###} mm, and normals up to {degrees:0.#} degrees, from the bake's.";
        }

        static Vector3 Decode(Material material, bool givesNormal)
        {
            RenderTexture before = RenderTexture.active;
            RenderTexture target = RenderTexture.GetTemporary(1, 1, 0, RenderTextureFormat.ARGBFloat, RenderTextureReadWrite.Linear);
            var readable = new Texture2D(1, 1, TextureFormat.RGBAFloat, false, true);
            material.SetFloat("_GivesNormal", givesNormal ? 1 : 0);
            Graphics.Blit(Texture2D.whiteTexture, target, material);
            RenderTexture.active = target;
            readable.ReadPixels(new Rect(0, 0, 1, 1), 0, 0);
            Color texel = readable.GetPixel(0, 0);
            RenderTexture.active = before;
            RenderTexture.ReleaseTemporary(target);
            UnityEngine.Object.DestroyImmediate(readable);
            return new Vector3(texel.r, texel.g, texel.b);
        }

        static Vector3 ToUnity(float[] gltf) => new Vector3(-gltf[0], gltf[1], gltf[2]);
    }
}
