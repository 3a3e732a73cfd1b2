#pragma once

#include <cstdint>
#include <optional>

#include "base/archive.h"
#include "server/model/preferences/style_filter.h"
#include "server/model/rules.h"

namespace playvane {

// Decides when a search for an unmet want is worth a player's attention, and when to give it up.
// Time is the player's count of choices.
class WantWatch {
 public:
  // How the last recovery went.
  enum class Result : uint8_t {
    kFound,      // A new favourite.
    kSettled,    // Any other end to an alarm.
    kFruitless,  // A search that found no new favourite.
    kUnheeded,   // The game placed nothing that it was asked to.
  };

  explicit WantWatch(uint64_t first_look) : next_look_(first_look) {}

  void Observe(const Choice& choice) { lately_offered_ |= choice.Among(~TypeSet{0}); }
  bool Due(uint64_t now) const { return now >= next_look_; }
  // Call when it is due. Returns the likeliest want, if a search should open now. Only `testable`
  // types are sought.
  std::optional<int> Look(const Rules& rules, const StyleFilter& filter, TypeSet testable,
                          uint64_t now);
  // Whether the types that the open search is for can hardly be the favourite.
  bool RulesOut(const StyleFilter::Chances& chances) const;
  // A recovery of either kind has ended.
  void Pause(Result result, uint64_t now);

  void Transfer(Archive& archive) {
    archive(next_look_, trusted_until_, pause_, lately_offered_, sought_);
  }

 private:
  static constexpr uint32_t kShortestPause = 30;

  uint64_t next_look_;
  uint64_t trusted_until_ = 0;  // The favourite that was last found is not checked again before it.
  uint32_t pause_ = kShortestPause;
  TypeSet lately_offered_ = 0;  // Since the last look.
  TypeSet sought_ = 0;
};

}  // namespace playvane
