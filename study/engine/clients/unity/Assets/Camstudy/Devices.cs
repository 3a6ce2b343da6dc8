using System;
using System.Collections.Generic;
using System.Linq;
using System.Text.RegularExpressions;
using UnityEngine;
#if ENABLE_INPUT_SYSTEM
using UnityEngine.InputSystem;
using UnityEngine.InputSystem.Controls;
#endif

namespace Camstudy
{
    /// <summary>One frame's raw input, from the Input System if it is on, or else the Input Manager.</summary>
    class Devices
    {
#if ENABLE_INPUT_SYSTEM
        Keyboard keyboard;
        string typed = "";

        IEnumerable<KeyControl> Keys => keyboard?.allKeys.Where(key => key != null) ?? new KeyControl[0];
        public IEnumerable<string> Held => Keys.Where(key => key.isPressed).Select(key => Name(key.keyCode));
        // A key's code is its place. A letter that is pressed goes by the layout instead.
        IEnumerable<string> Pressed => Keys.Where(key => key.wasPressedThisFrame).Select(key =>
            Regex.IsMatch(key.displayName, "^[A-Za-z]$") ? Name(key.displayName) : Name(key.keyCode));
        public Vector2 Counts => Mouse.current?.delta.ReadValue() ?? Vector2.zero;
        public Vector2 Pointer => Mouse.current?.position.ReadValue() ?? Vector2.zero;
        public bool Clicked => Mouse.current?.leftButton.wasPressedThisFrame == true;
        public bool Dragging => Mouse.current?.leftButton.isPressed == true;
        public Vector2? Stick => Gamepad.current?.leftStick.ReadUnprocessedValue();
        public Vector2? LookStick => Gamepad.current?.rightStick.ReadUnprocessedValue();

        static bool Button(int i)
        {
            Gamepad pad = Gamepad.current;
            return pad != null && new[] { pad.buttonSouth, pad.leftShoulder, pad.rightShoulder,
                pad.dpad.up, pad.dpad.down, pad.dpad.left, pad.dpad.right }[i].wasPressedThisFrame;
        }

        void Type(char character) { typed += character; }

        string TakeText()
        {
            if (keyboard != Keyboard.current)
            {
                if (keyboard != null) keyboard.onTextInput -= Type;
                keyboard = Keyboard.current;
                if (keyboard != null) keyboard.onTextInput += Type;
            }
            string text = typed;
            typed = "";
            return text;
        }
#else
        // The codes after Menu are those of mice and joysticks.
        static readonly KeyCode[] Keys = Enum.GetValues(typeof(KeyCode)).Cast<KeyCode>()
            .Where(key => key <= KeyCode.Menu).ToArray();

        public IEnumerable<string> Held => Keys.Where(key => Input.GetKey(key)).Select(key => Name(key));
        IEnumerable<string> Pressed => Keys.Where(key => Input.GetKeyDown(key)).Select(key => Name(key));
        // These are the default axes. The mouse's give a tenth for each count, and keys move the others too.
        public Vector2 Counts => new Vector2(10 * Input.GetAxisRaw("Mouse X"), 10 * Input.GetAxisRaw("Mouse Y"));
        public Vector2? Stick => Input.GetJoystickNames().All(name => name == "") ? (Vector2?)null
            : Held.Any() ? Vector2.zero : new Vector2(Input.GetAxisRaw("Horizontal"), Input.GetAxisRaw("Vertical"));
        public Vector2? LookStick => null;
        public Vector2 Pointer => Input.mousePosition;
        public bool Clicked => Input.GetMouseButtonDown(0);
        public bool Dragging => Input.GetMouseButton(0);

        static bool Button(int i) =>
            i < 3 && Input.GetKeyDown(new[] { KeyCode.JoystickButton0, KeyCode.JoystickButton4, KeyCode.JoystickButton5 }[i]);

        string TakeText() => Input.inputString;
#endif
        static readonly string[] ButtonNames = { "enter", "1", "2", "up", "down", "left", "right" };
        static readonly Json TypedBy = new Json { { " ", "space" }, { "\b", "backspace" }, { "\r", "enter" }, { "\n", "enter" } };

        /// <summary>Returns this frame's `key` messages. Call it once in every frame.</summary>
        public IEnumerable<Json> Presses()
        {
            string text = TakeText();
            List<string> pressed = Pressed.Where(name => name != "").ToList();
            // Unity gives a frame's text apart from its keys, and only the text is in order.
            var typing = new List<Json>();
            bool repeat = pressed.Count == 0;
            foreach (Match character in Regex.Matches(text, @"(?s)\p{Cs}{2}|\P{Cs}"))
            {
                string name = TypedBy.Text(character.Value) ?? character.Value.ToLowerInvariant();
                typing.Add(Press(pressed.Remove(name) || repeat ? name : "", character.Value, repeat));
            }
            return pressed.Select(name => Press(name)).Concat(typing)
                .Concat(ButtonNames.Where((name, i) => Button(i)).Select(name => Press(name, joystick: true)));
        }

        static Json Press(string name, string text = "", bool repeat = false, bool joystick = false) =>
            new Json { { "type", "key" }, { "name", name }, { "text", text }, { "repeat", repeat }, { "joystick", joystick } };

        /// <summary>camstudy's name for a key. That of Shift and the like is empty.</summary>
        static string Name(object code) => Regex.Replace(code.ToString().ToLowerInvariant().Replace("return", "enter"),
            "^(digit|alpha|numpad|keypad)|arrow$|.*(shift|ctrl|control|alt|meta|command|apple|windows|lock).*", "");
    }
}
