using System;
using UnityEngine;

namespace Vatforge
{
    /// <summary>The travel that was taken out of a clip. A move is glTF's (x, z, yaw), in metres and radians.</summary>
    static class VatRootMotion
    {
        /// <summary>Unity's x is glTF's negated, which also reverses turns.</summary>
        public static Pose ToPose(Vector3 move) =>
            new Pose(new Vector3(-move.x, 0, move.y), Quaternion.Euler(0, -move.z * Mathf.Rad2Deg, 0));

        public static Vector3 At(in VatPackage.Clip clip, float time)
        {
            int last = clip.track.Length / 3 - 1;
            if (last < 1)
            {
                return Vector3.zero;
            }
            float place = PlaceAmongKeys(clip, time, last);
            int first = Math.Min((int)place, last - 1);
            return Vector3.Lerp(Key(clip.track, first), Key(clip.track, first + 1), place - first);
        }

        /// <summary>The move between two unwrapped times, seen from where the character stands at the first.</summary>
        public static Vector3 Between(in VatPackage.Clip clip, double from, double to)
        {
            double start = VatTimeline.Within(clip, from), end = VatTimeline.Within(clip, to);
            long passes = VatTimeline.Repeats(clip) ? (long)Math.Round((to - end - (from - start)) / clip.duration) : 0;
            Vector3 move = Reverse(At(clip, (float)start)), pass = At(clip, clip.duration);
            pass = passes < 0 ? Reverse(pass) : pass;
            for (long left = Math.Abs(passes); left > 0; left /= 2, pass = Then(pass, pass))
            {
                move = left % 2 == 1 ? Then(move, pass) : move;
            }
            return Then(move, At(clip, (float)end));
        }

        static Vector3 Then(Vector3 a, Vector3 b)
        {
            float cos = Mathf.Cos(a.z), sin = Mathf.Sin(a.z);
            return a + new Vector3(cos * b.x + sin * b.y, cos * b.y - sin * b.x, b.z);
        }

        static Vector3 Reverse(Vector3 move) => Then(new Vector3(0, 0, -move.z), new Vector3(-move.x, -move.y, 0));

        static Vector3 Key(float[] track, int key) => new Vector3(track[key * 3], track[key * 3 + 1], track[key * 3 + 2]);

        static float PlaceAmongKeys(in VatPackage.Clip clip, float time, int last)
        {
            float[] times = clip.trackTimes;
            if (times == null || times.Length == 0)
            {
                return Mathf.Clamp01(time / clip.duration) * last;
            }
            int found = Array.BinarySearch(times, time);
            int next = found < 0 ? ~found : found;
            // A leap is two keys at one time, and the search may have found either.
            while (next <= last && times[next] <= time)
            {
                next++;
            }
            if (next == 0 || next > last)
            {
                return Math.Min(next, last);
            }
            return next - 1 + Mathf.InverseLerp(times[next - 1], times[next], time);
        }
    }
}
