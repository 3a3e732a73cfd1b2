// Thousands of players at once, cheap enough to share a machine with the server.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "client/bots/random.h"
#include "tools/speed/drive.h"
#include "tools/speed/messages.h"

namespace playvane::speed {

inline constexpr uint64_t kEndless = UINT64_MAX;

struct CrowdOptions {
  uint64_t seed = 1;
  size_t types = 8;
  // Live at once.
  size_t sessions = 0;
  // Players are numbered from here.
  uint64_t first_player = 0;
  // Each player's sessions are numbered from here.
  uint32_t first_session = 0;
  // A session ends after this many actions, and another takes its place. Zero is never.
  uint32_t session_actions = 0;
  // After this many, the next session is a new player's.
  uint32_t sessions_per_player = 1;
  // Cuts the first sessions short at random, so that they do not all end together.
  bool staggered = false;
};

// How events are packed into requests, and how many there are.
struct Packing {
  // Requests in flight. Each sender has its own sessions.
  size_t senders = 8;
  size_t connections = 1;
  // Events in a request, which has no session twice.
  size_t batch = 256;
  // Consecutive events of one session.
  size_t run = 1;
  Encoding encoding = Encoding::kProtobuf;
  // A place falls silent once its sessions have had this many in all, earlier traffic included.
  uint64_t actions = kEndless;
};

// What a player does next. The type one past the last is "move".
size_t ChooseType(size_t types, size_t favorite, size_t room, bots::Random& random);
// How long that takes. It is never a burst, so that every action is a choice for the model.
inline uint64_t TurnMs(bots::Random& random) { return 1'000 + random.Below(3'000); }

// Each player has a favourite type, enters a new scene every 20 actions, and now and then shifts.
// Only the traffic that was made last may be driven, and the crowd must outlive it.
class Crowd {
 public:
  explicit Crowd(const CrowdOptions& options);

  // Its check fails unless every acknowledgement has the expected next_seq.
  Traffic Play(const Packing& packing);
  // Sends no events. It asks where each session stands, and fails if the server has lost an
  // acknowledged event. For sessions that never end.
  Traffic Audit();
  // The first players again, each in a second session.
  Crowd Returning() const;

  const CrowdOptions& options() const { return options_; }
  size_t FavoriteOf(size_t place) const { return places_.at(place).favorite; }
  // Written so far.
  uint64_t actions() const { return actions_; }
  // A player whom a recent acknowledgement showed in recovery, picked by `draw`. Thread-safe.
  std::optional<uint64_t> RecoveringPlayer(size_t draw) const;

 private:
  // One live session, and then each that takes its place.
  struct Place {
    uint64_t player = 0;
    uint64_t next_seq = 1;
    uint64_t acknowledged = 1;
    uint64_t actions = 0;
    uint64_t play_time_ms = 0;
    uint32_t session = 0;
    uint32_t session_actions = 0;
    uint8_t favorite = 0;
    uint8_t room = 0;
    uint8_t left_in_scene = 0;
  };
  struct Expected {
    size_t place;
    uint64_t next_seq;
  };
  // It goes round and round `size` places, from `begin`.
  struct Sender {
    size_t begin = 0;
    size_t size = 0;
    size_t visits = 0;
    std::vector<Expected> expected;
  };

  size_t Write(size_t sender_index, std::string& request);
  absl::Status Check(const Answer& answer);
  bool MustEnd(const Place& place) const;
  void WriteStep(Place& place, std::string& request);
  size_t WriteRun(Place& place, size_t most, std::string& request);
  void OpenNextSession(Place& place);

  const CrowdOptions options_;
  bots::Random random_;
  std::vector<Place> places_;
  Packing packing_;
  bool auditing_ = false;
  std::optional<IngestCodec> codec_;
  std::vector<Sender> senders_;
  std::vector<Ack> acks_;
  uint64_t actions_ = 0;
  // A ring of players' numbers.
  std::array<std::atomic<uint64_t>, 256> recovering_{};
  std::atomic<size_t> recovering_seen_ = 0;
};

}  // namespace playvane::speed
