using System.Collections.Generic;
using Playvane.Internal;

namespace Playvane
{
    /// <summary>A small optional object, resolved by one action of one type.</summary>
    public sealed class Distraction
    {
        internal Distraction(Json json)
        {
            Id = json["id"].Text;
            Type = json["type"].Text;
            Data = json["data"].Text;
            MeantFor = json["meantFor"].ToTexts();
        }

        /// <summary>Unique in the game.</summary>
        public string Id { get; }

        /// <summary>The type of the action that uses it.</summary>
        public string Type { get; }

        /// <summary>As the game's definition gives it, such as a prefab's path.</summary>
        public string Data { get; }

        /// <summary>Only in a decision for a party: the players whom it is meant for.</summary>
        public IReadOnlyList<string> MeantFor { get; }
    }

    /// <summary>What to place in a scene.</summary>
    public sealed class Decision
    {
        private readonly Json _body;
        private readonly string _playerId;
        private readonly SceneInfo _asked;

        internal Decision(Outcome outcome, string playerId, SceneInfo asked)
        {
            _body = outcome.Body;
            _playerId = playerId;
            _asked = asked;
            Error = outcome.Error;
            Place = _body["place"].ToArray(item => new Distraction(item));
            WouldPlace = _body["wouldPlace"].ToArray(item => new Distraction(item));
        }

        /// <summary>What to place, most useful first. Usually empty.</summary>
        public IReadOnlyList<Distraction> Place { get; }

        /// <summary>What would be placed but for shadow mode or the holdout. Do not place these.</summary>
        public IReadOnlyList<Distraction> WouldPlace { get; }

        /// <summary>The player's phase.</summary>
        public Phase Phase => Names.ToPhase(_body["phase"]);

        /// <summary>Why these or why none, for a log, as in REASON_PROBING.</summary>
        public string Reason => _body["reason"].Text;

        /// <summary>Null if the server answered. Otherwise the cause, and there is nothing to place.</summary>
        public string Error { get; }

        /// <summary>The scene to track once everything has appeared, for the player who asked or a member of the party.</summary>
        public SceneInfo ToScene(string memberId = null)
        {
            memberId = memberId ?? _playerId;
            SceneInfo scene = _asked.WithoutDistractions();
            scene.DecisionTimedOut = Error != null;
            if (memberId == _playerId) scene.DecisionToken = _body["token"].Text;
            foreach (Json member in _body["members"].Items)
            {
                if (member["playerId"].Text == memberId) scene.DecisionToken = member["token"].Text;
            }
            foreach (Distraction distraction in Place)
            {
                bool own = distraction.MeantFor.Count == 0 && memberId == _playerId;
                foreach (string meant in distraction.MeantFor) own |= meant == memberId;
                (own ? scene.Placed : scene.PlacedForOthers).Add(distraction.Id);
            }
            return scene;
        }
    }
}
