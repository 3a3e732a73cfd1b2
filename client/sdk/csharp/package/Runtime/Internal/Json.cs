using System;
using System.Collections.Generic;
using System.Globalization;

namespace Playvane.Internal
{
    /// <summary>A JSON value. Whatever is missing, or of another type, reads as empty, as in Protobuf.</summary>
    internal struct Json
    {
        public Json(object value) { Value = value; }

        /// <summary>Null, or a bool, double, string, list or dictionary.</summary>
        public object Value { get; }

        public bool IsObject => Value is Dictionary<string, Json>;
        public bool IsTrue => Value is bool && (bool)Value;
        public string Text => Value as string ?? "";
        public double Number => Value is double ? (double)Value : 0;
        public IReadOnlyList<Json> Items => Value as IReadOnlyList<Json> ?? Array.Empty<Json>();

        /// <summary>A count, which the server writes as a string if it has 64 bits.</summary>
        public long Count
        {
            get
            {
                if (Value is double) return Number > 0 && Number < long.MaxValue ? (long)Number : 0;
                return long.TryParse(Text, NumberStyles.None, CultureInfo.InvariantCulture, out long count) ? count : 0;
            }
        }

        public Json this[string name]
        {
            get
            {
                var members = Value as Dictionary<string, Json>;
                return members != null && members.TryGetValue(name, out Json member) ? member : default(Json);
            }
        }

        public T[] ToArray<T>(Func<Json, T> read)
        {
            IReadOnlyList<Json> items = Items;
            T[] result = items.Count == 0 ? Array.Empty<T>() : new T[items.Count];
            for (int i = 0; i < result.Length; i++) result[i] = read(items[i]);
            return result;
        }

        public string[] ToTexts() => ToArray(item => item.Text);

        public Dictionary<string, double> ToNumbers()
        {
            var numbers = new Dictionary<string, double>();
            if (!IsObject) return numbers;
            foreach (var member in (Dictionary<string, Json>)Value) numbers[member.Key] = member.Value.Number;
            return numbers;
        }
    }
}
