using System;
using System.Collections.Generic;
using System.IO;
using System.Net.Sockets;
using System.Text;

namespace Camstudy
{
    /// <summary>camstudy has refused a message. The text says why.</summary>
    public class RefusedException : Exception
    {
        public RefusedException(string text) : base(text) { }
    }

    /// <summary>The link to `camstudy run --engine`. It depends on no engine.</summary>
    /// <remarks>A lost connection throws IOException or SocketException. Make a new client then.</remarks>
    public class Client : IDisposable
    {
        public const int Version = 1;
        const int PatienceUs = 5000000;

        readonly TcpClient connection;
        readonly byte[] chunk = new byte[65536];
        string buffer = "";

        /// <summary>The study's title, strings, stop key and input settings.</summary>
        public Json Welcome { get; private set; }
        /// <summary>The prompt that is open: a page, a question, a play or the end.</summary>
        public Json Prompt { get; private set; }

        /// <param name="axes">"unity", "godot", "unreal" or "camstudy".</param>
        /// <param name="shows">"several", if your screens can draw that kind of question.</param>
        public Client(string host, int port, string engine, string axes, params string[] shows)
        {
            connection = new TcpClient(host, port) { NoDelay = true };
            string secret = Environment.GetEnvironmentVariable("CAMSTUDY_ENGINE_SECRET") ?? "";
            Send(new Json { { "type", "hello" }, { "version", Version }, { "engine", engine },
                            { "axes", axes }, { "secret", secret }, { "shows", shows } });
            Welcome = Expect();
        }

        /// <summary>Returns the next prompt, or null if none comes within the time.</summary>
        public Json Poll(int waitUs = 0)
        {
            Json message = Receive(waitUs);
            if (message != null) Prompt = message;
            return message;
        }

        /// <summary>Leaves a page.</summary>
        public void Next() { Reply("next", new Json()); }

        /// <summary>Answers a question: an option's index, a list of them, a number, text or null.</summary>
        public void Answer(object value, double? rtS, double confirmS, int changes = 0)
        {
            Reply("answer", new Json { { "value", value }, { "rt_s", rtS },
                                       { "confirm_s", confirmS }, { "changes", changes } });
        }

        /// <summary>Steps camstudy's camera, and waits for its `position`, `rotation` and `fov_deg`.</summary>
        public Json Step(double dtS, Json controls, double ground = 0, double[] groundNormal = null,
                         double[] target = null)
        {
            Reply("step", new Json { { "dt_s", dtS }, { "controls", controls }, { "ground", ground },
                                     { "ground_normal", groundNormal }, { "target", target } });
            return Expect();
        }

        /// <summary>Reports a frame that was shown. The rotation is x, y, z, w.</summary>
        public void Frame(double tS, object position, object rotation, IEnumerable<string> events = null)
        {
            Reply("frame", new Json { { "t_s", tS }, { "position", position }, { "rotation", rotation },
                                      { "events", events ?? new string[0] } });
        }

        /// <summary>Ends a presentation, with every measure that the protocol names.</summary>
        public void Played(double durationS, Json measures, string endedBy = null, List<Json> keys = null)
        {
            Reply("played", new Json { { "duration_s", durationS }, { "measures", measures },
                                       { "ended_by", endedBy }, { "keys", keys ?? new List<Json>() } });
        }

        /// <summary>Voids the trial. The reason is in small letters, such as "headset_off".</summary>
        public void Void(string reason) { Reply("void", new Json { { "reason", reason } }); }

        /// <summary>Ends the session, for "stop_key" or "escape".</summary>
        public void Stop(string reason) { Reply("stop", new Json { { "reason", reason } }); }

        public void Dispose() { connection.Close(); }

        void Reply(string type, Json message)
        {
            message["type"] = type;
            message["id"] = Prompt["id"];
            Send(message);
        }

        void Send(Json message) { connection.Client.Send(Encoding.ASCII.GetBytes(message + "\n")); }

        Json Expect()
        {
            Json message = Receive(PatienceUs);
            if (message == null) throw new IOException("camstudy does not answer.");
            return message;
        }

        Json Receive(int waitUs)
        {
            while (buffer.IndexOf('\n') < 0)
            {
                if (!connection.Client.Poll(waitUs, SelectMode.SelectRead)) return null;
                int count = connection.Client.Receive(chunk);
                if (count == 0) throw new IOException("camstudy has closed the connection.");
                buffer += Encoding.ASCII.GetString(chunk, 0, count); // camstudy escapes the rest.
            }
            int end = buffer.IndexOf('\n');
            Json message = Json.Parse(buffer.Substring(0, end));
            buffer = buffer.Substring(end + 1);
            if (message.Text("type") == "error") throw new RefusedException(message.Text("text"));
            return message;
        }
    }
}
