// The bytes of a journal row. A row is a list of sections, one for each partition that changed, and
// a section is a list of records. No record holds a raw id.
#pragma once

#include <cstdint>
#include <string>

#include "absl/status/status.h"
#include "server/engine/stored/event_codec.h"
#include "server/engine/stored/guests.h"
#include "server/players/event.h"
#include "storage/rows.h"

namespace playvane {

// Builds one partition's section.
class JournalSection {
 public:
  void OpenPlayer(Id player, uint32_t game, const PlayerKey& key, uint64_t seed);
  void OpenSession(Id player, Id session, uint64_t key);
  // From Player::SaveModel: the model that the player's later records apply to.
  void SetModel(Id player, absl::string_view model);
  void Link(Id player, const LinkChange& change);
  void Append(Id player, Id session, const Event& event, int64_t time_ms, uint32_t edition);

  // Adds the section, unless it is empty, to `row`, and starts a new one.
  void MoveTo(uint32_t partition, std::string& row);

 private:
  std::string bytes_;
  EventCodec codec_;
  Id session_ = 0;
};

// Receives the records of a row, in order.
class JournalReader {
 public:
  virtual ~JournalReader() = default;

  // DataLoss for damaged bytes.
  absl::Status Read(absl::string_view row);

 private:
  virtual absl::Status OpenPlayer(Id player, uint32_t game, const PlayerKey& key,
                                  uint64_t seed) = 0;
  virtual absl::Status OpenSession(Id player, Id session, uint64_t key) = 0;
  virtual absl::Status SetModel(Id /*player*/, absl::string_view /*model*/) {
    return absl::OkStatus();
  }
  virtual absl::Status Link(Id /*player*/, const LinkChange& /*change*/) {
    return absl::OkStatus();
  }
  virtual absl::Status Apply(Id player, Id session, const Event& event, const Stamp& stamp) = 0;

  absl::Status ReadSection(uint32_t partition, ByteReader in);
};

}  // namespace playvane
