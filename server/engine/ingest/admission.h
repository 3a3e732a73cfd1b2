#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "server/games/limits.h"

namespace playvane {

// Decides which Ingest calls to shed: those of the games that are causing an overload. Thread-safe.
class Admission {
 public:
  // After OK, call Leave with the same numbers once the call is answered.
  absl::Status Enter(uint32_t game, size_t bytes, bool swamped) {
    const size_t own = Queued(game).fetch_add(bytes);
    const size_t all = total_.fetch_add(bytes);
    const bool heavy = own + bytes > limits::kLightGameBytes;
    if (own + bytes <= limits::kQueuedBytesPerGame &&
        !(heavy && (swamped || all + bytes > limits::kQueuedBytes))) {
      return absl::OkStatus();
    }
    Leave(game, bytes);
    if (swamped) return absl::ResourceExhaustedError("overloaded: checkpoints are too far behind");
    return absl::ResourceExhaustedError(absl::StrCat(
        "overloaded: queued requests have reached the limit of ", limits::kQueuedBytesPerGame,
        " bytes for a game, or ", limits::kQueuedBytes, " in all"));
  }

  void Leave(uint32_t game, size_t bytes) {
    Queued(game) -= bytes;
    total_ -= bytes;
  }

  size_t queued_bytes() const { return total_; }

 private:
  // Numbers pass the limit only once games have been deleted. Two games then seldom share a count.
  std::atomic<size_t>& Queued(uint32_t game) { return by_game_.at(game % by_game_.size()); }

  std::atomic<size_t> total_ = 0;
  std::array<std::atomic<size_t>, limits::kGames + 1> by_game_{};
};

}  // namespace playvane
