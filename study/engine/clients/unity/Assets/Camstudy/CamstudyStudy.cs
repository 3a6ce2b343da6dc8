using System;
using System.Collections.Generic;
using System.Globalization;
using System.IO;
using System.Net.Sockets;
using System.Text.RegularExpressions;
using Camstudy;
using UnityEngine;

/// <summary>Runs a camstudy protocol in your scene. Poses are relative to the camera's parent, so
/// put that on the ground where a trial starts, facing along its +Z. Needs Unity 2020.2.</summary>
public class CamstudyStudy : MonoBehaviour
{
    public string host = "127.0.0.1";
    public int port = 5151;
    public Camera view;
    [Tooltip("What a look-at camera of the protocol aims at.")] public Transform target;
    [Tooltip("Turn this off to draw pages and questions yourself, as in a headset.")]
    public bool drawScreens = true;
    [Tooltip("Turn this on if your own screens draw questions of the kind `several`.")]
    public bool showsSeveral;

    /// <summary>A page, a question or the end. Reply through Link.</summary>
    public event Action<Json> Prompted;
    /// <summary>Set the scene up from the protocol's settings and the trial's seed.</summary>
    public event Action<Json, int> TrialLoading;
    /// <summary>Put each of the protocol's measures into this object.</summary>
    public event Action<Json> TrialEnding;

    public Client Link { get; private set; }
    /// <summary>Seconds since the page or the presentation's first frame.</summary>
    public double Clock { get { return Time.realtimeSinceStartupAsDouble - zeroS; } }

    const string Waiting = "Waiting for camstudy";
    static readonly string[] Keys = "return space 0 1 2 3 4 5 6 7 8 9 a b c d e f g h i j k l m n o p q r s t u v w x y z".Split(' ');
    readonly List<string> events = new List<string>();
    readonly List<int> picks = new List<int>();
    readonly List<Json> presses = new List<Json>();
    Json prompt, measures;
    string notice = Waiting, ending, entry;
    double zeroS, retryS, throttle;
    double? firstS, durationS;
    int changes;
    Vector2 scroll;
    Vector3 home;
    Quaternion homeRotation;
    float homeFov;

    /// <summary>Marks an event in the next frame. `detect` times from the first.</summary>
    public void Mark(string name) { events.Add(name); }

    /// <summary>Ends the presentation after the next frame: by "goal", or else by "stimulus".</summary>
    public void Finish(string endedBy = "stimulus") { ending = endedBy; }

    /// <summary>Voids the trial. The reason is in small letters, such as "headset_off".</summary>
    public void Void(string reason)
    {
        if (prompt?.Get("trial") == null) return;
        Link.Void(reason);
        prompt = null;
    }

    void Awake()
    {
        enabled = view != null && view.transform.parent != null;
        if (!enabled) { Debug.LogError("camstudy: set `view` to a camera that has a parent."); return; }
        // Otherwise Unity stops while the experimenter's console has the focus.
        Application.runInBackground = true;
        home = view.transform.localPosition;
        homeRotation = view.transform.localRotation;
        homeFov = view.fieldOfView;
    }

    void LateUpdate()
    {
        try
        {
            if (Link == null && Time.realtimeSinceStartupAsDouble < retryS) return;
            Link = Link ?? new Client(host, port, "Unity " + Application.unityVersion, "unity",
                drawScreens || showsSeveral ? new[] { "several" } : new string[0]);
            Json next = Link.Poll();
            if (next != null) Open(next);
            if (prompt == null) return;
            string stopKey = Link.Welcome.Text("stop_key");
            bool plays = prompt.Text("type") == "play", movesCaret = stopKey == "end" && prompt.List("options") == null
                && prompt.Text("type") == "question" && prompt.Text("kind") != "likert";
            if (Input.GetKeyDown(stopKey) && !movesCaret) { Link.Stop("stop_key"); prompt = null; }
            else if (plays && Input.GetKeyDown("escape")) Void("escape");
            else if (plays && Clock >= 0) Play();
        }
        catch (RefusedException refusal)
        {
            Debug.LogError(notice = "camstudy: " + refusal.Message);
            if (Link == null) retryS = double.MaxValue;
            else prompt = Link.Prompt.Text("type") == "play" ? null : Link.Prompt;
        }
        catch (Exception error) when (error is IOException || error is SocketException)
        {
            if (Link != null && Link.Prompt?.Text("type") != "end" && notice == "") notice = Waiting;
            OnDestroy();
            Cursor.lockState = CursorLockMode.None;
            prompt = null;
            retryS = Time.realtimeSinceStartupAsDouble + 2;
        }
    }

    void OnDestroy() { Link?.Dispose(); Link = null; }

