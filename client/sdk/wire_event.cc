#include "client/sdk/wire_event.h"

#include <variant>

#include "playvane/v1/event.pb.h"

namespace playvane::sdk {
namespace {

template <typename Body>
void EncodeTimes(const Body& body, v1::Event& event) {
  if (body.play_time_ms) event.set_play_time_ms(*body.play_time_ms);
  if (body.client_time_ms) event.set_client_time_ms(*body.client_time_ms);
}

void Encode(const Action& action, v1::Event& event) {
  v1::Action& message = *event.mutable_action();
  message.set_type(action.type);
  // Setting an empty string would still allocate one.
  if (!action.distraction.empty()) message.set_distraction(action.distraction);
  if (!action.location.empty()) message.set_location(action.location);
  EncodeTimes(action, event);
}

void Encode(const Scene& scene, v1::Event& event) {
  v1::Scene& message = *event.mutable_scene();
  message.set_location(scene.location);
  message.mutable_available()->Add(scene.available.begin(), scene.available.end());
  message.mutable_placed()->Add(scene.placed.begin(), scene.placed.end());
  EncodeTimes(scene, event);
}

void Encode(const BoxedPlot& plot, v1::Event& event) {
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
    return WithTimes(Action{action.type(), action.distraction(), action.location()}, event);
  }
  if (event.has_scene()) {
    const v1::Scene& scene = event.scene();
    return WithTimes(Scene{scene.location(),
                           {scene.available().begin(), scene.available().end()},
                           {scene.placed().begin(), scene.placed().end()}},
                     event);
  }
  if (event.has_plot())
    return std::make_shared<const Plot>(WithTimes(DecodePlot(event.plot()), event));
  return End{};
}

}  // namespace playvane::sdk
