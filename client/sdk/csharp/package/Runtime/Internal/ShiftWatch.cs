using System;
using System.Collections.Generic;

namespace Playvane.Internal
{
    /// <summary>Turns the phases in acknowledgements into notices.</summary>
    internal sealed class ShiftWatch
    {
        private readonly HashSet<string> _recovering = new HashSet<string>();
        // A notice waits for its favourite, and later ones wait behind it. Only callbacks touch this.
        private readonly Queue<Notice> _held = new Queue<Notice>();
        private readonly Report _report;
        private readonly Asker _asker;
        private readonly Action<Notice> _tell;

        public ShiftWatch(Report report, Asker asker, Action<Notice> tell)
        {
            _report = report;
            _asker = asker;
            _tell = tell;
        }

        public void Note(Json ack, Session session)
        {
            Phase phase = Names.ToPhase(ack["phase"]);
            // To the game, a player in the holdout is never in recovery. One who joins it during one gets its end.
            if (phase == Phase.Recovering && !ack["holdout"].IsTrue)
            {
                if (_recovering.Add(session.PlayerId)) Announce(new Notice(NoticeKind.RecoveryBegan, session) { Favorite = "" });
            }
            else if (phase != Phase.Unknown && _recovering.Remove(session.PlayerId))
            {
                Announce(new Notice(NoticeKind.RecoveryEnded, session));
            }
        }

        private void Announce(Notice notice)
        {
            _report.Post(() =>
            {
                _held.Enqueue(notice);
                Release();
            });
            if (notice.Favorite != null) return;
            _asker.Add(PlayerModel.Ask(notice.Session.PlayerId, model =>
            {
                notice.Favorite = model.FromPopulation ? "" : model.Favorite;
                Release();
            }));
        }

        private void Release()
        {
            while (_held.Count > 0 && _held.Peek().Favorite != null) _tell(_held.Dequeue());
        }
    }
}
