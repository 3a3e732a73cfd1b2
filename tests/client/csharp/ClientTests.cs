using System;
using System.Collections.Generic;
using System.Linq;
using System.Text;
using System.Threading;
using Playvane.Internal;

namespace Playvane.Tests
{
    /// <summary>What the conformance suite does not reach, against a real server that has manor.json.</summary>
    internal sealed class ClientTests
    {
        private static readonly string[] OnOffer = { "look", "talk", "move" };
        private readonly List<Problem> _problems = new List<Problem>();
        private readonly string _server;
        private readonly int _seed;

        public ClientTests(string server, int seed)
        {
            _server = server;
            _seed = seed;
        }

        public Action[] All => new Action[]
        {
            StoresEveryField, DecidesForAPartyAmongContent, ManagesAStory, RunsCallbacksOnThePollingThread,
            SurvivesCallbacksThatThrow, ClosesWithEverythingAnswered, EndsAPollThoughCallbacksAskAgain,
            DropsOnlyWhatIsTooLong, BoundsOpenQuestions,
            LetsOthersPassAnEventThatAProxyRefuses, SurvivesDamagedReplies, GuardsTheKey, RefusesBadOptions,
        };

        private static string NewId() => Guid.NewGuid().ToString("N");
        private static string Join(IEnumerable<string> texts) => string.Join(",", texts);

        private PlayvaneClient Connect(Func<string, HttpReply, HttpReply> tamper = null)
        {
            var client = new PlayvaneClient(new PlayvaneOptions
            {
                Server = _server,
                Game = "manor",
                AnswerTimeout = Expect.Patience,
                MinBackoff = TimeSpan.FromMilliseconds(1),
                MaxBackoff = TimeSpan.FromMilliseconds(20),
                Transport = tamper == null ? null : new TamperedTransport(tamper),
            });
            _problems.Clear();
            client.ProblemFound += _problems.Add;
            return client;
        }

        private void ExpectNoProblem() => Expect.Equal("", Join(_problems.Select(problem => problem.ToString())));

        private Json Operate(string method, JsonWriter request)
        {
            using (var transport = new HttpClientTransport(useProxy: false))
            {
                IHttpCall call = transport.Post(_server + "/playvane.v1.OpsService/" + method, null, request.Text("game", "manor").Close().ToArray());
                Expect.True(SpinWait.SpinUntil(() => call.Poll() != null, Expect.Patience), "a reply");
                string reply = Encoding.UTF8.GetString(call.Poll().Body);
                Expect.True(JsonReader.TryRead(reply, out Json json) && call.Poll().Status == 200, "success, got " + reply);
                return json;
            }
        }

        private Json[] Stored(Session session) =>
            Operate("ExportPlayer", new JsonWriter().Restart().Text("playerId", session.PlayerId))["runs"].Items
                .SelectMany(run => run["events"].Items).Select(stored => stored["event"]).ToArray();

        private void StoresEveryField()
        {
            using (PlayvaneClient client = Connect())
            {
                Session session = client.StartSession("\"\u00e9\ud83d\ude00\\ " + NewId(), new Dictionary<string, string> { ["build"] = "1.2" }, true);
                var scene = new SceneInfo("hall", OnOffer) { Placed = { "old-map" } };
                scene.MarkFailed("old-map");
                session.TrackScene(scene, 10);
                scene.Available.Clear();
                session.TrackOffer(new[] { "read" }, new[] { "talk" }, new[] { "old-map" });
                session.TrackOffer(gone: new[] { "old-map" });
                session.TrackAction("look", content: "gallery", location: "attic", forced: true, playTimeMs: 1520.6);
                session.TrackMetric("revenue", -4.99);
                session.End();
                Expect.Drained(client);
                ExpectNoProblem();

                Json[] events = Stored(session);
                Expect.Equal("1.2", events[0]["start"]["labels"]["build"].Text);
                Expect.True(events[0]["start"]["testPlayer"].IsTrue, "a test player");
                Expect.Equal("look,talk,move//old-map", string.Join("/", "available placed failed".Split(' ').Select(name => Join(events[1]["scene"][name].ToTexts()))));
                Expect.Equal("read/talk/old-map", string.Join("/", "add withdraw placed".Split(' ').Select(name => Join(events[2]["offer"][name].ToTexts()))));
                Expect.Equal("old-map", Join(events[3]["offer"]["gone"].ToTexts()));
                Expect.Equal("look,gallery,attic", Join("type content location".Split(' ').Select(name => events[4]["action"][name].Text)));
                Expect.True(events[4]["action"]["forced"].IsTrue, "a forced action");
                Expect.Equal(1521, events[4]["playTimeMs"].Count);
                Expect.Equal(-4.99, events[5]["metric"]["value"].Number);
                Expect.True(events[5]["playTimeMs"].Value == null && events[6]["end"].IsObject, "no play time, and then the end");
            }
        }