    void Open(Json next)
    {
        string type = next.Text("type");
        prompt = type == "end" ? null : next;
        notice = type == "end" ? next.Text("text") : "";
        picks.Clear(); events.Clear(); presses.Clear();
        entry = ""; ending = null; firstS = durationS = null; throttle = changes = 0;
        scroll = Vector2.zero;
        if (type == "play")
        {
            view.transform.localPosition = home;
            view.transform.localRotation = homeRotation;
            view.fieldOfView = (float)(next.Object("view").Number("fov_deg") ?? homeFov);
            TrialLoading?.Invoke(next.Object("settings"), (int)next.Number("seed"));
        }
        else Prompted?.Invoke(next);
        bool looks = type == "play" && next.List("uses").Contains("look");
        Cursor.lockState = looks ? CursorLockMode.Locked : CursorLockMode.None;
        zeroS = Time.realtimeSinceStartupAsDouble + (next.Number("fixation_s") ?? 0);
    }

    void Play()
    {
        if (firstS == null) { firstS = 0; zeroS = Time.realtimeSinceStartupAsDouble; }
        Json until = prompt.Object("until");
        foreach (string key in Array.FindAll(Keys, key => Input.GetKeyDown(key)))
        {
            string name = key == "return" ? "enter" : key;
            presses.Add(new Json { { "t_s", Clock }, { "name", name } });
            if (name == until.Text("key")) Finish("key");
        }
        if (durationS == null && ShowFrame(until))
        {
            durationS = Clock;
            measures = new Json();
            TrialEnding?.Invoke(measures);
        }
        if (Clock >= durationS + (prompt.Object("listen")?.Number("after_s") ?? 0))
        {
            Link.Played(durationS.Value, measures, ending, presses);
            prompt = null;
        }
    }

    /// <summary>Moves the camera if camstudy drives it, reports the frame, and says if it is the last.</summary>
    bool ShowFrame(Json until)
    {
        Transform eye = view.transform, origin = eye.parent;
        bool over = false;
        if (prompt.Flag("camera"))
        {
            bool hits = Physics.Raycast(eye.position, -origin.up, out RaycastHit hit, 50,
                Physics.DefaultRaycastLayers, QueryTriggerInteraction.Ignore);
            Json pose = Link.Step(Math.Min(Time.unscaledDeltaTime, 10), Controls(),
                hits ? origin.InverseTransformPoint(hit.point).y : 0,
                hits ? Listed(origin.InverseTransformDirection(hit.normal)) : null,
                target ? Listed(origin.InverseTransformPoint(target.position)) : null);
            List<float> p = pose.List("position").ConvertAll(n => (float)(double)n);
            List<float> r = pose.List("rotation").ConvertAll(n => (float)(double)n);
            eye.localPosition = new Vector3(p[0], p[1], p[2]);
            eye.localRotation = new Quaternion(r[0], r[1], r[2], r[3]);
            view.fieldOfView = (float)pose.Number("fov_deg");
            over = pose.Flag("finished");
        }
        else if (Clock >= until.Number("time_s")) Finish("time");
        else if (new Vector2(eye.localPosition.x, eye.localPosition.z).magnitude >= until.Number("distance_m")) Finish("distance");
        Quaternion q = eye.localRotation;
        Link.Frame(Clock, Listed(eye.localPosition), new[] { q.x, q.y, q.z, q.w }, events);
        events.Clear();
        return over || ending != null;
    }

    Json Controls()
    {
        double ahead = Input.GetAxisRaw("Vertical"), left = -Input.GetAxisRaw("Horizontal");
        // Unity's default Input Manager gives a tenth of a unit for each count of the mouse.
        Json mouse = Link.Welcome.Object("input").Object("mouse");
        double perUnit = 10 * mouse.Number("deg_per_count").Value;
        bool steers = prompt.List("uses").Contains("steer");
        throttle = Math.Max(0, Math.Min(1, throttle + 0.6 * ahead * Time.unscaledDeltaTime));
        return new Json {
            { "forward", prompt.List("uses").Contains("throttle") ? throttle : ahead },
            { "turn", steers ? left : 0 }, { "strafe", steers ? 0 : left },
            { "action", Input.GetKeyDown("return") || Input.GetMouseButtonDown(0) },
            { "look_left_deg", -perUnit * Input.GetAxisRaw("Mouse X") },
            { "look_up_deg", (mouse.Flag("invert") ? -perUnit : perUnit) * Input.GetAxisRaw("Mouse Y") },
        };
    }

    static double[] Listed(Vector3 v) { return new double[] { v.x, v.y, v.z }; }

