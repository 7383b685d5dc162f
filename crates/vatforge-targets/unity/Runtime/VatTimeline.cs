using System;
using System.Collections.Generic;

namespace Vatforge
{
    /// <summary>From a time to a clip's frames and events, as the shader counts them.</summary>
    static class VatTimeline
    {
        // A time that is this many frames short of a frame or a jump counts as on it.
        const double Margin = 0.001;
        // A long hitch should not end in thousands of footsteps.
        const int MaxEventPasses = 16;

        public static bool Repeats(in VatPackage.Clip clip) => clip.loop && clip.duration > 0;

        /// <summary>Wraps or clamps a time. The clip's very end stays its end.</summary>
        public static double Within(in VatPackage.Clip clip, double time)
        {
            bool wraps = Repeats(clip) && (time < 0 || time > clip.duration);
            return wraps ? time - clip.duration * Math.Floor(time / clip.duration) : Math.Clamp(time, 0, clip.duration);
        }

        /// <summary>The nearest stored frames around a time within the clip that have no jump between them.</summary>
        public static (int from, int to, float share) FramesAt(in VatPackage.Clip clip, double time)
        {
            int last = clip.frameCount - 1;
            double framesPerSecond = clip.duration > 0 ? last / (double)clip.duration : 0;
            double place = time * framesPerSecond;
            int whole = Math.Min((int)(place + Margin), last), next = Math.Min(whole + 1, last);
            (int frame, double place) from = (whole, whole), to = (next, next);
            for (int jump = 0; jump < clip.jumps.Length; jump++)
            {
                double at = clip.jumps[jump] * framesPerSecond;
                if (at > place + Margin)
                {
                    to = at <= whole + 1 + Margin ? (clip.frameCount + 2 * jump, at) : to;
                    break;
                }
                from = at >= whole - Margin ? (clip.frameCount + 2 * jump + 1, at) : from;
            }
            double span = to.place - from.place;
            double share = clip.interpolate && span > 0 ? Math.Clamp((place - from.place) / span, 0, 1) : 0;
            return (clip.firstFrame + from.frame, clip.firstFrame + to.frame, (float)share);
        }

        /// <summary>
        /// Adds the events between two unwrapped times, in the order in which they are passed. The start counts and the
        /// end does not, so that steps which follow each other report each event once.
        /// </summary>
        public static void AddEvents(in VatPackage.Clip clip, double from, double to, List<VatPackage.ClipEvent> passed)
        {
            int count = clip.events.Length, direction = Math.Sign(to - from);
            if (count == 0 || direction == 0)
            {
                return;
            }
            double pass = 0, lastPass = 0;
            if (Repeats(clip))
            {
                from = to - direction * Math.Min(Math.Abs(to - from), MaxEventPasses * (double)clip.duration);
                // An event at the very end of one pass has the time of the next one's start.
                pass = Math.Floor(from / clip.duration) - direction;
                lastPass = Math.Floor(to / clip.duration) + direction;
            }
            for (int step = 0; step <= Math.Abs(lastPass - pass); step++)
            {
                for (int index = 0; index < count; index++)
                {
                    VatPackage.ClipEvent each = clip.events[direction > 0 ? index : count - 1 - index];
                    double time = each.time + (pass + direction * step) * clip.duration;
                    if (direction * (time - from) >= 0 && direction * (to - time) > 0)
                    {
                        passed.Add(each);
                    }
                }
            }
        }
    }
}
