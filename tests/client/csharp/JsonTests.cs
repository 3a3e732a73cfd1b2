using System;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using System.Text;
using Playvane.Internal;

namespace Playvane.Tests
{
    internal sealed class JsonTests
    {
        private const int Rounds = 20000;
        private static readonly string[] Splinters =
        {
            "{", "}", "[", "]", ",", ":", "\"", "\\", "\\u", "\\u00", "-", "+", ".", "e", "E", "0", "9", "1e999", "null", "true",
            "fals", " ", "\n", "\t", "\0", "\u00a0", "\u0663", "NaN", "//", "'",
        };
        private readonly int _seed;

        public JsonTests(int seed) { _seed = seed; }

        public Action[] All => new Action[]
        {
            WritesNumbersTheSameInEveryCulture, RefusesWhatIsNotJson, LimitsDepth, ReadsBackWhatWasWritten, ReadsDamagedText,
        };

        public static string Damage(Random random, string text)
        {
            for (int edits = random.Next(1, 4); edits > 0; edits--)
            {
                int at = random.Next(text.Length + 1);
                int cut = Math.Min(random.Next(20) == 0 ? text.Length : random.Next(3), text.Length - at);
                text = text.Remove(at, cut).Insert(at, random.Next(3) == 0 ? "" : Splinters[random.Next(Splinters.Length)]);
            }
            return text;
        }

        private static string TextOf(JsonWriter json) => Encoding.ASCII.GetString(json.Close().ToArray());

        private static void WritesNumbersTheSameInEveryCulture()
        {
            Expect.Equal("\u22121,5", (-1.5).ToString(CultureInfo.CurrentCulture));
            Expect.Equal("{\"a\":-1.5,\"b\":1234567,\"c\":1E+20,\"d\":\"NaN\",\"e\":\"-Infinity\",\"playTimeMs\":1521}",
                         TextOf(new JsonWriter().Restart().Number("a", -1.5).Number("b", 1234567).Number("c", 1e20)
                             .Number("d", double.NaN).Number("e", double.NegativeInfinity).PlayTime(1520.6).PlayTime(null)));
            Expect.True(JsonReader.TryRead("[-1.5e+1, \"9007199254740993\", 1e999]", out Json read), "JSON");
            Expect.Equal(-15.0, read.Items[0].Number);
            Expect.Equal(9007199254740993, read.Items[1].Count);
            Expect.Equal(double.PositiveInfinity, read.Items[2].Number);
        }

        private static void RefusesWhatIsNotJson()
        {
            string[] texts =
            {
                "", " ", "{", "[1,]", "{\"a\":1,}", "{a:1}", "{\"a\" 1}", "01", "-", "1.", ".5", "1e", "+1", "NaN", "nul", "\"a",
                "\"\\x\"", "\"\\u12\"", "\"\\", "\"\n\"", "{} {}", "[1 2]", "<html>", "\u0663",
            };
            foreach (string text in texts) Expect.True(!JsonReader.TryRead(text, out Json read) && read.Value == null, "a refusal of " + text);
        }

        private static void LimitsDepth()
        {
            foreach (int depth in new[] { JsonReader.MaxDepth, JsonReader.MaxDepth + 1, 1000000 })
            {
                Expect.Equal(depth == JsonReader.MaxDepth, JsonReader.TryRead(new string('[', depth) + new string(']', depth), out Json read));
            }
        }

        private static string AnyText(Random random) =>
            new string(Enumerable.Range(0, random.Next(1, 8)).Select(i => (char)random.Next(random.Next(2) == 0 ? 128 : 65536)).ToArray());

        private static string AnyJson(Random random, int depth)
        {
            IEnumerable<int> few = Enumerable.Range(0, random.Next(4));
            switch (random.Next(depth > 3 ? 2 : 0, 6))
            {
                case 0:
                    return "{" + string.Join(", ", few.Select(i => "\"" + (char)('a' + i) + "\": " + AnyJson(random, depth + 1))) + "}";
                case 1:
                    return "[" + string.Join(",", few.Select(i => AnyJson(random, depth + 1))) + " ]";
                case 2:
                    return new[] { "\"\"", "\"a\\n\\/\\\\\\\"\"", "\"\\u00e9 \u00e9\"", "\"\\b\\f\\r\\t\"" }[random.Next(4)];
                case 3:
                    return (Math.Pow(10, random.Next(-30, 30)) * (random.NextDouble() - 0.5)).ToString("G6", CultureInfo.InvariantCulture);
                default:
                    return new[] { "true", "false", "null", "0", "-17" }[random.Next(5)];
            }
        }

        private void ReadsBackWhatWasWritten()
        {
            var random = new Random(_seed);
            var bits = new byte[8];
            for (int round = 0; round < Rounds; round++)
            {
                random.NextBytes(bits);
                double number = round % 2 == 0 ? BitConverter.ToDouble(bits, 0) : random.Next();
                string text = AnyText(random);
                string json = TextOf(new JsonWriter().Restart().Number("n", number).Texts("t", new[] { text, null }).Texts("none", Array.Empty<string>()));
                Expect.True(JsonReader.TryRead(json, out Json read) && read["t"].ToTexts().SequenceEqual(new[] { text, "" }) &&
                            (read["n"].Number == number || double.IsNaN(number)), $"seed {_seed} to read back {json}");
            }
        }

        private void ReadsDamagedText()
        {
            var random = new Random(_seed);
            int valid = 0;
            for (int round = 0; round < Rounds; round++)
            {
                string text = AnyJson(random, 0);
                Expect.True(JsonReader.TryRead(text, out Json read), $"seed {_seed} to read {text}");
                text = Damage(random, text);
                bool taken = JsonReader.TryRead(text, out read);
                valid += taken ? 1 : 0;
#if NET
                Expect.True(taken == JsonOracle.TryRead(text, read, out bool same) && (same || !taken),
                            $"seed {_seed} to read this as System.Text.Json does: {text}");
#endif
            }
            Expect.True(valid > Rounds / 50 && valid < Rounds / 2, $"a mix of good and bad texts, got {valid} good");
        }
    }
}
