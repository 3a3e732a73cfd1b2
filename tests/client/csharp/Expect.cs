using System;
using System.Diagnostics;
using System.Threading;

namespace Playvane.Tests
{
    internal static class Expect
    {
        /// <summary>Only so that a test which is stuck ends.</summary>
        public static readonly TimeSpan Patience = TimeSpan.FromSeconds(40);

        public static void True(bool holds, string what)
        {
            if (!holds) throw new InvalidOperationException("expected " + what);
        }

        public static void Equal<T>(T wanted, T got) => True(Equals(wanted, got), $"{wanted}, got {got}");

        public static void Refused(string words, Action attempt)
        {
            string message = "no exception";
            try
            {
                attempt();
            }
            catch (ArgumentException refusal)
            {
                message = refusal.Message;
            }
            True(message.Contains(words), $"\"{words}\" in: {message}");
        }

        /// <summary>Asks, and polls until the answer comes.</summary>
        public static T Answer<T>(PlayvaneClient client, Action<Action<T>> ask)
        {
            int answers = 0;
            T answer = default(T);
            ask(given =>
            {
                answer = given;
                answers++;
            });
            for (var clock = Stopwatch.StartNew(); answers == 0 && clock.Elapsed < Patience; Thread.Sleep(1)) client.Poll();
            Equal(1, answers);
            return answer;
        }

        public static void Drained(PlayvaneClient client) =>
            True(Answer<bool>(client, done => client.Flush(Patience, done)), "the queue to drain");
    }
}
