// The layout of a player's state in SQLite's formats 1 and 2 and PostgreSQL's format 1. The model
// of those releases lies among the facts, so this steps over it, and takes only its shares.
#include <array>
#include <cmath>
#include <numeric>

#include "base/days.h"
#include "server/engine/stored/player_state.h"

namespace playvane {
namespace {

constexpr size_t kManners = 8;
constexpr uint64_t kLastWindowDetector = 4;
// The choices that its belief about the favourite counted for, beside those really made.
constexpr float kBeliefChoices = 5;

void SkipNumbers(ByteReader& in, size_t count) {
  while (count-- > 0) in.Varint();
}
void SkipFloats(ByteReader& in, size_t count) { in.Bytes(count * sizeof(float)); }

ServedShares ReadStyleFilter(ByteReader& in, Archive& archive) {
  ServedShares served;
  served.parts.resize(in.Count());
  for (uint32_t& parts : served.parts) {
    std::array<float, kManners> held{};
    float taken = 0;
    float exposure = 0;
    archive.Raw(held.data(), sizeof held);
    SkipFloats(in, kManners);
    archive(taken, exposure);
    SkipFloats(in, 2);
    const float share = (taken + kBeliefChoices * std::reduce(held.begin(), held.end())) /
                        (exposure + kBeliefChoices);
    if (share > 0 && share < kMaxTypes) parts = std::lround(share * ServedShares::kParts);
  }
  SkipNumbers(in, 4);            // Sets of types, and a countdown.
  SkipFloats(in, 3 * kManners);  // Manners and habits.
  SkipNumbers(in, 2);            // The latest run of one type.
  SkipFloats(in, 6);             // The odds of a shift, and rates of idling.
  SkipNumbers(in, 1);            // The profile's version.
  SkipFloats(in, 1);             // The threshold.
  return served;
}

void SkipDetectorAndRecovery(ByteReader& in) {
  const uint64_t detector = in.Varint();
  const bool recovering = in.Varint() != 0;
  if (detector >= 1 && detector <= kLastWindowDetector) in.Bytes(in.Count());
  if (!recovering) return;
  SkipNumbers(in, 3);               // Its kind, and the old favourite.
  SkipNumbers(in, 2 * in.Count());  // Arms.
  SkipNumbers(in, 6);               // Counts, and sets of types.
}

}  // namespace

bool ReadEarlyPlayerState(const PlayerRow& row, PlayerState& state) {
  ByteReader in(row.state);
  Archive archive(in);
  PlayerFacts& facts = state.facts;
  Standing standing;
  bool returned = false;
  archive(facts.edition, facts.next_order, standing.player, standing.favorite, standing.actions,
          standing.sessions, standing.live_sessions, returned, state.seed);
  standing.shifted = row.shift_day != 0 && !row.test;
  SkipNumbers(in, 6);  // Counts of choices and records, cool-downs and offers.
  state.served = ReadStyleFilter(in, archive);
  state.served.favorite = standing.favorite;
  SkipNumbers(in, 2 * in.Count());  // The published methods' counts.
  archive(state.rotation);
  SkipDetectorAndRecovery(in);
  state.tallies =
      PlayerTallies(standing.player ? standing : Standing(), standing.sessions, standing.favorite,
                    Attendance(DayOf(row.first_ms), row.last_day, row.shift_day));
  facts.action_count = row.action_count;

  // Format 1 ends here.
  if (!archive.exhausted()) {
    archive(facts.story);
    SkipNumbers(in, 1);
    // Sessions were numbered, in the field that is now their evidence mark, and this was the number
    // of the one that had last sent evidence.
    archive(facts.evidence_count);
    SkipNumbers(in, 2);
    // It was a flag, and the experiment that begins with the upgrade is number 1.
    archive(facts.test, facts.exposed_in, facts.alarm_labels);
  }
  if (facts.evidence_count == 0) facts.evidence_count = row.action_count;
  return in.ok();
}

}  // namespace playvane
