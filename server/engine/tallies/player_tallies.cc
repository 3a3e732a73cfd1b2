#include "server/engine/tallies/player_tallies.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/days.h"

namespace playvane {
namespace {

// In a session with no play times, a longer silence is taken for time away.
constexpr int64_t kLongestSilenceMs = 5 * int64_t{60'000};
// A play time that leaps further than this is from some other clock.
constexpr uint64_t kLongestLeapMs = 12 * uint64_t{3'600'000};

// The time that an entry adds to its session.
uint64_t TimePlayed(const PlayerTallies::Entry& entry, SessionTally& tally) {
  const uint64_t before = tally.played_ms;
  const int64_t silence_ms = entry.time_ms - entry.previous_ms;
  if (entry.event.play_time_ms) {
    tally.timed = true;
    tally.played_ms = std::max(before, *entry.event.play_time_ms);
  } else if (!tally.timed && silence_ms > 0 && silence_ms <= kLongestSilenceMs) {
    tally.played_ms += silence_ms;
  }
  return tally.played_ms - before <= kLongestLeapMs ? tally.played_ms - before : 0;
}

bool InExperiments(const PlayerFacts& facts) {
  return !facts.test && !facts.shared && !facts.linked();
}

}  // namespace

void Standing::AddTo(uint32_t game, Id id, double sign, TallyChanges& changes) const {
  std::array<double, kStandingShifted + 1> counts{};
  counts[kStandingPlayers] = player ? sign : 0;
  counts[kStandingActions] = sign * static_cast<double>(actions);
  counts[kStandingSessions] = sign * static_cast<double>(sessions);
  counts[kStandingLiveSessions] = sign * live_sessions;
  counts[kStandingShifted] = shifted ? sign : 0;
  changes.AddRun(game, {Tally::kStanding, 1}, counts);
  if (favorite != 0) changes.Add(game, {Tally::kFavorite, favorite}, sign);
  if (!shared) return;
  changes.Add(game,
              {Tally::kShared, static_cast<uint32_t>(id >> kSharedIdBits),
               static_cast<uint32_t>(id % (Id{1} << kSharedIdBits))},
              counts[kStandingSessions]);
}

void PlayerTallies::Note(const Entry& entry, const Player& player, const Session& session,
                         SessionTally& tally) {
  using enum Event::Kind;
  const Event::Kind kind = entry.event.kind;
  const PlayerFacts& facts = player.facts();
  experiments_.SetCounts(InExperiments(facts));
  if (kind == kExpiry) return;
  last_ms_ = std::max(last_ms_, entry.time_ms);
  if (facts.test) return;
  // An unmapped type is left out, or a patch that adds or drops one would make everyone seem idle.
  const uint32_t type = entry.event.type.symbol;
  if (kind == kAction && !entry.event.forced) {
    const bool neutral = entry.edition.Slot(type) == kNeutral;
    if (!neutral || entry.edition.Names(type)) idleness_.Note(neutral);
  }
  if (DayOf(entry.time_ms) != tally.day || entry.labels != session.labels.size())
    NoteDay(entry, player, session, tally);
  const uint64_t ms = TimePlayed(entry, tally);
  const uint32_t actions = kind == kAction ? 1 : 0;
  tally.new_ms += ms;
  tally.new_actions += actions;

  // Leaving is no play, and so enrols nobody.
  const bool counted = tally.experiment == entry.edition.experiment().number();
  if (kind != kRejected && kind != kLost && (kind != kEnd || counted)) {
    tally.experiment = entry.edition.experiment().number();
    if (experiments_.Play(
            {entry.edition, player.model().seed(), entry.time_ms, entry.event.restored}))
      tally.enrolled_in = tally.experiment;
    const Enrolment& present = experiments_.present();
    if (tally.enrolled_in == present.experiment && session.labels.size() > present.labels.size())
      experiments_.SetLabels(session.labels);
    experiments_.NoteExposure(facts.exposed_in);
    experiments_.Add([&](Amounts& amounts) {
      amounts.actions += actions;
      amounts.ms += static_cast<double>(ms);
      amounts.sessions += counted ? 0 : 1;
    });
  }
  for (const Count& count : entry.counts) NoteCount(count, session, tally.day);
  for (const ShiftRow& shift : entry.shifts) {
    // The records of a model that only stands in mean nothing.
    if (static_cast<ShiftKind>(shift.kind) == ShiftKind::kShift &&
        static_cast<Outcome>(shift.outcome) == Outcome::kConfirmed && !player.outdated())
      Attend(Attendance::kShifted, player, shift.labels, DayOf(shift.alarm_ms));
  }
}

void PlayerTallies::NoteDay(const Entry& entry, const Player& player, const Session& session,
                            SessionTally& tally) {
  const std::span labels(session.labels);
  Settle(labels.first(entry.labels), tally);
  tally.day = DayOf(entry.time_ms);
  if (entry.first) pending_.AddDated({Tally::kPlay, 0, kPlaySessions, 0, tally.day}, 1);
  for (const uint32_t label : labels.subspan(entry.labels)) {
    pending_.AddDated({Tally::kPlay, 0, kPlaySessions, label, DayOf(session.start_ms)}, 1);
    pending_.AddDated({Tally::kPlay, 0, kPlayActions, label, tally.day},
                      static_cast<double>(session.action_count));
    pending_.AddDated({Tally::kPlay, 0, kPlayMs, label, tally.day},
                      static_cast<double>(std::min(tally.played_ms, kLongestLeapMs)));
  }
  Attend(Attendance::kPlayed, player, labels, tally.day);
}

void PlayerTallies::Attend(Attendance::What what, const Player& player,
                           std::span<const uint32_t> labels, uint32_t day) {
  PendingTallies left_to_account;
  ForGameAndLabels(labels, [&](uint32_t label) {
    attendance_.Note(what, label, day, favorite_,
                     player.facts().linked() ? left_to_account : pending_);
  });
}

void PlayerTallies::NoteCount(const Count& count, const Session& session, uint32_t day) {
  using enum Count::Kind;
  // In the order of Count::Kind.
  constexpr std::array kTallies = {
      Tally::kDistraction, Tally::kDistraction, Tally::kUnmapped,       Tally::kUnknownPlot,
      Tally::kContent,     Tally::kContent,     Tally::kUnknownContent, Tally::kUnknownDistraction,
      Tally::kPlay};
  const Tally kind = kTallies.at(static_cast<size_t>(count.kind));
  const uint32_t which = count.kind == kTaken || count.kind == kContentTaken ? 1 : 0;
  ForGameAndLabels(session.labels, [&](uint32_t label) {
    pending_.AddDated({kind, count.symbol, which, label, day}, count.amount);
    if (count.kind == kMetric)
      pending_.AddDated({kind, count.symbol, kMetricEvents, label, day}, 1);
    if (kind == Tally::kDistraction)
      pending_.Add({Tally::kPlay, 0, kPlayPlaced + which, label, day}, count.amount);
    if (kind == Tally::kContent)
      pending_.Add({Tally::kPlay, 0, kPlayContentShown + which, label, day}, count.amount);
  });
  if (count.kind == kMetric)
    experiments_.Add([&](Amounts& amounts) { amounts.MetricNamed(count.symbol) += count.amount; });
}

void PlayerTallies::NoteLabel(uint32_t label, bool test, bool live, uint64_t actions) {
  if (live) pending_.Add({Tally::kLabel, label, kLabelLiveSessions}, 1);
  if (test) return;
  pending_.Add({Tally::kLabel, label, kLabelSessions}, 1);
  pending_.Add({Tally::kLabel, label, kLabelActions}, static_cast<double>(actions));
}

void PlayerTallies::Settle(std::span<const uint32_t> labels, SessionTally& tally) {
  ForGameAndLabels(labels, [&](uint32_t label) {
    pending_.AddDated({Tally::kPlay, 0, kPlayActions, label, tally.day}, tally.new_actions);
    pending_.AddDated({Tally::kPlay, 0, kPlayMs, label, tally.day},
                      static_cast<double>(tally.new_ms));
  });
  tally.new_ms = tally.new_actions = 0;
}

void PlayerTallies::Carry(const PlayerTallies& guest, bool first, Carried& carried,
                          const Player& player, const Edition& edition) {
  const Enrolment& theirs = guest.experiments_.present();
  const uint64_t seed = player.model().seed();
  experiments_.SetCounts(InExperiments(player.facts()));
  if (first) experiments_.Absorb(guest.experiments_, edition, seed);
  experiments_.Follow(guest.experiments_,
                      theirs.experiment == carried.experiment ? carried.during : Amounts(), edition,
                      seed);
  experiments_.NoteExposure(player.facts().exposed_in);
  if (!player.facts().test) {
    first ? attendance_.Absorb(guest.attendance_, pending_)
          : attendance_.Follow(guest.attendance_, favorite_, pending_);
  }
  if (idleness_.blank()) idleness_ = guest.idleness_;
  last_ms_ = std::max(last_ms_, guest.last_ms_);
  guest_sessions_ += guest.sessions_ - carried.sessions;
  carried = {guest.sessions_, theirs.experiment, theirs.during};
}

void PlayerTallies::MoveTo(TallyChanges& changes, const Player& player, uint32_t favorite,
                           size_t live_sessions) {
  const PlayerFacts& facts = player.facts();
  const bool person = !facts.linked();
  favorite_ = favorite;
  Withdraw(player, changes);
  stored_ = facts.test ? Standing()
                       : Standing{.player = person,
                                  .shifted = person && attendance_.last(Attendance::kShifted) != 0,
                                  .shared = facts.shared,
                                  .favorite = person ? favorite : 0,
                                  .actions = facts.action_count,
                                  .sessions = sessions_,
                                  .live_sessions = static_cast<uint32_t>(live_sessions)};
  stored_.AddTo(player.game(), player.id(), 1, changes);

  pending_.MoveTo(player.game(), changes);
  experiments_.SetCounts(InExperiments(facts));
  experiments_.MoveTo(player.game(), changes);
}

}  // namespace playvane
