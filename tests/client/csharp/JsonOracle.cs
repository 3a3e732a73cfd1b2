#if NET
using System.Collections.Generic;
using System.Linq;
using System.Text.Json;
using Playvane.Internal;

namespace Playvane.Tests
{
    /// <summary>A second opinion, from .NET's own reader.</summary>
    internal static class JsonOracle
    {
        public static bool TryRead(string text, Json ours, out bool same)
        {
            same = false;
            try
            {
                using (JsonDocument document = JsonDocument.Parse(text)) same = IsSame(document.RootElement, ours);
                return true;
            }
            catch (JsonException)
            {
                return false;
            }
        }

        private static bool IsSame(JsonElement theirs, Json ours)
        {
            switch (theirs.ValueKind)
            {
                case JsonValueKind.Object:
                    // Of members with one name, the last counts.
                    var names = theirs.EnumerateObject().Select(member => member.Name).Distinct().ToList();
                    return ours.Value is Dictionary<string, Json> members && members.Count == names.Count &&
                           names.TrueForAll(name => IsSame(theirs.GetProperty(name), ours[name]));
                case JsonValueKind.Array:
                    return ours.Value is List<Json> items && items.Count == theirs.GetArrayLength() &&
                           theirs.EnumerateArray().Zip(items, IsSame).All(same => same);
                case JsonValueKind.String:
                    return Equals(ours.Value, theirs.GetString());
                case JsonValueKind.Number:
                    return Equals(ours.Value, theirs.GetDouble());
                case JsonValueKind.Null:
                    return ours.Value == null;
                default:
                    return Equals(ours.Value, theirs.GetBoolean());
            }
        }
    }
}
#endif
