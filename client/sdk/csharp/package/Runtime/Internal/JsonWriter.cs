using System;
using System.Collections.Generic;
using System.Globalization;

namespace Playvane.Internal
{
    /// <summary>
    /// Writes JSON in ASCII into a buffer that it keeps, the same in every culture. Half an emoji and NaN are
    /// written as they are, for the server to reject with their own event. Empty fields are left out.
    /// </summary>
    internal sealed class JsonWriter
    {
        private byte[] _bytes = new byte[256];

        /// <summary>Lower it to take back what was written.</summary>
        public int Length { get; set; }

        public byte[] ToArray()
        {
            var copy = new byte[Length];
            Buffer.BlockCopy(_bytes, 0, copy, 0, Length);
            return copy;
        }

        /// <summary>Starts again, inside a new object.</summary>
        public JsonWriter Restart()
        {
            Length = 0;
            return Open();
        }

        public JsonWriter Open() => Separate().Put('{');
        public JsonWriter Open(string name) => Name(name).Put('{');
        public JsonWriter Close() => Put('}');
        public JsonWriter OpenList(string name) => Name(name).Put('[');
        public JsonWriter CloseList() => Put(']');

        /// <summary>Adds an item that is JSON already.</summary>
        public void Item(byte[] json)
        {
            Separate().Reserve(json.Length);
            Buffer.BlockCopy(json, 0, _bytes, Length, json.Length);
            Length += json.Length;
        }

        public JsonWriter Text(string name, string text) => string.IsNullOrEmpty(text) ? this : Name(name).Quote(text);
        public JsonWriter Flag(string name, bool flag) => flag ? Name(name).Put("true") : this;

        /// <summary>Rounded here, as a whole number is written without garbage.</summary>
        public JsonWriter PlayTime(double? ms) => ms == null ? this : Number("playTimeMs", Math.Round(ms.Value));

        public JsonWriter Number(string name, double? number)
        {
            if (number == null) return this;
            double value = number.Value;
            Name(name);
            if (value >= 0 && value < 1e15 && value == Math.Floor(value)) return PutDigits((long)value);
            if (double.IsNaN(value)) return Quote("NaN");
            if (double.IsInfinity(value)) return Quote(value > 0 ? "Infinity" : "-Infinity");
            // "R" loses the last digit of some numbers on older runtimes.
            return Put(value.ToString("G17", CultureInfo.InvariantCulture));
        }

        public JsonWriter Texts(string name, IEnumerable<string> texts)
        {
            if (texts == null) return this;
            int before = Length;
            int empty = OpenList(name).Length;
            foreach (string text in texts) Separate().Quote(text);
            if (Length > empty) return CloseList();
            Length = before;
            return this;
        }

        public JsonWriter Map(string name, IEnumerable<KeyValuePair<string, string>> texts)
        {
            if (texts == null) return this;
            Open(name);
            foreach (var text in texts) Name(text.Key).Quote(text.Value);
            return Close();
        }

        public JsonWriter Map(string name, IEnumerable<KeyValuePair<string, double>> numbers)
        {
            if (numbers == null) return this;
            Open(name);
            foreach (var number in numbers) Number(number.Key, number.Value);
            return Close();
        }

        private JsonWriter Name(string name) => Separate().Quote(name).Put(':');

        private JsonWriter Separate() =>
            Length == 0 || _bytes[Length - 1] == '{' || _bytes[Length - 1] == '[' ? this : Put(',');

        private JsonWriter Quote(string text)
        {
            Put('"');
            foreach (char unit in text ?? "")
            {
                if (unit >= ' ' && unit <= '~' && unit != '"' && unit != '\\')
                {
                    Put(unit);
                    continue;
                }
                Put("\\u");
                for (int shift = 12; shift >= 0; shift -= 4) Put("0123456789abcdef"[(unit >> shift) & 15]);
            }
            return Put('"');
        }

        private JsonWriter PutDigits(long whole)
        {
            if (whole >= 10) PutDigits(whole / 10);
            return Put((char)('0' + whole % 10));
        }

        private JsonWriter Put(string ascii)
        {
            foreach (char unit in ascii) Put(unit);
            return this;
        }

        private JsonWriter Put(char ascii)
        {
            if (Length == _bytes.Length) Reserve(1);
            _bytes[Length++] = (byte)ascii;
            return this;
        }

        private void Reserve(int more)
        {
            if (Length + more > _bytes.Length) Array.Resize(ref _bytes, Math.Max(2 * _bytes.Length, Length + more));
        }
    }
}
