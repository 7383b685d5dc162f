using System;
using UnityEngine;

namespace Vatforge
{
    /// <summary>What one instance plays, as the shader reads it.</summary>
    struct VatState
    {
        /// <summary>Clip, position, speed, and the start of the fade.</summary>
        public Vector4 current;
        /// <summary>The same of the clip that fades out, and the length of the fade.</summary>
        public Vector4 previous;

        public void Play(VatPackage package, int clip, float speed, float from, float fade)
        {
            if (clip < 0 || clip >= package.clips.Length)
            {
                throw new ArgumentOutOfRangeException(nameof(clip), $"{package.name} has {package.clips.Length} clips");
            }
            previous = new Vector4(current.x, current.y, current.z, fade);
            current = new Vector4(clip, from - speed * VatClock.Now, speed, VatClock.Now);
        }

        public void MoveEpoch(VatPackage package, double step)
        {
            current.y = PositionAfter(package, current, step);
            previous.y = PositionAfter(package, previous, step);
            current.w -= (float)step;
        }

        static float PositionAfter(VatPackage package, Vector4 state, double step)
        {
            VatPackage.Clip clip = package.clips[(int)state.x];
            double time = state.y + state.z * step;
            bool wraps = clip.loop && clip.duration > 0;
            return (float)(wraps ? time - clip.duration * Math.Floor(time / clip.duration) : time);
        }
    }
}
