using System;
using System.Collections.Generic;
using UnityEngine;

namespace Vatforge
{
    /// <summary>What an instance shows: a clip and the seconds into it, and the same of a clip that is fading out.</summary>
    public struct VatPose
    {
        public int clip;
        public float time;
        public int fadingClip;
        public float fadingTime;
        /// <summary>The fading clip's share of the pose. It is zero outside a cross-fade.</summary>
        public float fadingWeight;
    }

    /// <summary>What one instance plays. Times are game time, in doubles, so nothing drifts.</summary>
    struct VatState
    {
        // Two readings of the game time that are this close belong to one frame.
        const double SameFrame = 1e-5;

        struct Track
        {
            public int clip;
            public double position;
            public double speed;
            /// <summary>The clip's time up to which its events and its root motion have been reported.</summary>
            public double reported;

            public double At(double now) => position + speed * now;
        }

        Track current;
        Track previous;
        double startedAt;
        double steppedAt;
        float fadeSeconds;
        bool toldFinished;

        public int Clip => current.clip;

        public void Play(VatPackage package, int clip, float speed, float from, float fade, double now)
        {
            if (clip < 0 || clip >= package.clips.Length)
            {
                throw new ArgumentOutOfRangeException(nameof(clip), $"{package.name} has {package.clips.Length} clips");
            }
            RequireFinite(speed + from + fade, "The speed, the start and the fade");
            // Only two clips can show at once, so a fade that is interrupted goes on from its stronger side.
            previous = Weight(now) >= 0.5f ? current : previous;
            current = new Track { clip = clip, position = from - speed * now, speed = speed, reported = from };
            (startedAt, fadeSeconds, toldFinished) = (now, Math.Max(fade, 0), false);
        }

        public void SetSpeed(VatPackage package, float speed, double now)
        {
            RequireFinite(speed, "The speed");
            ref VatPackage.Clip clip = ref package.clips[current.clip];
            double time = current.At(now);
            // A finished clip that is turned round starts back at once.
            if (!clip.loop && speed * current.speed <= 0)
            {
                (time, current.reported) = (VatTimeline.Within(clip, time), VatTimeline.Within(clip, current.reported));
            }
            (current.position, current.speed) = (time - speed * now, speed);
            toldFinished &= speed == 0 || HasEnded(clip, time);
        }

        /// <summary>The speed at which the feet keep up with a velocity. A clip that stays in place plays at 1.</summary>
        public float SpeedFor(VatPackage package, float velocity, float scale)
        {
            float own = package.clips[current.clip].speed * scale;
            return own > 1e-3f ? velocity / own : 1;
        }

        public VatPose PoseAt(VatPackage package, double now) => new VatPose
        {
            clip = current.clip,
            time = (float)VatTimeline.Within(package.clips[current.clip], current.At(now)),
            fadingClip = previous.clip,
            fadingTime = (float)VatTimeline.Within(package.clips[previous.clip], previous.At(now)),
            fadingWeight = 1 - Weight(now),
        };

        /// <summary>The shader's two vectors, for a clock that counts from the epoch.</summary>
        public (Vector4 state, Vector4 previous) Pack(VatPackage package, double epoch) =>
            (Pack(package, current, epoch, (float)(startedAt - epoch)), Pack(package, previous, epoch, fadeSeconds));

        /// <summary>Reports the frame that began at `since`: its events, whether the clip ended, and the root's move.</summary>
        public (bool finished, Pose move) Step(
            VatPackage package, double since, double now, List<VatPackage.ClipEvent> events, bool wantsMove)
        {
            ref VatPackage.Clip clip = ref package.clips[current.clip];
            // What happened while nobody was listening is not reported late.
            if (steppedAt < since - SameFrame)
            {
                previous.reported = previous.At(since);
                if (startedAt < since - SameFrame)
                {
                    current.reported = current.At(since);
                    toldFinished = HasEnded(clip, current.reported);
                }
            }
            Pose move = wantsMove ? VatRootMotion.ToPose(MoveSince(package, since, now)) : default;
            VatTimeline.AddEvents(clip, current.reported, current.At(now), events);
            (current.reported, previous.reported, steppedAt) = (current.At(now), previous.At(now), now);
            bool finished = !toldFinished && HasEnded(clip, current.reported);
            toldFinished |= finished;
            return (finished, move);
        }

        Vector3 MoveSince(VatPackage package, double since, double now)
        {
            double middle = (since + now) / 2;
            float weight = middle < startedAt ? 0 : Weight(middle);
            Vector3 move = Move(package, current, now);
            return weight < 1 ? Vector3.Lerp(Move(package, previous, now), move, weight) : move;
        }

        static Vector3 Move(VatPackage package, Track track, double now) =>
            VatRootMotion.Between(package.clips[track.clip], track.reported, track.At(now));

        bool HasEnded(in VatPackage.Clip clip, double time) =>
            !clip.loop && (current.speed > 0 ? time >= clip.duration : current.speed < 0 && time <= 0);

        float Weight(double now) => fadeSeconds > 0 ? Mathf.Clamp01((float)(now - startedAt) / fadeSeconds) : 1;

        static Vector4 Pack(VatPackage package, Track track, double epoch, float last)
        {
            ref VatPackage.Clip clip = ref package.clips[track.clip];
            double time = VatTimeline.Repeats(clip) ? VatTimeline.Within(clip, track.At(epoch)) : track.At(epoch);
            return new Vector4(track.clip, (float)time, (float)track.speed, last);
        }

        static void RequireFinite(float value, string what)
        {
            if (!float.IsFinite(value))
            {
                throw new ArgumentException($"{what} must be finite.");
            }
        }
    }
}
