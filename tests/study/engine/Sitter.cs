// Runs the Unity component's frames under Mono. Each line of input is one frame's keys and text, as
// JSON. It walks ahead and looks to the right, and prints a line for each new picture that it shows.
using System;
using System.Collections.Concurrent;
using System.Linq;
using System.Reflection;
using System.Threading;
using Camstudy;
using UnityEngine;

static class Sitter
{
    static void Call(object component, string method) =>
        component.GetType().GetMethod(method, BindingFlags.Instance | BindingFlags.NonPublic).Invoke(component, null);

    static void Main(string[] arguments)
    {
        Thread.CurrentThread.CurrentCulture = new System.Globalization.CultureInfo("de-DE");
        bool headset = arguments[1] == "headset";
        var parent = new Transform { position = new Vector3(7, 2, -3), rotation = Quaternion.Euler(0, 70, 0) };
        var eye = new Transform { parent = parent, localPosition = new Vector3(0.3f, 1.2f, 0), localRotation = Quaternion.Euler(10, 25, 0) };
        var study = new CamstudyStudy { port = int.Parse(arguments[0]), secret = "sesame", panel = arguments[1] != "monitor" ? new Renderer() : null,
                                        view = new Camera { transform = eye, stereoEnabled = headset } };
        MonoBehaviour.Sibling = study;
        Call(study, "Awake");
        Call(new CamstudyExample(), "Start");
        var lines = new BlockingCollection<string>();
        new Thread(() =>
        {
            for (string line; (line = Console.ReadLine()) != null;) lines.Add(line);
            lines.CompleteAdding();
        }).Start();
        for (byte[] shown = null; study.enabled && !lines.IsCompleted;)
        {
            Json input = Json.Parse(lines.TryTake(out string line, 2) ? line : "{}");
            Hands.Down = input.Text("keys")?.Split(' ') ?? new string[0];
            if (input.Text("keys") == "F12") study.view.stereoEnabled = true;
            Hands.Text = input.Text("text") ?? "";
            Hands.Held = new[] { "W", "LeftShift" };
            Hands.Counts = new Vector2(Cursor.lockState == CursorLockMode.Locked ? 2 : 0, 0);
#if ENABLE_INPUT_SYSTEM
            foreach (char character in Hands.Text) UnityEngine.InputSystem.Keyboard.current.OnTextInput(character);
#endif
            Call(study, "LateUpdate");
            // A headset sets the camera's pose after every script. This head sinks by 1 mm a frame.
            if (headset && Cursor.lockState == CursorLockMode.Locked) eye.localPosition -= new Vector3(0, 0.001f, 0);
            if (headset) eye.localRotation = Quaternion.Euler(10, 25, 0);
            Call(study, "OnGUI");
            foreach (var routine in MonoBehaviour.Routines) routine.MoveNext();
            MonoBehaviour.Routines.Clear();
            byte[] png = (headset ? study.panel.material.mainTexture : GUI.Drawn)?.Png;
            if (png != shown) Console.WriteLine(Convert.ToBase64String(shown = png));
        }
    }
}
