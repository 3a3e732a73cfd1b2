#include "server/engine/tallies/experiment_record.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "server/games/experiments.h"

namespace playvane {
namespace {

// A shorter silence is a reconnect, or a hop between game servers, and so no return.
constexpr int64_t kBreakMs = 30 * int64_t{60'000};
// Earlier play counts for half after this many days.
constexpr double kRecentHalfLife = 14;

Amounts Faded(const Amounts& amounts, uint32_t from_day, uint32_t to_day) {
  Amounts faded;
  faded.Add(amounts, from_day < to_day ? std::exp2((to_day - from_day) / -kRecentHalfLife) : 1);
  return faded;
}

}  // namespace

void ExperimentRecord::Touch() {
  if (unsaved_.empty()) unsaved_.push_back(counts_ ? present_ : Enrolment());
}

void ExperimentRecord::Fade(uint32_t day) {
  if (day > recent_day_) recent_ = Faded(recent_, std::exchange(recent_day_, day), day);
}

void ExperimentRecord::Enrol(const stored::v1::Experiment& experiment, v1::Group group,
                             uint32_t day) {
  if (counts_ && present_.experiment != 0) unsaved_.push_back(std::move(present_));
  present_ = {.experiment = experiment.number(),
              .group = group,
              .day = day,
              .before = Faded(recent_, recent_day_, DayOf(experiment.start_ms()))};
}

bool ExperimentRecord::Play(const Moment& moment) {
  Touch();
  const stored::v1::Experiment& experiment = moment.edition.experiment();
  const uint32_t day = DayOf(moment.time_ms);
  const bool enrols = experiment.number() > present_.experiment;
  if (enrols) Enrol(experiment, moment.edition.GroupOf(moment.seed), day);
  // A backlog arrives when a game server restarts, and not when the player does.
  if (enrols || (moment.time_ms - last_ms_ >= kBreakMs && !moment.restored))
    present_.NoteVisit(day);
  alike_ = !SplitsPlayers(experiment);
  if (alike_) Fade(day);
  const bool new_day = day > DayOf(last_ms_);
  present_.during.days += enrols || new_day ? 1 : 0;
  recent_.days += alike_ && new_day ? 1 : 0;
  last_ms_ = moment.time_ms;
  return enrols;
}

void ExperimentRecord::Absorb(const ExperimentRecord& guest, const Edition& edition,
                              uint64_t seed) {
  Touch();
  const Enrolment& theirs = guest.present_;
  const uint32_t latest = std::max(theirs.experiment, present_.experiment);
  const stored::v1::Experiment* experiment = FindExperiment(edition.record(), latest);
  if (experiment != nullptr) {
    const v1::Group group = GroupIn(*experiment, seed);
    if (latest > present_.experiment) Enrol(*experiment, group, theirs.day);
    // The account may have taken the guest's seed.
    if (group != std::min(present_.group, v1::GROUP_HOLDOUT)) present_.group = group;
    present_.before.Add(theirs.experiment == latest ? theirs.before
                                                    : Faded(guest.recent_, guest.recent_day_,
                                                            DayOf(experiment->start_ms())));
  }
  Fade(guest.recent_day_);
  recent_.Add(Faded(guest.recent_, guest.recent_day_, recent_day_));
}

void ExperimentRecord::Follow(const ExperimentRecord& guest, const Amounts& carried,
                              const Edition& edition, uint64_t seed) {
  Touch();
  last_ms_ = std::max(last_ms_, guest.last_ms_);
  const Enrolment& theirs = guest.present_;
  const stored::v1::Experiment* experiment = FindExperiment(edition.record(), theirs.experiment);
  if (experiment == nullptr || theirs.experiment < present_.experiment) return;
  if (theirs.experiment > present_.experiment)
    Enrol(*experiment, GroupIn(*experiment, seed), theirs.day);
  present_.JoinDays(theirs);
  present_.during.Add(theirs.during);
  present_.during.Add(carried, -1);
}

void ExperimentRecord::MoveTo(uint32_t game, TallyChanges& changes) {
  if (unsaved_.empty()) return;
  const Enrolment none;
  const Enrolment* earlier = &unsaved_.front();
  for (const Enrolment& ended : std::span(unsaved_).subspan(1))
    ended.Replace(*std::exchange(earlier, &none), game, changes);
  (counts_ ? present_ : none).Replace(*earlier, game, changes);
  unsaved_ = std::vector<Enrolment>();
}

}  // namespace playvane
