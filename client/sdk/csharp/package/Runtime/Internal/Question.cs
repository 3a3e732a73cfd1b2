using System;
using System.Collections.Generic;

namespace Playvane.Internal
{
    /// <summary>One of Step's lists of questions, and the reply's list that answers it.</summary>
    internal sealed class QuestionKind
    {
        public static readonly QuestionKind Decide = new QuestionKind("decide", "decisions");
        public static readonly QuestionKind Rank = new QuestionKind("rank", "rankings");
        public static readonly QuestionKind GetPlayer = new QuestionKind("getPlayer", "players");
        public static readonly QuestionKind ManageStory = new QuestionKind("manageStory", "stories");
        public static readonly QuestionKind Link = new QuestionKind("link", "links");
        public static readonly QuestionKind[] All = { Decide, Rank, GetPlayer, ManageStory, Link };

        private QuestionKind(string request, string reply)
        {
            Request = request;
            Reply = reply;
        }

        public string Request { get; }
        public string Reply { get; }
    }

    /// <summary>What a question came to. With an error, the body is empty.</summary>
    internal struct Outcome
    {
        public Json Body;
        public string Error;
        /// <summary>The error is one that waiting does not cure.</summary>
        public bool Refused;
    }

    /// <summary>A question or a link.</summary>
    internal sealed class Question
    {
        public readonly QuestionKind Kind;
        public readonly byte[] Json;
        /// <summary>Whose events it follows, each once.</summary>
        public readonly List<string> Players;
        /// <summary>It follows those up to this place in the outbox.</summary>
        public long Position;
        /// <summary>Set by the first Poll, so that a slow frame does not use the time up.</summary>
        public TimeSpan? Deadline;
        public bool InCall;
        /// <summary>Its result in the reply that is being read.</summary>
        public Json Result;
        private Action<Outcome> _answer;

        public Question(QuestionKind kind, byte[] json, List<string> players, Action<Outcome> answer)
        {
            Kind = kind;
            Json = json;
            Players = players;
            _answer = answer;
        }

        public bool Answered => _answer == null;

        /// <summary>The player and then the others, each once.</summary>
        public static List<string> PlayersOf(string playerId, IEnumerable<string> others = null)
        {
            var players = new List<string> { playerId };
            if (others == null) return players;
            var seen = new HashSet<string> { playerId };
            foreach (string other in others)
            {
                if (seen.Add(other ?? "")) players.Add(other ?? "");
            }
            return players;
        }

        public void Fail(string error, Report report, bool refused = false) =>
            Answer(new Outcome { Error = report.Printable(error), Refused = refused }, report);

        public void AnswerWithResult(Report report)
        {
            Json error = Result["error"];
            if (error.IsObject) Fail(Call.MessageOf(error), report, refused: !error["retry"].IsTrue);
            else Answer(new Outcome { Body = Result }, report);
        }

        // Only the first answer counts.
        private void Answer(Outcome outcome, Report report)
        {
            Action<Outcome> answer = _answer;
            _answer = null;
            if (answer != null) report.Post(() => answer(outcome));
        }
    }
}
