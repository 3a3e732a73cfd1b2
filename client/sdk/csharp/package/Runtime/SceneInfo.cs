using System;
using System.Collections.Generic;

namespace Playvane
{
    /// <summary>A stretch of play with one set of things on offer, usually a room visit. A decision or ranking gives one.</summary>
    public sealed class SceneInfo
    {
        /// <summary>Null means unknown, for either. An empty room offers "move".</summary>
        public SceneInfo(string location = null, IEnumerable<string> available = null)
        {
            Location = location;
            Available = new List<string>(available ?? Array.Empty<string>());
        }

        /// <summary>Where it takes place.</summary>
        public string Location { get; set; }

        /// <summary>The types on offer, distractions and content aside.</summary>
        public List<string> Available { get; }

        /// <summary>The ids of the distractions that really appeared for this player.</summary>
        public List<string> Placed { get; } = new List<string>();

        /// <summary>Those that appeared for other members of the party.</summary>
        public List<string> PlacedForOthers { get; } = new List<string>();

        /// <summary>Those that were asked for and could not be spawned.</summary>
        public List<string> Failed { get; } = new List<string>();

        /// <summary>The ids of the content that was really shown.</summary>
        public List<string> Content { get; } = new List<string>();

        /// <summary>The player's token from the decision for this scene.</summary>
        public string DecisionToken { get; set; }

        /// <summary>The game asked for a decision, and none came.</summary>
        public bool DecisionTimedOut { get; set; }

        /// <summary>The token of the ranking that chose the content.</summary>
        public string RankToken { get; set; }

        /// <summary>Takes out a distraction that could not be spawned. Unless it was a friend's, it counts as failed.</summary>
        public void MarkFailed(string id)
        {
            if (PlacedForOthers.Remove(id)) return;
            Placed.Remove(id);
            Failed.Add(id);
        }

        internal SceneInfo WithoutDistractions()
        {
            var copy = new SceneInfo(Location, Available) { RankToken = RankToken };
            copy.Content.AddRange(Content);
            return copy;
        }
    }
}
