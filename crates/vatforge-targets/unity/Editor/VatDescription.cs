using System;
using System.IO;
using System.Linq;
using UnityEditor;
using UnityEngine;

namespace Vatforge
{
    /// <summary>The contents of a .vatplay file.</summary>
    [Serializable]
    sealed class VatDescription
    {
        [Serializable]
        public sealed class TextureFile
        {
            public string name;
            public string file;
            public string storage;
        }

        [Serializable]
        public sealed class Uniform
        {
            public string name;
            public float[] value;
        }

        [Serializable]
        public sealed class MeshFile
        {
            public string file;
            public float distance;
        }

        [Serializable]
        public sealed class PointAttribute
        {
            public string name;
            public float min;
            public float max;
        }

        public int version;
        public string name;
        public string[] defines;
        public TextureFile[] textures;
        public Uniform[] vectors;
        public VatPackage.Clip[] clips;
        public PointAttribute[] attributes = Array.Empty<PointAttribute>();
        public string[] parts;
        public string[] sockets;
        public float[] socketAnchors;
        public float[] socketFrames;
        public float[] boundsMin;
        public float[] boundsMax;
        public MeshFile[] meshes;
        public string shadowMesh;
        public float castSize;
        public float cullDistance;
        public float lodFovDegrees;

        public bool IsReadable => version >= 1 && version <= 4;

        /// <summary>Whether the decoder starts from the mesh's tangents, for some vertices at least.</summary>
        public bool ReadsMeshTangents => Has("VAT_BONES") || Has("VAT_BASIS_TANGENTS") || (Has("VAT_TANGENTS") && Has("VAT_PAIRED_DIRECTIONS"));

        /// <summary>The box around every frame. Unity's importers negate x.</summary>
        public Bounds Bounds
        {
            get
            {
                var bounds = new Bounds();
                bounds.SetMinMax(
                    new Vector3(-boundsMax[0], boundsMin[1], boundsMin[2]),
                    new Vector3(-boundsMin[0], boundsMax[1], boundsMax[2]));
                return bounds;
            }
        }

        public string[] MeshFiles =>
            meshes.Select(mesh => mesh.file).Append(shadowMesh).Where(file => !string.IsNullOrEmpty(file)).ToArray();

        bool Has(string define) => defines.Contains(define);

        public static VatDescription Read(string path) => JsonUtility.FromJson<VatDescription>(File.ReadAllText(path));

        public static string[] AllInProject() =>
            AssetDatabase.GetAllAssetPaths().Where(path => path.EndsWith(".vatplay", StringComparison.Ordinal)).ToArray();

        public static string Sibling(string assetPath, string file) =>
            Path.GetDirectoryName(assetPath).Replace('\\', '/') + "/" + file;
    }
}
