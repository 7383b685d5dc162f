// Stand-ins for UnityEngine's objects and its game loop. Members that start with Test are not Unity's.
using System;
using System.Collections;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;

namespace UnityEngine
{
    public class Object
    {
        bool isDestroyed;
        public string name { get; set; }
        public static implicit operator bool(Object exists) => exists != null && !exists.isDestroyed;
        public static T Instantiate<T>(T original) where T : Object => (T)original.MemberwiseClone();
        public static void DestroyImmediate(Object target) => Destroy(target);
        public static void Destroy(Object target)
        {
            (target as MonoBehaviour)?.TestSend("OnDestroy");
            target.isDestroyed = true;
        }
    }

    public class ScriptableObject : Object
    {
        public static T CreateInstance<T>() where T : ScriptableObject => Activator.CreateInstance<T>();
    }

    public class TextAsset : Object
    {
        public TextAsset(string text) => this.text = text;
        public string text { get; }
    }

    public sealed class GameObject : Object
    {
        internal readonly List<Component> components = new List<Component>();
        public GameObject(string name) => (this.name, transform) = (name, AddComponent<Transform>());
        public Transform transform { get; }
        public int layer { get; set; }
        public T[] GetComponentsInChildren<T>() =>
            components.OfType<T>().Concat(transform.children.SelectMany(child => child.gameObject.GetComponentsInChildren<T>())).ToArray();

        /// <summary>As in Unity, a script is awake and enabled before its caller gets it.</summary>
        public T AddComponent<T>() where T : Component
        {
            T component = Activator.CreateInstance<T>();
            component.gameObject = this;
            components.Add(component);
            if (component is MonoBehaviour script && Application.TestIsPlaying)
            {
                Application.scripts.Add(script);
                script.TestSend("Awake");
                script.TestSend("OnEnable");
            }
            return component;
        }
    }

    public class Component : Object
    {
        public GameObject gameObject { get; internal set; }
        public Transform transform => gameObject.transform;
        public T GetComponent<T>() => gameObject.components.OfType<T>().FirstOrDefault();
        public void GetComponentsInChildren<T>(bool includeInactive, List<T> result)
        {
            result.Clear();
            result.AddRange(gameObject.GetComponentsInChildren<T>());
        }
    }

    /// <summary>It does not inherit its parent's placement.</summary>
    public class Transform : Component
    {
        internal readonly List<Transform> children = new List<Transform>();
        public Vector3 position { get; set; }
        public Quaternion rotation { get; set; } = Quaternion.identity;
        public Vector3 localScale { get; set; } = Vector3.one;
        public Vector3 lossyScale => localScale;
        public Matrix4x4 localToWorldMatrix => Matrix4x4.TRS(position, rotation, localScale);
        public void SetParent(Transform parent, bool worldPositionStays) => parent.children.Add(this);
        public void SetLocalPositionAndRotation(Vector3 place, Quaternion turn) => (position, rotation) = (place, turn);
    }

    public sealed class Camera : Component
    {
        public static Camera main => null;
    }

    public class MonoBehaviour : Component
    {
        internal readonly List<IEnumerator> coroutines = new List<IEnumerator>();
        internal bool hasStarted;
        public bool isActiveAndEnabled => true;
        public void StopAllCoroutines() => coroutines.Clear();
        public void StartCoroutine(IEnumerator routine) => coroutines.AddRange(routine.MoveNext() ? new[] { routine } : new IEnumerator[0]);
        public void TestSend(string message) =>
            GetType().GetMethod(message, BindingFlags.Instance | BindingFlags.NonPublic)?.Invoke(this, null);
    }

    public static class Time
    {
        public static double timeAsDouble { get; internal set; }
        public static float deltaTime { get; internal set; }
    }

    public static class Application
    {
        internal static readonly List<MonoBehaviour> scripts = new List<MonoBehaviour>();
        public static event Action onBeforeRender;
        public static bool TestIsPlaying { get; private set; }

        public static void TestEnterPlayMode(Assembly game)
        {
            TestIsPlaying = true;
            var methods = game.GetTypes().SelectMany(type => type.GetMethods(BindingFlags.Static | BindingFlags.NonPublic));
            methods.Where(method => method.IsDefined(typeof(RuntimeInitializeOnLoadMethodAttribute))).ToList()
                .ForEach(method => method.Invoke(null, null));
        }

        public static void TestFrame(double seconds)
        {
            (Time.timeAsDouble, Time.deltaTime) = (Time.timeAsDouble + seconds, (float)seconds);
            foreach (MonoBehaviour script in scripts.Where(script => script && !script.hasStarted).ToList())
            {
                script.hasStarted = true;
                script.TestSend("Start");
            }
            scripts.ForEach(script => script.coroutines.RemoveAll(routine => !routine.MoveNext()));
            scripts.Where(script => script).ToList().ForEach(script => script.TestSend("LateUpdate"));
            onBeforeRender?.Invoke();
        }
    }

    public static class Debug
    {
        public static void Log(object message) { }
        public static void LogWarning(object message) { }
        public static void LogError(object message) { }
        public static void LogException(Exception exception, Object context) => throw exception;
    }

    public static class JsonUtility
    {
        public static Func<string, Type, object> TestParser;
        public static T FromJson<T>(string json) => (T)TestParser(json, typeof(T));
    }

    public struct LazyLoadReference<T> where T : Object
    {
        public string TestGuid;
        public bool isSet => TestGuid != null;
    }

    public enum RuntimeInitializeLoadType { SubsystemRegistration }
    public sealed class RuntimeInitializeOnLoadMethodAttribute : Attribute { public RuntimeInitializeOnLoadMethodAttribute(RuntimeInitializeLoadType type) { } }
    public sealed class TooltipAttribute : Attribute { public TooltipAttribute(string tooltip) { } }
    public sealed class MinAttribute : Attribute { public MinAttribute(float min) { } }
    public sealed class HideInInspector : Attribute { }
}
