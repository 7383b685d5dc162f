using System;
using System.Collections.Generic;
using UnityEngine;

namespace Vatforge
{
    /// <summary>Plays clips on one character. It has no Update: it writes only when something changes.</summary>
    public sealed class VatPlayer : MonoBehaviour
    {
        static readonly int StateId = Shader.PropertyToID("vatState");
        static readonly int PreviousId = Shader.PropertyToID("vatPrevious");

        public VatPackage package;
        [Tooltip("The clip to start with. Empty means the first.")]
        public string autoplay = "";
        public float speed = 1;

        readonly List<Renderer> renderers = new List<Renderer>();
        readonly List<Material> propMaterials = new List<Material>();
        MaterialPropertyBlock block;
        VatState state;
        double epoch;

        /// <summary>Starts a clip some seconds in, and fades out the one before over some seconds.</summary>
        public void Play(int clip, float speed = 1, float from = 0, float fade = 0)
        {
            CatchUp();
            state.Play(package, clip, speed, from, fade);
            Apply();
        }

        /// <summary>Puts a prop in a socket. Its materials must use the vatforge shader.</summary>
        public void Attach(string socket, MeshRenderer prop)
        {
            int index = Array.IndexOf(package.sockets, socket);
            if (index < 0)
            {
                throw new ArgumentException($"{package.name} has no socket '{socket}'. Bake it with --socket.");
            }
            prop.transform.SetParent(transform, false);
            prop.transform.SetLocalPositionAndRotation(Vector3.zero, Quaternion.identity);
            prop.transform.localScale = Vector3.one;
            foreach (Material material in prop.materials)
            {
                RideIn(index, material, package.levels[0].materials[0]);
                propMaterials.Add(material);
            }
            Bounds own = prop.GetComponent<MeshFilter>().sharedMesh.bounds;
            Bounds bounds = package.levels[0].mesh.bounds;
            bounds.Expand(2 * (own.center.magnitude + own.extents.magnitude));
            prop.localBounds = bounds;
            Apply();
        }

        static void RideIn(int socket, Material prop, Material character)
        {
            prop.EnableKeyword("VAT_SOCKETS");
            prop.SetFloat("vatProp", socket + 1);
            prop.SetTexture("vatClips", character.GetTexture("vatClips"));
            prop.SetTexture("vatSockets", character.GetTexture("vatSockets"));
            prop.SetVector("vatSocketLayout", character.GetVector("vatSocketLayout"));
        }

        void Awake()
        {
            if (state.current == Vector4.zero)
            {
                Play(string.IsNullOrEmpty(autoplay) ? 0 : package.ClipIndex(autoplay), speed);
            }
        }

        void OnEnable()
        {
            VatClock.EpochMoved += Apply;
            Apply();
        }

        void OnDisable() => VatClock.EpochMoved -= Apply;

        void OnDestroy() => propMaterials.ForEach(Destroy);

        void CatchUp()
        {
            state.MoveEpoch(package, VatClock.Epoch - epoch);
            epoch = VatClock.Epoch;
        }

        void Apply()
        {
            CatchUp();
            block ??= new MaterialPropertyBlock();
            GetComponentsInChildren(true, renderers);
            foreach (Renderer part in renderers)
            {
                part.GetPropertyBlock(block);
                block.SetVector(StateId, state.current);
                block.SetVector(PreviousId, state.previous);
                part.SetPropertyBlock(block);
            }
        }
    }
}