        private void DecidesForAPartyAmongContent()
        {
            using (PlayvaneClient client = Connect())
            {
                Session host = client.StartSession(NewId()), friend = client.StartSession(NewId(), testPlayer: true);
                host.TrackAction("talk");
                friend.TrackAction("talk");
                Expect.Drained(client);
                Operate("TestPlayer", new JsonWriter().Restart().Text("playerId", friend.PlayerId).Text("command", "TESTER_COMMAND_FORCE_RECOVERY"));

                string[] party = { host.PlayerId, friend.PlayerId };
                var options = new RankOptions { Pool = "rooms", Location = "hall", Available = OnOffer, Party = party };
                Ranking ranking = Expect.Answer<Ranking>(client, answer => host.Rank(options, answer));
                Expect.Equal("Prefabs/Gallery", ranking.Items.Single().Data);
                Decision decision = Expect.Answer<Decision>(client, answer => host.Decide(ranking.ToScene(), answer, party));
                Expect.Equal("Prefabs/Map \"\u00e9\ud83d\ude00\"", decision.Place.Single().Data);

                SceneInfo hosts = decision.ToScene(), friends = decision.ToScene(friend.PlayerId);
                Expect.Equal("/old-map", Join(hosts.Placed) + "/" + Join(hosts.PlacedForOthers));
                Expect.Equal("old-map/", Join(friends.Placed) + "/" + Join(friends.PlacedForOthers));
                Expect.True(friends.DecisionToken.Length > 0 && friends.DecisionToken != hosts.DecisionToken, "a token for each");
                friend.TrackScene(friends);
                PlayerModel model = Expect.Answer<PlayerModel>(client, answer => client.GetPlayer(friend.PlayerId, answer));
                Expect.Equal(Phase.Recovering, model.Phase);
                Expect.Equal(ExperimentGroup.Treatment, model.Group);
                Expect.True(Math.Abs(model.Preferences.Values.Sum() - 1) < 1e-6, "shares that sum to 1");
                Json stored = Stored(friend).Single(held => held["scene"].IsObject)["scene"];
                Expect.True(Join(stored["content"].ToTexts()) == "gallery" && stored["rankToken"].Text.Length > 0, "the ranking's echo");

                options.Pool = "cellars";
                ranking = Expect.Answer<Ranking>(client, answer => host.Rank(options, answer));
                Expect.True(ranking.Refused && ranking.Error.Contains("cellars") && ranking.Items.Count == 0, "a refusal");
                ExpectNoProblem();
            }
        }

        private void ManagesAStory()
        {
            using (PlayvaneClient client = Connect())
            {
                Session session = client.StartSession(NewId());
                session.TrackPlot(new PlotPoint("find-safe")
                {
                    ManagerAction = "creak",
                    Features = { ["tension"] = 0.25 },
                    Alternatives = { new PlotPoint("find-key") { Features = { ["tension"] = 0.5 } } },
                });
                Expect.Equal("find-key,open-safe", Join(Expect.Answer<StoryDecision>(client, answer => session.ManageStory(answer)).Open));
                Expect.Equal("find-safe,find-key", Join(Expect.Answer<StoryDecision>(client, answer => session.ManageStory(answer, true)).Open));
                Json plot = Stored(session).Single()["plot"];
                Expect.Equal("creak", plot["managerAction"].Text);
                Expect.Equal(0.5, plot["alternatives"].Items.Single()["features"]["tension"].Number);
                ExpectNoProblem();
            }
        }

