// Stand-ins for what the component uses of Unity, with Unity's signatures. Each input API exists
// only under its own define, so that a use of the wrong one does not compile.
using System;
using System.Collections;
using System.Collections.Generic;
using System.Linq;
using N = System.Numerics;

/// <summary>What the participant is doing. Keys have the Input System's names.</summary>
static class Hands
{
    public static string[] Down = { }, Held = { };
    public static string Text = "";
    public static UnityEngine.Vector2 Counts;
}

namespace UnityEngine
{
    public struct Vector2
    {
        public float x, y;
        public Vector2(float x, float y) { this.x = x; this.y = y; }
        public static Vector2 zero => new Vector2();
        public static implicit operator Vector2(Vector3 v) => new Vector2(v.x, v.y);
        public static bool operator ==(Vector2 a, Vector2 b) => a.Equals(b);
        public static bool operator !=(Vector2 a, Vector2 b) => !a.Equals(b);
    }
    public struct Vector3
    {
        internal N.Vector3 v;
        public Vector3(float x, float y, float z) { v = new N.Vector3(x, y, z); }
        public float x => v.X; public float y => v.Y; public float z => v.Z;
        public static Vector3 operator +(Vector3 a, Vector3 b) => new Vector3 { v = a.v + b.v };
        public static Vector3 operator -(Vector3 a, Vector3 b) => a + -b;
        public static Vector3 operator -(Vector3 a) => new Vector3 { v = -a.v };
    }
    public struct Quaternion
    {
        const float Degree = (float)Math.PI / 180;
        N.Quaternion q;
        public Quaternion(float x, float y, float z, float w) { q = new N.Quaternion(x, y, z, w); }
        public float x => q.X; public float y => q.Y; public float z => q.Z; public float w => q.W;
        public static Quaternion Euler(float x, float y, float z) =>
            new Quaternion { q = N.Quaternion.CreateFromYawPitchRoll(y * Degree, x * Degree, z * Degree) };
        public static Quaternion Inverse(Quaternion a) => new Quaternion { q = N.Quaternion.Inverse(a.q) };
        public static Quaternion operator *(Quaternion a, Quaternion b) => new Quaternion { q = a.q * b.q };
        public static Vector3 operator *(Quaternion a, Vector3 b) => new Vector3 { v = N.Vector3.Transform(b.v, a.q) };
    }
    public struct Pose
    {
        public Vector3 position;
        public Quaternion rotation;
        public Pose(Vector3 position, Quaternion rotation) { this.position = position; this.rotation = rotation; }
        public Vector3 up => rotation * new Vector3(0, 1, 0);
    }
    public class Transform
    {
        public Transform parent;
        public Vector3 localPosition;
        public Quaternion localRotation;
        // Only an object without a parent is ever placed in the world.
        public Vector3 position { get => parent?.position + parent?.TransformVector(localPosition) ?? localPosition; set => localPosition = value; }
        public Quaternion rotation { get => parent?.rotation * localRotation ?? localRotation; set => localRotation = value; }
        public Vector3 localEulerAngles
        {
            get { Vector3 ahead = localRotation * new Vector3(0, 0, 1); return new Vector3(0, (float)(Math.Atan2(ahead.x, ahead.z) * 180 / Math.PI), 0); }
        }
        public Vector3 TransformVector(Vector3 vector) => rotation * vector;
        public void SetPositionAndRotation(Vector3 p, Quaternion r) { position = p; rotation = r; }
    }
    public class MonoBehaviour
    {
        public static readonly List<IEnumerator> Routines = new List<IEnumerator>();
        public static MonoBehaviour Sibling;
        public bool enabled = true;
        public void StartCoroutine(IEnumerator routine) { if (routine.MoveNext()) Routines.Add(routine); }
        public T GetComponent<T>() where T : MonoBehaviour => (T)Sibling;
    }
    public class Camera { public Transform transform; public float fieldOfView = 60; public bool stereoEnabled; }
    public class Renderer { public Material material = new Material(); }
    public class Material { public Texture2D mainTexture; }
    public enum TextureFormat { RGBA32 }
    public enum TextureWrapMode { Clamp }
    public class Texture2D
    {
        public TextureWrapMode wrapMode;
        public byte[] Png;
        public Texture2D(int width, int height, TextureFormat format, bool mipChain) { }
        public bool LoadImage(byte[] data) { Png = data; return true; }
    }
    public struct Rect { public Rect(float x, float y, float width, float height) { } }
    public static class GUI
    {
        public static Texture2D Drawn;
        public static void DrawTexture(Rect position, Texture2D image) { Drawn = image; }
        public static void Label(Rect position, string text) { }
    }
    public struct RaycastHit { public Vector3 point, normal; }
    public enum QueryTriggerInteraction { Ignore }
    public static class Physics
    {
        public const int DefaultRaycastLayers = ~4;
        /// <summary>The world is level ground, 2.5 m up.</summary>
        public static bool Raycast(Vector3 origin, Vector3 direction, out RaycastHit hit, float maxDistance, int layerMask, QueryTriggerInteraction triggers)
        {
            hit = new RaycastHit { point = new Vector3(origin.x, 2.5f, origin.z), normal = new Vector3(0, 1, 0) };
            return direction.y < 0;
        }
    }
    public class WaitForEndOfFrame { }
    public class TooltipAttribute : Attribute { public TooltipAttribute(string tooltip) { } }
    public class RequireComponent : Attribute { public RequireComponent(Type type) { } }
    public enum CursorLockMode { None, Locked }
    public static class Cursor { public static CursorLockMode lockState; }
    public static class Application { public static bool runInBackground; public static string unityVersion => "stand-in"; }
    public static class Screen { public static int width => 480; public static int height => 300; }
    public static class RenderSettings { public static bool fog; public static float fogDensity; }
    public static class Debug { public static void LogError(object message) { Console.WriteLine(message); } }
    public static class Mathf { public static float Clamp(float value, float min, float max) => Math.Min(Math.Max(value, min), max); }
    public static class Time
    {
        static readonly System.Diagnostics.Stopwatch Watch = System.Diagnostics.Stopwatch.StartNew();
        public static double realtimeSinceStartupAsDouble => Watch.Elapsed.TotalSeconds;
        public static float unscaledDeltaTime => 0.02f;
    }
#if ENABLE_LEGACY_INPUT_MANAGER
    public enum KeyCode { Tab = 9, Return = 13, Alpha1 = 49, Alpha2, W = 119, Keypad4 = 260, LeftShift = 304, Menu = 319, JoystickButton0 = 330, JoystickButton4 = 334, JoystickButton5 }
    public static class Input
    {
        static string Name(KeyCode key) => key.ToString().Replace("Return", "Enter").Replace("Alpha", "Digit").Replace("Keypad", "Numpad");
        public static bool GetKey(KeyCode key) => Hands.Held.Contains(Name(key));
        public static bool GetKeyDown(KeyCode key) => Hands.Down.Contains(Name(key));
        public static float GetAxisRaw(string axis) => axis == "Mouse X" ? Hands.Counts.x / 10 : axis == "Mouse Y" ? Hands.Counts.y / 10 : 0;
        public static string[] GetJoystickNames() => new string[0];
        public static Vector3 mousePosition => new Vector3();
        public static bool GetMouseButton(int button) => false;
        public static bool GetMouseButtonDown(int button) => false;
        public static string inputString => Hands.Text;
    }
#endif
}

