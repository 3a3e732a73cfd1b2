#include "server/players/event_detail.h"

#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>

#include <cmath>

#include "server/games/limits.h"

namespace playvane {
namespace {

// Remembers the first thing wrong.
class DetailCheck {
 public:
  Fault fault() const { return fault_; }

  void Require(bool condition, Fault fault) {
    if (!condition && fault_ == Fault::kNone) fault_ = fault;
  }
  void Text(const std::string& name) {
    Require(name.size() <= limits::kNameBytes, Fault::kNameTooLong);
  }
  void Size(size_t items) { Require(items <= limits::kNamesPerScene, Fault::kTooManyNames); }

  void FeatureValues(const google::protobuf::Map<std::string, double>& features) {
    Size(features.size());
    for (const auto& [name, value] : features) {
      Text(name);
      Require(value >= 0 && value <= 1, Fault::kBadFeature);
    }
  }

  void Texts(const google::protobuf::RepeatedPtrField<std::string>& names) {
    Size(names.size());
    for (const std::string& name : names) Text(name);
  }

  // Leaves only what an Event has no field for.
  void Scene(v1::Scene& scene) {
    scene.clear_location();
    scene.clear_available();
    scene.clear_placed();
    scene.clear_waited_turn();
    scene.clear_content();
    Text(scene.rank_token());
    Text(scene.decision_token());
    Texts(scene.failed());
    Texts(scene.placed_for_others());
  }

  void Offer(const v1::OfferChange& offer) {
    for (const auto* names : {&offer.add(), &offer.withdraw(), &offer.placed(), &offer.gone()}) {
      Texts(*names);
    }
  }

  void Start(const v1::Start& start) {
    Require(start.labels().size() <= limits::kLabels, Fault::kBadLabels);
    for (const auto& [name, value] : start.labels()) {
      Require(!name.empty() && name.find('=') == std::string::npos, Fault::kBadLabels);
      Require(name.size() + value.size() < limits::kNameBytes, Fault::kNameTooLong);
    }
  }

  void Metric(const v1::Metric& metric) {
    Require(!metric.name().empty() && std::abs(metric.value()) <= limits::kMetricValue,
            Fault::kBadMetric);
    Text(metric.name());
  }

  void Plot(const v1::Plot& plot) {
    Require(!plot.id().empty(), Fault::kNoPlotId);
    Text(plot.id());
    Text(plot.manager_action());
    FeatureValues(plot.features());
    Size(plot.alternatives_size());
    for (const v1::Alternative& alternative : plot.alternatives()) {
      Text(alternative.id());
      FeatureValues(alternative.features());
    }
  }

 private:
  Fault fault_ = Fault::kNone;
};

}  // namespace

Fault ReadDetail(absl::string_view bytes, v1::Event& detail) {
  if (!detail.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()))) {
    return Fault::kUnreadable;
  }
  detail.DiscardUnknownFields();
  detail.clear_play_time_ms();
  detail.clear_client_time_ms();
  detail.clear_restored();
  DetailCheck check;
  if (detail.has_plot()) check.Plot(detail.plot());
  if (detail.has_scene()) check.Scene(*detail.mutable_scene());
  if (detail.has_offer()) check.Offer(detail.offer());
  if (detail.has_start()) check.Start(detail.start());
  if (detail.has_metric()) check.Metric(detail.metric());
  if (const v1::TesterCommand command = detail.tester().command(); detail.has_tester()) {
    check.Require(command != 0 && v1::TesterCommand_IsValid(command), Fault::kBadCommand);
  }
  if (detail.has_action() || detail.has_end() ||
      (detail.has_scene() && detail.scene().ByteSizeLong() == 0)) {
    detail.clear_kind();
  }
  return check.fault();
}

std::string CanonicalBytes(const google::protobuf::MessageLite& message) {
  std::string bytes;
  {
    google::protobuf::io::StringOutputStream stream(&bytes);
    google::protobuf::io::CodedOutputStream out(&stream);
    out.SetSerializationDeterministic(true);
    message.SerializeToCodedStream(&out);
  }
  return bytes;
}

v1::Event DetailOf(const Event& event) {
  v1::Event detail;
  detail.ParseFromString(event.detail);
  return detail;
}

}  // namespace playvane
