using System;
using System.Collections.Generic;
using System.Globalization;
using System.Text;

namespace Playvane.Internal
{
    /// <summary>One Step on its way, and then its reply or its failure.</summary>
    internal sealed class Call
    {
        public const string Garbled = "the reply does not answer the request";
        private readonly TimeSpan _deadline;
        private readonly IHttpCall _http;
        private int _status;

        /// <summary>Ends the request in <paramref name="json"/> with the questions, and posts it.</summary>
        public Call(Endpoint endpoint, JsonWriter json, List<Question> questions, TimeSpan deadline)
        {
            Questions = questions;
            _deadline = deadline;
            foreach (QuestionKind kind in QuestionKind.All)
            {
                List<Question> like = QuestionsOf(kind);
                if (like.Count == 0) continue;
                json.OpenList(kind.Request);
                foreach (Question question in like)
                {
                    json.Item(question.Json);
                    question.InCall = true;
                }
                json.CloseList();
            }
            Bytes = json.Close().Length;
            try
            {
                _http = endpoint.Post(json.ToArray());
            }
            catch (Exception failure)
            {
                Failure = failure.Message;
            }
        }

        public List<Question> Questions { get; }
        public int Bytes { get; }
        public Json Reply { get; private set; }

        /// <summary>Null if the reply has a result for each question.</summary>
        public string Failure { get; private set; }

        public bool MayBeTooLarge => _status == 413 || _status == 400;

        public static string MessageOf(Json error) =>
            error["message"].Text.Length > 0 ? error["message"].Text : "the server gave no reason";

        /// <summary>Whether the call is over. Do not ask again once it is.</summary>
        public bool TryFinish(TimeSpan now)
        {
            try
            {
                HttpReply reply = _http?.Poll();
                if (reply != null) Read(reply);
                else if (Failure == null && now < _deadline) return false;
                else Failure = Failure ?? "the server did not reply in time";
            }
            catch (Exception failure)
            {
                Failure = failure.Message;
            }
            Cancel();
            return true;
        }

        public void Cancel()
        {
            foreach (Question question in Questions) question.InCall = false;
            _http?.Dispose();
        }

        private List<Question> QuestionsOf(QuestionKind kind) => Questions.FindAll(question => question.Kind == kind);

        private void Read(HttpReply reply)
        {
            _status = reply.Status;
            JsonReader.TryRead(Encoding.UTF8.GetString(reply.Body), out Json body);
            if (_status == 200)
            {
                Reply = body;
                Failure = body.IsObject && Array.TrueForAll(QuestionKind.All, TakeResults) ? null : Garbled;
                return;
            }
            // A proxy's page says nothing that its status does not.
            Failure = body["message"].Text;
            if (Failure.Length == 0) Failure = reply.Error ?? "HTTP status " + _status.ToString(CultureInfo.InvariantCulture);
            if (_status == 401 || _status == 403) Failure = "access refused: " + Failure;
        }

        private bool TakeResults(QuestionKind kind)
        {
            List<Question> like = QuestionsOf(kind);
            IReadOnlyList<Json> results = Reply[kind.Reply].Items;
            if (results.Count != like.Count) return false;
            for (int i = 0; i < like.Count; i++) like[i].Result = results[i];
            return like.TrueForAll(question => question.Result.IsObject);
        }
    }
}
