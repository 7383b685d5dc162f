using System;
using System.Collections.Generic;
using UnityEngine;

namespace Vatforge
{
    /// <summary>
    /// Draws any number of instances without game objects, with one call for each material in each cell.
    /// They start in a grid at this object. Needs shader model 4.5.
    /// </summary>
    public sealed class VatCrowd : MonoBehaviour
    {
        // A float holds this many bits, of the hidden props and of a cell's first instance.
        const int FloatBits = 24;
        // Each instance names its own epoch, so they can move to a new one a few at a time.
        const int EpochMovesPerFrame = 1024;

        public VatPackage package;
        [Min(0)] public int count = 100;
        [Tooltip("Instances are culled, and change their LOD, in cubes with sides of this many metres.")]
        [Min(0.01f)] public float cellSize = 8;
        [Tooltip("Multiplies the bake's LOD and cull distances.")]
        [Min(0.01f)] public float lodScale = 1;
        [Tooltip("LODs go by the distance from this. Empty means the main camera.")]
        public Transform viewer;

        readonly HashSet<int> movers = new HashSet<int>();
        readonly List<VatPackage.ClipEvent> passed = new List<VatPackage.ClipEvent>();
        VatInstance[] instances = Array.Empty<VatInstance>();
        VatState[] states = Array.Empty<VatState>();
        bool[] hidden = Array.Empty<bool>();
        VatPackage playing;
        VatCrowdRenderer drawer;
        VatCells cells;
        float sortedCellSize;
        double epoch;
        int nextToMoveEpoch;

        /// <summary>Raised with the instance for each event that its current clip passes.</summary>
        public event Action<int, VatPackage.ClipEvent> ClipEvent;

        /// <summary>Raised with the instance and the clip when a clip that does not loop reaches its end.</summary>
        public event Action<int, int> Finished;

        /// <summary>Starts a clip some seconds in, and fades out the one before over some seconds.</summary>
        public void Play(int index, int clip, float speed = 1, float from = 0, float fade = 0)
        {
            State(index).Play(package, clip, speed, from, fade, VatClock.Now);
            Pack(index);
        }

        /// <summary>Changes the speed without a jump. Zero holds the pose, and less plays backwards.</summary>
        public void SetSpeed(int index, float speed)
        {
            State(index).SetSpeed(package, speed, VatClock.Now);
            Pack(index);
        }

        /// <summary>Sets the speed at which the feet keep up with so many metres a second.</summary>
        public void MatchVelocity(int index, float velocity) =>
            SetSpeed(index, State(index).SpeedFor(package, velocity, GetMatrix(index).GetColumn(2).magnitude));

        /// <summary>Whether the clips' extracted root motion moves and turns an instance.</summary>
        public void SetRootMotion(int index, bool on)
        {
            Require(index);
            _ = on ? movers.Add(index) : movers.Remove(index);
        }

        /// <summary>Moves an instance, in world space. The matrix may mirror it.</summary>
        public void Place(int index, Matrix4x4 toWorld)
        {
            Require(index);
            Move(index, toWorld);
        }

        /// <summary>Moves the instances from `first` on.</summary>
        public void Place(int first, ReadOnlySpan<Matrix4x4> toWorld)
        {
            if (toWorld.IsEmpty)
            {
                return;
            }
            Require(first);
            Require(first + toWorld.Length - 1);
            for (int offset = 0; offset < toWorld.Length; offset++)
            {
                Move(first + offset, toWorld[offset]);
            }
        }

        public void SetVisible(int index, bool visible)
        {
            Require(index);
            hidden[index] = !visible;
            Sort(index);
        }

        public void SetTint(int index, Color color) => Change(index).tint = color.linear;

        /// <summary>Shows these parts, and hides the others.</summary>
        public void SetParts(int index, params string[] shown) => Change(index).parts = package.MaskOf(shown);

        /// <summary>Puts a prop in every instance's socket, and gives its number. Its materials must use vatforge/Lit.</summary>
        public int AddProp(string socket, Mesh mesh, params Material[] materials)
        {
            Prepare();
            if (drawer.PropCount == FloatBits)
            {
                throw new InvalidOperationException($"A crowd carries at most {FloatBits} props.");
            }
            drawer.AddProp(package.SocketIndex(socket), mesh, materials);
            return drawer.PropCount - 1;
        }

        public void SetPropVisible(int index, int prop, bool visible)
        {
            ref Vector4 flags = ref Change(index).epochAndProps;
            if (prop < 0 || prop >= drawer.PropCount)
            {
                throw new ArgumentOutOfRangeException(nameof(prop), $"This crowd has {drawer.PropCount} props");
            }
            flags.y = visible ? (int)flags.y & ~(1 << prop) : (int)flags.y | 1 << prop;
        }

        public Matrix4x4 GetMatrix(int index)
        {
            Require(index);
            return instances[index].toWorld;
        }

        public VatPose GetPose(int index) => State(index).PoseAt(package, VatClock.Now);

        /// <summary>From the space of an instance's socket to the world's.</summary>
        public Matrix4x4 GetSocketMatrix(int index, string socket) =>
            GetMatrix(index) * VatSockets.Matrix(package, socket, GetPose(index));

