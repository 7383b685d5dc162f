using System;
using System.Collections.Generic;
using UnityEngine;

namespace Vatforge
{
    /// <summary>An imported package: its clips, and its meshes with their materials.</summary>
    public sealed class VatPackage : ScriptableObject
    {
        const int MaskBits = 24;

        internal static readonly Vector4 AllParts = Vector4.one * ((1 << MaskBits) - 1);

        [Serializable]
        public struct Clip
        {
            public string name;
            public float duration;
            public bool loop;
            public int firstFrame;
            public int frameCount;
            public bool interpolate;
            /// <summary>The seconds at which the pose changes at once.</summary>
            public float[] jumps;
            /// <summary>Metres a second of extracted root motion, or zero.</summary>
            public float speed;
            /// <summary>glTF's x, z and yaw of each key of the extracted root motion, or empty.</summary>
            public float[] track;
            /// <summary>Each key's seconds, or empty when the keys are evenly spaced.</summary>
            public float[] trackTimes;
            public ClipEvent[] events;

            /// <summary>Where extracted root motion has taken the character, some seconds into one pass.</summary>
            public Pose RootAt(float time) => VatRootMotion.ToPose(VatRootMotion.At(this, time));
        }

        [Serializable]
        public struct ClipEvent
        {
            public string name;
            public float time;
        }

        [Serializable]
        public struct Level
        {
            public Mesh mesh;
            public Material[] materials;
            /// <summary>Metres from which this level of detail is used.</summary>
            public float distance;
        }

        public Clip[] clips;
        public string[] parts;
        public string[] sockets;
        public Level[] levels;
        /// <summary>It casts the full mesh's shadow. Its mesh is null if the bake made none.</summary>
        public Level shadow;
        /// <summary>The size in metres of the whole cast that it is one of, or zero.</summary>
        public float castSize;
        /// <summary>Metres beyond which nothing is drawn, or zero.</summary>
        public float cullDistance;
        [HideInInspector] public float[] socketAnchors;
        [HideInInspector] public float[] socketFrames;

        public int ClipIndex(string clipName)
        {
            int index = Array.FindIndex(clips, clip => clip.name == clipName);
            return index >= 0 ? index : throw Unknown("clip", clipName, Array.ConvertAll(clips, clip => clip.name));
        }

        internal int SocketIndex(string socket) => IndexIn(sockets, "socket", socket);

        /// <summary>The shader's mask that shows these parts and no others.</summary>
        internal Vector4 MaskOf(IEnumerable<string> shown)
        {
            Vector4 mask = Vector4.zero;
            foreach (string part in shown)
            {
                int index = IndexIn(parts, "part", part);
                mask[index / MaskBits] = (int)mask[index / MaskBits] | 1 << index % MaskBits;
            }
            return mask;
        }

        int IndexIn(string[] names, string kind, string wanted)
        {
            names ??= Array.Empty<string>();
            int index = Array.IndexOf(names, wanted);
            return index >= 0 ? index : throw Unknown(kind, wanted, names);
        }

        ArgumentException Unknown(string kind, string wanted, string[] known)
        {
            string remedy = known.Length > 0 ? $"Its {kind}s are: {string.Join(", ", known)}" : $"Bake it with --{kind}.";
            return new ArgumentException($"{name} has no {kind} '{wanted}'. {remedy}");
        }
    }
}
