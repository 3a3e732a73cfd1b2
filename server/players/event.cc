#include "server/players/event.h"

#include "absl/strings/str_cat.h"
#include "server/games/limits.h"

namespace playvane {

std::string Explain(Fault fault) {
  switch (fault) {
    case Fault::kNoKind:
      return "the event has no action, scene, end or other kind";
    case Fault::kNoType:
      return "action.type is empty";
    case Fault::kNameTooLong:
      return absl::StrCat("a type, location or other name is longer than the limit of ",
                          limits::kNameBytes, " bytes");
    case Fault::kNameNotUtf8:
      return "a type, location or other name is not valid UTF-8";
    case Fault::kTooManyNames:
      return absl::StrCat(
          "scene.available, scene.placed or another list has more than the limit of ",
          limits::kNamesPerScene, " names");
    case Fault::kUnreadable:
      return "the event is not valid Protobuf";
    case Fault::kAfterEnd:
      return "the session has ended: use a new sessionId";
    case Fault::kBadJson:
      return "the event's JSON does not fit the Event message";
    case Fault::kNoPlotId:
      return "plot.id is empty";
    case Fault::kBadFeature:
      return "a value in the plot's features is not from 0 to 1";
    case Fault::kBadLabels:
      return absl::StrCat(
          "start.labels has a name that is empty or holds \"=\", or more than the limit of ",
          limits::kLabels, " labels");
    case Fault::kBadCommand:
      return "tester.command is missing or unknown";
    case Fault::kNotTestPlayer:
      return "only a test player can be reset or forced into a recovery";
    case Fault::kBadMetric:
      return absl::StrCat("metric.name is empty, or metric.value is not a number from -",
                          limits::kMetricValue, " to ", limits::kMetricValue);
    case Fault::kNone:
      break;
  }
  return "";
}

}  // namespace playvane
