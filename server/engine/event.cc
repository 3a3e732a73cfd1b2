#include "server/engine/event.h"

#include "absl/strings/str_cat.h"
#include "server/engine/limits.h"

namespace playvane {

std::string Explain(Fault fault) {
  switch (fault) {
    case Fault::kNoKind:
      return "the event has no action, scene or end";
    case Fault::kNoType:
      return "action.type is empty";
    case Fault::kNameTooLong:
      return absl::StrCat("a type, location or distraction id is longer than the limit of ",
                          limits::kNameBytes, " bytes");
    case Fault::kNameNotUtf8:
      return "a type, location or distraction id is not valid UTF-8";
    case Fault::kTooManyNames:
      return absl::StrCat("scene.available or scene.placed has more than the limit of ",
                          limits::kNamesPerScene, " names");
    case Fault::kUnreadable:
      return "the event is not valid Protobuf";
    case Fault::kAfterEnd:
      return "the session has ended: use a new sessionId";
    case Fault::kBadJson:
      return "the event's JSON does not fit the Event message";
    case Fault::kNone:
      break;
  }
  return "";
}

}  // namespace playvane
