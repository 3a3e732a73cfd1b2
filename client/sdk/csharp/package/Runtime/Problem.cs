using System;

namespace Playvane
{
    /// <summary>What went wrong.</summary>
    public enum ProblemKind
    {
        /// <summary>A call failed, as in an outage or with a refused key. Its events stay queued.</summary>
        Retrying,
        /// <summary>The client gave events up.</summary>
        Dropped,
        /// <summary>The server refused events, such as a deleted player's. Sending them again would not help.</summary>
        Rejected,
        /// <summary>The server no longer has events that it acknowledged, as after a restore from a backup.</summary>
        Lost,
        /// <summary>An event names a distraction that the game's definition lacks. The event is stored.</summary>
        UnknownDistraction,
        /// <summary>One of the game's own callbacks threw.</summary>
        CallbackThrew,
    }

    /// <summary>Something for the game's log. Between two polls, problems with one cause are added together.</summary>
    public sealed class Problem
    {
        internal Problem(ProblemKind kind, string message, long events, Session session, long seq)
        {
            Kind = kind;
            Message = message;
            Events = events;
            Session = session;
            Seq = seq;
        }

        /// <summary>What went wrong.</summary>
        public ProblemKind Kind { get; }

        /// <summary>The cause, for people to read. It never holds the key.</summary>
        public string Message { get; }

        /// <summary>How many events it concerns.</summary>
        public long Events { get; internal set; }

        /// <summary>The session of the first event concerned, or null.</summary>
        public Session Session { get; }

        /// <summary>That event's number, or 0.</summary>
        public long Seq { get; }

        /// <summary>A line for the log.</summary>
        public override string ToString() => FormattableString.Invariant($"Playvane: {Kind}, {Events} events: {Message}");
    }

    /// <summary>Counts since the client was made. Every event tracked is in exactly one of the first five.</summary>
    public struct Stats
    {
        /// <summary>Waiting to be sent or acknowledged.</summary>
        public long Queued { get; internal set; }

        /// <summary>Committed by the server.</summary>
        public long Accepted { get; internal set; }

        /// <summary>The server had them already, as when an acknowledgement went missing.</summary>
        public long Duplicates { get; internal set; }

        /// <summary>Refused by the server.</summary>
        public long Rejected { get; internal set; }

        /// <summary>Given up by the client.</summary>
        public long Dropped { get; internal set; }

        /// <summary>Acknowledged once, and later found missing from the server.</summary>
        public long Lost { get; internal set; }

        /// <summary>Calls, entries and links that failed and were to be sent again.</summary>
        public long Retries { get; internal set; }
    }
}
