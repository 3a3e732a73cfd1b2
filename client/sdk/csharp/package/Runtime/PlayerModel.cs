using System;
using System.Collections.Generic;
using Playvane.Internal;

namespace Playvane
{
    /// <summary>Where a player stands.</summary>
    public enum Phase
    {
        /// <summary>The server did not say.</summary>
        Unknown,
        /// <summary>Too little has been seen to detect a shift.</summary>
        Learning,
        /// <summary>The model is trusted.</summary>
        Watching,
        /// <summary>A shift is suspected, and decisions hold distractions.</summary>
        Recovering,
    }

    /// <summary>A player's side of an experiment.</summary>
    public enum ExperimentGroup
    {
        /// <summary>The server did not say.</summary>
        Unknown,
        /// <summary>May be given distractions.</summary>
        Treatment,
        /// <summary>Is never given any.</summary>
        Holdout,
    }

    /// <summary>What a player likes.</summary>
    public sealed class PlayerModel
    {
        private readonly Json _body;

        private PlayerModel(Outcome outcome)
        {
            _body = outcome.Body;
            Error = outcome.Error;
            Preferences = _body["preferences"].ToNumbers();
            Uncertainty = _body["uncertainty"].ToNumbers();
        }

        /// <summary>A share for each of the game's action types. They sum to 1.</summary>
        public IReadOnlyDictionary<string, double> Preferences { get; }

        /// <summary>The standard deviation of each share.</summary>
        public IReadOnlyDictionary<string, double> Uncertainty { get; }

        /// <summary>The type with the largest share. Empty until the player has taken an action of any of them.</summary>
        public string Favorite => _body["favorite"].Text;

        /// <summary>The probability that the favourite is right.</summary>
        public double Confidence => _body["confidence"].Number;

        /// <summary>Every action accepted, in all sessions.</summary>
        public long ActionCount => _body["actionCount"].Count;

        /// <summary>The player's own, even where the rest is the population's.</summary>
        public Phase Phase => Names.ToPhase(_body["phase"]);

        /// <summary>The player's experiment group.</summary>
        public ExperimentGroup Group => Names.ToGroup(_body["group"]);

        /// <summary>Whether the model is the population's, as in the holdout. Go by it as usual, but not by the phase.</summary>
        public bool FromPopulation => _body["own"].IsObject;

        /// <summary>Whether this is a guest's id that has been joined to an account.</summary>
        public bool Linked => _body["linked"].IsTrue;

        /// <summary>Whether many people evidently share this id.</summary>
        public bool Shared => _body["shared"].IsTrue;

        /// <summary>Null if the server gave a model. Otherwise the cause, such as an unknown player.</summary>
        public string Error { get; }

        internal static Question Ask(string playerId, Action<PlayerModel> answer) =>
            new Question(QuestionKind.GetPlayer, new JsonWriter().Restart().Text("playerId", playerId).Close().ToArray(),
                         Question.PlayersOf(playerId), outcome => answer?.Invoke(new PlayerModel(outcome)));
    }

    /// <summary>What became of a link.</summary>
    public sealed class LinkResult
    {
        internal LinkResult(Outcome outcome)
        {
            ModelCarried = outcome.Body["modelCarried"].IsTrue;
            Group = Names.ToGroup(outcome.Body["group"]);
            Error = outcome.Error;
            Refused = outcome.Refused;
        }

        /// <summary>Whether the account took the guest's model and group. If it had play already, its own stand.</summary>
        public bool ModelCarried { get; }

        /// <summary>The account's group.</summary>
        public ExperimentGroup Group { get; }

        /// <summary>Null if the link is committed. Otherwise the cause.</summary>
        public string Error { get; }

        /// <summary>Whether waiting would not cure the error. After any other, the link may or may not have been made.</summary>
        public bool Refused { get; }
    }
}
