using System;
using System.Net.Sockets;
using System.Text;
using System.Threading.Tasks;

namespace Camstudy
{
    /// <summary>Lines of JSON to and from `camstudy run --engine`. It depends on no engine.</summary>
    public class Client : IDisposable
    {
        readonly byte[] chunk = new byte[65536];
        TcpClient connection;
        Task connecting;
        DateTime retry;
        string buffer;

        public bool IsOpen { get; private set; }

        /// <summary>Call this in every frame. It connects without waiting, and then sends `hello`.</summary>
        public void KeepOpen(string host, int port, Func<Json> hello)
        {
            if (IsOpen || connecting?.IsCompleted == false) return;
            if (connecting?.Status == TaskStatus.RanToCompletion)
            {
                connecting = null;
                buffer = "";
                IsOpen = true;
                Send(hello());
            }
            else if (DateTime.UtcNow >= retry)
            {
                Dispose();
                retry = DateTime.UtcNow.AddSeconds(1);
                connection = new TcpClient { NoDelay = true };
                connecting = connection.ConnectAsync(host, port);
            }
        }

        /// <summary>Sends a message if the link is open.</summary>
        public void Send(Json message)
        {
            // An error is left for Receive to find, after it has read camstudy's last messages.
            byte[] line = Encoding.ASCII.GetBytes(message + "\n");
            if (IsOpen) connection.Client.Send(line, 0, line.Length, SocketFlags.None, out SocketError _);
        }

        /// <summary>Returns the next message, or null if none comes within the time.</summary>
        public Json Receive(int waitUs = 0)
        {
            while (IsOpen && buffer.IndexOf('\n') < 0)
            {
                if (!connection.Client.Poll(waitUs, SelectMode.SelectRead)) return null;
                int count = connection.Client.Receive(chunk, 0, chunk.Length, SocketFlags.None, out SocketError _);
                if (count > 0) buffer += Encoding.ASCII.GetString(chunk, 0, count); // camstudy escapes the rest.
                else Dispose();
            }
            if (!IsOpen) return null;
            int end = buffer.IndexOf('\n');
            string line = buffer.Substring(0, end);
            buffer = buffer.Substring(end + 1);
            return Json.Parse(line);
        }

        public void Dispose() { connection?.Close(); IsOpen = false; }
    }
}
