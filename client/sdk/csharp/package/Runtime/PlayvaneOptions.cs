using System;

namespace Playvane
{
    /// <summary>A client's settings. The client copies them when it is made.</summary>
    public sealed class PlayvaneOptions
    {
        /// <summary>The server's HTTP address, as http[s]://HOST[:PORT][/PATH].</summary>
        public string Server { get; set; } = "http://127.0.0.1:7471";

        /// <summary>Required. The game's id. Events wait until the server has such a game.</summary>
        public string Game { get; set; }

        /// <summary>The API key, if the server has keys.</summary>
        public string Key { get; set; }

        /// <summary>Lets the key go over plain HTTP to a host other than loopback.</summary>
        public bool AllowKeyInClear { get; set; }

        /// <summary>Sets how long an outage the game rides out, at about 130 bytes an action. Further events are dropped.</summary>
        public int MaxQueuedEvents { get; set; } = 250000;

        /// <summary>The time between calls. Longer means fewer calls, and more to lose in a crash. A question cuts it short.</summary>
        public TimeSpan BatchDelay { get; set; } = TimeSpan.FromMilliseconds(50);

        /// <summary>How long to wait for an acknowledgement before sending events again.</summary>
        public TimeSpan CallTimeout { get; set; } = TimeSpan.FromSeconds(10);

        /// <summary>How long a question may take, from the first Poll after it was asked.</summary>
        public TimeSpan AnswerTimeout { get; set; } = TimeSpan.FromMilliseconds(500);

        /// <summary>The first pause after a failed call.</summary>
        public TimeSpan MinBackoff { get; set; } = TimeSpan.FromMilliseconds(100);

        /// <summary>What the pause doubles up to.</summary>
        public TimeSpan MaxBackoff { get; set; } = TimeSpan.FromSeconds(5);

        /// <summary>How often to ask whether an idle player's distractions should be withdrawn.</summary>
        public TimeSpan WithdrawalInterval { get; set; } = TimeSpan.FromSeconds(2);

        /// <summary>How long Dispose waits for queued events.</summary>
        public TimeSpan CloseTimeout { get; set; } = TimeSpan.FromSeconds(2);

        /// <summary>Null means HttpClient, or UnityWebRequest in a WebGL build. The client disposes of it.</summary>
        public ITransport Transport { get; set; }

        internal PlayvaneOptions CheckedCopy()
        {
            if (string.IsNullOrEmpty(Game)) throw new ArgumentException("Game is required");
            if (MaxQueuedEvents < 1) throw new ArgumentException("MaxQueuedEvents must be at least 1");
            Check(BatchDelay, 0, nameof(BatchDelay));
            Check(CallTimeout, 1, nameof(CallTimeout));
            Check(AnswerTimeout, 1, nameof(AnswerTimeout));
            Check(MinBackoff, 1, nameof(MinBackoff));
            Check(MaxBackoff, 1, nameof(MaxBackoff));
            Check(WithdrawalInterval, 10, nameof(WithdrawalInterval));
            Check(CloseTimeout, 0, nameof(CloseTimeout));
            return (PlayvaneOptions)MemberwiseClone();
        }

        private static void Check(TimeSpan span, int leastMs, string name)
        {
            if (span.TotalMilliseconds >= leastMs && span.TotalDays <= 1) return;
            throw new ArgumentException(FormattableString.Invariant($"{name} must be from {leastMs} ms to a day"));
        }
    }
}
