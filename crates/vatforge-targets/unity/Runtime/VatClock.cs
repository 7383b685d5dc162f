using System;
using UnityEngine;

namespace Vatforge
{
    /// <summary>The shaders' clock. It counts from an epoch that moves up, so that 32 bits stay exact.</summary>
    static class VatClock
    {
        const double EpochSeconds = 256;
        static readonly int ClockId = Shader.PropertyToID("vatClock");

        public static event Action EpochMoved;

        /// <summary>The game time at which the clock read zero.</summary>
        public static double Epoch { get; private set; }

        public static float Now => (float)(Time.timeAsDouble - Epoch);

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
            if (Now > EpochSeconds)
            {
                Epoch = Time.timeAsDouble;
                EpochMoved?.Invoke();
            }
            Shader.SetGlobalVector(ClockId, new Vector4(Now, Now - Time.deltaTime));
        }
    }
}
