// Stand-ins for UnityEngine's value types. Each has only what our scripts use, with Unity's own signatures.
using System;
using N = System.Numerics;

namespace UnityEngine
{
    public static class Mathf
    {
        public const float Rad2Deg = 180 / MathF.PI, Deg2Rad = MathF.PI / 180;
        public static float Abs(float value) => Math.Abs(value);
        public static float Sin(float value) => MathF.Sin(value);
        public static float Cos(float value) => MathF.Cos(value);
        public static float Tan(float value) => MathF.Tan(value);
        public static float Sqrt(float value) => MathF.Sqrt(value);
        public static float Min(float a, float b) => Math.Min(a, b);
        public static float Max(params float[] values) => System.Linq.Enumerable.Max(values);
        public static float Clamp01(float value) => Math.Clamp(value, 0, 1);
        public static float InverseLerp(float a, float b, float value) => a == b ? 0 : Clamp01((value - a) / (b - a));
        public static int FloorToInt(float value) => (int)MathF.Floor(value);
        public static int CeilToInt(float value) => (int)MathF.Ceiling(value);
    }

    public struct Vector2
    {
        public float x, y;
        public Vector2(float x, float y) => (this.x, this.y) = (x, y);
        public static float Distance(Vector2 a, Vector2 b) => new Vector3(a.x - b.x, a.y - b.y, 0).magnitude;
    }

    public struct Vector3
    {
        public float x, y, z;
        public Vector3(float x, float y, float z) => (this.x, this.y, this.z) = (x, y, z);
        public static Vector3 zero => default;
        public static Vector3 one => new Vector3(1, 1, 1);
        public float this[int axis] => axis == 0 ? x : axis == 1 ? y : z;
        public float magnitude => Own.Length();
        internal N.Vector3 Own => new N.Vector3(x, y, z);
        internal static Vector3 Of(N.Vector3 v) => new Vector3(v.X, v.Y, v.Z);
        public static Vector3 operator +(Vector3 a, Vector3 b) => Of(a.Own + b.Own);
        public static Vector3 operator -(Vector3 a, Vector3 b) => Of(a.Own - b.Own);
        public static Vector3 operator -(Vector3 a) => Of(-a.Own);
        public static Vector3 operator *(Vector3 a, float b) => Of(a.Own * b);
        public static Vector3 operator /(Vector3 a, float b) => Of(a.Own / b);
        public static Vector3 Scale(Vector3 a, Vector3 b) => Of(a.Own * b.Own);
        public static Vector3 Min(Vector3 a, Vector3 b) => Of(N.Vector3.Min(a.Own, b.Own));
        public static Vector3 Max(Vector3 a, Vector3 b) => Of(N.Vector3.Max(a.Own, b.Own));
        public static Vector3 Lerp(Vector3 a, Vector3 b, float t) => a + (b - a) * Mathf.Clamp01(t);
        public static float Distance(Vector3 a, Vector3 b) => (a - b).magnitude;
        public static float Angle(Vector3 a, Vector3 b) => a.magnitude * b.magnitude < 1e-15f
            ? 0
            : MathF.Acos(Math.Clamp(N.Vector3.Dot(a.Own, b.Own) / (a.magnitude * b.magnitude), -1, 1)) * Mathf.Rad2Deg;
    }

    public struct Vector4
    {
        public float x, y, z, w;
        public Vector4(float x, float y, float z, float w) => (this.x, this.y, this.z, this.w) = (x, y, z, w);
        public static Vector4 zero => default;
        public static Vector4 one => new Vector4(1, 1, 1, 1);
        public float this[int i]
        {
            get => new[] { x, y, z, w }[i];
            set => (x, y, z, w) = (i == 0 ? value : x, i == 1 ? value : y, i == 2 ? value : z, i == 3 ? value : w);
        }
        public float magnitude => MathF.Sqrt(x * x + y * y + z * z + w * w);
        public static Vector4 operator *(Vector4 a, float b) => new Vector4(a.x * b, a.y * b, a.z * b, a.w * b);
        public static implicit operator Vector3(Vector4 v) => new Vector3(v.x, v.y, v.z);
        public static implicit operator Vector4(Vector3 v) => new Vector4(v.x, v.y, v.z, 0);
        public static implicit operator Vector4(Vector2 v) => new Vector4(v.x, v.y, 0, 0);
    }

