using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using UnityEngine;
using UnityEngine.Rendering;

namespace Vatforge
{
    /// <summary>The same as VatInstance in VatPasses.hlsl.</summary>
    struct VatInstance
    {
        public Matrix4x4 toWorld;
        public Vector4 state;
        public Vector4 previous;
        public Vector4 tint;
        public Vector4 parts;
        /// <summary>The epoch that the two states count from, and the bits of the props that are hidden.</summary>
        public Vector4 epochAndProps;
    }

    /// <summary>A crowd's buffers and materials, and its draw calls.</summary>
    sealed class VatCrowdRenderer : IDisposable
    {
        const int PageSize = 256;
        static readonly int FirstId = Shader.PropertyToID("vatFirst");

        sealed class Model
        {
            public Mesh mesh;
            public Material[] plain;
            public Material[] mirrored;
        }

        readonly VatPackage package;
        readonly Model[] levels;
        readonly Model shadow;
        readonly List<Model> props = new List<Model>();
        readonly List<Material> owned = new List<Material>();
        readonly MaterialPropertyBlock block = new MaterialPropertyBlock();
        GraphicsBuffer instanceBuffer;
        GraphicsBuffer orderBuffer;
        bool[] changedPages;
        float propReach;

        public VatCrowdRenderer(VatPackage package)
        {
            this.package = package;
            levels = Array.ConvertAll(package.levels, level => Copy(level.mesh, level.materials));
            shadow = package.shadow.mesh ? Copy(package.shadow.mesh, package.shadow.materials) : null;
        }

        public int PropCount => props.Count;

        public void Resize(int count)
        {
            ReleaseBuffers();
            // Unity makes no empty buffer.
            instanceBuffer = new GraphicsBuffer(GraphicsBuffer.Target.Structured, Math.Max(count, 1), Marshal.SizeOf<VatInstance>());
            orderBuffer = new GraphicsBuffer(GraphicsBuffer.Target.Structured, Math.Max(count, 1), sizeof(int));
            block.SetBuffer("vatInstances", instanceBuffer);
            block.SetBuffer("vatOrder", orderBuffer);
            changedPages = new bool[(count + PageSize - 1) / PageSize];
            Array.Fill(changedPages, true);
        }

        public void AddProp(int socket, Mesh mesh, Material[] materials)
        {
            props.Add(Copy(mesh, materials, material =>
            {
                VatSockets.RideIn(package, socket, material);
                material.SetFloat("vatPropBit", props.Count);
            }));
            propReach = Math.Max(propReach, VatSockets.Reach(mesh));
        }

        public void MarkChanged(int index) => changedPages[index / PageSize] = true;

        public void Upload(VatInstance[] instances, VatCells cells)
        {
            for (int page = 0; page < changedPages.Length; page++)
            {
                int start = page * PageSize;
                for (; page < changedPages.Length && changedPages[page]; page++)
                {
                    changedPages[page] = false;
                }
                int count = Math.Min(page * PageSize, instances.Length) - start;
                if (count > 0)
                {
                    instanceBuffer.SetData(instances, start, start, count);
                }
            }
            if (cells.Reorder())
            {
                orderBuffer.SetData(cells.Order);
            }
        }

        /// <summary>Without a viewer, everything is drawn in full detail.</summary>
        public void Draw(VatCells cells, Vector3? viewer, float lodScale, int layer)
        {
            foreach (VatCells.Cell cell in cells.All)
            {
                float distance = viewer is Vector3 eye ? Mathf.Sqrt(cell.bounds.SqrDistance(eye)) : 0;
                distance /= Math.Max(cell.largestScale * lodScale, 1e-6f);
                if (package.cullDistance > 0 && distance > package.cullDistance)
                {
                    continue;
                }
                int level = levels.Length - 1;
                while (level > 0 && distance < package.levels[level].distance)
                {
                    level--;
                }
                block.SetFloat(FirstId, cell.first);
                bool hasOwnShadow = level == 0 && shadow != null;
                Draw(levels[level], cell, layer, hasOwnShadow ? ShadowCastingMode.Off : ShadowCastingMode.On);
                if (hasOwnShadow)
                {
                    Draw(shadow, cell, layer, ShadowCastingMode.ShadowsOnly);
                }
                foreach (Model prop in props)
                {
                    Draw(prop, cell, layer, ShadowCastingMode.On);
                }
            }
        }

        public void Dispose()
        {
            ReleaseBuffers();
            owned.ForEach(UnityEngine.Object.Destroy);
        }

        void Draw(Model model, VatCells.Cell cell, int layer, ShadowCastingMode shadows)
        {
            Bounds bounds = cell.bounds;
            bounds.Expand(2 * propReach * cell.largestScale);
            Material[] materials = cell.key.mirrored ? model.mirrored : model.plain;
            for (int submesh = 0; submesh < Math.Min(materials.Length, model.mesh.subMeshCount); submesh++)
            {
                var parameters = new RenderParams(materials[submesh])
                {
                    worldBounds = bounds,
                    matProps = block,
                    layer = layer,
                    shadowCastingMode = shadows,
                    receiveShadows = true,
                    lightProbeUsage = LightProbeUsage.BlendProbes,
                    motionVectorMode = MotionVectorGenerationMode.Object,
                };
                Graphics.RenderMeshPrimitives(parameters, model.mesh, submesh, cell.members.Count);
            }
        }

        Model Copy(Mesh mesh, Material[] materials, Action<Material> adjust = null)
        {
            Material CopyOne(Material source, bool mirrored)
            {
                var material = new Material(source) { enableInstancing = false };
                owned.Add(material);
                material.EnableKeyword("VAT_CROWD");
                adjust?.Invoke(material);
                // Unity never sees the instances' matrices, so it cannot turn the culling round for a mirror by itself.
                if (mirrored && material.HasProperty("_Cull") && material.GetFloat("_Cull") != (int)CullMode.Off)
                {
                    material.SetFloat("_Cull", (int)CullMode.Front + (int)CullMode.Back - material.GetFloat("_Cull"));
                }
                return material;
            }
            return new Model
            {
                mesh = mesh,
                plain = Array.ConvertAll(materials, source => CopyOne(source, false)),
                mirrored = Array.ConvertAll(materials, source => CopyOne(source, true)),
            };
        }

        void ReleaseBuffers()
        {
            instanceBuffer?.Dispose();
            orderBuffer?.Dispose();
        }
    }
}
