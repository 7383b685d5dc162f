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
            /// <summary>glTF's x, z and yaw of each key of the extracted root motion, or empty.</summary>
            public float[] track;
            /// <summary>Each key's seconds, or empty when the keys are evenly spaced.</summary>
            public float[] trackTimes;
            public ClipEvent[] events;

            /// <summary>Where extracted root motion has taken the character, some seconds into one pass.</summary>
            public Pose RootAt(float time)
            {
                int last = track.Length / 3 - 1;
                if (last < 1)
                {
                    return Pose.identity;
                }
                float place = PlaceAmongKeys(time, last);
                int first = Mathf.Min((int)place, last - 1);
                Vector3 move = Vector3.Lerp(TrackAt(first), TrackAt(first + 1), place - first);
                // Unity's x is glTF's negated, which also reverses turns.
                return new Pose(new Vector3(-move.x, 0, move.y), Quaternion.Euler(0, -move.z * Mathf.Rad2Deg, 0));
            }

            float PlaceAmongKeys(float time, int last)
            {
                if (trackTimes == null || trackTimes.Length == 0)
                {
                    return Mathf.Clamp01(time / duration) * last;
                }
                int found = Array.BinarySearch(trackTimes, time);
                int next = found < 0 ? ~found : found;
                // A leap is two keys at one time, and the search may have found either.
                while (next <= last && trackTimes[next] <= time)
                {
                    next++;
                }
                if (next == 0 || next > last)
                {
                    return Mathf.Min(next, last);
                }
                return next - 1 + Mathf.InverseLerp(trackTimes[next - 1], trackTimes[next], time);
            }

            Vector3 TrackAt(int key) => new Vector3(track[key * 3], track[key * 3 + 1], track[key * 3 + 2]);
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
