// Thousands of players at once, cheap enough to share a machine with the server.
#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "client/bots/random.h"
#include "tools/speed/drive.h"
#include "tools/speed/script.h"

namespace playvane::speed {

struct CrowdOptions {
  uint64_t seed = 1;
  size_t types = 8;
  // Sessions live at once.
  size_t seats = 10'000;
  // Players are numbered from here.
  uint64_t first_player = 0;
  // Each player's sessions are numbered from here.
  uint32_t first_session = 0;
  // A session ends after this many actions, and another takes its seat. Zero is never.
  uint32_t session_actions = 0;
  // Then a new player takes the seat.
  uint32_t sessions_per_player = 1;
  // Cuts each seat's first session short at random, so that sessions do not all end together.
  bool staggered = false;
};

// How events are packed into requests.
struct Packing {
  // Requests in flight. Each lane has its own seats.
  size_t lanes = 8;
  // Events in a request, which visits no seat twice.
  size_t batch = 256;
  // Consecutive events of one seat.
  size_t run = 1;
  Encoding encoding = Encoding::kProtobuf;
};

// Each player has a favourite type, enters a new scene every 20 actions, and now and then shifts.
// Check fails unless every acknowledgement has the expected next_seq.
class Crowd : public Traffic {
 public:
  static constexpr uint64_t kEndless = UINT64_MAX;

  explicit Crowd(const CrowdOptions& options);

  // Sets what the next Drive sends: events until each seat has had `actions` since the start.
  void Plan(const Packing& packing, uint64_t actions = kEndless);
  // The next Drive sends no events. It asks where each session stands, and fails if the server has
  // lost an acknowledged event. For sessions that never end.
  void PlanAudit();

  const char* method() const override { return kIngestMethod; }
  size_t lanes() const override { return lanes_.size(); }
  size_t Write(size_t lane, std::string& request) override;
  absl::Status Check(size_t lane, std::string_view reply) override;

  const CrowdOptions& options() const { return options_; }
  // Written so far.
  uint64_t actions() const { return actions_; }
  // A player whom a recent acknowledgement showed in recovery, picked by `draw`. Thread-safe.
  std::optional<uint64_t> RecoveringPlayer(size_t draw) const;

 private:
  struct Seat {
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
    size_t seat;
    uint64_t next_seq;
  };
  struct Lane {
    size_t begin = 0;
    size_t size = 0;
    size_t visits = 0;
    std::vector<Expected> expected;
  };

  bool MustEnd(const Seat& seat) const;
  void WriteStep(Seat& seat, std::string& request);
  size_t WriteRun(Seat& seat, size_t most, std::string& request);
  void OpenNextSession(Seat& seat);

  const CrowdOptions options_;
  bots::Random random_;
  std::vector<Seat> seats_;
  Packing packing_;
  uint64_t goal_ = 0;
  bool auditing_ = false;
  std::optional<Script> script_;
  std::vector<Lane> lanes_;
  std::vector<Ack> acks_;
  uint64_t actions_ = 0;
  // A ring of players' numbers.
  std::array<std::atomic<uint64_t>, 256> recovering_{};
  std::atomic<size_t> recovering_seen_ = 0;
};

}  // namespace playvane::speed
