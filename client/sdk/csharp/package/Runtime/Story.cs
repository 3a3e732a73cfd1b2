using System.Collections.Generic;
using Playvane.Internal;

namespace Playvane
{
    /// <summary>A plot point of the game's story.</summary>
    public sealed class PlotPoint
    {
        /// <summary>Names it by its id.</summary>
        public PlotPoint(string id) { Id = id; }

        /// <summary>As the game's definition gives it.</summary>
        public string Id { get; }

        /// <summary>The id of the manager action that the game really carried out since the last plot point, if any.</summary>
        public string ManagerAction { get; set; }

        /// <summary>Abandons the story so far, and starts a new one with this plot point.</summary>
        public bool Restart { get; set; }

        /// <summary>The values, from 0 to 1, that the story so far has for the game's own features.</summary>
        public Dictionary<string, double> Features { get; } = new Dictionary<string, double>();

        /// <summary>If any are given, the only others that the player could have chosen. Their ids and features count.</summary>
        public List<PlotPoint> Alternatives { get; } = new List<PlotPoint>();
    }

    /// <summary>What a manager action does to its plot point.</summary>
    public enum ManagerActionKind
    {
        /// <summary>A kind that is newer than this client.</summary>
        Unknown,
        /// <summary>Makes it likelier.</summary>
        Hint,
        /// <summary>Makes it happen next.</summary>
        Cause,
        /// <summary>Stops it from happening.</summary>
        Deny,
        /// <summary>Undoes a denial.</summary>
        Reenable,
    }

    /// <summary>Something that the game can do to steer a story.</summary>
    public sealed class ManagerAction
    {
        private ManagerAction(Json json)
        {
            Id = json["id"].Text;
            Kind = Names.ToActionKind(json["kind"]);
            PlotPoint = json["plotPoint"].Text;
        }

        /// <summary>Unique in the story.</summary>
        public string Id { get; }

        /// <summary>What it does.</summary>
        public ManagerActionKind Kind { get; }

        /// <summary>The id of the plot point that it acts on.</summary>
        public string PlotPoint { get; }

        internal static ManagerAction Read(Json json) => json.IsObject ? new ManagerAction(json) : null;
    }

    /// <summary>What to do before the next plot point.</summary>
    public sealed class StoryDecision
    {
        internal StoryDecision(Outcome outcome)
        {
            Action = ManagerAction.Read(outcome.Body["action"]);
            WouldAct = ManagerAction.Read(outcome.Body["wouldAct"]);
            Open = outcome.Body["open"].ToTexts();
            Error = outcome.Error;
        }

        /// <summary>Null means to let the story run.</summary>
        public ManagerAction Action { get; }

        /// <summary>What the action would be but for shadow mode or the holdout. Do not carry it out.</summary>
        public ManagerAction WouldAct { get; }

        /// <summary>The ids of the plot points that can happen next, before the action.</summary>
        public IReadOnlyList<string> Open { get; }

        /// <summary>Null if the server answered. Otherwise the cause, and there is no action.</summary>
        public string Error { get; }
    }
}
