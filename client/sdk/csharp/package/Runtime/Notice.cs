namespace Playvane
{
    /// <summary>A recovery is the server's search for what a player now prefers.</summary>
    public enum NoticeKind
    {
        /// <summary>A shift is suspected.</summary>
        RecoveryBegan,
        /// <summary>The search is over.</summary>
        RecoveryEnded,
    }

    /// <summary>Says that a recovery began or ended. Outside shadow mode, none begins for a player in the holdout.</summary>
    public sealed class Notice
    {
        internal Notice(NoticeKind kind, Session session)
        {
            Kind = kind;
            Session = session;
        }

        /// <summary>Which of the two.</summary>
        public NoticeKind Kind { get; }

        /// <summary>The session whose events brought the news.</summary>
        public Session Session { get; }

        /// <summary>
        /// At the end, the player's favourite, which is the old one after a false alarm. Empty at the beginning, if the
        /// server did not give it in time, or if the player has joined the holdout.
        /// </summary>
        public string Favorite { get; internal set; }
    }

    /// <summary>A distraction was disabled. Remove it from the scene, and report it as gone with TrackOffer.</summary>
    public sealed class Withdrawal
    {
        internal Withdrawal(Session session, string distraction)
        {
            Session = session;
            Distraction = distraction;
        }

        /// <summary>The session whose scene holds it.</summary>
        public Session Session { get; }

        /// <summary>The distraction's id.</summary>
        public string Distraction { get; }
    }
}
