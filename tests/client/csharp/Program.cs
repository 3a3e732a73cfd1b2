using System;
using System.Collections.Generic;
using System.Globalization;

namespace Playvane.Tests
{
    internal static class Program
    {
        public static int Main(string[] args)
        {
            // Everything runs in a culture that writes numbers as JSON does not.
            var culture = (CultureInfo)CultureInfo.InvariantCulture.Clone();
            culture.NumberFormat.NumberDecimalSeparator = ",";
            culture.NumberFormat.NumberGroupSeparator = ".";
            culture.NumberFormat.NegativeSign = "\u2212";
            culture.NumberFormat.PositiveSign = "\u200e+";
            CultureInfo.CurrentCulture = CultureInfo.DefaultThreadCurrentCulture = culture;

            switch (args.Length > 1 ? args[0] : "")
            {
                case "drive":
                    Driver.Run(args[1], args[2], int.Parse(args[3], CultureInfo.InvariantCulture));
                    return 0;
                case "benchmark":
                    return Benchmark.Run(args[1]) ? 0 : 1;
                case "test":
                    int seed = args.Length > 2 ? int.Parse(args[2], CultureInfo.InvariantCulture) : 1;
                    return RunTests(new JsonTests(seed).All) & RunTests(new ClientTests(args[1], seed).All) ? 0 : 1;
                default:
                    Console.Error.WriteLine("usage: drive URL GAME QUEUE | benchmark URL | test URL [SEED]");
                    return 2;
            }
        }

        private static bool RunTests(IEnumerable<Action> tests)
        {
            bool passed = true;
            foreach (Action test in tests)
            {
                try
                {
                    test();
                    Console.WriteLine("ok    " + test.Method.Name);
                }
                catch (Exception failure)
                {
                    Console.WriteLine("FAIL  " + test.Method.Name + ": " + failure);
                    passed = false;
                }
            }
            return passed;
        }
    }
}
