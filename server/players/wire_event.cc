#include "server/players/wire_event.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <protozero/pbf_writer.hpp>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "server/games/ids.h"
#include "server/games/limits.h"
#include "server/players/event_detail.h"
#include "server/players/malformed.h"
#include "server/players/wire_field.h"

namespace playvane {
namespace {

using protozero::pbf_reader;

// Reads one event, and remembers the first thing wrong with it.
class EventParser {
 public:
  EventParser(const Edition& edition, Vocabulary& vocabulary, std::vector<SymbolRow>* unknown,
              Event& event)
      : edition_(edition), vocabulary_(vocabulary), unknown_(unknown), event_(event) {}

  Fault Parse(absl::string_view bytes) {
    pbf_reader message(bytes.data(), bytes.size());
    while (message.next()) {
      switch (message.tag_and_type()) {
        case BytesField(v1::Event::kActionFieldNumber):
          Choose(Event::Kind::kAction);
          ParseAction(message.get_message());
          break;
        case BytesField(v1::Event::kSceneFieldNumber):
          Choose(Event::Kind::kScene);
          ParseScene(message.get_message());
          break;
        case BytesField(v1::Event::kEndFieldNumber):
          Choose(Event::Kind::kEnd);
          message.skip();
          break;
        case BytesField(v1::Event::kPlotFieldNumber):
          Choose(Event::Kind::kPlot);
          has_detail_ = true;
          message.skip();
          break;
        case BytesField(v1::Event::kOfferFieldNumber):
        case BytesField(v1::Event::kStartFieldNumber):
        case BytesField(v1::Event::kTesterFieldNumber):
        case BytesField(v1::Event::kMetricFieldNumber):
          Choose(Event::Kind::kDetail);
          has_detail_ = true;
          message.skip();
          break;
        case BytesField(kMalformedFieldNumber):
          return Fault::kBadJson;
        case VarintField(v1::Event::kRestoredFieldNumber):
          event_.restored = message.get_uint64() != 0;
          break;
        case VarintField(v1::Event::kPlayTimeMsFieldNumber):
          event_.play_time_ms = message.get_uint64();
          break;
        case VarintField(v1::Event::kClientTimeMsFieldNumber):
          event_.client_time_ms = message.get_int64();
          break;
        default:
          message.skip();
      }
    }
    if (!chosen_) return Fault::kNoKind;
    if (event_.kind == Event::Kind::kAction && event_.type.empty()) Note(Fault::kNoType);
    if (fault_ == Fault::kNone && (has_detail_ || !WriteTokens())) ParseDetail(bytes);
    return fault_;
  }

 private:
  // In a oneof, the last member on the wire wins.
  void Choose(Event::Kind kind) {
    if (chosen_ && kind != event_.kind) {
      event_ = {.restored = event_.restored,
                .play_time_ms = event_.play_time_ms,
                .client_time_ms = event_.client_time_ms};
      decision_token_ = rank_token_ = {};
    }
    event_.kind = kind;
    chosen_ = true;
  }

  void ParseAction(pbf_reader message) {
    while (message.next()) {
      switch (message.tag_and_type()) {
        case BytesField(v1::Action::kTypeFieldNumber):
          event_.type = Resolve(NameKind::kType, View(message));
          break;
        case BytesField(v1::Action::kDistractionFieldNumber):
          event_.distraction = Resolve(NameKind::kDistraction, View(message));
          break;
        case BytesField(v1::Action::kContentFieldNumber):
          event_.content = {Resolve(NameKind::kContent, View(message))};
          if (event_.content[0].empty()) event_.content.clear();
          break;
        case VarintField(v1::Action::kForcedFieldNumber):
          event_.forced = message.get_uint64() != 0;
          break;
        case BytesField(v1::Action::kLocationFieldNumber):
          event_.location = Resolve(NameKind::kLocation, View(message));
          break;
        default:
          message.skip();
      }
    }
  }

  void ParseScene(pbf_reader message) {
    while (fault_ == Fault::kNone && message.next()) {
      switch (message.tag_and_type()) {
        case BytesField(v1::Scene::kLocationFieldNumber):
          event_.location = Resolve(NameKind::kLocation, View(message));
          break;
        case BytesField(v1::Scene::kAvailableFieldNumber):
          event_.available.push_back(Resolve(NameKind::kType, View(message)));
          break;
        case BytesField(v1::Scene::kPlacedFieldNumber):
          event_.placed.push_back(Resolve(NameKind::kDistraction, View(message)));
          break;
        case BytesField(v1::Scene::kContentFieldNumber):
          event_.content.push_back(Resolve(NameKind::kContent, View(message)));
          break;
        case BytesField(v1::Scene::kDecisionTokenFieldNumber):
          decision_token_ = View(message);
          break;
        case BytesField(v1::Scene::kRankTokenFieldNumber):
          rank_token_ = View(message);
          break;
        case VarintField(v1::Scene::kWaitedTurnFieldNumber):
          event_.waited = message.get_uint64() != 0;
          break;
        default:
          has_detail_ = true;
          message.skip();
      }
      if (std::max({event_.available.size(), event_.placed.size(), event_.content.size()}) >
          limits::kNamesPerScene) {
        Note(Fault::kTooManyNames);
      }
    }
  }

