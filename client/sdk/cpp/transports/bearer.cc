#include "client/sdk/cpp/transports/bearer.h"

#include <utility>

#include "client/sdk/cpp/text.h"
#include "client/sdk/cpp/transports/ip_address.h"

namespace playvane::sdk {
namespace {

// Well under the 8 KiB that gRPC allows for all of a call's headers.
constexpr size_t kMaxKeyBytes = 1024;

void RedactKey(const std::string& key, std::string& text) {
  constexpr std::string_view kMark = "[key]";
  for (size_t at = text.find(key); at != std::string::npos;
       at = text.find(key, at + kMark.size())) {
    text.replace(at, key.size(), kMark);
  }
}

}  // namespace

bool IsLoopback(std::string_view authority) {
  const size_t colon = authority.find_last_not_of("0123456789");
  const bool has_port = colon != std::string_view::npos && authority[colon] == ':';
  const std::string host(has_port ? authority.substr(0, colon) : authority);
  if (host.starts_with('[') && host.ends_with(']')) {
    return ParseIpv6(host.substr(1, host.size() - 2)) == Ipv6Address{0, 0, 0, 0, 0, 0, 0, 1};
  }
  return Lowercase(host) == "localhost" || ParseIpv4(host).value_or(0) >> 24 == 127;
}

Bearer::Bearer(std::string key, bool may_send) : key_(std::move(key)), may_send_(may_send) {}

void Bearer::set_key(std::string key) { key_ = std::move(key); }

std::optional<Reply> Bearer::Refusal() const {
  if (key_.empty()) return std::nullopt;
  // A line break would start another HTTP header, and gRPC aborts on one.
  if (key_.size() > kMaxKeyBytes || !IsGraphic(key_)) {
    return Reply{Code::kUnauthenticated,
                 "the key was not sent: it must be at most 1024 printable ASCII characters, with "
                 "no space or line break"};
  }
  if (may_send_) return std::nullopt;
  return Reply{Code::kUnauthenticated,
               "the key was not sent: the server is not on loopback, so use TLS, or allow the key "
               "in clear"};
}

std::string Bearer::Header() const { return key_.empty() ? "" : "Bearer " + key_; }

std::function<void(Reply)> Bearer::Redacting(std::function<void(Reply)> done) const {
  if (key_.empty()) return done;
  return [key = key_, done = std::move(done)](Reply reply) {
    if (reply.code != Code::kOk) RedactKey(key, reply.body);
    done(std::move(reply));
  };
}

}  // namespace playvane::sdk
