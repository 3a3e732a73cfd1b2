// Reaches the server's HTTP port through the host's own HTTP client, so that a game links neither
// gRPC nor OpenSSL for the SDK's sake.
#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "client/sdk/transport.h"

namespace playvane::sdk {

struct HttpRequest {
  std::string url;
  // Names and values. The HTTP client adds Host and Content-Length.
  std::vector<std::pair<std::string, std::string>> headers;
  // Binary.
  std::string body;
  // When to give up, and report status 0.
  std::chrono::milliseconds timeout{0};
  // With an https URL, the PEM file of the only roots to trust. Empty means the system's.
  std::string ca_file;
};

struct HttpResponse {
  // 0 if no response came. `body` may then say why.
  int status = 0;
  // The Content-Type header.
  std::string content_type;
  std::string body;
};

// Starts a POST and returns without waiting. It runs on the client's thread. Call `done`
// on any thread within the request's timeout, even if the client is gone by then. Throwing, or
// destroying `done` uncalled, counts as a failed call, which the client retries.
using HttpPost = std::function<void(HttpRequest request, std::function<void(HttpResponse)> done)>;

// Speaks the Connect protocol to `base_url`, such as "http://127.0.0.1:7471". TLS is the work of
// `post`, for an https URL. If `access` asks for TLS and the URL is not https, every call fails.
// `post` must not log the headers or follow redirects, as they hold the key.
// `base_url` may be several URLs separated by commas, which work as in MakeGrpcTransport.
std::unique_ptr<Transport> MakeHttpTransport(const std::string& base_url, HttpPost post,
                                             const Access& access = {});

}  // namespace playvane::sdk
