using System;
using System.Collections;
using System.Collections.Generic;
using UnityEngine;

namespace Vatforge
{
    /// <summary>Plays clips on one character. It does nothing in a frame, unless it has listeners or root motion.</summary>
    public sealed class VatPlayer : MonoBehaviour
    {
        static readonly int StateId = Shader.PropertyToID("vatState");
        static readonly int PreviousId = Shader.PropertyToID("vatPrevious");
        static readonly int TintId = Shader.PropertyToID("vatTint");
        static readonly int PartsId = Shader.PropertyToID("vatParts");

        public VatPackage package;
        [Tooltip("The clip to start with. Empty means the first.")]
        public string autoplay = "";
        public float speed = 1;

        readonly List<Renderer> renderers = new List<Renderer>();
        readonly List<Material> propMaterials = new List<Material>();
        readonly List<VatPackage.ClipEvent> passed = new List<VatPackage.ClipEvent>();
        MaterialPropertyBlock block;
        VatPackage playing;
        VatState state;
        Vector4 tint = Vector4.one;
        Vector4 parts = VatPackage.AllParts;
        Action<VatPackage.ClipEvent> clipEvent;
        Action<int> finished;
        bool rootMotion;
        bool isFollowing;

        /// <summary>Raised for each event that the current clip passes.</summary>
        public event Action<VatPackage.ClipEvent> ClipEvent
        {
            add { clipEvent += value; Follow(); }
            remove => clipEvent -= value;
        }

        /// <summary>Raised with the clip's index when a clip that does not loop reaches its end.</summary>
        public event Action<int> Finished
        {
            add { finished += value; Follow(); }
            remove => finished -= value;
        }

        /// <summary>Starts a clip some seconds in, and fades out the one before over some seconds.</summary>
        public void Play(int clip, float speed = 1, float from = 0, float fade = 0)
        {
            State.Play(package, clip, speed, from, fade, VatClock.Now);
            Apply();
        }

        /// <summary>Changes the speed without a jump. Zero holds the pose, and less plays backwards.</summary>
        public void SetSpeed(float speed)
        {
            State.SetSpeed(package, speed, VatClock.Now);
            Apply();
        }

        /// <summary>Sets the speed at which the feet keep up with so many metres a second.</summary>
        public void MatchVelocity(float velocity) =>
            SetSpeed(State.SpeedFor(package, velocity, Mathf.Abs(transform.lossyScale.z)));

        /// <summary>Whether the clips' extracted root motion moves and turns this object.</summary>
        public void SetRootMotion(bool on)
        {
            rootMotion = on;
            Follow();
        }

        public void SetTint(Color color)
        {
            tint = color.linear;
            Apply();
        }

        /// <summary>Shows these parts, and hides the others.</summary>
        public void SetParts(params string[] shown)
        {
            Begin();
            parts = package.MaskOf(shown);
            Apply();
        }

        public VatPose GetPose() => State.PoseAt(package, VatClock.Now);

        /// <summary>From a socket's space to the world's.</summary>
        public Matrix4x4 GetSocketMatrix(string socket) =>
            transform.localToWorldMatrix * VatSockets.Matrix(package, socket, GetPose());

        /// <summary>Puts a prop in a socket. Its materials must use the vatforge shader.</summary>
        public void Attach(string socket, MeshRenderer prop)
        {
            Begin();
            int index = package.SocketIndex(socket);
            foreach (Material material in prop.materials)
            {
                VatSockets.RideIn(package, index, material);
                propMaterials.Add(material);
            }
            prop.transform.SetParent(transform, false);
            prop.transform.SetLocalPositionAndRotation(Vector3.zero, Quaternion.identity);
            prop.transform.localScale = Vector3.one;
            Bounds bounds = package.levels[0].mesh.bounds;
            bounds.Expand(2 * VatSockets.Reach(prop.GetComponent<MeshFilter>().sharedMesh));
            prop.localBounds = bounds;
            Apply();
        }

        ref VatState State
        {
            get
            {
                Begin();
                return ref state;
            }
        }

        // AddComponent runs Awake and OnEnable before its caller can set the package, so playing starts on first use.
        void Begin()
        {
            if (!package)
            {
                throw new InvalidOperationException($"Set the package of the VatPlayer on {name} first.");
            }
            if (playing != package)
            {
                int clip = string.IsNullOrEmpty(autoplay) ? 0 : package.ClipIndex(autoplay);
                (playing, state) = (package, default);
                state.Play(package, clip, speed, 0, 0, VatClock.Now);
            }
        }

        void Start() => Apply();

        void OnEnable()
        {
            VatClock.EpochMoved += Apply;
            Apply();
            Follow();
        }

        void OnDisable()
        {
            VatClock.EpochMoved -= Apply;
            StopAllCoroutines();
            isFollowing = false;
        }

        void OnDestroy() => propMaterials.ForEach(Destroy);

        bool NeedsFrames => rootMotion || clipEvent != null || finished != null;

        void Follow()
        {
            if (NeedsFrames && !isFollowing && isActiveAndEnabled)
            {
                isFollowing = true;
                StartCoroutine(EachFrame());
            }
        }

        // An Update method would cost every player a call in each frame.
        IEnumerator EachFrame()
        {
            while (NeedsFrames)
            {
                yield return null;
                try
                {
                    Step();
                }
                catch (Exception error)
                {
                    // A listener that throws would otherwise end the coroutine for good.
                    Debug.LogException(error, this);
                }
            }
            isFollowing = false;
        }

        void Step()
        {
            if (!package)
            {
                return;
            }
            passed.Clear();
            (bool ended, Pose move) = State.Step(package, VatClock.FrameStart, VatClock.Now, passed, rootMotion);
            int clip = state.Clip;
            if (rootMotion)
            {
                Matrix4x4 toWorld = transform.localToWorldMatrix;
                transform.position += toWorld.MultiplyVector(move.position);
                transform.rotation *= toWorld.determinant < 0 ? Quaternion.Inverse(move.rotation) : move.rotation;
            }
            foreach (VatPackage.ClipEvent each in passed)
            {
                clipEvent?.Invoke(each);
            }
            if (ended)
            {
                finished?.Invoke(clip);
            }
        }

        void Apply()
        {
            if (!package)
            {
                return;
            }
            (Vector4 current, Vector4 previous) = State.Pack(package, VatClock.Epoch);
            block ??= new MaterialPropertyBlock();
            GetComponentsInChildren(true, renderers);
            foreach (Renderer part in renderers)
            {
                part.GetPropertyBlock(block);
                block.SetVector(StateId, current);
                block.SetVector(PreviousId, previous);
                block.SetVector(TintId, tint);
                block.SetVector(PartsId, parts);
                part.SetPropertyBlock(block);
            }
        }
    }
}
