using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Linq;
using System.Threading;

namespace Playvane.Tests
{
    /// <summary>What actions cost the game's thread, with 100 players and a real server. Only garbage can fail it.</summary>
    internal static class Benchmark
    {
        private const int Frames = 61;
        private const int ActionsPerFrame = 2000;

        public static bool Run(string server)
        {
            using (var client = new PlayvaneClient(new PlayvaneOptions { Server = server, Game = "town", BatchDelay = TimeSpan.Zero }))
            {
                Session[] sessions = Enumerable.Range(0, 100).Select(unused => client.StartSession(Guid.NewGuid().ToString())).ToArray();
                List<Cost> tracking = new List<Cost>(), sending = new List<Cost>();
                Action track = () =>
                {
                    for (int i = 0; i < ActionsPerFrame; i++) sessions[i % sessions.Length].TrackAction("talk", playTimeMs: i);
                };
                Action poll = client.Poll;
                for (int frame = 0; frame < Frames; frame++)
                {
                    tracking.Add(new Cost().Add(track));
                    var cost = new Cost();
                    for (var clock = Stopwatch.StartNew(); client.Stats.Queued > 0; Thread.Sleep(5))
                    {
                        Expect.True(clock.Elapsed < Expect.Patience, "the queue to drain");
                        cost.Add(poll);
                    }
                    sending.Add(cost);
                }
                long idleBytes = new Cost().Add(poll).Bytes;
                Print("TrackAction", tracking);
                Print("Poll, sending it", sending);
                Console.WriteLine("Poll, idle: " + idleBytes + " bytes");
                return Median(tracking, cost => cost.Bytes) == 0 && idleBytes == 0;
            }
        }

        private static double Median(List<Cost> costs, Func<Cost, double> part) =>
            costs.Select(part).OrderBy(value => value).ElementAt(costs.Count / 2) / ActionsPerFrame;

        private static void Print(string name, List<Cost> costs) =>
            Console.WriteLine(FormattableString.Invariant(
                $"{name}: {Median(costs, cost => cost.Ticks * 1e9 / Stopwatch.Frequency):F0} ns and {Median(costs, cost => cost.Bytes):F0} bytes an action"));

        private sealed class Cost
        {
            public long Ticks, Bytes;

            public Cost Add(Action work)
            {
                Bytes -= GC.GetAllocatedBytesForCurrentThread();
                Ticks -= Stopwatch.GetTimestamp();
                work();
                Ticks += Stopwatch.GetTimestamp();
                Bytes += GC.GetAllocatedBytesForCurrentThread();
                return this;
            }
        }
    }
}
