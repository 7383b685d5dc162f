// Stand-ins for UnityEngine's rendering, which record what they are given. Members that start with Test are not Unity's.
using System;
using System.Collections.Generic;
using System.Linq;
using UnityEngine.Rendering;

namespace UnityEngine.Rendering
{
    public struct LocalKeywordSpace
    {
        public string[] keywordNames => new[] { "VAT_ELEVEN_BITS" };
    }

    public enum BlendMode { SrcAlpha = 5, OneMinusSrcAlpha = 10 }
    public enum CullMode { Off, Front, Back }
    public enum IndexFormat { UInt16, UInt32 }
    public enum LightProbeUsage { Off, BlendProbes }
    public enum RenderQueue { AlphaTest = 2450, GeometryLast = 2500, Transparent = 3000 }
    public enum ShadowCastingMode { Off, On, TwoSided, ShadowsOnly }
}

namespace UnityEngine
{
    public enum ColorSpace { Gamma, Linear }
    public enum FilterMode { Point }
    public enum MotionVectorGenerationMode { Camera, Object }
    public enum RenderTextureFormat { ARGBFloat = 11 }
    public enum RenderTextureReadWrite { Default, Linear }
    public enum TextureFormat { RGBA32 = 4, DXT5 = 12, RGBAHalf = 17, RGBAFloat = 20, RGBA64 = 74 }

    public static class QualitySettings
    {
        public static ColorSpace activeColorSpace => ColorSpace.Linear;
    }

    public sealed class Shader : Object
    {
        internal static readonly List<string> names = new List<string>();
        public static readonly MaterialPropertyBlock TestGlobals = new MaterialPropertyBlock();
        /// <summary>The properties that the shader declares, with their defaults.</summary>
        public Dictionary<string, object> TestProperties = new Dictionary<string, object>();
        public Rendering.LocalKeywordSpace keywordSpace => default;
        public static Shader Find(string name) => new Shader { name = name };
        public static void SetGlobalVector(int id, Vector4 value) => TestGlobals.SetVector(id, value);
        public static int PropertyToID(string name)
        {
            names.Add(name);
            return names.Count - 1;
        }
    }

    public class Material : Object
    {
        public readonly Dictionary<string, object> TestValues;
        public readonly SortedSet<string> TestKeywords = new SortedSet<string>();
        public Material(Shader shader) => (this.shader, TestValues) = (shader, new Dictionary<string, object>(shader.TestProperties));
        public Material(Material source) =>
            (name, shader, TestValues, TestKeywords) = (source.name, source.shader, source.TestValues.ToDictionary(each => each.Key, each => each.Value), new SortedSet<string>(source.TestKeywords));
        public Shader shader { get; set; }
        public bool enableInstancing { get; set; }
        public int renderQueue { get; set; } = 2000;
        public bool HasProperty(string name) => shader.TestProperties.ContainsKey(name);
        public bool HasTexture(string name) => HasProperty(name);
        public void EnableKeyword(string keyword) => TestKeywords.Add(keyword);
        public void SetOverrideTag(string tag, string value) { }
        public void SetShaderPassEnabled(string passName, bool enabled) { }
        public void SetFloat(string name, float value) => TestValues[name] = value;
        public void SetColor(string name, Color value) => TestValues[name] = value;
        public void SetVector(string name, Vector4 value) => TestValues[name] = value;
        public void SetTexture(string name, Texture value) => TestValues[name] = value;
        public float GetFloat(string name) => (float)TestValues[name];
        public Color GetColor(string name) => (Color)TestValues[name];
        public Vector4 GetVector(string name) => (Vector4)TestValues[name];
        public Texture GetTexture(string name) => TestValues[name] as Texture;
    }

    public sealed class MaterialPropertyBlock
    {
        public Dictionary<string, object> TestValues = new Dictionary<string, object>();
        public void SetFloat(int id, float value) => TestValues[Shader.names[id]] = value;
        public void SetVector(int id, Vector4 value) => TestValues[Shader.names[id]] = value;
        public void SetBuffer(string name, GraphicsBuffer value) => TestValues[name] = value;
        internal MaterialPropertyBlock Copy() => new MaterialPropertyBlock { TestValues = new Dictionary<string, object>(TestValues) };
    }

