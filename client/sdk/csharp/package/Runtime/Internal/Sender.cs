using System;
using System.Collections.Generic;

namespace Playvane.Internal
{
    /// <summary>Empties the outbox, one call at a time, and sends again whatever is not acknowledged.</summary>
    internal sealed class Sender
    {
        private readonly Batch _batch = new Batch();
        private readonly BatchLimit _limit = new BatchLimit();
        private readonly PlayvaneOptions _options;
        private readonly Endpoint _endpoint;
        private readonly Outbox _outbox;
        private readonly Report _report;
        private readonly Asker _asker;
        private readonly SceneWatch _scenes;
        private readonly ShiftWatch _shifts;
        private Call _call;
        private Backoff _backoff;
        private TimeSpan _nextBatch;

        public Sender(PlayvaneOptions options, Endpoint endpoint, Outbox outbox, Report report, Asker asker,
                      SceneWatch scenes, ShiftWatch shifts)
        {
            _options = options;
            _endpoint = endpoint;
            _outbox = outbox;
            _report = report;
            _asker = asker;
            _scenes = scenes;
            _shifts = shifts;
        }

        /// <summary>Why the latest call did not get through, or null.</summary>
        public string Obstacle { get; private set; }

        public void RetryNow()
        {
            _backoff = default(Backoff);
            foreach (PlayerQueue queue in _outbox.Turns) queue.Backoff = default(Backoff);
        }

        public void Cancel()
        {
            _call?.Cancel();
            _call = null;
            _batch.Clear();
        }

        public void Send(TimeSpan now, bool hurry)
        {
            if (_call != null || now < _backoff.Until) return;
            hurry = hurry || _outbox.Links > 0 || _outbox.Events >= Limits.EventsPerCall || _asker.Open.Exists(q => !q.InCall);
            if (!(_outbox.Turns.Count > 0 && (hurry || now >= _nextBatch)) && !_scenes.IsDue(now)) return;

            Fill(now);
            _nextBatch = _batch.Full ? now : now + _options.BatchDelay;
            if (_batch.Parts > 0) _call = new Call(_endpoint, _batch.Json.CloseList(), _batch.Questions, now + _options.CallTimeout);
        }

        public void Receive(TimeSpan now)
        {
            Call call = _call;
            if (call == null || !call.TryFinish(now)) return;
            _call = null;
            string failure = call.Failure ?? (Acknowledges(call.Reply["sessions"].Items) ? null : Call.Garbled);
            if (failure == null) Settle(call.Reply["sessions"].Items, now);
            else if (_batch.Events + _batch.Links > 0) NoteFailure(call, failure, now);
            else _limit.NoteFailure(call.Bytes, tooLarge: false);

            foreach (PlayerQueue queue in _batch.Queues) _outbox.Sweep(queue, queue.Sent);
            if (failure == null) AnswerQuestions(now);
            _batch.Clear();
        }

        // A question whose events did not get in stays open, and is asked again with them.
        private void AnswerQuestions(TimeSpan now)
        {
            foreach (Question question in _batch.Questions)
            {
                if (question.Kind == QuestionKind.Link) SettleLink(question, now);
                else if (!_outbox.HoldsUp(question, beyondBatch: false)) question.AnswerWithResult(_report);
            }
        }

        private void Fill(TimeSpan now)
        {
            _batch.Restart(_options.Game, _limit.Bytes);
            // Players whom the game is asking about go ahead of a backlog.
            foreach (Question question in _asker.Open)
            {
                if (question.InCall || _batch.Full || !_outbox.HoldsUp(question, beyondBatch: false)) continue;
                foreach (string playerId in question.Players) Add(_outbox.Find(playerId), now);
                if (!_outbox.HoldsUp(question, beyondBatch: true)) _batch.AddQuestion(question);
            }
            _scenes.AddChecks(_batch, _outbox, now);
            foreach (PlayerQueue queue in _outbox.Turns)
            {
                if (_batch.Full) break;
                Add(queue, now);
            }
        }

        private void Add(PlayerQueue queue, TimeSpan now)
        {
            if (queue == null || now < queue.Backoff.Until) return;
            Question link = queue.First.Link;
            if (link == null)
            {
                _batch.AddEvents(queue);
                return;
            }
            // A link goes once it is at the front for both ids, so it never meets a guest whose events failed.
            foreach (string playerId in link.Players)
            {
                PlayerQueue other = _outbox.Find(playerId);
                if (other.First.Link != link || now < other.Backoff.Until) return;
            }
            if (!_batch.Questions.Contains(link)) _batch.AddQuestion(link);
        }

        private bool Acknowledges(IReadOnlyList<Json> acks)
        {
            if (acks.Count != _batch.Entries.Count) return false;
            for (int i = 0; i < acks.Count; i++)
            {
                if (!_batch.Entries[i].Fits(acks[i])) return false;
            }
            return true;
        }

        private void Settle(IReadOnlyList<Json> acks, TimeSpan now)
        {
            Obstacle = null;
            _backoff = default(Backoff);
            _limit.NoteSuccess();
            for (int i = 0; i < acks.Count; i++)
            {
                Entry entry = _batch.Entries[i];
                Json ack = acks[i];
                // A player's pause changes once for a reply, however many entries they have in it.
                bool paused = entry.Count == 0 || now < entry.Queue.Backoff.Until;
                if (!ack["error"].IsObject)
                {
                    entry.Settle(ack, _report);
                    _scenes.Note(ack, entry.Session);
                    _shifts.Note(ack, entry.Session);
                    if (!paused && entry.Queue.First.Settled) entry.Queue.Backoff = default(Backoff);
                }
                else if (entry.Count > 0)
                {
                    _report.Add(ProblemKind.Retrying, Call.MessageOf(ack["error"]), entry.Count, entry.Session, entry.FirstSeq);
                    if (!paused) entry.Queue.Backoff.Extend(now, _options);
                }
            }
        }

        private void SettleLink(Question link, TimeSpan now)
        {
            Json error = link.Result["error"];
            if (error["retry"].IsTrue)
            {
                _report.Add(ProblemKind.Retrying, Call.MessageOf(error), 0);
                _outbox.Find(link.Players[0]).Backoff.Extend(now, _options);
                return;
            }
            _outbox.RemoveLink(link);
            link.AnswerWithResult(_report);
        }

        private void NoteFailure(Call call, string failure, TimeSpan now)
        {
            Obstacle = failure;
            _report.Add(ProblemKind.Retrying, failure, _batch.Events);
            _limit.NoteFailure(call.Bytes, call.MayBeTooLarge);
            // A smaller batch is a different request, so it needs no pause.
            if (call.MayBeTooLarge && _batch.Events > 1)
            {
                _nextBatch = now;
                return;
            }
            _backoff.Extend(now, _options);
            // An event that a proxy will not pass then holds up little but its own player.
            if (_batch.Queues.Count == 1) _batch.Queues[0].Backoff.Extend(now, _options);
        }
    }
}
