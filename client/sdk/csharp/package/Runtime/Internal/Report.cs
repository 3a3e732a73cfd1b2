using System;
using System.Collections.Generic;

namespace Playvane.Internal
{
    /// <summary>What the game has yet to be told, and the counts.</summary>
    internal sealed class Report
    {
        public Stats Stats;
        private readonly Queue<Action> _callbacks = new Queue<Action>();
        private readonly List<Problem> _problems = new List<Problem>();
        private readonly HashSet<string> _keys = new HashSet<string>();
        private readonly Action<Problem> _onProblem;

        public Report(Action<Problem> onProblem)
        {
            _onProblem = onProblem;
            Stats = default(Stats);
        }

        public void Post(Action callback) => _callbacks.Enqueue(callback);

        /// <summary>The next thing to run on the game's thread, or null.</summary>
        public Action Take() => _callbacks.Count > 0 ? _callbacks.Dequeue() : null;

        /// <summary>Adds no more events to the problems so far, and says how many callbacks wait.</summary>
        public int Seal()
        {
            _problems.Clear();
            return _callbacks.Count;
        }

        /// <summary>Keeps a key out of messages for good, as a late reply may quote one that was replaced.</summary>
        public void Hide(string key)
        {
            if (key != null) _keys.Add(key);
        }

        public string Printable(string message)
        {
            foreach (string key in _keys) message = message.Replace(key, "[key]");
            return message.Length > Limits.MessageLength ? message.Substring(0, Limits.MessageLength) : message;
        }

        public void Add(ProblemKind kind, string message, long events, Session session = null, long seq = 0)
        {
            if (kind == ProblemKind.Retrying) Stats.Retries++;
            if (kind == ProblemKind.Dropped) Stats.Dropped += events;
            if (kind == ProblemKind.Rejected) Stats.Rejected += events;
            if (kind == ProblemKind.Lost) Stats.Lost += events;

            message = Printable(message);
            foreach (Problem listed in _problems)
            {
                if (listed.Kind != kind || listed.Message != message) continue;
                // Each retry is of the same events.
                listed.Events = kind == ProblemKind.Retrying ? Math.Max(listed.Events, events) : listed.Events + events;
                return;
            }
            if (_problems.Count < Limits.Problems) List(new Problem(kind, message, events, session, seq));
        }

        private void List(Problem problem)
        {
            _problems.Add(problem);
            Post(() => _onProblem(problem));
        }
    }
}
