using System;
using UnityEngine;

namespace Vatforge
{
    /// <summary>The shaders' clock. It counts from an epoch that moves up, so that 32 bits stay exact.</summary>
    static class VatClock
    {
        // An epoch is a multiple of this, and so a float holds it exactly.
        const double EpochSeconds = 256;
        static readonly int ClockId = Shader.PropertyToID("vatClock");

        public static event Action EpochMoved;

        /// <summary>The game time at which the clock read zero.</summary>
        public static double Epoch { get; private set; }

        public static double Now => Time.timeAsDouble;

        public static double FrameStart => Now - Time.deltaTime;

        [RuntimeInitializeOnLoadMethod(RuntimeInitializeLoadType.SubsystemRegistration)]
        static void Start()
        {
            Epoch = 0;
            // Statics outlive play mode when domain reloading is off.
            Application.onBeforeRender -= Tick;
            Application.onBeforeRender += Tick;
        }

        static void Tick()
        {
            if (Now - Epoch >= EpochSeconds)
            {
                Epoch = Math.Floor(Now / EpochSeconds) * EpochSeconds;
                EpochMoved?.Invoke();
            }
            Shader.SetGlobalVector(ClockId, new Vector4((float)(Now - Epoch), (float)(FrameStart - Epoch), (float)Epoch, 0));
        }
    }
}
