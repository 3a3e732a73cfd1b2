namespace Playvane.Internal
{
    /// <summary>Reads the API's enums without reflection. A name that is newer than this client is Unknown.</summary>
    internal static class Names
    {
        // Each in the order of its enum, after Unknown.
        private static readonly string[] Phases = { "PHASE_LEARNING", "PHASE_WATCHING", "PHASE_RECOVERING" };
        private static readonly string[] Groups = { "GROUP_TREATMENT", "GROUP_HOLDOUT" };
        private static readonly string[] StoryActionKinds =
        {
            "MANAGER_ACTION_KIND_HINT", "MANAGER_ACTION_KIND_CAUSE", "MANAGER_ACTION_KIND_DENY", "MANAGER_ACTION_KIND_REENABLE",
        };

        public static Phase ToPhase(Json name) => (Phase)Find(Phases, name);
        public static ExperimentGroup ToGroup(Json name) => (ExperimentGroup)Find(Groups, name);
        public static ManagerActionKind ToActionKind(Json name) => (ManagerActionKind)Find(StoryActionKinds, name);

        private static int Find(string[] names, Json name) => System.Array.IndexOf(names, name.Text) + 1;
    }
}