    void OnGUI()
    {
        string type = prompt?.Text("type");
        if (!drawScreens) return;
        GUI.skin.label.fontSize = GUI.skin.button.fontSize = GUI.skin.textField.fontSize = Screen.height / 30;
        GUI.skin.label.richText = GUI.skin.button.richText = false;
        GUI.skin.button.wordWrap = true;
        if (type == "play" && firstS != null && durationS == null)
        {
            GUI.Label(new Rect(0.15f * Screen.width, 0.85f * Screen.height, 0.7f * Screen.width, 0.15f * Screen.height),
                prompt.Text("label") + "\n" + prompt.Text("hint"));
            return;
        }
        GUI.DrawTexture(new Rect(0, 0, Screen.width, Screen.height), Texture2D.whiteTexture,
            ScaleMode.StretchToFill, false, 0, new Color32(27, 30, 36, 255), 0, 0);
        GUILayout.BeginArea(new Rect(0.15f * Screen.width, 0.15f * Screen.height, 0.7f * Screen.width, 0.8f * Screen.height));
        scroll = GUILayout.BeginScrollView(scroll);
        GUILayout.Label(prompt?.Text("banner") ?? "");
        GUILayout.Label(type != "play" ? notice : firstS == null ? prompt.Text("label") + "\n+" : prompt.Text("hint"));
        if (type == "page" || type == "question") DrawQuestion(type == "page");
        GUILayout.EndScrollView();
        GUILayout.EndArea();
    }

    void DrawQuestion(bool isPage)
    {
        string kind = prompt.Text("kind");
        GUILayout.Label(prompt.Text("title"));
        GUILayout.Label(prompt.Text(isPage ? "text" : "prompt"));
        List<object> labels = kind == "likert" ? prompt.List("labels") : prompt.List("options");
        int lowest = kind == "likert" ? (int)(prompt.Number("lowest") ?? 1) : 0;
        bool many = kind == "rank" || kind == "several";
        if (kind == "several") GUILayout.Label(Link.Welcome.Object("strings").Text("several"));
        for (int i = 0; labels != null && i < labels.Count; i++)
        {
            string mark = !picks.Contains(i) ? "" : kind == "rank" ? $"({picks.IndexOf(i) + 1}) " : "> ";
            if (kind == "several") mark = picks.Contains(i) ? "[x] " : "[  ] ";
            if (!GUILayout.Button(mark + (kind == "likert" ? $"{lowest + i} " : "") + labels[i])) continue;
            // A second click takes a pick back, unless it is the one answer that is required.
            if (picks.Contains(i))
            {
                if (many || !prompt.Flag("required")) { picks.Remove(i); changes++; }
                continue;
            }
            if (!many && picks.Count > 0) { picks.Clear(); changes++; }
            picks.Add(i);
        }
        if (kind == "slider")
            GUILayout.Label($"{prompt.Number("min")} - {prompt.Number("max")}   " + string.Join(" ... ", prompt.List("labels")));
        if (labels == null && !isPage) entry = GUILayout.TextField(entry);
        if (firstS == null && (picks.Count > 0 || entry != "")) firstS = Clock;
        if (!GUILayout.Button(Link.Welcome.Object("strings").Text("button"))) return;
        object value = entry == "" ? null : entry;
        if (picks.Count > 0) value = many ? (object)picks : picks[0] + lowest;
        else if (kind != "text" && double.TryParse(entry.Replace(',', '.'), NumberStyles.Float,
                     CultureInfo.InvariantCulture, out double number)) value = number;
        if ((notice = Fault(value)) != "") return;
        if (isPage) Link.Next();
        else Link.Answer(value, firstS, Clock, changes);
        prompt = null;
    }

    /// <summary>Why the participant cannot go on yet, in the study's own words.</summary>
    string Fault(object value)
    {
        Json strings = Link.Welcome.Object("strings");
        string kind = prompt.Text("kind");
        double leftS = (prompt.Number("wait_s") ?? 0) - Clock;
        if (leftS > 0)
            return strings.Text("break_wait").Replace("${seconds}", Math.Ceiling(leftS).ToString());
        if (value == null) return prompt.Flag("required") ? strings.Text("need_answer") : "";
        if (kind == "rank" && picks.Count < prompt.List("options").Count) return strings.Text("need_ranks");
        if (kind != "number" && kind != "slider") return "";
        string typed = entry.Trim();
        if (Regex.IsMatch(typed, "^-?[1-9][0-9]{0,2}[.,][0-9]{3}$"))
            return strings.Text("need_plain").Replace("${whole}", Regex.Replace(typed, "[.,]", ""))
                .Replace("${decimal}", typed + "0");
        double? number = value as double?, min = prompt.Number("min"), max = prompt.Number("max");
        if (number == null) return strings.Text("need_number");
        if (number < min) return strings.Text("too_low").Replace("${min}", min.ToString());
        if (number > max) return strings.Text("too_high").Replace("${max}", max.ToString());
        return prompt.Flag("whole") && number % 1 != 0 ? strings.Text("need_whole") : "";
    }
}
