#include "tools/lab/detection/realtime_run.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <utility>

#include "client/bots/random_player.h"

namespace playvane::lab {
namespace {

Offer TimedOffer(const Rules& rules, TimedStaging staging) {
  return {.types = staging.probes ? rules.active >> 1 : rules.active, .known = true};
}

// The player's next episode, chosen from `offered`.
bots::Episode NextEpisode(const bots::TimedWorld& world, const bots::TimedPlayer& player, int index,
                          TypeSet offered) {
  bots::Preferences wanted = player.At(index);
  for (int type = 0; type < std::ssize(wanted); ++type) wanted[type] *= Has(offered, type) ? 1 : 0;
  const double total = std::accumulate(wanted.begin(), wanted.end(), 0.0);
  for (double& share : wanted) share /= total;
  bots::Random random(player.seed, index);
  return bots::Episode::Draw(world, wanted, random);
}

// Calls `send` with each action's type, its true time, and the play time that the game reports.
template <typename Send>
void SendEpisode(const bots::Episode& episode, uint64_t start_ms, TimedStaging staging,
                 const Send& send) {
  if (staging.turn_based) {
    send(episode.type, start_ms, std::nullopt);
    if (episode.travel_ms > 0) send(kNeutral, start_ms + episode.length_ms, std::nullopt);
    return;
  }
  for (const bots::TimedEvent& event : episode.events) {
    send(event.move ? kNeutral : episode.type, start_ms + event.at_ms, start_ms + event.at_ms);
  }
}

}  // namespace

double TimedScore::F1() const {
  const auto hits = static_cast<double>(delay_minutes.size());
  return 2 * hits / (hits + static_cast<double>(found.count()) + false_alarms);
}

void TimedRun::AddTo(TimedScore& score) const {
  const double hours = static_cast<double>(played_ms) / 3.6e6;
  score.hours += hours;
  score.false_alarms += static_cast<double>(alarms.size());
  score.distractions.Add(static_cast<double>(distractions));
  if (player.shifts()) {
    const auto hit = std::ranges::lower_bound(alarms, player.shift_at, {}, &Alarm::episode);
    score.found.Add(hit != alarms.end() ? 1 : 0);
    score.recovered.Add(favorite == bots::FavoriteOf(player.second) ? 1 : 0);
    if (hit == alarms.end()) return;
    --score.false_alarms;
    score.delay_minutes.push_back(static_cast<double>(hit->at_ms - shift_ms) / 60'000);
    score.delay_episodes.push_back(hit->episode - player.shift_at + 1);
    return;
  }
  score.steady_hours += hours;
  score.steady_alarms += static_cast<double>(alarms.size());
  const double total = std::accumulate(spent_ms.begin(), spent_ms.end(), 0.0);
  double distance = 0;
  for (size_t type = 0; type < spent_ms.size(); ++type) {
    distance += std::abs(preferences[type] - spent_ms[type] / total) / 2;
  }
  score.distance.Add(distance);
  const double right = favorite == bots::FavoriteOf(spent_ms) ? 1 : 0;
  score.favorite.Add(right);
  if (spent_ms[bots::TimedWorld::kDialogue] > total / 2) score.dialogue.Add(right);
}

TimedRun PlayTimed(CompiledGame game, const bots::TimedWorld& world,
                   const bots::TimedPlayer& player, TimedStaging staging) {
  const Rules& rules = game.rules();
  TimedRun run{.player = player, .spent_ms = std::vector<double>(world.gaps_ms.size())};
  LabPlayer modelled(game, player.seed);
  const Scene& scene = modelled.scene();
  bool arrived = true;
  for (int index = 0; index < bots::TimedPlayer::kEpisodes; ++index) {
    if (arrived) {
      const Offer offer = TimedOffer(rules, staging);
      const Decision decision = staging.probes ? modelled.Decide({offer}) : Decision();
      run.distractions += decision.place.size();
      modelled.Enter(/*location=*/0, offer, decision.place);
    }
    if (index == player.shift_at) run.shift_ms = run.played_ms;
    const bots::Episode episode = NextEpisode(world, player, index, scene.offer().types);
    const auto* const taken = std::ranges::find(scene.placed, episode.type, &Placed::type);
    uint32_t used = taken != scene.placed.end() ? taken->id : 0;
    SendEpisode(episode, run.played_ms, staging,
                [&](int type, uint64_t at_ms, std::optional<uint64_t> play_time_ms) {
                  if (staging.marked_ms && at_ms >= *staging.marked_ms) {
                    game = game.RealTime();
                    staging.marked_ms.reset();
                  }
                  modelled.Act(type, std::exchange(used, 0), play_time_ms);
                  for (const ShiftNews& item : std::exchange(modelled.news(), {})) {
                    if (IsAlarm(item)) run.alarms.push_back({index, at_ms});
                  }
                });
    run.spent_ms[episode.type] += episode.length_ms;
    run.played_ms += episode.length_ms + episode.travel_ms;
    arrived = episode.travel_ms > 0;
  }
  run.preferences = modelled.model().Preferences(rules).shares;
  run.favorite = modelled.model().Favorite(rules);
  return run;
}

TimedTrace TraceTimed(const CompiledGame& game, const bots::TimedWorld& world,
                      const bots::TimedPlayer& player, TimedStaging staging) {
  const Offer offer = TimedOffer(game.rules(), staging);
  const CompiledGame silenced = game.Silenced();
  LabPlayer modelled(silenced, player.seed);
  modelled.Enter(/*location=*/0, offer);
  TimedTrace trace;
  uint64_t played_ms = 0;
  for (int index = 0; index < bots::TimedPlayer::kEpisodes; ++index) {
    const bots::Episode episode = NextEpisode(world, player, index, offer.types);
    SendEpisode(episode, played_ms, staging,
                [&](int type, uint64_t at_ms, std::optional<uint64_t> play_time_ms) {
                  modelled.Act(type, /*distraction=*/0, play_time_ms);
                  if (modelled.model().bursting())
                    trace.bursting_ms = std::min(trace.bursting_ms, at_ms);
                  if (modelled.model().choice_count() >= RealTimeVote::kTurnBasedChoices)
                    trace.turn_based_ms = std::min(trace.turn_based_ms, at_ms);
                });
    played_ms += episode.length_ms + episode.travel_ms;
  }
  trace.choices = std::move(modelled.choices());
  return trace;
}

}  // namespace playvane::lab
