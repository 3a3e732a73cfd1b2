using System;
using System.IO;
using System.Net;

// Stands in for the part of Unity's API that the client uses, as Unity's manual describes it.
namespace UnityEngine.Networking
{
    public sealed class DownloadHandlerBuffer
    {
        public byte[] data { get; internal set; }
    }

    public sealed class UploadHandlerRaw
    {
        public UploadHandlerRaw(byte[] data) { this.data = data; }

        public byte[] data { get; }
    }

    public sealed class UnityWebRequest : IDisposable
    {
        private readonly HttpWebRequest _request;
        private readonly UploadHandlerRaw _upload;

        public UnityWebRequest(string url, string method, DownloadHandlerBuffer download, UploadHandlerRaw upload)
        {
            _request = WebRequest.CreateHttp(url);
            _request.Method = method;
            _request.Proxy = null;
            _request.ServicePoint.Expect100Continue = false;
            _request.ServicePoint.UseNagleAlgorithm = false;
            downloadHandler = download;
            _upload = upload;
        }

        public enum Result { InProgress, Success, ConnectionError, ProtocolError, DataProcessingError }

        public int redirectLimit { get; set; } = 32;
        public DownloadHandlerBuffer downloadHandler { get; }
        public Result result { get; private set; }
        public bool isDone => result != Result.InProgress;
        public long responseCode { get; private set; }
        public string error { get; private set; }

        public void SetRequestHeader(string name, string value)
        {
            if (name == "Content-Type") _request.ContentType = value;
            else _request.Headers[name] = value;
        }

        // The whole call happens here, so that no other thread is involved.
        public void SendWebRequest()
        {
            _request.AllowAutoRedirect = redirectLimit != 0;
            using (Stream upload = _request.GetRequestStream()) upload.Write(_upload.data, 0, _upload.data.Length);
            using var response = (HttpWebResponse)_request.GetResponse();
            var body = new MemoryStream();
            response.GetResponseStream().CopyTo(body);
            downloadHandler.data = body.ToArray();
            responseCode = (int)response.StatusCode;
            result = Result.Success;
        }

        public void Abort() => _request.Abort();
        public void Dispose() { }
    }
}
