#if UNITY_2021_3_OR_NEWER
using UnityEngine.Networking;

namespace Playvane
{
    /// <summary>Posts through UnityWebRequest, and needs no thread. Poll and close the client on the main thread.</summary>
    public sealed class UnityTransport : ITransport
    {
        /// <inheritdoc/>
        public bool WorksWhileBlocked => false;

        /// <inheritdoc/>
        public IHttpCall Post(string url, string authorization, byte[] body)
        {
            var request = new UnityWebRequest(url, "POST", new DownloadHandlerBuffer(), new UploadHandlerRaw(body)) { redirectLimit = 0 };
            try
            {
                request.SetRequestHeader("Content-Type", "application/json");
                if (authorization != null) request.SetRequestHeader("Authorization", authorization);
                request.SendWebRequest();
                return new Pending(request);
            }
            catch
            {
                // Unity throws if the player's settings forbid plain HTTP.
                request.Dispose();
                throw;
            }
        }

        /// <inheritdoc/>
        public void Dispose() { }

        private sealed class Pending : IHttpCall
        {
            private readonly UnityWebRequest _request;

            public Pending(UnityWebRequest request) { _request = request; }

            public HttpReply Poll()
            {
                if (!_request.isDone) return null;
                bool replied = _request.result == UnityWebRequest.Result.Success || _request.result == UnityWebRequest.Result.ProtocolError;
                return replied ? new HttpReply((int)_request.responseCode, _request.downloadHandler.data)
                               : new HttpReply("cannot reach the server: " + _request.error);
            }

            public void Dispose()
            {
                if (!_request.isDone) _request.Abort();
                _request.Dispose();
            }
        }
    }
}
#endif
