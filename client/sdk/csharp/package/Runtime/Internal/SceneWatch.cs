using System;
using System.Collections.Generic;

namespace Playvane.Internal
{
    /// <summary>Finds the idle sessions to ask about, and tells the game of withdrawals.</summary>
    internal sealed class SceneWatch
    {
        private readonly Queue<WeakReference<Session>> _watched = new Queue<WeakReference<Session>>();
        private readonly TimeSpan _interval;
        private readonly Report _report;
        private readonly Action<Withdrawal> _tell;
        private TimeSpan _nextRound;
        private int _leftInRound;

        public SceneWatch(TimeSpan interval, Report report, Action<Withdrawal> tell)
        {
            _interval = interval;
            _report = report;
            _tell = tell;
        }

        public void Watch(Session session)
        {
            if (session.Watched || session.Distractions.Count == 0) return;
            session.Watched = true;
            _watched.Enqueue(new WeakReference<Session>(session));
        }

        public bool IsDue(TimeSpan now) => _watched.Count > 0 && (_leftInRound > 0 || now >= _nextRound);

        public void AddChecks(Batch batch, Outbox outbox, TimeSpan now)
        {
            if (!IsDue(now)) return;
            if (_leftInRound == 0)
            {
                _leftInRound = _watched.Count;
                _nextRound = now + _interval;
            }
            for (; _leftInRound > 0 && !batch.Full; _leftInRound--)
            {
                bool held = _watched.Peek().TryGetTarget(out Session session);
                if (held) session.Watched = session.Distractions.Count > 0;
                // The server may not know the session yet, and one with events waiting is not idle.
                if (held && session.Watched && session.AcknowledgedSeq > 1 && outbox.Find(session.PlayerId) == null) batch.AddCheck(session);
                if (batch.Full) return;
                WeakReference<Session> handle = _watched.Dequeue();
                if (held && session.Watched) _watched.Enqueue(handle);
            }
        }

        public void Note(Json ack, Session session)
        {
            // The entry was refused, as for a deleted player. Asking again would not help.
            if (ack["nextSeq"].Count == 0) session.Distractions.Clear();
            foreach (Json id in ack["withdraw"].Items) Withdraw(session, id.Text);
        }

        private void Withdraw(Session session, string id)
        {
            if (session.Distractions.RemoveAll(placed => placed == id) > 0) _report.Post(() => _tell(new Withdrawal(session, id)));
        }
    }
}