  // Gives a scene whose only details are its tokens, as most are, the bytes that ParseDetail would.
  // False if that must judge them.
  bool WriteTokens() {
    if (decision_token_.empty() && rank_token_.empty()) return true;
    std::string scene;
    for (const auto& [field, token] :
         {std::pair(v1::Scene::kDecisionTokenFieldNumber, decision_token_),
          std::pair(v1::Scene::kRankTokenFieldNumber, rank_token_)}) {
      if (token.size() > limits::kNameBytes || !IsUtf8(token)) return false;
      if (!token.empty())
        protozero::pbf_writer(scene).add_string(field, token.data(), token.size());
    }
    protozero::pbf_writer(event_.detail).add_message(v1::Event::kSceneFieldNumber, scene);
    return true;
  }

  void ParseDetail(absl::string_view bytes) {
    v1::Event detail;
    Note(ReadDetail(bytes, detail));
    if (fault_ != Fault::kNone) return;
    event_.detail = CanonicalBytes(detail);
    std::vector<std::string> labels;
    for (const auto& [name, value] : detail.start().labels())
      labels.push_back(absl::StrCat(name, "=", value));
    std::ranges::sort(labels);
    for (const std::string& label : labels) {
      event_.available.push_back({.symbol = Resolve(NameKind::kLabel, label).symbol});
    }
    if (detail.has_metric())
      event_.available.push_back(
          {.symbol = Resolve(NameKind::kMetric, detail.metric().name()).symbol});
    if (!detail.has_plot()) return;
    event_.type = {.symbol = Resolve(NameKind::kPlotPoint, detail.plot().id()).symbol};
  }

  Name Resolve(NameKind kind, absl::string_view text) {
    if (text.empty()) return {};
    uint32_t symbol = kind == NameKind::kType ? edition_.TypeSymbol(text) : 0;
    if (symbol == 0) symbol = vocabulary_.Find(kind, text);
    if (symbol != 0) return {.symbol = symbol};
    if (text.size() > limits::kNameBytes) return Note(Fault::kNameTooLong);
    if (!IsUtf8(text)) return Note(Fault::kNameNotUtf8);
    if (unknown_ != nullptr && vocabulary_.HasRoom(kind, text)) {
      unknown_->push_back({.kind = static_cast<int>(kind), .text = std::string(text)});
      return {.text = text};
    }
    const Name name = unknown_ != nullptr ? Name{.text = text} : vocabulary_.Learn(kind, text);
    if (name.symbol == 0 && vocabulary_.NoteRefusal(kind, text)) {
      spdlog::warn(
          "too many names like this one, so further ones are stored but not counted or indexed: "
          "game=\"{}\" {}=\"{}\"",
          absl::Utf8SafeCEscape(edition_.record().game().id()),
          kNameKindWords.at(static_cast<size_t>(kind)), absl::Utf8SafeCEscape(text));
    }
    return name;
  }

  Name Note(Fault fault) {
    if (fault_ == Fault::kNone) fault_ = fault;
    return {};
  }

  const Edition& edition_;
  Vocabulary& vocabulary_;
  std::vector<SymbolRow>* unknown_;
  Event& event_;
  absl::string_view decision_token_;
  absl::string_view rank_token_;
  bool chosen_ = false;
  bool has_detail_ = false;
  Fault fault_ = Fault::kNone;
};

}  // namespace

void ReadWireEvent(absl::string_view bytes, const Edition& edition, Vocabulary& vocabulary,
                   std::vector<SymbolRow>* unknown, Event& event) {
  Fault fault = Fault::kNone;
  try {
    fault = EventParser(edition, vocabulary, unknown, event).Parse(bytes);
  } catch (const protozero::exception&) {
    fault = Fault::kUnreadable;
  }
  if (fault != Fault::kNone) event = Rejection(bytes, fault);
}

std::string Explain(Fault fault, absl::string_view bytes) {
  if (fault == Fault::kBadJson) {
    // The parser has read these bytes as far as the mark, but not the mark itself.
    try {
      pbf_reader message(bytes.data(), bytes.size());
      message.next(kMalformedFieldNumber, protozero::pbf_wire_type::length_delimited);
      if (const absl::string_view cause = View(message); IsUtf8(cause)) return std::string(cause);
    } catch (const protozero::exception&) {
      return Explain(Fault::kUnreadable);
    }
  }
  return Explain(fault);
}

Event Rejection(absl::string_view bytes, Fault fault) {
  return {.kind = Event::Kind::kRejected, .fault = fault, .number = StableHash(bytes)};
}

}  // namespace playvane
