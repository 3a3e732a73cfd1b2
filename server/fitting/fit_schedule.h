#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>

#include "absl/time/time.h"
#include "server/model/preferences/profile_fit.h"

namespace playvane {

// When one game's profile is due to be fitted. `traffic` counts all of the game's actions.
class FitSchedule {
 public:
  // Enough for a profile to do better than none.
  static constexpr uint64_t kFirstActions = 1'000;
  static constexpr uint64_t kGrowth = 2;
  static constexpr absl::Duration kPeriod = absl::Hours(1);

  explicit FitSchedule(absl::Time now) : time_(now) {}

  // Whether a game has made enough choices for a background fit. `fitted` is the number behind its
  // profile. One that was put from a large log is kept until the game has as many of its own.
  static bool Enough(uint64_t choices, uint64_t fitted) {
    return choices >= kFirstActions && choices > std::min<uint64_t>(fitted, kFitActions);
  }

  // Takes each action for a choice. Only reading them shows that real-time play made fewer.
  bool Due(uint64_t traffic, uint64_t fitted, absl::Time now) const {
    if (!Enough(traffic, fitted) || traffic <= traffic_) return false;
    const uint64_t known = std::max(traffic_, std::min<uint64_t>(fitted, kFitActions));
    return (ChoicesIn(known) < kFitActions && traffic >= kGrowth * known) ||
           absl::AbsDuration(now - time_) >= kPeriod;
  }

  // Records an attempt, whether or not it succeeded.
  void Tried(uint64_t traffic, absl::Time now) {
    traffic_ = traffic;
    time_ = now;
  }

  // Records what an attempt has shown of the play.
  void set_actions_per_choice(double actions) { actions_per_choice_ = actions; }
  uint64_t ChoicesIn(uint64_t traffic) const {
    return static_cast<uint64_t>(static_cast<double>(traffic) / actions_per_choice_);
  }

  // The game's profile, of this version, lacks tastes. It need not wait for new traffic.
  void AwaitTastes(uint32_t version) {
    if (std::exchange(lacking_version_, version) != version) traffic_ = 0;
  }

 private:
  uint64_t traffic_ = 0;
  absl::Time time_;
  double actions_per_choice_ = 1;
  uint32_t lacking_version_ = 0;
};

}  // namespace playvane
