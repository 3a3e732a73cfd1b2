using System;
using System.Collections.Generic;
using Playvane.Internal;

namespace Playvane
{
    /// <summary>What to rank, and for which scene. Everything is optional.</summary>
    public sealed class RankOptions
    {
        /// <summary>How many items to return, up to 100.</summary>
        public int Count { get; set; } = 3;

        /// <summary>If set, only this pool's items.</summary>
        public string Pool { get; set; }

        /// <summary>If any are given, the ids of the only items that may be returned.</summary>
        public IReadOnlyCollection<string> Candidates { get; set; }

        /// <summary>The scene's location, for the items' location rules.</summary>
        public string Location { get; set; }

        /// <summary>The types that the scene offers by itself, to which an item therefore adds little.</summary>
        public IReadOnlyCollection<string> Available { get; set; }

        /// <summary>The other players who will choose from the same items: 63 at most.</summary>
        public IReadOnlyCollection<string> Party { get; set; }

        /// <summary>Writes the fields that say which items may be returned.</summary>
        internal JsonWriter WriteChoice(JsonWriter json) =>
            json.Number("count", Count).Text("pool", Pool).Texts("candidates", Candidates).Text("location", Location);
    }

    /// <summary>One item of the game's content, in a ranking.</summary>
    public sealed class RankedItem
    {
        internal RankedItem(Json json)
        {
            Id = json["id"].Text;
            Score = json["score"].Number;
            Data = json["data"].Text;
        }

        /// <summary>Unique in the game.</summary>
        public string Id { get; }

        /// <summary>What it adds to the items above it. It compares items of one ranking only.</summary>
        public double Score { get; }

        /// <summary>As the game's definition gives it, such as a prefab's path.</summary>
        public string Data { get; }
    }

    /// <summary>Which content to show.</summary>
    public sealed class Ranking
    {
        private readonly SceneInfo _asked;

        internal Ranking(Outcome outcome, RankedItem[] items, SceneInfo asked)
        {
            _asked = asked;
            _asked.RankToken = outcome.Body["token"].Text;
            Items = Array.AsReadOnly(items);
            Error = outcome.Error;
            Refused = outcome.Refused;
        }

        /// <summary>
        /// Best first. With an error, the last that this client was given for the same count, pool, candidates and
        /// location: for this player, or failing that for anyone. There are none if the question was refused.
        /// </summary>
        public IReadOnlyList<RankedItem> Items { get; }

        /// <summary>Null if the server gave this ranking. Otherwise the cause.</summary>
        public string Error { get; }

        /// <summary>Whether the error is one that waiting does not cure, such as an unknown pool.</summary>
        public bool Refused { get; }

        /// <summary>The scene to track once the items are shown. If the game has distractions too, give it to Decide instead.</summary>
        public SceneInfo ToScene()
        {
            SceneInfo scene = _asked.WithoutDistractions();
            foreach (RankedItem item in Items) scene.Content.Add(item.Id);
            return scene;
        }
    }
}
