using System;
using System.Collections.Generic;
using Playvane.Internal;

namespace Playvane
{
    /// <summary>
    /// One player's stay. Each Track method queues one event and returns: false means that it was dropped, and a
    /// problem says why. Each question is answered exactly once, after the server has seen the player's earlier events.
    /// Arguments are copied, and <c>playTimeMs</c> is the play time since the session began.
    /// </summary>
    public sealed class Session
    {
        internal readonly List<string> Distractions = new List<string>();
        internal long NextSeq = 1;
        internal long AcknowledgedSeq = 1;
        internal bool Watched;
        private readonly PlayvaneClient _client;

        internal Session(PlayvaneClient client, string playerId, string id)
        {
            _client = client;
            PlayerId = playerId;
            Id = id;
        }

        /// <summary>As the game gave it.</summary>
        public string PlayerId { get; }

        /// <summary>Unique among the player's sessions.</summary>
        public string Id { get; }

        /// <summary>Tracks one choice of the player. It makes no garbage.</summary>
        /// <param name="type">One of the game's action types or neutral types.</param>
        /// <param name="distraction">The id of the distraction that it used, if any.</param>
        /// <param name="content">The id of the content that it took up, if any.</param>
        /// <param name="location">Where it happened, for games that send no scenes.</param>
        /// <param name="forced">The player had no choice, so it is no evidence of preference.</param>
        /// <param name="playTimeMs">Lets preferences follow how time is spent.</param>
        public bool TrackAction(string type, string distraction = null, string content = null, string location = null,
                                bool forced = false, double? playTimeMs = null)
        {
            var action = new ActionFields
            {
                Type = type,
                Distraction = distraction,
                Content = content,
                Location = location,
                Forced = forced,
                PlayTimeMs = playTimeMs,
            };
            lock (_client.Gate)
            {
                if (distraction != null) Distractions.Remove(distraction);
                Queued queued = _client.Enqueue(this, action.Length);
                if (queued != null) queued.Action = action;
                return queued != null;
            }
        }

        /// <summary>Tracks the scene that the player has entered, with what really appeared in it.</summary>
        public bool TrackScene(SceneInfo scene, double? playTimeMs = null)
        {
            if (scene == null) throw new ArgumentNullException(nameof(scene));
            JsonWriter json = Open("scene").Text("location", scene.Location).Texts("available", scene.Available)
                .Texts("placed", scene.Placed).Texts("placedForOthers", scene.PlacedForOthers).Texts("failed", scene.Failed)
                .Text("decisionToken", scene.DecisionToken).Flag("decisionTimedOut", scene.DecisionTimedOut)
                .Texts("content", scene.Content).Text("rankToken", scene.RankToken);
            lock (_client.Gate)
            {
                Distractions.Clear();
                Distractions.AddRange(scene.Placed);
                Distractions.AddRange(scene.PlacedForOthers);
                return Track(json, playTimeMs);
            }
        }

        /// <summary>Tracks a change inside the scene.</summary>
        /// <param name="add">Types that are now on offer.</param>
        /// <param name="withdraw">Types that no longer are.</param>
        /// <param name="placed">The ids of distractions that have appeared.</param>
        /// <param name="gone">Those that have gone, as when someone else took one. They do not count as ignored.</param>
        /// <param name="playTimeMs">As for an action.</param>
        public bool TrackOffer(IEnumerable<string> add = null, IEnumerable<string> withdraw = null,
                               IEnumerable<string> placed = null, IEnumerable<string> gone = null, double? playTimeMs = null)
        {
            List<string> come = Copy(placed), left = Copy(gone);
            JsonWriter json = Open("offer").Texts("add", add).Texts("withdraw", withdraw).Texts("placed", come).Texts("gone", left);
            lock (_client.Gate)
            {
                foreach (string id in left) Distractions.Remove(id);
                Distractions.AddRange(come);
                return Track(json, playTimeMs);
            }
        }

        /// <summary>Adds an amount, from -1e15 to 1e15, to one of the game's own measures, such as revenue.</summary>
        public bool TrackMetric(string name, double value, double? playTimeMs = null) =>
            Track(Open("metric").Text("name", name).Number("value", value), playTimeMs);

        /// <summary>Tracks a plot point of the game's story.</summary>
        public bool TrackPlot(PlotPoint plot, double? playTimeMs = null)
        {
            if (plot == null) throw new ArgumentNullException(nameof(plot));
            JsonWriter json = Open("plot").Text("id", plot.Id).Text("managerAction", plot.ManagerAction)
                .Flag("restart", plot.Restart).Map("features", plot.Features).OpenList("alternatives");
            foreach (PlotPoint other in plot.Alternatives) json.Open().Text("id", other?.Id).Map("features", other?.Features).Close();
            return Track(json.CloseList(), playTimeMs);
        }

