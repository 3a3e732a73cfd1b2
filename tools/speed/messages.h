// The benchmark's game, and the bytes of every event that can happen in it.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "tools/speed/link.h"

namespace playvane::speed {

inline constexpr const char* kGameId = "speed";
inline constexpr size_t kRooms = 16;

enum class Encoding { kProtobuf, kJson };

// A room offers three quarters of the action types, and "move".
inline bool RoomOffers(size_t room, size_t type) { return (room + type) % 4 != 0; }

std::string PlayerName(uint64_t player);
std::string TypeName(size_t type);
std::string RoomName(size_t room);
std::vector<std::string> OnOffer(size_t types, size_t room);

// A PutGameRequest in Protobuf text. The game has a distraction of each type.
std::string PutGameText(size_t types);
// A serialized DecideRequest.
std::string DecideBytes(size_t types, uint64_t player, size_t room);
// A serialized StepRequest with a decision for each player, and the check of its answer.
std::string StepBytes(size_t types, std::span<const uint64_t> players, size_t room);
absl::Status CheckDecisions(const Answer& answer, size_t count);
// Whether Decide's answer says that the player is recovering. Fails for an unknown player.
absl::StatusOr<bool> SaysRecovering(const Answer& answer);

struct Ack {
  uint64_t next_seq = 0;
  bool recovering = false;
};

// Writes IngestRequests and reads their replies, without building messages. Players and sessions
// are numbers, which become 36-byte ids in the form of random UUIDs.
class IngestCodec {
 public:
  IngestCodec(size_t types, Encoding encoding);

  void BeginRequest(std::string& out) const;
  void BeginEntry(uint64_t player, uint64_t session, uint64_t first_seq, std::string& out);
  // The type one past the last is "move".
  void Action(size_t type, uint64_t play_time_ms, std::string& out) const;
  void Scene(size_t room, std::string& out) const { out += scenes_[room]; }
  void End(std::string& out) const { out += end_; }
  void EndEntry(std::string& out) const;
  void EndRequest(std::string& out) const;

  // Replaces `acks`. Fails if an event was rejected or taken for a duplicate.
  absl::Status ReadAcks(std::string_view reply, std::vector<Ack>& acks) const;

 private:
  const bool json_;
  // Each lacks only its play time.
  std::vector<std::string> actions_;
  std::vector<std::string> scenes_;
  std::string end_;
  size_t entry_start_ = 0;
};

}  // namespace playvane::speed
