using System;
using System.IO;
using System.Linq;
using System.Text;
using UnityEngine;

namespace Vatforge
{
    /// <summary>What a GLB says about its materials that glTFast does not pass on. The initial values are glTF's.</summary>
    [Serializable]
    sealed class VatGltf
    {
        [Serializable]
        public sealed class Surface
        {
            public string name;
            public string alphaMode = "OPAQUE";
            public float alphaCutoff = 0.5f;
            public bool doubleSided;
            public Pbr pbrMetallicRoughness = new Pbr();
            public Map normalTexture = new Map();
            public Map occlusionTexture = new Map();
            public Map emissiveTexture = new Map();
            public SurfaceExtensions extensions = new SurfaceExtensions();
        }

        [Serializable]
        public sealed class Pbr
        {
            public Map baseColorTexture = new Map();
            public Map metallicRoughnessTexture = new Map();
        }

        [Serializable]
        public sealed class SurfaceExtensions
        {
            public Emission KHR_materials_emissive_strength = new Emission();
        }

        [Serializable]
        public sealed class Emission
        {
            public float emissiveStrength = 1;
        }

        [Serializable]
        public sealed class Map
        {
            public int texCoord;
            public MapExtensions extensions = new MapExtensions();

            /// <summary>The two vectors that MapUv takes, which count V from the bottom.</summary>
            public (Vector4 matrix, Vector4 shift) Placement()
            {
                UvTransform own = extensions.KHR_texture_transform;
                float cos = Mathf.Cos(own.rotation), sin = Mathf.Sin(own.rotation);
                float a = cos * own.scale[0], b = sin * own.scale[1], c = -sin * own.scale[0], d = cos * own.scale[1];
                int set = own.texCoord >= 0 ? own.texCoord : texCoord;
                return (new Vector4(a, -b, -c, d), new Vector4(b + own.offset[0], 1 - d - own.offset[1], Math.Min(set, 1), 0));
            }
        }

        [Serializable]
        public sealed class MapExtensions
        {
            public UvTransform KHR_texture_transform = new UvTransform();
        }

        [Serializable]
        public sealed class UvTransform
        {
            public float[] offset = { 0, 0 };
            public float rotation;
            public float[] scale = { 1, 1 };
            public int texCoord = -1;
        }

        [Serializable]
        public sealed class Primitive
        {
            public int material = -1;
        }

        [Serializable]
        public sealed class Shape
        {
            public Primitive[] primitives;
        }

        public Surface[] materials = Array.Empty<Surface>();
        public Shape[] meshes;

        /// <summary>Gives null for a file that is not a GLB.</summary>
        public static VatGltf Read(string path)
        {
            using var reader = new BinaryReader(File.OpenRead(path));
            byte[] header = reader.ReadBytes(20);
            if (header.Length < 20 || Encoding.ASCII.GetString(header, 0, 4) != "glTF")
            {
                return null;
            }
            return JsonUtility.FromJson<VatGltf>(Encoding.UTF8.GetString(reader.ReadBytes(BitConverter.ToInt32(header, 12))));
        }

        /// <summary>glTFast may put the primitives in another order, so a name that only one material has comes first.</summary>
        public Surface Find(string name, int primitive)
        {
            Surface[] named = materials.Where(each => each.name == name).ToArray();
            int index = meshes[0].primitives.ElementAtOrDefault(primitive)?.material ?? -1;
            return named.Length == 1 ? named[0] : index >= 0 ? materials[index] : new Surface();
        }
    }
}
