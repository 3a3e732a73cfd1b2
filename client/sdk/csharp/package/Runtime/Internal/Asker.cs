using System;
using System.Collections.Generic;

namespace Playvane.Internal
{
    /// <summary>Holds the open questions, sends those that follow no events, and gives up on the late.</summary>
    internal sealed class Asker
    {
        private readonly List<Call> _calls = new List<Call>();
        private readonly JsonWriter _json = new JsonWriter();
        private readonly PlayvaneOptions _options;
        private readonly Endpoint _endpoint;
        private readonly Outbox _outbox;
        private readonly Report _report;

        public Asker(PlayvaneOptions options, Endpoint endpoint, Outbox outbox, Report report)
        {
            _options = options;
            _endpoint = endpoint;
            _outbox = outbox;
            _report = report;
        }

        /// <summary>Oldest first.</summary>
        public List<Question> Open { get; } = new List<Question>();

        public void Add(Question question)
        {
            if (Open.Count < Limits.OpenQuestions) Open.Add(question);
            else question.Fail("too many questions await an answer", _report);
        }

        /// <summary><paramref name="obstacle"/> is why events are not getting through, if they are not.</summary>
        public void Step(TimeSpan now, string obstacle)
        {
            for (int i = 0; i < _calls.Count; i++)
            {
                Call call = _calls[i];
                if (!call.TryFinish(now)) continue;
                _calls.RemoveAt(i--);
                foreach (Question question in call.Questions)
                {
                    if (call.Failure == null) question.AnswerWithResult(_report);
                    else question.Fail(call.Failure, _report);
                }
            }
            foreach (Question question in Open)
            {
                question.Deadline = question.Deadline ?? now + _options.AnswerTimeout;
                if (now >= question.Deadline) question.Fail(obstacle ?? "the server did not answer in time", _report);
            }
            Open.RemoveAll(question => question.Answered);
            while (Open.Count > 0 && _calls.Count < Limits.QuestionCalls && SendReady(now)) { }
        }

        public void FailAll(string error)
        {
            foreach (Call call in _calls) call.Cancel();
            foreach (Question question in Open) question.Fail(error, _report);
            _calls.Clear();
            Open.Clear();
        }

        private bool SendReady(TimeSpan now)
        {
            List<Question> ready = null;
            int bytes = 0;
            foreach (Question question in Open)
            {
                if (question.InCall || _outbox.HoldsUp(question, beyondBatch: false)) continue;
                ready = ready ?? new List<Question>();
                ready.Add(question);
                bytes += question.Json.Length;
                if (ready.Count == Limits.PartsPerCall || bytes > Limits.CallBytes / 2) break;
            }
            if (ready == null) return false;
            _calls.Add(new Call(_endpoint, _json.Restart().Text("game", _options.Game), ready, now + _options.AnswerTimeout));
            return true;
        }
    }
}
