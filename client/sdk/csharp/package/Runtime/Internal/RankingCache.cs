using System;
using System.Collections.Generic;
using System.Text;

namespace Playvane.Internal
{
    /// <summary>Recent rankings, for when the server gives none. Only callbacks touch it.</summary>
    internal sealed class RankingCache
    {
        // What an object and its place in a table cost, besides text.
        private const int OverheadBytes = 128;
        private Dictionary<string, RankedItem[]> _newer = new Dictionary<string, RankedItem[]>();
        private Dictionary<string, RankedItem[]> _older = new Dictionary<string, RankedItem[]>();
        private long _newerBytes;

        /// <summary>The same for questions that are alike. It is a whole JSON object, so a player's id can follow it.</summary>
        public static string KeyOf(RankOptions options) => Encoding.ASCII.GetString(options.WriteChoice(new JsonWriter().Restart()).Close().ToArray());

        public void Put(string key, string playerId, RankedItem[] items)
        {
            if (_newerBytes >= Limits.RankingBytes / 2)
            {
                _older = _newer;
                _newer = new Dictionary<string, RankedItem[]>();
                _newerBytes = 0;
            }
            _newerBytes += 2 * (key.Length + playerId.Length) + OverheadBytes;
            foreach (RankedItem item in items) _newerBytes += 2 * (item.Id.Length + item.Data.Length) + OverheadBytes;
            _newer[key] = _newer[key + playerId] = items;
        }

        /// <summary>This player's last, or failing that anyone's.</summary>
        public RankedItem[] Find(string key, string playerId) => Find(key + playerId) ?? Find(key) ?? Array.Empty<RankedItem>();

        private RankedItem[] Find(string key) =>
            _newer.TryGetValue(key, out RankedItem[] items) || _older.TryGetValue(key, out items) ? items : null;
    }
}
