using System;
using System.Collections.Generic;
using System.Globalization;
using System.Text;

namespace Playvane.Internal
{
    /// <summary>Reads RFC 8259 JSON. It throws nothing, since a WebGL build may be unable to catch.</summary>
    internal sealed class JsonReader
    {
        /// <summary>Far more than a reply has, and far less than the stack takes.</summary>
        public const int MaxDepth = 32;

        private const int End = -1;
        private readonly string _text;
        private int _at;

        private JsonReader(string text) { _text = text; }

        private int Next => _at < _text.Length ? _text[_at] : End;

        public static bool TryRead(string text, out Json json)
        {
            var reader = new JsonReader(text);
            bool valid = reader.ReadValue(0, out object value) && reader.Next == End;
            json = new Json(valid ? value : null);
            return valid;
        }

        private bool ReadValue(int depth, out object value)
        {
            SkipSpace();
            value = null;
            if (Take('{')) value = depth < MaxDepth ? ReadObject(depth + 1) : null;
            else if (Take('[')) value = depth < MaxDepth ? ReadArray(depth + 1) : null;
            else if (Take('"')) value = ReadString();
            else if (Take("true")) value = true;
            else if (Take("false")) value = false;
            else if (Take("null")) return SkipSpace();
            else value = ReadNumber();
            return value != null && SkipSpace();
        }

        // Each of these starts after its opening character, and gives null for malformed text.
        private Dictionary<string, Json> ReadObject(int depth)
        {
            var members = new Dictionary<string, Json>();
            if (SkipSpace() && Take('}')) return members;
            do
            {
                string name = SkipSpace() && Take('"') ? ReadString() : null;
                if (name == null || !SkipSpace() || !Take(':')) return null;
                if (!ReadValue(depth, out object value)) return null;
                members[name] = new Json(value);
            } while (Take(','));
            return Take('}') ? members : null;
        }

        private List<Json> ReadArray(int depth)
        {
            var items = new List<Json>();
            if (SkipSpace() && Take(']')) return items;
            do
            {
                if (!ReadValue(depth, out object value)) return null;
                items.Add(new Json(value));
            } while (Take(','));
            return Take(']') ? items : null;
        }

        private string ReadString()
        {
            StringBuilder unescaped = null;
            while (true)
            {
                int start = _at;
                while (Next >= ' ' && Next != '"' && Next != '\\') _at++;
                string run = _text.Substring(start, _at - start);
                if (Take('"')) return unescaped == null ? run : unescaped.Append(run).ToString();
                int escaped = Take('\\') ? ReadEscape() : End;
                if (escaped == End) return null;
                unescaped = (unescaped ?? new StringBuilder()).Append(run).Append((char)escaped);
            }
        }

        private int ReadEscape()
        {
            if (!Take('u'))
            {
                for (int i = 0; i < 8; i++)
                {
                    if (Take("\"\\/bfnrt"[i])) return "\"\\/\b\f\n\r\t"[i];
                }
                return End;
            }
            int code = 0;
            for (int i = 0; i < 4; i++)
            {
                if (Next == End || !Uri.IsHexDigit((char)Next)) return End;
                code = code * 16 + Uri.FromHex(_text[_at++]);
            }
            return code;
        }

        private double? ReadNumber()
        {
            int start = _at;
            Take('-');
            if (!Take('0') && !TakeDigits()) return null;
            if (Take('.') && !TakeDigits()) return null;
            if (Take('e') || Take('E'))
            {
                if (!Take('+')) Take('-');
                if (!TakeDigits()) return null;
            }
            string digits = _text.Substring(start, _at - start);
            if (double.TryParse(digits, NumberStyles.Float, CultureInfo.InvariantCulture, out double number)) return number;
            // Older runtimes refuse a number that newer ones round to infinity.
            return digits[0] == '-' ? double.NegativeInfinity : double.PositiveInfinity;
        }

        private bool TakeDigits()
        {
            int start = _at;
            while (Next >= '0' && Next <= '9') _at++;
            return _at > start;
        }

        private bool Take(char wanted)
        {
            if (Next != wanted) return false;
            _at++;
            return true;
        }

        private bool Take(string word)
        {
            if (string.CompareOrdinal(_text, _at, word, 0, word.Length) != 0) return false;
            _at += word.Length;
            return true;
        }

        // Always true, so that it fits in a condition.
        private bool SkipSpace()
        {
            while (Next == ' ' || Next == '\n' || Next == '\r' || Next == '\t') _at++;
            return true;
        }
    }
}
