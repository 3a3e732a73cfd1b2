using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Threading;
using Playvane.Internal;

namespace Playvane
{
    /// <summary>
    /// Serves any number of players of one game. It has no thread: call <see cref="Poll"/> once a frame. Track and ask
    /// from any thread. Callbacks run only inside Poll, Close and Dispose, which belong to the game's thread.
    /// </summary>
    public sealed class PlayvaneClient : IDisposable
    {
        private const string ClosedMessage = "the client is closed";
        private const string TooLongMessage = "the text is far too long";
        private readonly Stopwatch _clock = Stopwatch.StartNew();
        private readonly Outbox _outbox = new Outbox();
        private readonly List<PendingFlush> _flushes = new List<PendingFlush>();
        private readonly PlayvaneOptions _options;
        private readonly Endpoint _endpoint;
        private readonly Report _report;
        private readonly Asker _asker;
        private readonly Sender _sender;
        private bool _closed;

        /// <summary>The server need not be up yet.</summary>
        /// <exception cref="ArgumentException">An option is wrong.</exception>
        public PlayvaneClient(PlayvaneOptions options)
        {
            _options = (options ?? throw new ArgumentNullException(nameof(options))).CheckedCopy();
            _endpoint = new Endpoint(_options);
            _report = new Report(TellProblem);
            _report.Hide(_endpoint.Key);
            _asker = new Asker(_options, _endpoint, _outbox, _report);
            Scenes = new SceneWatch(_options.WithdrawalInterval, _report, withdrawal => Raise(Withdrawn, withdrawal));
            var shifts = new ShiftWatch(_report, _asker, notice => Raise(Noticed, notice));
            _sender = new Sender(_options, _endpoint, _outbox, _report, _asker, Scenes, shifts);
        }

        /// <summary>A recovery began or ended.</summary>
        public event Action<Notice> Noticed;

        /// <summary>A distraction should leave a scene.</summary>
        public event Action<Withdrawal> Withdrawn;

        /// <summary>Something for the game's log. With no handler, it goes to Unity's console or standard error.</summary>
        public event Action<Problem> ProblemFound;

        /// <summary>Counts since the client was made.</summary>
        public Stats Stats
        {
            get
            {
                lock (Gate)
                {
                    Stats stats = _report.Stats;
                    stats.Queued = _outbox.Events;
                    return stats;
                }
            }
        }

        /// <summary>Guards the client and its sessions. No callback runs under it.</summary>
        internal object Gate { get; } = new object();

        internal SceneWatch Scenes { get; }
        internal RankingCache Rankings { get; } = new RankingCache();

        /// <summary>Starts a session. The server learns of it with its first event.</summary>
        /// <param name="playerId">Any text that identifies the player in this game.</param>
        /// <param name="labels">Up to eight, such as build and region, to filter lists by. Put no player's id in one.</param>
        /// <param name="testPlayer">Makes this a test player for good, who stays out of profiles and reports.</param>
        /// <param name="sessionId">Null picks a random one. The server takes one that was used before as a resend.</param>
        public Session StartSession(string playerId, IEnumerable<KeyValuePair<string, string>> labels = null,
                                    bool testPlayer = false, string sessionId = null)
        {
            var session = new Session(this, playerId ?? "", sessionId ?? Guid.NewGuid().ToString("N"));
            if (labels != null || testPlayer) session.TrackStart(labels, testPlayer);
            return session;
        }

        /// <summary>Asks for a player's model. The server sees their earlier events, and the callback runs exactly once.</summary>
        public void GetPlayer(string playerId, Action<PlayerModel> answer) => Ask(PlayerModel.Ask(playerId ?? "", answer));

        /// <summary>
        /// Says that a guest has become an account. Call it before the account's first action. The link is queued and
        /// resent like an event, and the later events and questions of both ids wait for it.
        /// </summary>
        public void LinkPlayer(string guestId, string playerId, Action<LinkResult> answer = null)
        {
            byte[] json = new JsonWriter().Restart().Text("guestId", guestId).Text("playerId", playerId).Close().ToArray();
            Ask(new Question(QuestionKind.Link, json, Question.PlayersOf(guestId ?? "", new[] { playerId }),
                             outcome => answer?.Invoke(new LinkResult(outcome))));
        }

        /// <summary>Replaces the API key, and sends at once the events that a refused key has held back.</summary>
        /// <exception cref="ArgumentException">The key is malformed, or would be sent in clear.</exception>
        public void SetKey(string key)
        {
            lock (Gate)
            {
                _endpoint.SetKey(key);
                _report.Hide(_endpoint.Key);
                _sender.RetryNow();
            }
        }