        internal void SetMask(int index, Vector4 mask) => Change(index).parts = mask;

        void LateUpdate()
        {
            if (!package)
            {
                return;
            }
            Prepare();
            MoveEpoch();
            Step();
            drawer.Upload(instances, cells);
            Transform eye = viewer ? viewer : Camera.main ? Camera.main.transform : null;
            drawer.Draw(cells, eye ? eye.position : (Vector3?)null, lodScale, gameObject.layer);
        }

        void OnDestroy() => drawer?.Dispose();

        // AddComponent runs Awake before its caller can set anything, so the fields are read on each use instead.
        void Prepare()
        {
            if (!package)
            {
                throw new InvalidOperationException($"Set the package of the VatCrowd on {name} first.");
            }
            bool isNew = drawer == null || playing != package;
            if (!isNew && count == instances.Length && cellSize == sortedCellSize)
            {
                return;
            }
            if (count < 0 || count > 1 << FloatBits || !(cellSize > 0))
            {
                throw new InvalidOperationException($"A crowd has 0 to {1 << FloatBits} instances, and a cell size above 0.");
            }
            int kept = isNew ? 0 : Math.Min(count, instances.Length);
            if (isNew)
            {
                drawer?.Dispose();
                (playing, drawer) = (package, new VatCrowdRenderer(package));
            }
            Array.Resize(ref instances, count);
            Array.Resize(ref states, count);
            Array.Resize(ref hidden, count);
            movers.RemoveWhere(index => index >= kept);
            drawer.Resize(count);
            (cells, sortedCellSize) = (new VatCells(count, package.levels[0].mesh.bounds, cellSize), cellSize);
            for (int index = 0; index < count; index++)
            {
                if (index >= kept)
                {
                    StartInGrid(index);
                }
                Sort(index);
            }
        }

        void StartInGrid(int index)
        {
            Vector3 size = package.levels[0].mesh.bounds.size;
            float spacing = package.castSize > 0 ? package.castSize : Math.Max(size.x, size.z);
            // The grid grows ring by ring, so that a higher count leaves every square where it was.
            int ring = (int)Math.Sqrt(index);
            int step = index - ring * ring;
            Vector3 spot = new Vector3(Math.Min(ring, 2 * ring - step), 0, Math.Min(ring, step)) * spacing;
            Matrix4x4 toWorld = transform.localToWorldMatrix * Matrix4x4.Translate(spot);
            instances[index] = new VatInstance { toWorld = toWorld, tint = Vector4.one, parts = VatPackage.AllParts };
            (states[index], hidden[index]) = (default, false);
            // Steps of the golden ratio keep neighbours out of step.
            states[index].Play(package, 0, 1, (float)(index * 0.618034 % 1) * package.clips[0].duration, 0, VatClock.Now);
            Pack(index);
        }

        void Require(int index)
        {
            Prepare();
            if (index < 0 || index >= instances.Length)
            {
                throw new ArgumentOutOfRangeException(nameof(index), $"There is no instance {index} in a crowd of {count}");
            }
        }

        ref VatState State(int index)
        {
            Require(index);
            return ref states[index];
        }

        ref VatInstance Change(int index)
        {
            Require(index);
            drawer.MarkChanged(index);
            return ref instances[index];
        }

        void Move(int index, in Matrix4x4 toWorld)
        {
            instances[index].toWorld = toWorld;
            drawer.MarkChanged(index);
            Sort(index);
        }

        void Sort(int index)
        {
            if (hidden[index])
            {
                cells.Remove(index);
            }
            else
            {
                cells.Put(index, instances[index].toWorld);
            }
        }

        void Pack(int index)
        {
            ref VatInstance instance = ref instances[index];
            (instance.state, instance.previous) = states[index].Pack(package, VatClock.Epoch);
            instance.epochAndProps.x = (float)VatClock.Epoch;
            drawer.MarkChanged(index);
        }

        void MoveEpoch()
        {
            if (epoch != VatClock.Epoch)
            {
                (epoch, nextToMoveEpoch) = (VatClock.Epoch, 0);
            }
            int end = Math.Min(nextToMoveEpoch + EpochMovesPerFrame, instances.Length);
            for (; nextToMoveEpoch < end; nextToMoveEpoch++)
            {
                Pack(nextToMoveEpoch);
            }
        }

        void Step()
        {
            double since = VatClock.FrameStart, now = VatClock.Now;
            if (ClipEvent == null && Finished == null)
            {
                foreach (int index in movers)
                {
                    Step(index, since, now);
                }
                return;
            }
            // A listener may change the count.
            for (int index = 0; index < instances.Length; index++)
            {
                Step(index, since, now);
            }
        }

        void Step(int index, double since, double now)
        {
            bool moves = movers.Contains(index);
            int clip = states[index].Clip;
            passed.Clear();
            (bool ended, Pose move) = states[index].Step(playing, since, now, passed, moves);
            if (moves)
            {
                Move(index, instances[index].toWorld * Matrix4x4.TRS(move.position, move.rotation, Vector3.one));
            }
            foreach (VatPackage.ClipEvent each in passed)
            {
                ClipEvent?.Invoke(index, each);
            }
            if (ended)
            {
                Finished?.Invoke(index, clip);
            }
        }
    }
}
