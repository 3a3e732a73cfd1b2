namespace Playvane.Internal
{
    /// <summary>What bounds the client's memory, and the work of one Poll.</summary>
    internal static class Limits
    {
        /// <summary>Half of nginx's default limit on a request.</summary>
        public const int CallBytes = 512 << 10;

        /// <summary>Entries and questions in a call. Reading their results takes a part of a frame.</summary>
        public const int PartsPerCall = 500;

        /// <summary>Events in a call. Writing them takes a part of a frame.</summary>
        public const int EventsPerCall = 4096;

        /// <summary>The text of one event with its ids, or of one question. Escaped, it still fits a call.</summary>
        public const int PartLength = 64 << 10;

        /// <summary>Questions that await an answer, and likewise links.</summary>
        public const int OpenQuestions = 10000;

        /// <summary>Calls that have only questions, at one time.</summary>
        public const int QuestionCalls = 8;

        /// <summary>Problems between two polls. The statistics count the events of further ones too.</summary>
        public const int Problems = 100;

        /// <summary>Objects of a kind that are kept for reuse, so that tracking makes no garbage.</summary>
        public const int Spares = 4 * EventsPerCall;

        /// <summary>More than any reply of the server's.</summary>
        public const int ReplyBytes = 64 << 20;

        /// <summary>As much of a failure's text as a log needs.</summary>
        public const int MessageLength = 500;

        /// <summary>Rankings to fall back on.</summary>
        public const int RankingBytes = 8 << 20;
    }
}