        /// <summary>Takes replies, starts the calls that are due, and runs callbacks. It never waits.</summary>
        public void Poll()
        {
            int waiting;
            lock (Gate)
            {
                TimeSpan now = _clock.Elapsed;
                if (!_closed)
                {
                    _sender.Receive(now);
                    _asker.Step(now, _sender.Obstacle);
                    _sender.Send(now, hurry: _flushes.Count > 0);
                }
                FinishFlushes(now);
                waiting = _report.Seal();
            }
            // What these cause waits for the next poll, so that a callback which asks again cannot hang a frame.
            for (; waiting > 0; waiting--)
            {
                Action callback;
                lock (Gate) callback = _report.Take();
                if (callback == null) return;
                Guard(callback);
            }
        }

        /// <summary>
        /// Sends what is queued without delay. The callback gets true once the server has answered for all of it, or
        /// false if the time passes first, in which case it stays queued. Keep polling meanwhile.
        /// </summary>
        public void Flush(TimeSpan timeout, Action<bool> done = null)
        {
            lock (Gate)
            {
                _flushes.Add(new PendingFlush { Position = _outbox.Position, Start = _clock.Elapsed, Timeout = timeout, Done = done });
            }
        }

        /// <summary>
        /// Blocks for up to the timeout while queued events are sent, and then stops for good. Events that are left
        /// count as dropped, and open questions get an error. WebGL cannot wait, so Flush there first.
        /// </summary>
        /// <returns>False if events or links were left.</returns>
        public bool Close(TimeSpan timeout)
        {
            bool waiting = _endpoint.Transport.WorksWhileBlocked;
            Flush(timeout, sent => waiting = false);
            for (Poll(); waiting; Poll()) Thread.Sleep(1);

            bool empty;
            lock (Gate)
            {
                empty = _outbox.Turns.Count == 0;
                if (!_closed) Stop();
            }
            Poll();
            return empty;
        }

        /// <summary>Closes the client, with <see cref="PlayvaneOptions.CloseTimeout"/>.</summary>
        public void Dispose() => Close(_options.CloseTimeout);

        /// <summary>Numbers the session's next event and makes room for it, or gives null if it is dropped. Hold the gate.</summary>
        internal Queued Enqueue(Session session, long length)
        {
            long seq = session.NextSeq++;
            string obstacle = _closed ? ClosedMessage
                : length + session.PlayerId.Length + session.Id.Length > Limits.PartLength ? TooLongMessage
                : _outbox.Events >= _options.MaxQueuedEvents ? "the queue is full"
                : null;
            if (obstacle == null) return _outbox.AddEvent(session, seq);
            _report.Add(ProblemKind.Dropped, obstacle, 1, session, seq);
            return null;
        }

        internal void Ask(Question question)
        {
            lock (Gate)
            {
                question.Position = _outbox.Position;
                if (_closed) question.Fail(ClosedMessage, _report);
                else if (question.Json.Length > Limits.PartLength) question.Fail(TooLongMessage, _report, refused: true);
                else if (question.Kind != QuestionKind.Link) _asker.Add(question);
                else if (_outbox.Links < Limits.OpenQuestions) _outbox.AddLink(question);
                else question.Fail("too many links are queued", _report);
            }
        }

        private void Stop()
        {
            _closed = true;
            FinishFlushes(_clock.Elapsed);
            _sender.Cancel();
            _asker.FailAll(ClosedMessage);
            if (_outbox.Events > 0) _report.Add(ProblemKind.Dropped, ClosedMessage, _outbox.Events);
            foreach (Question link in _outbox.Clear()) link.Fail(ClosedMessage, _report);
            _endpoint.Transport.Dispose();
        }

        private void FinishFlushes(TimeSpan now)
        {
            for (int i = 0; i < _flushes.Count; i++)
            {
                PendingFlush flush = _flushes[i];
                flush.Sent = !_outbox.Holds(flush.Position);
                if (!flush.Sent && !_closed && now - flush.Start < flush.Timeout) continue;
                _flushes.RemoveAt(i--);
                _report.Post(flush.Finish);
            }
        }

        private void Guard(Action callback)
        {
            try
            {
                callback();
            }
            catch (Exception thrown)
            {
                lock (Gate) _report.Add(ProblemKind.CallbackThrew, thrown.ToString(), 0);
            }
        }

        // One by one, so that a handler which throws costs the others nothing.
        private void Raise<T>(Action<T> handlers, T news)
        {
            if (handlers == null) return;
            foreach (Delegate handler in handlers.GetInvocationList()) Guard(() => ((Action<T>)handler)(news));
        }

#if UNITY_2021_3_OR_NEWER
        private static void Log(Problem problem) => UnityEngine.Debug.LogWarning(problem);
#else
        private static void Log(Problem problem) => Console.Error.WriteLine(problem);
#endif

        private void TellProblem(Problem problem)
        {
            foreach (Delegate handler in (ProblemFound ?? Log).GetInvocationList())
            {
                try
                {
                    ((Action<Problem>)handler)(problem);
                }
                catch (Exception)
                {
                    // Reporting this would only run the same handler again.
                }
            }
        }

        private sealed class PendingFlush
        {
            public long Position;
            public TimeSpan Start, Timeout;
            public Action<bool> Done;
            public bool Sent;

            public void Finish() => Done?.Invoke(Sent);
        }
    }
}
