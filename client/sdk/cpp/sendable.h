// Finds text that would spoil a whole call, and with it other players' events. Every other check is
// the server's, which rejects a bad event alone. Not part of the public API.
#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "client/sdk/cpp/queued_event.h"
#include "client/sdk/cpp/text.h"

namespace playvane::sdk {

class TextCheck {
 public:
  static constexpr std::string_view kFailure = "text is not UTF-8, or is longer than 256 KiB";

  TextCheck& Add(std::string_view text) {
    bytes_ += text.size();
    // Protobuf refuses to parse a message in which any string is not UTF-8.
    utf8_ = utf8_ && IsUtf8(text);
    return *this;
  }

  TextCheck& Add(const std::vector<std::string>& names) {
    bytes_ += names.size() * sizeof(std::string);
    for (const std::string& name : names) Add(name);
    return *this;
  }

  TextCheck& Add(const std::map<std::string, double>& features) {
    for (const auto& feature : features) AddBytes(sizeof(feature)).Add(feature.first);
    return *this;
  }

  // Counts memory that holds no text.
  TextCheck& AddBytes(size_t bytes) {
    bytes_ += bytes;
    return *this;
  }

  bool sendable() const { return utf8_ && bytes_ <= kMaxBytes; }
  size_t bytes() const { return bytes_; }

 private:
  // Above the largest event that a server accepts, and far below the largest request.
  static constexpr size_t kMaxBytes = size_t{256} << 10;

  size_t bytes_ = 0;
  bool utf8_ = true;
};

inline TextCheck CheckText(const Action& action) {
  return TextCheck().Add(action.type).Add(action.distraction).Add(action.location);
}

inline TextCheck CheckText(const PackedAction& action) {
  return TextCheck().Add(action.type).Add(action.distraction).Add(action.location);
}

inline TextCheck CheckText(const ContentAction& taking) {
  return CheckText(taking.action).AddBytes(sizeof(taking)).Add(taking.content);
}

inline TextCheck CheckText(const Scene& scene) {
  TextCheck check;
  check.AddBytes(sizeof(scene)).Add(scene.location).Add(scene.available).Add(scene.placed);
  check.Add(scene.content).Add(scene.rank_token);
  return check.Add(scene.decision_token).Add(scene.failed).Add(scene.placed_for_others);
}

inline TextCheck CheckText(const OfferChange& change) {
  TextCheck check;
  check.AddBytes(sizeof(change)).Add(change.add).Add(change.withdraw);
  return check.Add(change.placed).Add(change.gone);
}

inline TextCheck CheckText(const SessionOptions& start) {
  TextCheck check;
  check.AddBytes(sizeof(start));
  for (const auto& label : start.labels) {
    check.AddBytes(sizeof(label)).Add(label.first).Add(label.second);
  }
  return check;
}

inline TextCheck CheckText(const Plot& plot) {
  TextCheck check;
  check.AddBytes(sizeof(plot)).Add(plot.id).Add(plot.manager_action).Add(plot.features);
  for (const Plot::Alternative& alternative : plot.alternatives) {
    check.AddBytes(sizeof(alternative)).Add(alternative.id).Add(alternative.features);
  }
  return check;
}

inline TextCheck CheckText(const Metric& metric) {
  return TextCheck().AddBytes(sizeof(metric)).Add(metric.name);
}

inline TextCheck CheckText(const Link& link) { return TextCheck().Add(link.guest_id); }

template <typename Body>
TextCheck CheckText(const Boxed<Body>& body) {
  return CheckText(*body);
}

inline TextCheck CheckText(const End& /*end*/) { return {}; }

}  // namespace playvane::sdk