        /// <summary>Ends the session. The server rejects any later event in it.</summary>
        public bool End(double? playTimeMs = null)
        {
            lock (_client.Gate)
            {
                Distractions.Clear();
                return Track(Open("end"), playTimeMs);
            }
        }

        /// <summary>Asks what to place in the scene that the player is entering. If anything goes wrong, that is nothing.</summary>
        /// <param name="location">Null means unknown.</param>
        /// <param name="available">The types that the scene offers by itself. Null means unknown.</param>
        /// <param name="answer">Spawn the decision's distractions, and track its scene.</param>
        public void Decide(string location, IEnumerable<string> available, Action<Decision> answer) =>
            Decide(new SceneInfo(location, available), answer);

        /// <summary>The same, for a scene that has content or is shared.</summary>
        /// <param name="scene">Its location, types, content and rank token, as from <see cref="Ranking.ToScene"/>.</param>
        /// <param name="answer">Spawn the decision's distractions, and track its scene for each member.</param>
        /// <param name="party">The other players in the room: 63 at most. The player's own id may be among them.</param>
        /// <param name="candidates">If any are given, the ids of the only distractions that may be placed.</param>
        public void Decide(SceneInfo scene, Action<Decision> answer, IEnumerable<string> party = null,
                           IEnumerable<string> candidates = null)
        {
            SceneInfo asked = (scene ?? throw new ArgumentNullException(nameof(scene))).WithoutDistractions();
            List<string> players = Question.PlayersOf(PlayerId, party);
            JsonWriter json = OpenQuestion(players).Text("location", asked.Location).Texts("available", asked.Available)
                .Texts("content", asked.Content).Texts("candidates", candidates);
            Ask(QuestionKind.Decide, json, players, outcome => answer?.Invoke(new Decision(outcome, PlayerId, asked)));
        }

        /// <summary>Asks which content to show. If anything goes wrong, the ranking has earlier items where possible.</summary>
        public void Rank(RankOptions options, Action<Ranking> answer)
        {
            options = options ?? new RankOptions();
            var asked = new SceneInfo(options.Location, options.Available);
            List<string> players = Question.PlayersOf(PlayerId, options.Party);
            string key = RankingCache.KeyOf(options);
            JsonWriter json = options.WriteChoice(OpenQuestion(players)).Texts("available", asked.Available);
            Ask(QuestionKind.Rank, json, players, outcome =>
            {
                RankedItem[] items = outcome.Body["items"].ToArray(item => new RankedItem(item));
                if (outcome.Error == null) _client.Rankings.Put(key, PlayerId, items);
                else if (!outcome.Refused) items = _client.Rankings.Find(key, PlayerId);
                answer?.Invoke(new Ranking(outcome, items, asked));
            });
        }

        /// <summary>Asks what the drama manager would do before the next plot point, which may restart the story.</summary>
        public void ManageStory(Action<StoryDecision> answer, bool restart = false) =>
            Ask(QuestionKind.ManageStory, new JsonWriter().Restart().Text("playerId", PlayerId).Flag("restart", restart),
                Question.PlayersOf(PlayerId), outcome => answer?.Invoke(new StoryDecision(outcome)));

        internal void TrackStart(IEnumerable<KeyValuePair<string, string>> labels, bool testPlayer) =>
            Track(Open("start").Map("labels", labels).Flag("testPlayer", testPlayer), null);

        private static List<string> Copy(IEnumerable<string> texts) => new List<string>(texts ?? Array.Empty<string>());
        private static JsonWriter Open(string kind) => new JsonWriter().Restart().Open(kind);

        private bool Track(JsonWriter json, double? playTimeMs)
        {
            json.Close().PlayTime(playTimeMs).Close();
            lock (_client.Gate)
            {
                _client.Scenes.Watch(this);
                Queued queued = _client.Enqueue(this, json.Length);
                if (queued != null) queued.Json = json.ToArray();
                return queued != null;
            }
        }

        private JsonWriter OpenQuestion(List<string> players) =>
            new JsonWriter().Restart().Text("playerId", PlayerId).Text("sessionId", Id).Texts("party", players.GetRange(1, players.Count - 1));

        private void Ask(QuestionKind kind, JsonWriter json, List<string> players, Action<Outcome> answer) =>
            _client.Ask(new Question(kind, json.Close().ToArray(), players, answer));
    }
}
