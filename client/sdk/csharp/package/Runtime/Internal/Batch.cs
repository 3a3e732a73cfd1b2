using System.Collections.Generic;

namespace Playvane.Internal
{
    /// <summary>Fills the one call that carries events and links.</summary>
    internal sealed class Batch
    {
        // Closes the open lists and objects, and names the lists of questions.
        private const int FramingBytes = 80;
        private readonly Dictionary<Session, long> _nextSeqs = new Dictionary<Session, long>();
        private int _limitBytes;
        private int _questionBytes;

        public JsonWriter Json { get; } = new JsonWriter();
        public List<Entry> Entries { get; } = new List<Entry>();
        public List<PlayerQueue> Queues { get; } = new List<PlayerQueue>();
        public List<Question> Questions { get; } = new List<Question>();
        public int Events { get; private set; }
        public int Links { get; private set; }

        /// <summary>Something did not fit.</summary>
        public bool Full { get; private set; }

        public int Parts => Entries.Count + Questions.Count;

        public void Restart(string game, int limitBytes)
        {
            Clear();
            _limitBytes = limitBytes;
            Json.Restart().Text("game", game).OpenList("sessions");
        }

        /// <summary>Lets go of the sessions, so that one which the game has forgotten is not watched for ever.</summary>
        public void Clear()
        {
            _nextSeqs.Clear();
            Entries.Clear();
            Queues.Clear();
            Questions.Clear();
            Events = Links = _questionBytes = 0;
            Full = false;
        }

        /// <summary>Adds as many of the player's events as can go now.</summary>
        public void AddEvents(PlayerQueue queue)
        {
            if (queue.Sent > 0) return;
            queue.Unsent = queue.First;
            while (!Full && queue.Unsent != null && queue.Unsent.Link == null && AddEntry(queue)) { }
            if (queue.Sent > 0) Queues.Add(queue);
        }

        public void AddCheck(Session session)
        {
            int before = Json.Length;
            var entry = new Entry { Session = session, FirstSeq = session.AcknowledgedSeq };
            OpenEntry(entry).CloseList().Close();
            if (Fits(Parts == 0)) Entries.Add(entry);
            else Json.Length = before;
        }

        public void AddQuestion(Question question)
        {
            _questionBytes += question.Json.Length + 1;
            if (!Fits(Parts == 0))
            {
                _questionBytes -= question.Json.Length + 1;
                return;
            }
            Questions.Add(question);
            if (question.Kind == QuestionKind.Link) Links++;
        }

        private bool AddEntry(PlayerQueue queue)
        {
            Queued first = queue.Unsent;
            bool seen = _nextSeqs.TryGetValue(first.Session, out long expected);
            // Were the session's earlier entry to fail, a gap declared by this one would swallow it.
            if (seen && first.Seq != expected) return false;
            var entry = new Entry
            {
                Session = first.Session,
                Queue = queue,
                First = first,
                FirstSeq = first.Seq,
                GapLost = !seen && first.Seq > first.Session.AcknowledgedSeq,
            };
            int kept = Json.Length;
            OpenEntry(entry);
            for (Queued next = first; next?.Session == entry.Session && next.Seq == entry.FirstSeq + entry.Count; next = next.Next)
            {
                if (next.Json == null) next.Action.Write(Json);
                else Json.Item(next.Json);
                if (!Fits(Parts == 0 && Events == 0)) break;
                kept = Json.Length;
                entry.Count++;
                Events++;
                queue.Sent++;
                queue.Unsent = next.Next;
            }
            Json.Length = kept;
            if (entry.Count == 0) return false;
            Json.CloseList().Close();
            Entries.Add(entry);
            _nextSeqs[entry.Session] = entry.FirstSeq + entry.Count;
            return true;
        }

        private JsonWriter OpenEntry(Entry entry) =>
            Json.Open().Text("playerId", entry.Session.PlayerId).Text("sessionId", entry.Session.Id)
                .Number("firstSeq", entry.FirstSeq).Flag("gapLost", entry.GapLost).OpenList("events");

        // Whether what was just added may stay. A call's first thing always may.
        private bool Fits(bool isFirst)
        {
            bool fits = isFirst || (Json.Length + _questionBytes + FramingBytes <= _limitBytes &&
                                    Events < Limits.EventsPerCall && Parts < Limits.PartsPerCall);
            Full |= !fits;
            return fits;
        }
    }
}
