using System;
using System.Collections;
using System.Collections.Generic;
using Camstudy;
using UnityEngine;

/// <summary>Runs a camstudy protocol in your scene: it sends raw input, and shows camstudy's pictures.
/// Put the camera's parent on the ground where a trial starts, facing along its +Z. Needs Unity 2020.2.</summary>
public class CamstudyStudy : MonoBehaviour
{
    public string host = "127.0.0.1";
    public int port = 5151;
    [Tooltip("CAMSTUDY_ENGINE_SECRET overrides this.")] public string secret = "";
    public Camera view;
    [Tooltip("What a look-at camera of the protocol aims at.")] public Transform target;
    [Tooltip("For a headset: a quad with an unlit, transparent material, to show the pictures on.")]
    public Renderer panel;

    /// <summary>Set the scene up from the protocol's settings and the trial's seed.</summary>
    public event Action<Json, int> TrialLoading;
    /// <summary>Put each of the protocol's measures into this object.</summary>
    public event Action<Json> TrialEnding;
    /// <summary>Seconds since the presentation began.</summary>
    public double Clock => Time.realtimeSinceStartupAsDouble - beganS;

    const int PoseWaitUs = 10000000;
    const string Waiting = "Waiting for camstudy";
    readonly Client link = new Client();
    readonly Devices devices = new Devices();
    readonly List<string> events = new List<string>();
    Texture2D picture;
    Transform eye;
    Pose start, home, rest; // The parent at the start; the camera in it, as built and as a trial begins.
    Vector2 pointer;
    string id, ending, status = Waiting;
    bool playing, reporting, headset;
    double beganS;
    float homeFov;

    /// <summary>Marks an event in the next frame. `detect` times from the first.</summary>
    public void Mark(string name) { events.Add(name); }

    /// <summary>Ends the presentation after the next frame: by "goal", or else by "stimulus".</summary>
    public void Finish(string endedBy = "stimulus") { ending = endedBy; }

    /// <summary>Voids the trial. The reason is in small letters, such as "headset_off".</summary>
    public void Void(string reason)
    {
        if (id != null) link.Send(new Json { { "type", "void" }, { "id", id }, { "reason", reason } });
    }

    void Awake()
    {
        if (view == null || view.transform.parent == null) { GiveUp("set `view` to a camera that has a parent."); return; }
        // Otherwise Unity stops while the experimenter's console has the focus.
        Application.runInBackground = true;
        eye = view.transform;
        start = new Pose(eye.parent.position, eye.parent.rotation);
        home = new Pose(eye.localPosition, eye.localRotation);
        homeFov = view.fieldOfView;
    }

    void LateUpdate()
    {
        if (view.stereoEnabled && panel == null) { GiveUp("set `panel`, since a headset shows no screen."); return; }
        // A headset can start after the scene, and `hello` must then say so afresh.
        if (headset != view.stereoEnabled) link.Dispose();
        headset = view.stereoEnabled;
        link.KeepOpen(host, port, Hello);
        foreach (Json press in devices.Presses()) SendTimed(press);
        if (devices.Clicked || devices.Dragging && devices.Pointer != pointer)
            SendTimed(new Json { { "type", "pointer" }, { "drag", !devices.Clicked },
                { "x", devices.Pointer.x / Screen.width }, { "y", 1 - devices.Pointer.y / Screen.height } });
        pointer = devices.Pointer;
        while (!reporting && Take(link.Receive())) { }
        if (id != null && !link.IsOpen) { id = null; Stop(Waiting); }
        if (!playing || reporting) return;
        link.Send(Step());
        Take(link.Receive(PoseWaitUs));
    }

    void OnApplicationFocus(bool has) { SendTimed(new Json { { "type", "focus" }, { "has", has } }); }

    void OnGUI()
    {
        var screen = new Rect(0, 0, Screen.width, Screen.height);
        if (picture != null && panel == null) GUI.DrawTexture(screen, picture);
        GUI.Label(screen, status);
    }

    void OnDisable() { link.Dispose(); }

    Json Hello() => new Json {
        { "type", "hello" }, { "version", 1 }, { "engine", "Unity " + Application.unityVersion }, { "axes", "unity" },
        { "secret", Environment.GetEnvironmentVariable("CAMSTUDY_ENGINE_SECRET") ?? secret },
        { "shows", view.stereoEnabled ? new[] { "pictures", "headset" } : new[] { "pictures" } },
        { "width_px", Screen.width }, { "height_px", Screen.height } };

