using System;

namespace Playvane.Internal
{
    /// <summary>Where calls go, and with which key.</summary>
    internal sealed class Endpoint
    {
        private readonly string _url;
        private readonly bool _mayCarryKey;

        public Endpoint(PlayvaneOptions options)
        {
            if (!Uri.TryCreate(options.Server, UriKind.Absolute, out Uri server) ||
                (server.Scheme != "http" && server.Scheme != "https") ||
                (server.UserInfo + server.Query + server.Fragment).Length > 0)
            {
                throw new ArgumentException("Server must be http[s]://HOST[:PORT][/PATH], as in http://127.0.0.1:7471");
            }
            _url = server.AbsoluteUri.TrimEnd('/') + "/playvane.v1.GameService/Step";
            _mayCarryKey = server.Scheme == "https" || server.IsLoopback || options.AllowKeyInClear;
            SetKey(options.Key);
#if UNITY_WEBGL && !UNITY_EDITOR
            Transport = options.Transport ?? new UnityTransport();
#else
            // Through a proxy, a key that is meant for loopback would leave the machine in clear.
            Transport = options.Transport ?? new HttpClientTransport(useProxy: !server.IsLoopback);
#endif
        }

        public ITransport Transport { get; }

        /// <summary>Null for none.</summary>
        public string Key { get; private set; }

        public void SetKey(string key)
        {
            key = (key ?? "").Trim();
            foreach (char unit in key)
            {
                if (unit <= ' ' || unit > '~') throw new ArgumentException("a key has only printable ASCII, and no spaces");
            }
            if (key.Length > 0 && !_mayCarryKey)
            {
                throw new ArgumentException("a key goes in clear only to loopback: use https, or set AllowKeyInClear");
            }
            Key = key.Length > 0 ? key : null;
        }

        public IHttpCall Post(byte[] body) => Transport.Post(_url, Key == null ? null : "Bearer " + Key, body);
    }
}
