using System;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.Globalization;
using System.IO;
using System.Linq;
using System.Text;
using System.Threading;

namespace Playvane.Tests
{
    /// <summary>The client as tests/conformance drives it.</summary>
    internal sealed class Driver
    {
        private static readonly string[] ProblemWords = { "retrying", "dropped", "rejected", "lost", "unknown", "threw" };
        private readonly Dictionary<string, Session> _sessions = new Dictionary<string, Session>();
        private readonly TextWriter _output = new StreamWriter(Console.OpenStandardOutput(), new UTF8Encoding(false)) { AutoFlush = true };
        private readonly PlayvaneClient _client;

        private Driver(PlayvaneClient client)
        {
            _client = client;
            client.ProblemFound += problem => Print("problem", ProblemWords[(int)problem.Kind], problem.Events, problem.Message);
            client.Withdrawn += withdrawal => Print("withdraw", withdrawal.Session.PlayerId, withdrawal.Distraction);
            client.Noticed += notice =>
            {
                if (notice.Kind == NoticeKind.RecoveryBegan) Print("notice", notice.Session.PlayerId, "began");
                else Print("notice", notice.Session.PlayerId, "ended", notice.Favorite);
            };
        }

        public static void Run(string server, string game, int queueLimit)
        {
            var options = new PlayvaneOptions
            {
                Server = server,
                Game = game,
                MinBackoff = TimeSpan.FromMilliseconds(20),
                MaxBackoff = TimeSpan.FromMilliseconds(200),
                CallTimeout = TimeSpan.FromSeconds(1),
                AnswerTimeout = TimeSpan.FromSeconds(1),
                WithdrawalInterval = TimeSpan.FromMilliseconds(100),
            };
            if (queueLimit > 0) options.MaxQueuedEvents = queueLimit;
            var lines = new BlockingCollection<string>();
            using (var client = new PlayvaneClient(options))
            {
                new Thread(() => ReadInput(lines)) { IsBackground = true }.Start();
                var driver = new Driver(client);
                for (; !lines.IsCompleted; client.Poll())
                {
                    for (int waitMs = 4; lines.TryTake(out string line, waitMs); waitMs = 0) driver.Do(line.Replace("<BAD>", "\ud83d").Split('\t'));
                }
            }
        }

        private static void ReadInput(BlockingCollection<string> lines)
        {
            var input = new StreamReader(Console.OpenStandardInput(), Encoding.UTF8);
            for (string line = input.ReadLine(); line != null; line = input.ReadLine()) lines.Add(line);
            lines.CompleteAdding();
        }

        private static string[] List(string word) => word.Length == 0 ? Array.Empty<string>() : word.Split(',');

        private static double Number(string word) =>
            word == "nan" ? double.NaN : word == "inf" ? double.PositiveInfinity : double.Parse(word, CultureInfo.InvariantCulture);

        private void Print(params object[] words) =>
            _output.Write(string.Join("\t", words.Select(word =>
                Convert.ToString(word, CultureInfo.InvariantCulture).Replace('\t', ' ').Replace('\n', ' ').Replace('\r', ' '))) + "\n");

        private void Do(string[] given)
        {
            string[] words = given.Concat(Enumerable.Repeat("", 5)).ToArray();
            string name = words[1];
            switch (words[0])
            {
                case "session":
                    _sessions[name] = _client.StartSession(words[2]);
                    break;
                case "action":
                    for (double i = Number(words[4]); i > 0; i--) _sessions[name].TrackAction(words[2], words[3]);
                    break;
                case "scene":
                    var scene = new SceneInfo(words[2], List(words[3]));
                    scene.Placed.AddRange(List(words[4]));
                    _sessions[name].TrackScene(scene);
                    break;
                case "metric":
                    _sessions[name].TrackMetric(words[2], Number(words[3]));
                    break;
                case "end":
                    _sessions[name].End();
                    break;
                case "decide":
                    Session session = _sessions[words[2]];
                    session.Decide(words[3], List(words[4]), decision =>
                    {
                        session.TrackScene(decision.ToScene());
                        Print("decision", name, string.Join(",", decision.Place.Select(item => item.Id)), decision.Error);
                    });
                    break;
                case "rank":
                    _sessions[words[2]].Rank(new RankOptions { Count = (int)Number(words[3]) }, ranking =>
                        Print("ranking", name, string.Join(",", ranking.Items.Select(item => item.Id)), ranking.Error));
                    break;
                case "player":
                    _client.GetPlayer(words[2], model => Print("player", name, model.Favorite, model.ActionCount, model.Error));
                    break;
                case "link":
                    _client.LinkPlayer(words[2], words[3], link => Print("link", name, link.Error));
                    break;
                case "key":
                    _client.SetKey(words[1]);
                    break;
                case "flush":
                    _client.Flush(TimeSpan.FromMilliseconds(Number(words[2])), sent => Print("flushed", name, sent ? "true" : "false"));
                    break;
                case "stats":
                    // The problems that the counts include are printed first.
                    _client.Poll();
                    Stats stats = _client.Stats;
                    Print("stats", name, stats.Queued, stats.Accepted, stats.Duplicates, stats.Rejected, stats.Dropped, stats.Lost);
                    break;
                default:
                    throw new ArgumentException("unknown command: " + words[0]);
            }
        }
    }
}
