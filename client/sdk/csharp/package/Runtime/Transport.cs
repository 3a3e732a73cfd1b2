using System;

namespace Playvane
{
    /// <summary>How a client reaches the server. The client uses it only inside Poll, Close and Dispose.</summary>
    public interface ITransport : IDisposable
    {
        /// <summary>Whether calls go on while the game's thread sleeps. If not, Close does not wait.</summary>
        bool WorksWhileBlocked { get; }

        /// <summary>Starts a POST of application/json, and returns at once. It must not follow redirects.</summary>
        /// <param name="url">Where to.</param>
        /// <param name="authorization">The Authorization header, or null for none.</param>
        /// <param name="body">The transport may keep it.</param>
        IHttpCall Post(string url, string authorization, byte[] body);
    }

    /// <summary>One POST. Dispose gives it up if it is under way, and must not throw. The client keeps the time.</summary>
    public interface IHttpCall : IDisposable
    {
        /// <summary>The outcome, or null while there is none. It must not wait.</summary>
        HttpReply Poll();
    }

    /// <summary>The outcome of a POST.</summary>
    public sealed class HttpReply
    {
        /// <summary>A reply came, with any status.</summary>
        public HttpReply(int status, byte[] body)
        {
            Status = status;
            Body = body ?? Array.Empty<byte>();
        }

        /// <summary>No reply came, for this reason.</summary>
        public HttpReply(string error) : this(0, null) { Error = error; }

        internal int Status { get; }
        internal byte[] Body { get; }
        internal string Error { get; }
    }
}