        private void RunsCallbacksOnThePollingThread()
        {
            using (PlayvaneClient client = Connect())
            {
                Session session = client.StartSession(NewId());
                var answeredOn = new List<Thread>();
                List<Thread> threads = Enumerable.Range(0, 4).Select(unused => new Thread(() =>
                {
                    for (int i = 0; i < 2500; i++) session.TrackAction("talk");
                    client.GetPlayer(session.PlayerId, model => answeredOn.Add(model.ActionCount >= 2500 ? Thread.CurrentThread : null));
                })).ToList();
                threads.ForEach(thread => thread.Start());
                SpinWait.SpinUntil(() =>
                {
                    client.Poll();
                    return answeredOn.Count == threads.Count;
                }, Expect.Patience);
                Expect.Equal(threads.Count, answeredOn.Count(thread => thread == Thread.CurrentThread));
                Expect.Equal(10000, Expect.Answer<PlayerModel>(client, answer => client.GetPlayer(session.PlayerId, answer)).ActionCount);
            }
        }

        private void SurvivesCallbacksThatThrow()
        {
            using (PlayvaneClient client = Connect())
            {
                client.ProblemFound -= _problems.Add;
                client.ProblemFound += problem => { throw new InvalidOperationException("from the log"); };
                client.ProblemFound += _problems.Add;
                Session session = client.StartSession(NewId());
                session.Decide("hall", OnOffer, decision => { throw new InvalidOperationException("from the game"); });
                Expect.Equal(null, Expect.Answer<Decision>(client, answer => session.Decide("hall", OnOffer, answer)).Error);
                client.Poll();
                Expect.True(_problems.Single().Kind == ProblemKind.CallbackThrew && _problems[0].Message.Contains("from the game"), "a report");
            }
        }

        private void ClosesWithEverythingAnswered()
        {
            PlayvaneClient client = Connect();
            client.StartSession(NewId()).TrackAction("talk");
            Expect.True(client.Close(Expect.Patience) && client.Stats.Accepted == 1, "the event to be sent first");

            client = Connect((request, reply) => new HttpReply("down"));
            Session session = client.StartSession(NewId());
            var answers = new List<string>();
            session.TrackAction("talk");
            session.Decide("hall", OnOffer, decision => answers.Add(decision.Error));
            client.LinkPlayer(session.PlayerId, NewId(), link => answers.Add(link.Error));
            client.Flush(TimeSpan.MaxValue, sent => answers.Add(sent ? "sent" : "unsent"));
            Expect.True(!client.Close(TimeSpan.Zero) && !session.TrackAction("talk"), "events to be left");
            session.Rank(null, ranking => answers.Add(ranking.Error));
            client.Dispose();
            Expect.Equal("unsent,the client is closed,the client is closed,the client is closed", Join(answers));
            Expect.True(client.Stats.Dropped == 2 && client.Stats.Queued == 0, "both events to count as dropped");
        }

        private void EndsAPollThoughCallbacksAskAgain()
        {
            PlayvaneClient client = Connect();
            client.Dispose();
            int answers = 0;
            Action<PlayerModel> askAgain = null;
            askAgain = model => client.GetPlayer("p", ++answers < 100 ? askAgain : null);
            client.GetPlayer("p", askAgain);
            client.Poll();
            Expect.Equal(1, answers);
        }

        private void DropsOnlyWhatIsTooLong()
        {
            using (PlayvaneClient client = Connect())
            {
                Session session = client.StartSession(NewId());
                string longest = new string('\u00e9', Limits.PartLength - session.PlayerId.Length - session.Id.Length);
                Expect.True(session.TrackAction(longest) && !session.TrackAction(longest + "x") && session.TrackAction("talk"), "one drop");
                Expect.True(Expect.Answer<Decision>(client, answer => session.Decide(longest, OnOffer, answer)).Error.Contains("too long"), "an error");
                Expect.Drained(client);
                Expect.True(client.Stats.Rejected == 1 && client.Stats.Dropped == 1 && client.Stats.Accepted == 1, "one of each");
            }
        }

