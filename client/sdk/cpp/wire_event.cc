#include "client/sdk/cpp/wire_event.h"

#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "playvane/v1/event.pb.h"

namespace playvane::sdk {
namespace {

using WireNames = google::protobuf::RepeatedPtrField<std::string>;

void EncodeNames(const std::vector<std::string>& names, WireNames* field) {
  field->Add(names.begin(), names.end());
}

std::vector<std::string> DecodeNames(const WireNames& field) {
  return {field.begin(), field.end()};
}

template <typename Body>
void EncodeTimes(const Body& body, v1::Event& event) {
  if (body.play_time_ms) event.set_play_time_ms(*body.play_time_ms);
  if (body.client_time_ms) event.set_client_time_ms(*body.client_time_ms);
}

void Encode(const PackedAction& action, v1::Event& event) {
  v1::Action& message = *event.mutable_action();
  message.set_type(action.type);
  // Setting an empty string would still allocate one.
  if (!action.distraction.empty()) message.set_distraction(action.distraction);
  if (!action.location.empty()) message.set_location(action.location);
  message.set_forced(action.forced);
  if (action.has_play_time) event.set_play_time_ms(action.play_time_ms);
  if (action.has_client_time) event.set_client_time_ms(action.client_time_ms);
}

void Encode(const Boxed<ContentAction>& taking, v1::Event& event) {
  Encode(taking->action, event);
  event.mutable_action()->set_content(taking->content);
}

void Encode(const Boxed<Scene>& scene, v1::Event& event) {
  v1::Scene& message = *event.mutable_scene();
  message.set_location(scene->location);
  EncodeNames(scene->available, message.mutable_available());
  EncodeNames(scene->placed, message.mutable_placed());
  if (!scene->decision_token.empty()) message.set_decision_token(scene->decision_token);
  message.set_decision_timed_out(scene->decision_timed_out);
  EncodeNames(scene->failed, message.mutable_failed());
  EncodeNames(scene->placed_for_others, message.mutable_placed_for_others());
  EncodeNames(scene->content, message.mutable_content());
  if (!scene->rank_token.empty()) message.set_rank_token(scene->rank_token);
  EncodeTimes(*scene, event);
}

void Encode(const Boxed<OfferChange>& change, v1::Event& event) {
  v1::OfferChange& message = *event.mutable_offer();
  EncodeNames(change->add, message.mutable_add());
  EncodeNames(change->withdraw, message.mutable_withdraw());
  EncodeNames(change->placed, message.mutable_placed());
  EncodeNames(change->gone, message.mutable_gone());
  EncodeTimes(*change, event);
}

void Encode(const Boxed<SessionOptions>& start, v1::Event& event) {
  v1::Start& message = *event.mutable_start();
  message.mutable_labels()->insert(start->labels.begin(), start->labels.end());
  message.set_test_player(start->test_player);
}

void Encode(const Boxed<Plot>& plot, v1::Event& event) {
  v1::Plot& message = *event.mutable_plot();
  message.set_id(plot->id);
  message.set_manager_action(plot->manager_action);
  message.set_restart(plot->restart);
  message.mutable_features()->insert(plot->features.begin(), plot->features.end());
  for (const Plot::Alternative& alternative : plot->alternatives) {
    v1::Alternative& added = *message.add_alternatives();
    added.set_id(alternative.id);
    added.mutable_features()->insert(alternative.features.begin(), alternative.features.end());
  }
  EncodeTimes(*plot, event);
}

void Encode(const Boxed<Metric>& metric, v1::Event& event) {
  event.mutable_metric()->set_name(metric->name);
  event.mutable_metric()->set_value(metric->value);
  EncodeTimes(*metric, event);
}

// A link never reaches a lane, and the spool writes it in a form of its own.
void Encode(const Boxed<Link>& /*link*/, v1::Event& /*event*/) {}

void Encode(const End& /*end*/, v1::Event& event) { event.mutable_end(); }

template <typename Body>
Body WithTimes(Body body, const v1::Event& event) {
  if (event.has_play_time_ms()) body.play_time_ms = event.play_time_ms();
  if (event.has_client_time_ms()) body.client_time_ms = event.client_time_ms();
  return body;
}

Plot DecodePlot(const v1::Plot& message) {
  Plot plot{.id = message.id(),
            .manager_action = message.manager_action(),
            .restart = message.restart(),
            .features = {message.features().begin(), message.features().end()}};
  for (const v1::Alternative& alternative : message.alternatives()) {
    plot.alternatives.push_back(
        {alternative.id(), {alternative.features().begin(), alternative.features().end()}});
  }
  return plot;
}

}  // namespace

void EncodeEvent(const EventBody& body, v1::Event& event) {
  std::visit([&](const auto& kind) { Encode(kind, event); }, body);
}

EventBody DecodeEvent(const v1::Event& event) {
  if (event.has_action()) {
    const v1::Action& action = event.action();
    PackedAction packed(WithTimes(Action{.type = action.type(),
                                         .distraction = action.distraction(),
                                         .location = action.location(),
                                         .forced = action.forced()},
                                  event));
    if (action.content().empty()) return packed;
    return Box(ContentAction{std::move(packed), action.content()});
  }
  if (event.has_scene()) {
    const v1::Scene& scene = event.scene();
    return Box(WithTimes(Scene{.location = scene.location(),
                               .available = DecodeNames(scene.available()),
                               .placed = DecodeNames(scene.placed()),
                               .decision_token = scene.decision_token(),
                               .decision_timed_out = scene.decision_timed_out(),
                               .failed = DecodeNames(scene.failed()),
                               .placed_for_others = DecodeNames(scene.placed_for_others()),
                               .content = DecodeNames(scene.content()),
                               .rank_token = scene.rank_token()},
                         event));
  }
  if (event.has_offer()) {
    const v1::OfferChange& change = event.offer();
    return Box(WithTimes(OfferChange{DecodeNames(change.add()), DecodeNames(change.withdraw()),
                                     DecodeNames(change.placed()), DecodeNames(change.gone())},
                         event));
  }
  if (event.has_start()) {
    const v1::Start& start = event.start();
    return Box(SessionOptions{.labels = {start.labels().begin(), start.labels().end()},
                              .test_player = start.test_player()});
  }
  if (event.has_plot()) return Box(WithTimes(DecodePlot(event.plot()), event));
  if (event.has_metric()) {
    return Box(WithTimes(Metric{event.metric().name(), event.metric().value()}, event));
  }
  return End{};
}

}  // namespace playvane::sdk
