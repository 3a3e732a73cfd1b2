#include "tools/lab/recovery/loop_session.h"

#include <algorithm>
#include <limits>
#include <numeric>
#include <utility>

#include "absl/functional/function_ref.h"
#include "absl/strings/str_cat.h"
#include "tools/lab/recovery/oracle.h"

namespace playvane::lab {
namespace {

constexpr int kTurnsPerAnswer = 10;

// The turns from the start of one shift to the start of the next, or those before the first.
struct Period {
  int start = 0;
  int favorite = 0;
  // The first turn with that favourite, which is later than the start in a gradual shift.
  int crossing = 0;
  LoopTally tally;
};

std::vector<Period> PeriodsOf(const bots::RandomPlayer& player) {
  std::vector<Period> periods = {{.favorite = bots::FavoriteOf(player.first)}};
  for (const bots::Change& change : player.changes) {
    Period period{change.start, bots::FavoriteOf(change.to), change.start, {.shifts = 1}};
    if (period.favorite == periods.back().favorite) continue;
    while (bots::FavoriteOf(player.At(period.crossing)) != period.favorite) ++period.crossing;
    periods.push_back(period);
  }
  return periods;
}

void CountTurn(const Turn& turn, int number, Period& period) {
  LoopTally& tally = period.tally;
  ++tally.turns;
  tally.distractions += turn.placed;
  if (turn.placed_for_unmet) tally.unmet_distractions += turn.placed;
  tally.unmet_records += std::ranges::count_if(turn.news, IsUnmet);
  const int delay = std::max(0, number + 1 - period.crossing);
  for (const ShiftNews& news : turn.news) {
    if (!IsAlarm(news)) continue;
    ++tally.alarms;
    if (tally.shifts == 0 || delay > LoopTally::kFindTurns) continue;
    if (tally.timely_alarms++ == 0) ++tally.delays[delay];
  }
}

void CountAnswer(const Estimate& estimate, int favorite, LoopTally& tally) {
  const auto& bands = LoopTally::kConfidenceBands;
  const size_t band = std::ranges::upper_bound(bands, estimate.confidence) - bands.begin() - 1;
  tally.answers.at(band) += {.asked = 1, .right = estimate.favorite == favorite};
}

const char* SpreadName(const bots::World& world, int type) {
  const size_t rooms = std::ranges::count_if(world.rooms(), [&](const bots::Room& room) {
    return std::ranges::any_of(room.objects,
                               [&](int object) { return world.objects()[object].type == type; });
  });
  if (rooms == 0) return "missing";
  return 3 * rooms < world.rooms().size() ? "rare" : "common";
}

std::vector<LoopGroup> GroupsOf(const bots::World& world, const bots::RandomPlayer& player) {
  std::string agent = bots::AgentName(player.agent);
  if (player.agent != bots::AgentKind::kGoal) {
    absl::StrAppend(&agent, ", ", bots::ReadingName(player.reading));
  }
  const size_t types = world.types().size();
  return {EveryTurn(),
          {"Agent", agent},
          {"Bursts", bots::BurstsName(player.bursts)},
          {"Drift", player.drifts ? "Slow" : "None"},
          {"Preferences", bots::SharpnessName(player.sharpness)},
          {"Sessions", player.session_turns < bots::RandomPlayer::kTurns ? "Short" : "One"},
          {"Types", types < 10 ? "Under 10" : "10 or more"}};
}

// What is true of the player on one turn.
struct Moment {
  int number = 0;
  bool begins_session = false;  // False for the first session.
  bots::Preferences preferences;
};

// `play` plays and counts one turn, and returns the favourite that is then served.
LoopBreakdown PlayTurns(const bots::World& world, const bots::RandomPlayer& player,
                        absl::FunctionRef<int(const Moment&, Period&)> play) {
  std::vector<Period> periods = PeriodsOf(player);
  size_t index = 0;
  for (int number = 0; number < bots::RandomPlayer::kTurns; ++number) {
    if (index + 1 < periods.size() && number == periods[index + 1].start) ++index;
    const Moment now{number, number > 0 && number % player.session_turns == 0, player.At(number)};
    const int served = play(now, periods[index]);
    periods[index].tally.wrong_turns += served != bots::FavoriteOf(now.preferences);
  }

  LoopBreakdown breakdown;
  const std::vector<LoopGroup> groups = GroupsOf(world, player);
  for (const Period& period : periods) {
    for (const LoopGroup& group : groups) breakdown[group] += period.tally;
    const char* origin = period.tally.shifts > 0 ? "Shifted to " : "First, ";
    breakdown[{"Favourite", absl::StrCat(origin, SpreadName(world, period.favorite))}] +=
        period.tally;
  }
  return breakdown;
}

}  // namespace

Answers& Answers::operator+=(const Answers& other) {
  asked += other.asked;
  right += other.right;
  return *this;
}

LoopTally& LoopTally::operator+=(const LoopTally& other) {
  turns += other.turns;
  wrong_turns += other.wrong_turns;
  distractions += other.distractions;
  unmet_distractions += other.unmet_distractions;
  unmet_records += other.unmet_records;
  alarms += other.alarms;
  timely_alarms += other.timely_alarms;
  shifts += other.shifts;
  for (size_t delay = 0; delay < delays.size(); ++delay) delays[delay] += other.delays[delay];
  for (size_t band = 0; band < answers.size(); ++band) answers[band] += other.answers[band];
  return *this;
}

uint64_t LoopTally::found() const {
  return std::accumulate(delays.begin(), delays.end(), uint64_t{0});
}

double LoopTally::MedianDelay() const {
  const uint64_t count = found();
  if (count == 0) return std::numeric_limits<double>::quiet_NaN();
  const auto at_rank = [&](uint64_t rank) {
    int delay = 0;
    while (rank >= delays[delay]) rank -= delays[delay++];
    return delay;
  };
  return (at_rank((count - 1) / 2) + at_rank(count / 2)) / 2.0;
}

Answers LoopTally::AnswersFrom(double least) const {
  Answers sum;
  for (size_t band = 0; band < answers.size(); ++band) {
    if (kConfidenceBands[band] >= least) sum += answers[band];
  }
  return sum;
}

LoopGroup EveryTurn() { return {"", "All"}; }

LoopSession PlayLoopSession(const CompiledGame& game, const bots::World& world,
                            const bots::RandomPlayer& player, uint64_t seed, LoopOptions options) {
  bots::Bot bot(world, player.NewAgent(), bots::Random(seed));
  Driver driver(game, bot, seed, {.scene_turns = LoopSession::kSceneTurns});
  LoopBreakdown breakdown = PlayTurns(world, player, [&](const Moment& now, Period& period) {
    if (now.begins_session) driver.EndSession();
    if (options.always_alarm) driver.StartRecovery();
    CountTurn(driver.Play(now.preferences), now.number, period);
    if (options.asks_confidence && now.number % kTurnsPerAnswer == kTurnsPerAnswer / 2) {
      CountAnswer(driver.Preferences(), bots::FavoriteOf(now.preferences), period.tally);
    }
    return driver.Favorite();
  });
  return {std::move(breakdown), driver.trace()};
}

LoopBreakdown PlayOracleSession(const bots::World& world, const bots::RandomPlayer& player,
                                uint64_t seed) {
  bots::Bot bot(world, player.NewAgent(), bots::Random(seed));
  Oracle oracle(bot, player.sharpness, BanditRules().per_scene, seed);
  size_t scene_turns_left = 0;
  return PlayTurns(world, player, [&](const Moment& now, Period& period) {
    Turn turn{.entered = now.begins_session || scene_turns_left == 0};
    if (now.begins_session) bot.play().ReturnToStart();
    if (turn.entered) {
      turn.placed = oracle.BeginScene();
      scene_turns_left = LoopSession::kSceneTurns;
    }
    turn.action = oracle.Play(now.preferences);
    scene_turns_left = turn.action.type == bots::kMove ? 0 : scene_turns_left - 1;
    CountTurn(turn, now.number, period);
    return bots::FavoriteOf(oracle.favorites());
  });
}

}  // namespace playvane::lab
