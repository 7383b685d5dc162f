using System;
using System.Runtime.InteropServices;
using UnityEngine;
using UnityEngine.Rendering;

namespace Vatforge
{
    /// <summary>
    /// Draws any number of instances with one call for each material, without game objects.
    /// They start in a grid at this object. Needs shader model 4.5.
    /// </summary>
    public sealed class VatCrowd : MonoBehaviour
    {
        // The same as VatInstance in VatPasses.hlsl.
        struct Instance
        {
            public Matrix4x4 toWorld;
            public VatState state;
        }

        public VatPackage package;
        [Min(1)] public int count = 100;

        Instance[] instances;
        GraphicsBuffer buffer;
        Material[][] materials;
        Bounds bounds;
        bool changed;
        double epoch;

        /// <summary>Starts a clip some seconds in, and fades out the one before over some seconds.</summary>
        public void Play(int index, int clip, float speed = 1, float from = 0, float fade = 0)
        {
            CatchUp();
            instances[index].state.Play(package, clip, speed, from, fade);
            changed = true;
        }

        /// <summary>Moves an instance, in world space.</summary>
        public void Place(int index, Matrix4x4 toWorld)
        {
            instances[index].toWorld = toWorld;
            changed = true;
        }

        void Awake()
        {
            instances = new Instance[count];
            buffer = new GraphicsBuffer(GraphicsBuffer.Target.Structured, count, Marshal.SizeOf<Instance>());
            materials = Array.ConvertAll(package.levels, level => Array.ConvertAll(level.materials, CrowdMaterial));
            Vector3 size = package.levels[0].mesh.bounds.size;
            int columns = Mathf.CeilToInt(Mathf.Sqrt(count));
            for (int index = 0; index < count; index++)
            {
                Vector3 cell = new Vector3(index % columns, 0, index / columns) * Mathf.Max(size.x, size.z);
                Place(index, transform.localToWorldMatrix * Matrix4x4.Translate(cell));
                // Steps of the golden ratio keep neighbours out of step.
                Play(index, 0, 1, index * 0.618034f % 1 * package.clips[0].duration);
            }
        }

        Material CrowdMaterial(Material source)
        {
            var material = new Material(source) { enableInstancing = false };
            material.EnableKeyword("VAT_CROWD");
            material.SetBuffer("vatInstances", buffer);
            return material;
        }

        void OnEnable() => VatClock.EpochMoved += Upload;

        void OnDisable() => VatClock.EpochMoved -= Upload;

        void OnDestroy()
        {
            buffer.Dispose();
            Array.ForEach(materials, level => Array.ForEach(level, Destroy));
        }

        void LateUpdate()
        {
            Upload();
            int level = ChooseLevel();
            for (int submesh = 0; submesh < materials[level].Length; submesh++)
            {
                var parameters = new RenderParams(materials[level][submesh])
                {
                    worldBounds = bounds,
                    layer = gameObject.layer,
                    shadowCastingMode = ShadowCastingMode.On,
                    receiveShadows = true,
                    motionVectorMode = MotionVectorGenerationMode.Object,
                };
                Graphics.RenderMeshPrimitives(parameters, package.levels[level].mesh, submesh, instances.Length);
            }
        }

        // One call has one mesh, so the crowd's nearest corner decides for all of it.
        int ChooseLevel()
        {
            Camera view = Camera.main;
            float distance = view ? Mathf.Sqrt(bounds.SqrDistance(view.transform.position)) : 0;
            int level = 0;
            while (level + 1 < package.levels.Length && distance >= package.levels[level + 1].distance)
            {
                level++;
            }
            return level;
        }

        void CatchUp()
        {
            if (epoch == VatClock.Epoch)
            {
                return;
            }
            for (int index = 0; index < instances.Length; index++)
            {
                instances[index].state.MoveEpoch(package, VatClock.Epoch - epoch);
            }
            epoch = VatClock.Epoch;
            changed = true;
        }

        void Upload()
        {
            CatchUp();
            if (!changed)
            {
                return;
            }
            buffer.SetData(instances);
            bounds = WorldBounds(instances[0].toWorld);
            foreach (Instance instance in instances)
            {
                bounds.Encapsulate(WorldBounds(instance.toWorld));
            }
            changed = false;
        }

        Bounds WorldBounds(Matrix4x4 toWorld)
        {
            Bounds local = package.levels[0].mesh.bounds;
            float radius = 0;
            for (int axis = 0; axis < 3; axis++)
            {
                radius += toWorld.GetColumn(axis).magnitude * local.extents[axis];
            }
            return new Bounds(toWorld.MultiplyPoint3x4(local.center), Vector3.one * (2 * radius));
        }
    }
}
