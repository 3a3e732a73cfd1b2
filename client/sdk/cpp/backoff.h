// The pauses between the tries of a call that keeps failing. Not part of the public API.
#pragma once

#include <algorithm>
#include <chrono>
#include <random>

#include "client/sdk/client.h"

namespace playvane::sdk {

using Clock = std::chrono::steady_clock;

// Each pause is twice the last, between the options' limits. A new Backoff has no pause.
class Backoff {
 public:
  void NoteFailure(const ClientOptions& options, std::minstd_rand& random, Clock::time_point now) {
    pause_ = std::min(std::max(2 * pause_, options.min_backoff), options.max_backoff);
    // Jitter keeps game servers that lost the server together from coming back together.
    const double share = std::uniform_real_distribution(0.5, 1.0)(random);
    retry_at_ = now + std::chrono::duration_cast<Clock::duration>(pause_ * share);
  }

  Clock::time_point retry_at() const { return retry_at_; }

 private:
  std::chrono::milliseconds pause_{0};
  Clock::time_point retry_at_;
};

}  // namespace playvane::sdk