    bool Take(Json message)
    {
        switch (message?.Text("type"))
        {
            case "picture":
            case "end":
                Show(message);
                if (id != null) StartCoroutine(Report(null));
                break;
            case "load":
                eye.parent.SetPositionAndRotation(start.position, start.rotation);
                if (!view.stereoEnabled)
                {
                    eye.localPosition = home.position;
                    eye.localRotation = home.rotation;
                    view.fieldOfView = homeFov;
                }
                TrialLoading?.Invoke(message.Object("settings"), (int)message.Number("seed"));
                start = new Pose(eye.parent.position, eye.parent.rotation);
                break;
            case "play":
                Show(message);
                Begin(message);
                break;
            case "pose":
                Place(message);
                StartCoroutine(Report(message));
                break;
            case "error":
                if (message.Text("error") == "replaced") GiveUp(message.Text("text"));
                else Complain(message.Text("text"));
                break;
        }
        return message != null;
    }

    void Stop(string words) { playing = false; status = words; Cursor.lockState = CursorLockMode.None; }
    void Complain(string fault) { Stop("camstudy: " + fault); Debug.LogError(status); }
    void GiveUp(string fault) { Complain(fault); enabled = false; }

    void Show(Json message)
    {
        Stop("");
        id = message.Text("id");
        if (picture == null) picture = new Texture2D(1, 1, TextureFormat.RGBA32, false) { wrapMode = TextureWrapMode.Clamp };
        picture.LoadImage(Convert.FromBase64String(message.Text("png")));
        if (panel != null) panel.material.mainTexture = picture;
    }

    void Begin(Json play)
    {
        playing = true;
        ending = null;
        events.Clear();
        beganS = Time.realtimeSinceStartupAsDouble;
        if (play.List("uses").Contains("look")) Cursor.lockState = CursorLockMode.Locked;
        // Only the heading is taken out of a head's pose, so that the horizon stays level.
        rest = new Pose(eye.localPosition, Quaternion.Euler(0, eye.localEulerAngles.y, 0));
        if (play.Flag("camera") && !view.stereoEnabled) eye.localRotation = rest.rotation;
    }

    Json Step()
    {
        var step = new Json { { "type", "step" }, { "id", id }, { "dt_s", Math.Min(Time.unscaledDeltaTime, 10) },
            { "held", devices.Held }, { "counts", new[] { devices.Counts.x, devices.Counts.y } },
            { "stick", Listed(devices.Stick) }, { "look_stick", Listed(devices.LookStick) } };
        if (target != null) step["target"] = FromStart(target.position - start.position);
        if (Physics.Raycast(eye.position, -start.up, out RaycastHit hit, 50,
                            Physics.DefaultRaycastLayers, QueryTriggerInteraction.Ignore))
        {
            step["ground"] = FromStart(hit.point - start.position)[1];
            step["ground_normal"] = FromStart(hit.normal);
        }
        return step;
    }

    /// <summary>Moves the camera's parent, since a headset sets the camera's own pose just before drawing.</summary>
    void Place(Json pose)
    {
        if (pose.Number("fov_deg") != null && !view.stereoEnabled) view.fieldOfView = (float)pose.Number("fov_deg");
        List<float> p = pose.List("position")?.ConvertAll(Convert.ToSingle), r = pose.List("rotation")?.ConvertAll(Convert.ToSingle);
        if (p == null) return;
        eye.parent.rotation = start.rotation * new Quaternion(r[0], r[1], r[2], r[3]) * Quaternion.Inverse(rest.rotation);
        eye.parent.position = start.position + start.rotation * new Vector3(p[0], p[1], p[2]) - eye.parent.TransformVector(rest.position);
    }

    /// <summary>Waits until this frame is drawn, and says what it showed: a picture, or else a pose.</summary>
    IEnumerator Report(Json pose)
    {
        reporting = true;
        bool last = pose != null && (pose.Flag("finished") || ending != null);
        yield return new WaitForEndOfFrame();
        reporting = false;
        Quaternion q = Quaternion.Inverse(start.rotation) * eye.rotation;
        SendTimed(pose == null
            ? new Json { { "type", "shown" }, { "id", id }, { "width_px", Screen.width }, { "height_px", Screen.height } }
            : new Json { { "type", "frame" }, { "id", id }, { "events", events },
                         { "position", FromStart(eye.position - start.position) }, { "rotation", new[] { q.x, q.y, q.z, q.w } } });
        events.Clear();
        if (!last) yield break;
        playing = false;
        var measures = new Json();
        TrialEnding?.Invoke(measures);
        link.Send(new Json { { "type", "played" }, { "id", id }, { "measures", measures }, { "ended_by", ending } });
    }

    void SendTimed(Json message)
    {
        message["t_s"] = Time.realtimeSinceStartupAsDouble;
        if (id != null) link.Send(message);
    }

    float[] FromStart(Vector3 vector)
    {
        Vector3 v = Quaternion.Inverse(start.rotation) * vector;
        return new[] { v.x, v.y, v.z };
    }

    static float[] Listed(Vector2? stick) => stick == null ? null
        : new[] { Mathf.Clamp(stick.Value.x, -1, 1), Mathf.Clamp(stick.Value.y, -1, 1) };
}
