// The names and the table of statuses are from https://connectrpc.com/docs/protocol.
#include "client/sdk/http_transport.h"

#include <exception>
#include <optional>
#include <string_view>

#include "client/sdk/cpp/mutex.h"
#include "client/sdk/cpp/text.h"
#include "client/sdk/cpp/transports/address_list.h"
#include "client/sdk/cpp/transports/bearer.h"
#include "client/sdk/cpp/transports/connect_error.h"
#include "client/sdk/cpp/transports/failover.h"

namespace playvane::sdk {
namespace {

constexpr char kProtoContentType[] = "application/proto";
// Connect-Timeout-Ms has at most ten digits.
constexpr std::chrono::milliseconds kMaxConnectTimeout{9'999'999'999};

// For errors that come from something in between, such as a proxy.
Code CodeOfHttpStatus(int status) {
  switch (status) {
    case 400:
      return Code::kInternal;
    case 401:
      return Code::kUnauthenticated;
    case 403:
      return Code::kPermissionDenied;
    case 404:
      return Code::kUnimplemented;
    case 429:
    case 502:
    case 503:
    case 504:
      return Code::kUnavailable;
    default:
      return Code::kUnknown;
  }
}

bool IsProto(const std::string& content_type) {
  const std::string media_type = content_type.substr(0, content_type.find(';'));
  return Lowercase(Trimmed(media_type)) == kProtoContentType;
}

Reply ReplyOfHttp(HttpResponse response) {
  if (response.status == 0) return {Code::kUnavailable, "no HTTP response: " + response.body};
  if (response.status == 200) {
    if (IsProto(response.content_type)) return {Code::kOk, std::move(response.body)};
    return {Code::kUnknown, std::string("the HTTP response is not ") + kProtoContentType};
  }
  Reply reply = {CodeOfHttpStatus(response.status),
                 "HTTP status " + std::to_string(response.status)};
  if (std::optional<Reply> error = ReadConnectError(response.body)) {
    reply.code = error->code;
    if (!error->body.empty()) reply.body = std::move(error->body);
  }
  // Connect's table leaves this status out. Whatever the body says, a smaller request may pass.
  if (response.status == 413) reply.code = Code::kInvalidArgument;
  return reply;
}

bool IsHttps(const std::string& url) { return Lowercase(url).starts_with("https://"); }

bool IsLoopbackUrl(std::string_view url) {
  constexpr std::string_view kScheme = "http://";
  if (!url.starts_with(kScheme)) return false;
  url.remove_prefix(kScheme.size());
  return IsLoopback(url.substr(0, url.find('/')));
}

// Says whether the transport still lives, and so may be given replies. Calls share it, because the
// game's HTTP client cannot cancel a request and may answer one at any later time.
struct HttpGate {
  Mutex mutex;
  bool open PV_GUARDED_BY(mutex) = true;
};

// Gives exactly one reply while the transport lives, whatever the host does.
class HttpCall {
 public:
  HttpCall(std::shared_ptr<HttpGate> gate, std::function<void(Reply)> done)
      : gate_(std::move(gate)), done_(std::move(done)) {}
  HttpCall(const HttpCall&) = delete;
  HttpCall& operator=(const HttpCall&) = delete;
  ~HttpCall() { Finish({Code::kUnavailable, "the HTTP client abandoned the request"}); }

  void Finish(Reply reply) {
    const MutexLock lock(gate_->mutex);
    if (gate_->open && done_) std::exchange(done_, nullptr)(std::move(reply));
  }

 private:
  std::shared_ptr<HttpGate> gate_;
  std::function<void(Reply)> done_;
};

class HttpTransport final : public Transport {
 public:
  HttpTransport(std::string base_url, std::shared_ptr<HttpPost> post, const Access& access)
      : base_url_(std::move(base_url)),
        post_(std::move(post)),
        ca_file_(access.ca_file),
        lacks_tls_(access.uses_tls() && !IsHttps(base_url_)),
        bearer_(access.key,
                IsHttps(base_url_) || access.allow_key_in_clear || IsLoopbackUrl(base_url_)) {
    if (base_url_.ends_with('/')) base_url_.pop_back();
  }

  ~HttpTransport() override {
    const MutexLock lock(gate_->mutex);
    gate_->open = false;
  }

  void Call(std::string_view method, std::string request, std::chrono::milliseconds timeout,
            std::function<void(Reply)> done) override {
    if (lacks_tls_) {
      done({Code::kUnavailable, "TLS was asked for, and the URL does not start with https://"});
      return;
    }
    if (std::optional<Reply> refusal = bearer_.Refusal()) {
      done(*std::move(refusal));
      return;
    }
    const auto call = std::make_shared<HttpCall>(gate_, bearer_.Redacting(std::move(done)));
    HttpRequest post = {
        .url = base_url_ + std::string(method),
        .headers = {{"Content-Type", kProtoContentType}, {"Connect-Protocol-Version", "1"}},
        .body = std::move(request),
        .timeout = timeout,
        .ca_file = ca_file_};
    if (timeout.count() > 0 && timeout <= kMaxConnectTimeout) {
      post.headers.emplace_back("Connect-Timeout-Ms", std::to_string(timeout.count()));
    }
    if (std::string header = bearer_.Header(); !header.empty()) {
      post.headers.emplace_back("Authorization", std::move(header));
    }
    const auto respond = [call](HttpResponse response) {
      call->Finish(ReplyOfHttp(std::move(response)));
    };
#if defined(__cpp_exceptions) || defined(_CPPUNWIND)
    try {
      (*post_)(std::move(post), respond);
    } catch (const std::exception& error) {
      respond({.body = error.what()});
    }
#else
    (*post_)(std::move(post), respond);
#endif
  }

  void SetKey(const std::string& key) override { bearer_.set_key(key); }

 private:
  std::string base_url_;
  std::shared_ptr<HttpPost> post_;
  std::string ca_file_;
  bool lacks_tls_;
  Bearer bearer_;
  std::shared_ptr<HttpGate> gate_ = std::make_shared<HttpGate>();
};

}  // namespace

std::unique_ptr<Transport> MakeHttpTransport(const std::string& base_url, HttpPost post,
                                             const Access& access) {
  // Not copied for each URL, as it may have state.
  const auto shared_post = std::make_shared<HttpPost>(std::move(post));
  return MakeFailoverTransport(ParseAddressList(base_url, AddressForm::kUrl),
                               [&](const std::string& url) {
                                 return std::make_unique<HttpTransport>(url, shared_post, access);
                               });
}

}  // namespace playvane::sdk