#if ENABLE_INPUT_SYSTEM
namespace UnityEngine.InputSystem.Controls
{
    public class ButtonControl
    {
        public string displayName = "";
        public bool isPressed => Hands.Held.Contains(displayName);
        public bool wasPressedThisFrame => Hands.Down.Contains(displayName);
    }
    public class KeyControl : ButtonControl { public Key keyCode; }
    public class DpadControl { public ButtonControl up, down, left, right; }
    public class Vector2Control
    {
        public Func<Vector2> ReadValue = () => Vector2.zero;
        public Vector2 ReadUnprocessedValue() => ReadValue();
    }
}

namespace UnityEngine.InputSystem
{
    using Controls;

    public enum Key { Enter, Tab, W, Digit1, Digit2, Numpad4, LeftShift }
    public class Keyboard
    {
        public static Keyboard current = new Keyboard();
        public IReadOnlyList<KeyControl> allKeys = Enum.GetValues(typeof(Key)).Cast<Key>()
            .Select(key => new KeyControl { keyCode = key, displayName = key.ToString() }).ToList();
        public event Action<char> onTextInput;
        public void OnTextInput(char character) { onTextInput?.Invoke(character); }
    }
    public class Mouse
    {
        public static Mouse current = new Mouse();
        public Vector2Control delta = new Vector2Control { ReadValue = () => Hands.Counts }, position = new Vector2Control();
        public ButtonControl leftButton = new ButtonControl();
    }
    public class Gamepad
    {
        public static Gamepad current;
        public ButtonControl buttonSouth, leftShoulder, rightShoulder;
        public DpadControl dpad;
        public Vector2Control leftStick, rightStick;
    }
}
#endif
