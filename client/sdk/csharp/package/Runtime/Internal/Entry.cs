using System;

namespace Playvane.Internal
{
    /// <summary>Consecutive events of one session in a call, or none in a check of an idle one.</summary>
    internal struct Entry
    {
        public Session Session;
        public PlayerQueue Queue;
        public Queued First;
        public long FirstSeq;
        public int Count;
        public bool GapLost;

        private long EndSeq => FirstSeq + Count;

        /// <summary>Whether the server could have given this acknowledgement for the entry.</summary>
        public bool Fits(Json ack)
        {
            if (ack["error"].IsObject) return true;
            long next = ack["nextSeq"].Count;
            var rejected = ack["rejected"].Items;
            if (next == 0) return rejected.Count == 1 && rejected[0]["seq"].Count == 0 && rejected[0]["reason"].Text.Length > 0;
            // An entry is applied whole, unless it follows a gap that was not declared lost.
            if (next < FirstSeq) return !GapLost && rejected.Count == 0;
            if (next < EndSeq || ack["duplicates"].Count > Count) return false;
            long lowest = FirstSeq;
            foreach (Json rejection in rejected)
            {
                if (rejection["seq"].Count < lowest || rejection["seq"].Count >= EndSeq) return false;
                lowest = rejection["seq"].Count + 1;
            }
            // A server that is past the entry has had each of its numbers before.
            return next == EndSeq || ack["duplicates"].Count + rejected.Count >= Count;
        }

        /// <summary>Counts and reports what an acknowledgement that fits says of the events.</summary>
        public void Settle(Json ack, Report report)
        {
            long next = ack["nextSeq"].Count;
            var rejected = ack["rejected"].Items;
            if (next == 0)
            {
                if (Count > 0) report.Add(ProblemKind.Rejected, rejected[0]["reason"].Text, Count, Session, FirstSeq);
                MarkSettled();
                return;
            }
            if (next < Session.AcknowledgedSeq)
            {
                report.Add(ProblemKind.Lost, "the server no longer has events that it acknowledged",
                           Session.AcknowledgedSeq - next, Session, next);
            }
            // A server that is ahead has not seen this client's later events, which may differ from its own.
            Session.AcknowledgedSeq = Math.Min(next, Math.Max(EndSeq, Session.AcknowledgedSeq));
            if (next < FirstSeq) return;

            foreach (Json rejection in rejected)
            {
                report.Add(ProblemKind.Rejected, rejection["reason"].Text, 1, Session, rejection["seq"].Count);
            }
            foreach (Json id in ack["unknownDistractions"].Items)
            {
                report.Add(ProblemKind.UnknownDistraction, "the game defines no distraction \"" + id.Text + "\"", 0, Session);
            }
            // The server counts the resend of an event that it rejected as a duplicate too.
            long stored = Count - rejected.Count;
            long duplicates = Math.Min(ack["duplicates"].Count, stored);
            report.Stats.Duplicates += duplicates;
            report.Stats.Accepted += stored - duplicates;
            MarkSettled();
        }

        private void MarkSettled()
        {
            Queued queued = First;
            for (int i = 0; i < Count; i++, queued = queued.Next) queued.Settled = true;
        }
    }
}