    public struct Color
    {
        public float r, g, b, a;
        public Color(float r, float g, float b, float a = 1) => (this.r, this.g, this.b, this.a) = (r, g, b, a);
        public static Color white => new Color(1, 1, 1);
        public Color linear => new Color(Linear(r), Linear(g), Linear(b), a);
        static float Linear(float v) => v <= 0.04045f ? v / 12.92f : MathF.Pow((v + 0.055f) / 1.055f, 2.4f);
        public static Color operator *(Color c, float b) => new Color(c.r * b, c.g * b, c.b * b, c.a * b);
        public static implicit operator Vector4(Color c) => new Vector4(c.r, c.g, c.b, c.a);
    }

    public struct Quaternion
    {
        public float x, y, z, w;
        public Quaternion(float x, float y, float z, float w) => (this.x, this.y, this.z, this.w) = (x, y, z, w);
        public static Quaternion identity => new Quaternion(0, 0, 0, 1);
        public Quaternion normalized => Of(N.Quaternion.Normalize(Own));
        internal N.Quaternion Own => new N.Quaternion(x, y, z, w);
        static Quaternion Of(N.Quaternion q) => new Quaternion(q.X, q.Y, q.Z, q.W);
        public static Quaternion Euler(float x, float y, float z) =>
            Of(N.Quaternion.CreateFromYawPitchRoll(y * Mathf.Deg2Rad, x * Mathf.Deg2Rad, z * Mathf.Deg2Rad));
        public static Quaternion Inverse(Quaternion q) => Of(N.Quaternion.Inverse(q.Own));
        public static Quaternion Lerp(Quaternion a, Quaternion b, float t) => Of(N.Quaternion.Lerp(a.Own, b.Own, t));
        public static Quaternion operator *(Quaternion a, Quaternion b) => Of(a.Own * b.Own);
        public static Vector3 operator *(Quaternion q, Vector3 v) => Vector3.Of(N.Vector3.Transform(v.Own, q.Own));
    }

    /// <summary>System.Numerics multiplies row vectors, so its rows are these columns.</summary>
    public struct Matrix4x4
    {
        N.Matrix4x4 m;
        public float determinant => m.GetDeterminant();
        public static Matrix4x4 Translate(Vector3 offset) => TRS(offset, Quaternion.identity, Vector3.one);
        public static Matrix4x4 TRS(Vector3 t, Quaternion r, Vector3 s) => new Matrix4x4
        {
            m = N.Matrix4x4.CreateScale(s.Own) * N.Matrix4x4.CreateFromQuaternion(r.Own) * N.Matrix4x4.CreateTranslation(t.Own),
        };
        public static Matrix4x4 operator *(Matrix4x4 a, Matrix4x4 b) => new Matrix4x4 { m = b.m * a.m };
        public Vector3 GetPosition() => Vector3.Of(m.Translation);
        public Vector3 MultiplyPoint3x4(Vector3 point) => Vector3.Of(N.Vector3.Transform(point.Own, m));
        public Vector3 MultiplyVector(Vector3 vector) => Vector3.Of(N.Vector3.TransformNormal(vector.Own, m));
        public Vector4 GetColumn(int index) => index switch
        {
            0 => new Vector4(m.M11, m.M12, m.M13, m.M14),
            1 => new Vector4(m.M21, m.M22, m.M23, m.M24),
            2 => new Vector4(m.M31, m.M32, m.M33, m.M34),
            _ => new Vector4(m.M41, m.M42, m.M43, m.M44),
        };
    }

    public struct Bounds
    {
        public Bounds(Vector3 center, Vector3 size) => (this.center, extents) = (center, size / 2);
        public Vector3 center { get; set; }
        public Vector3 extents { get; set; }
        public Vector3 size => extents * 2;
        public Vector3 min => center - extents;
        public Vector3 max => center + extents;
        public void SetMinMax(Vector3 min, Vector3 max) => this = new Bounds((min + max) / 2, max - min);
        public void Encapsulate(Bounds other) => SetMinMax(Vector3.Min(min, other.min), Vector3.Max(max, other.max));
        public void Expand(float amount) => extents += Vector3.one * (amount / 2);
        public float SqrDistance(Vector3 point) => (point - Vector3.Max(min, Vector3.Min(max, point))).Own.LengthSquared();
    }

    public struct Pose
    {
        public Vector3 position;
        public Quaternion rotation;
        public Pose(Vector3 position, Quaternion rotation) => (this.position, this.rotation) = (position, rotation);
    }

    public struct Rect
    {
        public Rect(float x, float y, float width, float height) { }
    }
}
