#include "client/sdk/cpp/wire_event.h"

#include <string>
#include <type_traits>
#include <utility>
#include <variant>

#include "client/sdk/cpp/fields.h"

namespace playvane::sdk {
namespace {

// In the functions that list a message's fields, `wire` is a ProtoWriter or a ProtoReader.

void TimeFields(auto& wire, auto& body) {
  wire.Field(field::Event::kPlayTimeMs, body.play_time_ms);
  wire.Field(field::Event::kClientTimeMs, body.client_time_ms);
}

void ActionFields(auto& wire, auto& action, auto& content) {
  wire.Field(field::Action::kType, action.type);
  wire.Field(field::Action::kDistraction, action.distraction);
  wire.Field(field::Action::kLocation, action.location);
  wire.Field(field::Action::kForced, action.forced);
  wire.Field(field::Action::kContent, content);
}

void AlternativeFields(auto& wire, auto& alternative) {
  wire.Field(field::Alternative::kId, alternative.id);
  wire.Field(field::Alternative::kFeatures, alternative.features);
}

void PlotAlternatives(ProtoWriter& out, const Plot& plot) {
  for (const Plot::Alternative& alternative : plot.alternatives) {
    out.Message(field::Plot::kAlternatives, [&] { AlternativeFields(out, alternative); });
  }
}

void PlotAlternatives(ProtoReader& in, Plot& plot) {
  if (!in.At(field::Plot::kAlternatives)) return;
  Plot::Alternative& alternative = plot.alternatives.emplace_back();
  for (ProtoReader inner = in.Message(); inner.Next();) AlternativeFields(inner, alternative);
}

// For each kind of boxed event: its field in an Event, and its own fields.
template <typename Body>
struct WireForm;

template <>
struct WireForm<Scene> {
  static constexpr uint32_t kField = field::Event::kScene;
  static void Fields(auto& wire, auto& scene) {
    wire.Field(field::Scene::kLocation, scene.location);
    wire.Field(field::Scene::kAvailable, scene.available);
    wire.Field(field::Scene::kPlaced, scene.placed);
    wire.Field(field::Scene::kDecisionToken, scene.decision_token);
    wire.Field(field::Scene::kDecisionTimedOut, scene.decision_timed_out);
    wire.Field(field::Scene::kFailed, scene.failed);
    wire.Field(field::Scene::kPlacedForOthers, scene.placed_for_others);
    wire.Field(field::Scene::kContent, scene.content);
    wire.Field(field::Scene::kRankToken, scene.rank_token);
  }
};

template <>
struct WireForm<OfferChange> {
  static constexpr uint32_t kField = field::Event::kOffer;
  static void Fields(auto& wire, auto& change) {
    wire.Field(field::OfferChange::kAdd, change.add);
    wire.Field(field::OfferChange::kWithdraw, change.withdraw);
    wire.Field(field::OfferChange::kPlaced, change.placed);
    wire.Field(field::OfferChange::kGone, change.gone);
  }
};

template <>
struct WireForm<SessionOptions> {
  static constexpr uint32_t kField = field::Event::kStart;
  static void Fields(auto& wire, auto& start) {
    wire.Field(field::Start::kLabels, start.labels);
    wire.Field(field::Start::kTestPlayer, start.test_player);
  }
};

template <>
struct WireForm<Plot> {
  static constexpr uint32_t kField = field::Event::kPlot;
  static void Fields(auto& wire, auto& plot) {
    wire.Field(field::Plot::kId, plot.id);
    wire.Field(field::Plot::kManagerAction, plot.manager_action);
    wire.Field(field::Plot::kRestart, plot.restart);
    wire.Field(field::Plot::kFeatures, plot.features);
    PlotAlternatives(wire, plot);
  }
};

template <>
struct WireForm<Metric> {
  static constexpr uint32_t kField = field::Event::kMetric;
  static void Fields(auto& wire, auto& metric) {
    wire.Field(field::Metric::kName, metric.name);
    wire.Field(field::Metric::kValue, metric.value);
  }
};

template <typename Body>
constexpr bool kHasTimes = !std::is_same_v<Body, SessionOptions>;

template <typename Body>
void Encode(const Boxed<Body>& body, ProtoWriter& out) {
  out.Message(WireForm<Body>::kField, [&] { WireForm<Body>::Fields(out, *body); });
  if constexpr (kHasTimes<Body>) TimeFields(out, *body);
}

void Encode(const PackedAction& action, ProtoWriter& out, const std::string& content = {}) {
  out.Message(field::Event::kAction, [&] { ActionFields(out, action, content); });
  if (action.has_play_time) out.Number(field::Event::kPlayTimeMs, action.play_time_ms);
  if (action.has_client_time) {
    out.Number(field::Event::kClientTimeMs, static_cast<uint64_t>(action.client_time_ms));
  }
}

void Encode(const Boxed<ContentAction>& taking, ProtoWriter& out) {
  Encode(taking->action, out, taking->content);
}

// A link never reaches a lane, and the spool writes it in a form of its own.
void Encode(const Boxed<Link>& /*link*/, ProtoWriter& /*out*/) {}

void Encode(const End& /*end*/, ProtoWriter& out) { out.Bytes(field::Event::kEnd, {}); }

EventBody DecodeAction(ProtoReader event, ProtoReader in) {
  Action action;
  std::string content;
  while (in.Next()) ActionFields(in, action, content);
  while (event.Next()) TimeFields(event, action);
  PackedAction packed(std::move(action));
  if (content.empty()) return packed;
  return Box(ContentAction{std::move(packed), std::move(content)});
}

template <typename Body>
EventBody DecodeBoxed(ProtoReader event, ProtoReader in) {
  Body body;
  while (in.Next()) WireForm<Body>::Fields(in, body);
  while (event.Next()) {
    if constexpr (kHasTimes<Body>) TimeFields(event, body);
  }
  return Box(std::move(body));
}

}  // namespace

void EncodeEntryHead(const SessionState& session, uint64_t first_seq, ProtoWriter& out) {
  out.Field(field::SessionEvents::kPlayerId, session.player_id);
  out.Field(field::SessionEvents::kSessionId, session.id);
  out.Field(field::SessionEvents::kFirstSeq, first_seq);
}

void EncodeEvent(const EventBody& body, ProtoWriter& out) {
  out.Message(field::SessionEvents::kEvents,
              [&] { std::visit([&](const auto& kind) { Encode(kind, out); }, body); });
}

EventBody DecodeEvent(ProtoReader in) {
  // The times may come before the kind or after it, so they are read from a copy.
  for (const ProtoReader event = in; in.Next();) {
    if (in.At(field::Event::kAction)) return DecodeAction(event, in.Message());
    if (in.At(field::Event::kScene)) return DecodeBoxed<Scene>(event, in.Message());
    if (in.At(field::Event::kOffer)) return DecodeBoxed<OfferChange>(event, in.Message());
    if (in.At(field::Event::kStart)) return DecodeBoxed<SessionOptions>(event, in.Message());
    if (in.At(field::Event::kPlot)) return DecodeBoxed<Plot>(event, in.Message());
    if (in.At(field::Event::kMetric)) return DecodeBoxed<Metric>(event, in.Message());
  }
  return End{};
}

}  // namespace playvane::sdk
