#include "client/replay/endpoint.h"

#include <curl/curl.h>

#include <future>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "base/try.h"
#include "client/replay/curl_post.h"

namespace playvane {
namespace {

constexpr std::chrono::seconds kProtocolProbeTimeout{5};

struct ServerUrl {
  std::string scheme;
  std::string host_and_port;
  std::string path;  // With no slash at its end.
};

std::string TakeCurlText(char* text) {
  std::string taken = text == nullptr ? "" : text;
  curl_free(text);
  return taken;
}

absl::StatusOr<ServerUrl> ParseServerUrl(const std::string& text) {
  const std::unique_ptr<CURLU, void (*)(CURLU*)> url(curl_url(), curl_url_cleanup);
  const CURLUcode parsed =
      curl_url_set(url.get(), CURLUPART_URL, text.c_str(), CURLU_NON_SUPPORT_SCHEME);
  if (parsed != CURLUE_OK) {
    return absl::InvalidArgumentError(
        absl::StrCat("the URL is malformed (", curl_url_strerror(parsed), ")"));
  }
  const auto part = [&](CURLUPart which) {
    char* value = nullptr;
    curl_url_get(url.get(), which, &value, CURLU_DEFAULT_PORT);
    return TakeCurlText(value);
  };
  if (!part(CURLUPART_USER).empty() || !part(CURLUPART_PASSWORD).empty()) {
    return absl::InvalidArgumentError(
        "leave the name and password out of the URL; set PLAYVANE_KEY or give --key-file");
  }
  if (part(CURLUPART_PORT).empty()) return absl::InvalidArgumentError("the URL has no port");
  const std::string path = part(CURLUPART_PATH);
  return ServerUrl{part(CURLUPART_SCHEME), part(CURLUPART_HOST) + ":" + part(CURLUPART_PORT),
                   std::string(absl::StripSuffix(absl::StripSuffix(path, "/index.html"), "/"))};
}

// The dashboard's pages are at #/PAGE?game=ID&NAME=VALUE.
std::string GameOfPage(absl::string_view page) {
  for (absl::string_view parameter : absl::StrSplit(page, absl::ByAnyChar("?&"))) {
    if (!absl::ConsumePrefix(&parameter, "game=")) continue;
    const std::string escaped = absl::StrReplaceAll(parameter, {{"+", " "}});
    return TakeCurlText(curl_easy_unescape(nullptr, escaped.c_str(), 0, nullptr));
  }
  return "";
}

// Whether anything answers, if only to refuse.
bool Answers(sdk::Transport& transport, const char* path) {
  const auto done = std::make_shared<std::promise<sdk::Code>>();
  transport.Call(path, "", kProtocolProbeTimeout,
                 [done](const sdk::Reply& reply) { done->set_value(reply.code); });
  const sdk::Code code = done->get_future().get();
  return code != sdk::Code::kUnavailable && code != sdk::Code::kDeadlineExceeded;
}

}  // namespace

absl::Status Endpoint::SetAddress(const std::string& typed) {
  const std::string text(absl::StripAsciiWhitespace(typed));
  const size_t scheme_size = text.find("://");
  const std::string scheme = absl::AsciiStrToLower(text.substr(0, scheme_size));
  // gRPC has forms of its own, such as unix:///run/playvane.sock and dns:///host:7470.
  if (scheme_size == std::string::npos || scheme == "unix" || scheme == "dns") {
    // A browser may show a URL without its scheme, and only the user knows if it had TLS.
    if (text.find_first_of("/#") != std::string::npos && !absl::StartsWith(text, "unix") &&
        !absl::StartsWith(text, "dns:")) {
      return absl::InvalidArgumentError("start the dashboard's URL with http:// or https://");
    }
    address = text;
    return absl::OkStatus();
  }
  const bool grpc = scheme == "grpc" || scheme == "grpcs";
  if (!grpc && scheme != "http" && scheme != "https") {
    return absl::InvalidArgumentError(
        "give the dashboard's URL, such as http://127.0.0.1:7471, or the gRPC port's HOST:PORT");
  }
  const size_t page = std::min(text.find_first_of("?#"), text.size());
  std::vector<std::string> servers = absl::StrSplit(text.substr(0, page), ',');
  for (std::string& server : servers) {
    absl::StripAsciiWhitespace(&server);
    PV_ASSIGN(const ServerUrl url, ParseServerUrl(server));
    if (url.scheme != scheme) return absl::InvalidArgumentError("the URLs' schemes differ");
    server = grpc ? url.host_and_port : absl::StrCat(scheme, "://", url.host_and_port, url.path);
  }
  address = absl::StrJoin(servers, ",");
  game = GameOfPage(text.substr(page));
  if (scheme == "https" || scheme == "grpcs") access.tls = true;
  return absl::OkStatus();
}

bool Endpoint::is_url() const {
  return address.starts_with("http://") || address.starts_with("https://");
}

std::unique_ptr<sdk::Transport> Endpoint::Connect() const {
  if (!is_url()) return sdk::MakeGrpcTransport(address, access);
  // gRPC's own tools write its address as a URL too.
  const std::string as_grpc = absl::StrReplaceAll(address, {{"http://", ""}, {"https://", ""}});
  const sdk::Access keyless{.tls = access.tls, .ca_file = access.ca_file};
  const sdk::HttpPost post = MakeCurlPost();
  if (!absl::StrContains(as_grpc, '/') &&
      !Answers(*sdk::MakeHttpTransport(address, post, keyless), "/healthz") &&
      Answers(*sdk::MakeGrpcTransport(as_grpc, keyless), "/grpc.health.v1.Health/Check")) {
    return sdk::MakeGrpcTransport(as_grpc, access);
  }
  return sdk::MakeHttpTransport(address, post, access);
}

}  // namespace playvane
