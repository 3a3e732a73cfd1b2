using System.Collections.Generic;

namespace Playvane.Internal
{
    /// <summary>An action as the game gave it. It is written only when it is sent.</summary>
    internal struct ActionFields
    {
        public string Type, Distraction, Content, Location;
        public bool Forced;
        public double? PlayTimeMs;

        public long Length => (long)(Type?.Length ?? 0) + (Distraction?.Length ?? 0) + (Content?.Length ?? 0) + (Location?.Length ?? 0);

        public void Write(JsonWriter json)
        {
            json.Open().Open("action").Text("type", Type).Text("distraction", Distraction).Text("content", Content)
                .Text("location", Location).Flag("forced", Forced).Close().PlayTime(PlayTimeMs).Close();
        }
    }

    /// <summary>An event, or a link's place in the queue of one of its ids.</summary>
    internal sealed class Queued
    {
        public Queued Next;
        /// <summary>Its place among all that the client has queued.</summary>
        public long Position;
        /// <summary>The server has answered for it.</summary>
        public bool Settled;
        public Session Session;
        public long Seq;
        public ActionFields Action;
        /// <summary>Any event but an action.</summary>
        public byte[] Json;
        public Question Link;
    }

    /// <summary>What one player has waiting, oldest first.</summary>
    internal sealed class PlayerQueue
    {
        public readonly LinkedListNode<PlayerQueue> Turn;
        public string PlayerId;
        public Queued First, Last;
        /// <summary>Holds this player back after a failure that may be theirs alone.</summary>
        public Backoff Backoff;
        /// <summary>The first that the batch leaves behind, or null.</summary>
        public Queued Unsent;
        /// <summary>How many from the front the batch holds.</summary>
        public int Sent;

        public PlayerQueue() { Turn = new LinkedListNode<PlayerQueue>(this); }
    }

    /// <summary>All that the server has yet to answer for, in a queue for each player.</summary>
    internal sealed class Outbox
    {
        private readonly Dictionary<string, PlayerQueue> _queues = new Dictionary<string, PlayerQueue>();
        private readonly Stack<PlayerQueue> _spareQueues = new Stack<PlayerQueue>();
        private readonly Stack<Queued> _spares = new Stack<Queued>();

        /// <summary>The queues, none of them empty, with the one that has waited longest first.</summary>
        public LinkedList<PlayerQueue> Turns { get; } = new LinkedList<PlayerQueue>();

        /// <summary>That of the latest thing queued.</summary>
        public long Position { get; private set; }

        public int Events { get; private set; }
        public int Links { get; private set; }

        public PlayerQueue Find(string playerId) => _queues.TryGetValue(playerId, out PlayerQueue queue) ? queue : null;

        /// <summary>The caller fills in its Action or its Json.</summary>
        public Queued AddEvent(Session session, long seq)
        {
            Position++;
            Events++;
            Queued queued = Append(session.PlayerId);
            queued.Session = session;
            queued.Seq = seq;
            return queued;
        }

        /// <summary>A link stands in the queues of both ids, and so holds up the later events of both.</summary>
        public void AddLink(Question link)
        {
            Position++;
            Links++;
            foreach (string playerId in link.Players) Append(playerId).Link = link;
        }

        /// <summary>Takes out a link that is at the front of its queues.</summary>
        public void RemoveLink(Question link)
        {
            Links--;
            foreach (string playerId in link.Players)
            {
                PlayerQueue queue = _queues[playerId];
                queue.First.Settled = true;
                Sweep(queue, 1);
            }
        }

        /// <summary>Takes out the settled among the first few, and sends the queue to the back of the line.</summary>
        public void Sweep(PlayerQueue queue, int count)
        {
            Queued kept = null;
            for (Queued queued = queue.First; count > 0; count--)
            {
                Queued next = queued.Next;
                if (queued.Settled)
                {
                    if (kept == null) queue.First = next;
                    else kept.Next = next;
                    if (next == null) queue.Last = kept;
                    Recycle(queued);
                }
                else
                {
                    kept = queued;
                }
                queued = next;
            }
            queue.Sent = 0;
            Turns.Remove(queue.Turn);
            if (queue.First != null)
            {
                Turns.AddLast(queue.Turn);
                return;
            }
            _queues.Remove(queue.PlayerId);
            queue.Backoff = default(Backoff);
            queue.Unsent = null;
            if (_spareQueues.Count < Limits.Spares) _spareQueues.Push(queue);
        }

        /// <summary>Whether anything is left from <paramref name="position"/> or before.</summary>
        public bool Holds(long position)
        {
            foreach (PlayerQueue queue in Turns)
            {
                if (queue.First.Position <= position) return true;
            }
            return false;
        }

        /// <summary>Whether the question's players have earlier events or links, perhaps not counting the batch's.</summary>
        public bool HoldsUp(Question question, bool beyondBatch)
        {
            foreach (string playerId in question.Players)
            {
                PlayerQueue queue = Find(playerId);
                Queued first = beyondBatch && queue?.Sent > 0 ? queue.Unsent : queue?.First;
                if (first != null && first.Position <= question.Position) return true;
            }
            return false;
        }

        /// <summary>Forgets everything, and gives the links that were waiting.</summary>
        public HashSet<Question> Clear()
        {
            var links = new HashSet<Question>();
            foreach (PlayerQueue queue in Turns)
            {
                for (Queued queued = queue.First; queued != null; queued = queued.Next)
                {
                    if (queued.Link != null) links.Add(queued.Link);
                }
            }
            Turns.Clear();
            _queues.Clear();
            Events = Links = 0;
            return links;
        }

        private Queued Append(string playerId)
        {
            Queued queued = _spares.Count > 0 ? _spares.Pop() : new Queued();
            queued.Position = Position;
            if (_queues.TryGetValue(playerId, out PlayerQueue queue))
            {
                queue.Last.Next = queued;
            }
            else
            {
                queue = _spareQueues.Count > 0 ? _spareQueues.Pop() : new PlayerQueue();
                queue.PlayerId = playerId;
                queue.First = queued;
                _queues.Add(playerId, queue);
                Turns.AddLast(queue.Turn);
            }
            queue.Last = queued;
            return queued;
        }

        private void Recycle(Queued queued)
        {
            if (queued.Link == null) Events--;
            queued.Next = null;
            queued.Settled = false;
            queued.Session = null;
            queued.Action = default(ActionFields);
            queued.Json = null;
            queued.Link = null;
            if (_spares.Count < Limits.Spares) _spares.Push(queued);
        }
    }
}
