// Bytes that we wrote ourselves, and that may come back damaged.
#include "client/sdk/cpp/spool.h"
#include "client/sdk/cpp/spool_file.h"
#include "server/engine/commit/journal.h"
#include "server/engine/stored/manifest.h"
#include "server/ops/tokens.h"
#include "server/players/event_detail.h"
#include "tests/fuzz/sample_game.h"
#include "tests/fuzz/targets.h"
#include "tools/process/temp_dir.h"

namespace playvane::fuzz {
namespace {

enum StoredKind : uint8_t { kChunk, kJournal, kManifest, kToken, kSpoolFile, kSpoolRecord, kKinds };

class JournalSink final : public JournalReader {
  absl::Status OpenPlayer(Id /*player*/, uint32_t /*game*/, const PlayerKey& /*key*/,
                          uint64_t /*seed*/) override {
    return absl::OkStatus();
  }
  absl::Status OpenSession(Id /*player*/, Id /*session*/, uint64_t /*key*/) override {
    return absl::OkStatus();
  }
  absl::Status Apply(Id /*player*/, Id /*session*/, const Event& event,
                     const Stamp& /*stamp*/) override {
    DetailOf(event);
    return absl::OkStatus();
  }
};

bool RunChunk(absl::string_view input) {
  ByteReader in(input);
  EventCodec codec;
  while (!in.empty()) {
    Stamp stamp;
    const Event event = codec.Read(in, stamp);
    if (!in.ok()) return false;
    std::string bytes;
    EventCodec().Write(event, stamp, bytes);
    ByteReader again(bytes);
    Require(EventCodec().Read(again, stamp) == event && again.ok(), "an event is stored whole");
  }
  return true;
}

bool RunSpool(absl::string_view contents) {
  static const TempDir kDirectory;
  sdk::ClientOptions options;
  options.game = "town";
  options.spool_directory = kDirectory.Path("");
  kDirectory.Write("1.spool", std::string(contents));
  sdk::Report report;
  return !sdk::Spool(options, report).TakeRestored().empty();
}

bool RunStored(absl::string_view input) {
  switch (TakeChoice(input, kKinds)) {
    case kChunk:
      return RunChunk(input);
    case kJournal:
      return JournalSink().Read(input).ok();
    case kManifest:
      return ReadManifest({.data = std::string(input)}).ok();
    case kToken:
      return Tokens("list", 1).Read(input).ok();
    case kSpoolFile:
      return RunSpool(input);
    default:
      // A fuzzer would not find the checksum by itself.
      return RunSpool(sdk::FrameRecord({input.data(), input.size()}));
  }
}

Seeds StoredSeeds() {
  const std::string record = SamplePlay(2).SerializeAsString();
  const std::vector<Event> events = {
      {.type = {.symbol = 1}, .distraction = {.text = "bard"}, .play_time_ms = 5},
      {.kind = Event::Kind::kScene, .location = {2}, .available = {{1}, {3}}, .placed = {{4}}},
      {.kind = Event::Kind::kPlot,
       .type = {.symbol = 5},
       .client_time_ms = -1,
       .detail = SamplePlay(0).sessions(0).events(0).SerializeAsString()},
      {.kind = Event::Kind::kRejected, .fault = Fault::kNoType, .number = 7},
      {.kind = Event::Kind::kLost, .number = 3},
      {.kind = Event::Kind::kEnd}};
  std::string chunk;
  EventCodec codec;
  JournalSection section;
  section.OpenPlayer(1, 1, {2, 3}, 4);
  section.OpenSession(1, 2, 5);
  for (const Event& event : events) {
    codec.Write(event, {1000, 1, 9}, chunk);
    section.Append(1, 2, event, 1000, 1);
  }
  std::string journal;
  section.MoveTo(0, journal);
  return {WithChoice(kChunk, chunk),
          WithChoice(kJournal, journal),
          WithChoice(kManifest, ManifestBytes({{1, 2, 1, 9}, {3, 4, 5, 300}})),
          WithChoice(kToken, Tokens("list", 1).Make({1, 2, 3})),
          WithChoice(kSpoolFile, sdk::FrameRecord(record) + sdk::FrameRecord(record)),
          WithChoice(kSpoolRecord, record)};
}

}  // namespace

Target StoredTarget() { return {"stored", RunStored, StoredSeeds}; }

}  // namespace playvane::fuzz
