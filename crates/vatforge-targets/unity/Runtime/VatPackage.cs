using System;
using UnityEngine;

namespace Vatforge
{
    /// <summary>An imported package: its clips, and its meshes with their materials.</summary>
    public sealed class VatPackage : ScriptableObject
    {
        [Serializable]
        public struct Clip
        {
            public string name;
            public float duration;
            public bool loop;
            /// <summary>Metres a second of extracted root motion, or zero.</summary>
            public float speed;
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
        public string[] sockets;
        public Level[] levels;

        public int ClipIndex(string clipName)
        {
            int index = Array.FindIndex(clips, clip => clip.name == clipName);
            if (index < 0)
            {
                string known = string.Join(", ", Array.ConvertAll(clips, clip => clip.name));
                throw new ArgumentException($"{name} has no clip '{clipName}'. Its clips are: {known}");
            }
            return index;
        }
    }
}
