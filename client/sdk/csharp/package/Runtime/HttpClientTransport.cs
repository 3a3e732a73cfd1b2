#if !UNITY_WEBGL || UNITY_EDITOR
using System;
using System.Net.Http;
using System.Net.Http.Headers;
using System.Threading;
using System.Threading.Tasks;
using Playvane.Internal;

namespace Playvane
{
    /// <summary>Posts through HttpClient, on the thread pool.</summary>
    public sealed class HttpClientTransport : ITransport
    {
        private readonly HttpClient _http;

        /// <summary>Uses a handler of the game's own, as for a private certificate authority. Turn its redirects off.</summary>
        public HttpClientTransport(HttpMessageHandler handler)
        {
            _http = new HttpClient(handler) { Timeout = Timeout.InfiniteTimeSpan, MaxResponseContentBufferSize = Limits.ReplyBytes };
            _http.DefaultRequestHeaders.ExpectContinue = false;
        }

        internal HttpClientTransport(bool useProxy)
            : this(new HttpClientHandler { AllowAutoRedirect = false, UseCookies = false, UseProxy = useProxy })
        {
        }

        /// <inheritdoc/>
        public bool WorksWhileBlocked => true;

        /// <inheritdoc/>
        public IHttpCall Post(string url, string authorization, byte[] body)
        {
            var cancel = new CancellationTokenSource();
            // Even the start of a request can block, on a proxy's settings or a name.
            return new Pending(cancel, Task.Run(() => Send(url, authorization, body, cancel.Token)));
        }

        /// <inheritdoc/>
        public void Dispose() => _http.Dispose();

        private async Task<HttpReply> Send(string url, string authorization, byte[] body, CancellationToken cancel)
        {
            try
            {
                using (var request = new HttpRequestMessage(HttpMethod.Post, url) { Content = new ByteArrayContent(body) })
                {
                    request.Content.Headers.ContentType = new MediaTypeHeaderValue("application/json");
                    if (authorization != null) request.Headers.TryAddWithoutValidation("Authorization", authorization);
                    using (HttpResponseMessage response = await _http.SendAsync(request, cancel).ConfigureAwait(false))
                    {
                        return new HttpReply((int)response.StatusCode, await response.Content.ReadAsByteArrayAsync().ConfigureAwait(false));
                    }
                }
            }
            catch (Exception failure)
            {
                string hint = url.Contains(":7470/") ? " (7470 is the port for gRPC, and 7471 for HTTP)" : "";
                return new HttpReply($"cannot reach {url}: {failure.GetBaseException().Message}{hint}");
            }
        }

        private sealed class Pending : IHttpCall
        {
            private readonly CancellationTokenSource _cancel;
            private readonly Task<HttpReply> _reply;

            public Pending(CancellationTokenSource cancel, Task<HttpReply> reply)
            {
                _cancel = cancel;
                _reply = reply;
            }

            public HttpReply Poll() => _reply.IsCompleted ? _reply.Result : null;

            public void Dispose()
            {
                // Cancelling closes a socket, which is no work for the game's thread.
                if (!_reply.IsCompleted) Task.Run(() => _cancel.Cancel());
            }
        }
    }
}
#endif