        private void BoundsOpenQuestions()
        {
            using (PlayvaneClient client = Connect())
            {
                Session session = client.StartSession(NewId());
                var errors = new List<string>();
                for (int i = 0; i <= Limits.OpenQuestions; i++) session.Decide("hall", OnOffer, decision => errors.Add(decision.Error));
                SpinWait.SpinUntil(() =>
                {
                    client.Poll();
                    return errors.Count > Limits.OpenQuestions;
                }, Expect.Patience);
                Expect.Equal(Limits.OpenQuestions, errors.Count(error => error == null));
                Expect.Equal("too many questions await an answer", errors.Single(error => error != null));
            }
        }

        private void LetsOthersPassAnEventThatAProxyRefuses()
        {
            using (PlayvaneClient client = Connect((request, reply) => request.Length > 2000 ? new HttpReply(413, null) : reply))
            {
                client.StartSession(NewId()).TrackAction(new string('x', 3000));
                Session other = client.StartSession(NewId());
                for (int i = 0; i < 300; i++) other.TrackAction("talk");
                SpinWait.SpinUntil(() =>
                {
                    client.Poll();
                    return client.Stats.Queued == 1;
                }, Expect.Patience);
                Expect.Equal(300, client.Stats.Accepted + client.Stats.Duplicates);
                client.Close(TimeSpan.Zero);
            }
        }

        private void SurvivesDamagedReplies()
        {
            var random = new Random(_seed);
            using (PlayvaneClient client = Connect((request, reply) => random.Next(3) == 0 ? reply :
                new HttpReply(200, Encoding.UTF8.GetBytes(JsonTests.Damage(random, Encoding.UTF8.GetString(reply.Body))))))
            {
                Session session = client.StartSession(NewId());
                for (int room = 0; room < 50; room++)
                {
                    session.TrackAction("talk");
                    session.Rank(null, ranking => ranking.ToScene());
                    session.TrackScene(Expect.Answer<Decision>(client, answer => session.Decide("hall", OnOffer, answer)).ToScene());
                }
                Expect.Drained(client);
                Expect.Equal(100, Stored(session).Count(stored => stored.IsObject));
                Expect.True(client.Stats.Retries > 0 && _problems.TrueForAll(problem => problem.Kind != ProblemKind.CallbackThrew), "only retries");
            }
        }

        private void GuardsTheKey()
        {
            // None of these is polled, so none makes a call.
            Expect.Refused("in clear", () => new PlayvaneClient(new PlayvaneOptions { Server = "http://game.invalid", Game = "g", Key = "k" }).SetKey(null));
            Expect.Refused("in clear", () => new PlayvaneClient(new PlayvaneOptions { Server = "http://localhost.invalid", Game = "g" }).SetKey("k"));
            Expect.Refused("printable", () => new PlayvaneClient(new PlayvaneOptions { Game = "g" }).SetKey("a\r\nb: c"));
            new PlayvaneClient(new PlayvaneOptions { Server = "http://game.invalid", Game = "g", AllowKeyInClear = true }).SetKey("k");
            foreach (string server in "https://game.invalid/p http://localhost:1 http://127.0.0.2 http://[::1]:1".Split(' '))
            {
                new PlayvaneClient(new PlayvaneOptions { Server = server, Game = "g" }).SetKey("k");
            }

            using (PlayvaneClient client = Connect((request, reply) => new HttpReply(401, Encoding.UTF8.GetBytes("{\"message\":\"not s3cret\"}"))))
            {
                client.SetKey("s3cret\n");
                Expect.Equal("access refused: not [key]", Expect.Answer<PlayerModel>(client, answer => client.GetPlayer("p", answer)).Error);
            }
        }

        private static void RefusesBadOptions()
        {
            Expect.Refused("Game", () => new PlayvaneClient(new PlayvaneOptions()).Dispose());
            Expect.Refused("MaxQueuedEvents", () => new PlayvaneClient(new PlayvaneOptions { Game = "g", MaxQueuedEvents = 0 }).Dispose());
            Expect.Refused("CallTimeout", () => new PlayvaneClient(new PlayvaneOptions { Game = "g", CallTimeout = TimeSpan.MaxValue }).Dispose());
            foreach (string server in new[] { null, "127.0.0.1:7471", "localhost:7471", "http://a:b@localhost", "http://localhost/?a" })
            {
                Expect.Refused("Server must be", () => new PlayvaneClient(new PlayvaneOptions { Server = server, Game = "g" }).Dispose());
            }
        }
    }
}
