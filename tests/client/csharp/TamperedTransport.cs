using System;
using System.Text;

namespace Playvane.Tests
{
    /// <summary>The real transport, whose replies a test may replace.</summary>
    internal sealed class TamperedTransport : ITransport
    {
        private readonly HttpClientTransport _real = new HttpClientTransport(useProxy: false);
        private readonly Func<string, HttpReply, HttpReply> _tamper;

        /// <summary><paramref name="tamper"/> is given the request and its reply.</summary>
        public TamperedTransport(Func<string, HttpReply, HttpReply> tamper) { _tamper = tamper; }

        public bool WorksWhileBlocked => true;

        public IHttpCall Post(string url, string authorization, byte[] body) =>
            new Pending { Real = _real.Post(url, authorization, body), Tamper = reply => _tamper(Encoding.UTF8.GetString(body), reply) };

        public void Dispose() => _real.Dispose();

        private sealed class Pending : IHttpCall
        {
            public IHttpCall Real;
            public Func<HttpReply, HttpReply> Tamper;

            public HttpReply Poll()
            {
                HttpReply reply = Real.Poll();
                return reply == null ? null : Tamper(reply);
            }

            public void Dispose() => Real.Dispose();
        }
    }
}