    public class Texture : Object
    {
        public int width { get; set; }
        public int height { get; set; }
        public int mipmapCount { get; set; }
        public bool isDataSRGB { get; set; }
    }

    public sealed class Texture2D : Texture
    {
        public Texture2D(int width, int height, TextureFormat format, bool mipChain, bool linear) =>
            (this.width, this.height, this.format, mipmapCount, isDataSRGB) = (width, height, format, mipChain ? 2 : 1, !linear);
        public static Texture2D whiteTexture => null;
        public TextureFormat format { get; }
        public void ReadPixels(Rect source, int x, int y) { }
        public Color GetPixel(int x, int y) => RenderTexture.active.texel;
    }

    public class RenderTexture : Texture
    {
        internal Color texel;
        public static RenderTexture active { get; set; }
        public static RenderTexture GetTemporary(int width, int height, int depth, RenderTextureFormat format, RenderTextureReadWrite readWrite) => new RenderTexture();
        public static void ReleaseTemporary(RenderTexture texture) { }
    }

    public struct CombineInstance
    {
        public Mesh mesh { get; set; }
        public int subMeshIndex { get; set; }
    }

    public sealed class Mesh : Object
    {
        public Bounds bounds { get; set; }
        public IndexFormat indexFormat { get; set; }
        public int subMeshCount { get; set; }
        public int vertexCount => vertices.Length;
        public Vector3[] vertices { get; set; }
        public Vector2[] uv2 { get; set; }
        public void RecalculateTangents() { }
        public void CombineMeshes(CombineInstance[] combine, bool mergeSubMeshes, bool useMatrices) => throw new NotSupportedException();
    }

    public sealed class MeshFilter : Component
    {
        public Mesh sharedMesh { get; set; }
    }

    public class Renderer : Component
    {
        public MaterialPropertyBlock TestBlock = new MaterialPropertyBlock();
        public Material[] sharedMaterials { get; set; }
        public Material[] materials => sharedMaterials;
        public Bounds localBounds { get; set; }
        public ShadowCastingMode shadowCastingMode { get; set; }
        public void GetPropertyBlock(MaterialPropertyBlock block) => block.TestValues = TestBlock.Copy().TestValues;
        public void SetPropertyBlock(MaterialPropertyBlock block) => TestBlock = block.Copy();
    }

    public class MeshRenderer : Renderer { }

    public struct LOD
    {
        public LOD(float screenRelativeTransitionHeight, Renderer[] renderers) { }
    }

    public class LODGroup : Component
    {
        public void SetLODs(LOD[] lods) { }
        public void RecalculateBounds() { }
    }

    public sealed class GraphicsBuffer : IDisposable
    {
        public enum Target { Structured = 16 }
        public readonly object[] TestData;
        public int TestUploaded;
        public GraphicsBuffer(Target target, int count, int stride) => (TestData, this.stride) = (new object[count], stride);
        public int stride { get; }
        public void SetData(Array data) => SetData(data, 0, 0, data.Length);
        public void Dispose() { }
        public void SetData(Array data, int managedBufferStartIndex, int graphicsBufferStartIndex, int count)
        {
            Array.Copy(data, managedBufferStartIndex, TestData, graphicsBufferStartIndex, count);
            TestUploaded += count;
        }
    }

    public struct RenderParams
    {
        public RenderParams(Material material) : this() => this.material = material;
        public Material material { get; set; }
        public MaterialPropertyBlock matProps { get; set; }
        public Bounds worldBounds { get; set; }
        public int layer { get; set; }
        public bool receiveShadows { get; set; }
        public ShadowCastingMode shadowCastingMode { get; set; }
        public LightProbeUsage lightProbeUsage { get; set; }
        public MotionVectorGenerationMode motionVectorMode { get; set; }
    }

    public static class Graphics
    {
        public static readonly List<(RenderParams parameters, Mesh mesh, int submesh, int count)> TestDraws = new();
        public static Func<Material, Color> TestShade;
        public static void Blit(Texture source, RenderTexture target, Material material) => target.texel = TestShade(material);
        public static void RenderMeshPrimitives(in RenderParams parameters, Mesh mesh, int submeshIndex, int instanceCount = 1)
        {
            RenderParams copy = parameters;
            copy.matProps = parameters.matProps.Copy();
            TestDraws.Add((copy, mesh, submeshIndex, instanceCount));
        }
    }
}
