using System;
using UnityEngine;

namespace Vatforge
{
    /// <summary>Where a socket is, and what a prop needs in order to ride in it.</summary>
    static class VatSockets
    {
        const int FloatsPerFrame = 10;

        struct Placement
        {
            public Vector3 position;
            public Quaternion rotation;
            public Vector3 scale;
        }

        /// <summary>From the socket's space to the character's, blended exactly as the mesh around it.</summary>
        public static Matrix4x4 Matrix(VatPackage package, string socket, VatPose pose)
        {
            int index = package.SocketIndex(socket);
            if (package.socketFrames == null || package.socketFrames.Length == 0)
            {
                throw new InvalidOperationException($"{package.name} does not list its sockets' frames. Bake it again.");
            }
            Placement placement = Sample(package, index, pose.clip, pose.time);
            if (pose.fadingWeight > 0)
            {
                placement = Mix(placement, Sample(package, index, pose.fadingClip, pose.fadingTime), pose.fadingWeight);
            }
            return Matrix4x4.TRS(placement.position, placement.rotation, placement.scale);
        }

        /// <summary>Makes the vertex shader carry a prop's material along with a socket.</summary>
        public static void RideIn(VatPackage package, int socket, Material prop)
        {
            if (!prop.HasProperty("vatProp"))
            {
                throw new ArgumentException($"The prop's material {prop.name} must use the shader vatforge/Lit.");
            }
            Material character = package.levels[0].materials[0];
            prop.EnableKeyword("VAT_SOCKETS");
            prop.SetFloat("vatProp", socket + 1);
            prop.SetTexture("vatClips", character.GetTexture("vatClips"));
            prop.SetTexture("vatSockets", character.GetTexture("vatSockets"));
            prop.SetVector("vatSocketLayout", character.GetVector("vatSocketLayout"));
        }

        /// <summary>How far a prop can stick out of its character's bounds.</summary>
        public static float Reach(Mesh prop) => prop.bounds.center.magnitude + prop.bounds.extents.magnitude;

        // Between frames a socket swings about its anchor. In a cross-fade its origin goes in a straight line.
        static Placement Sample(VatPackage package, int socket, int clip, float time)
        {
            (int from, int to, float share) = VatTimeline.FramesAt(package.clips[clip], time);
            Placement placement = Mix(Stored(package, socket, from), Stored(package, socket, to), share);
            placement.position -= placement.rotation * Vector3.Scale(placement.scale, Point(package.socketAnchors, 3 * socket));
            return placement;
        }

        static Placement Stored(VatPackage package, int socket, int frame)
        {
            float[] all = package.socketFrames;
            int at = all.Length / package.sockets.Length * socket + FloatsPerFrame * frame;
            return new Placement
            {
                position = Point(all, at),
                rotation = new Quaternion(all[at + 3], -all[at + 4], -all[at + 5], all[at + 6]),
                scale = new Vector3(all[at + 7], all[at + 8], all[at + 9]),
            };
        }

        static Vector3 Point(float[] gltf, int at) => new Vector3(-gltf[at], gltf[at + 1], gltf[at + 2]);

        // Quaternion.Lerp takes the short way round, and normalizes.
        static Placement Mix(Placement a, Placement b, float share) => new Placement
        {
            position = Vector3.Lerp(a.position, b.position, share),
            rotation = Quaternion.Lerp(a.rotation, b.rotation, share),
            scale = Vector3.Lerp(a.scale, b.scale, share),
        };
    }
}
