#include "tools/analyze/findings.h"

#include <algorithm>
#include <functional>
#include <numeric>

#include "absl/time/time.h"
#include "client/terminal/progress.h"
#include "server/ops/messages.h"
#include "tools/analyze/counted_change.h"
#include "tools/analyze/every_core.h"
#include "tools/analyze/verdict.h"

namespace playvane {
namespace {

// Enough work to make handing it to a thread cheap.
constexpr size_t kActionsPerBatch = 20'000;

analysis::v1::Finding FindingOf(const ActionLog& log, const PlayerLog& player,
                                const ShiftRow& row) {
  const v1::Shift shift = ToMessage(Listed<ShiftRow>{.row = row});
  const LoggedAction& action = player.actions.at(row.action_index);
  analysis::v1::Finding finding;
  finding.set_player_id(player.id);
  finding.set_action_index(row.action_index);
  finding.set_session_id(log.sessions[action.session]);
  finding.set_onset_index(shift.onset_index());
  finding.set_from_type(row.from_type);
  finding.set_to_type(row.to_type);
  finding.set_outcome(shift.outcome());
  *finding.mutable_changes() = shift.changes();
  finding.set_evidence(shift.evidence());
  finding.set_row(PlaceOfLine(log, action.line));
  if (log.has_dates && action.time != LoggedAction::kNoTime) {
    finding.set_time(absl::FormatTime("%Y-%m-%dT%H:%M:%SZ", absl::FromUnixMicros(action.time),
                                      absl::UTCTimeZone()));
  }
  return finding;
}

// One row for each record, as a store would have it.
std::vector<ShiftRow> Merged(const std::vector<ShiftRow>& changes) {
  std::vector<ShiftRow> records;
  for (const ShiftRow& row : changes) {
    if (row.withdrawn) {
      records.pop_back();
      continue;
    }
    if (records.empty() || records.back().number != row.number) records.push_back(row);
    ShiftRow& record = records.back();
    std::tie(record.outcome, record.to_type, record.distractions, record.end_index) =
        std::tie(row.outcome, row.to_type, row.distractions, row.end_index);
  }
  return records;
}

void NoteFinalTaste(const PlayerModel& model, const Edition& edition, Verdicts& verdicts) {
  const Rules& rules = edition.rules();
  const Estimate taste =
      model.phase(rules) == Phase::kLearning ? Estimate() : model.Preferences(rules);
  verdicts.favorites.push_back(taste.favorite);
  std::optional<uint8_t>& style = verdicts.styles.emplace_back();
  if (edition.profile().has_tastes() && taste.favorite != kNeutral)
    style = NearestStyle(*rules.profile, rules.active, taste.shares);
}

// `sampled` says whether they are in the verdict's sample.
void JudgePlayer(const LogModel& model, size_t index, Verdicts& verdicts, bool sampled) {
  const Edition& edition = model.edition();
  ScratchPlayer player = model.NewPlayer(index);
  std::vector<Choice> choices;
  if (sampled) player.effects().choices = &choices;
  Phase phase = Phase::kLearning;
  model.ForEachEvent(index, [&](Id session, const Event& event) {
    verdicts.watched_actions += phase == Phase::kWatching && event.kind == Event::Kind::kAction;
    phase = player.Apply(session, event, edition).phase;
  });
  for (const ShiftRow& row : Merged(player.effects().shifts)) {
    if (row.kind != v1::SHIFT_KIND_SHIFT) continue;
    analysis::v1::Finding& finding = *verdicts.alarms.Add() =
        FindingOf(model.log(), model.log().players[index], row);
    finding.set_location(std::string(model.vocabulary().Text({.symbol = row.location})));
  }
  NoteFinalTaste(player.player().model(), edition, verdicts);
  verdicts.sessions += player.session_count();
  if (sampled ? choices.size() >= kChoicesToJudge
              : player.player().model().choice_count() >= kChoicesToJudge) {
    ++verdicts.judged_players;
    if (sampled) verdicts.changes.push_back(WeighChange(*edition.rules().profile, choices));
  }
  verdicts.watched_players += phase != Phase::kLearning;
}

std::pair<int, double> StrengthOf(const analysis::v1::Finding& finding) {
  const v1::Outcome outcome = finding.outcome();
  return {outcome == v1::OUTCOME_CONFIRMED ? 2 : outcome != v1::OUTCOME_DISMISSED,
          finding.evidence()};
}

}  // namespace

Verdicts JudgePlayers(const LogModel& model, const std::string& label) {
  const std::vector<PlayerLog>& players = model.log().players;
  const size_t batch_actions = model.edition().rules().detector.slow() ? 1 : kActionsPerBatch;
  std::vector<size_t> starts;
  uint64_t actions = 0;
  for (size_t i = 0, due = 0; i < players.size(); actions += players[i++].actions.size()) {
    if (actions < due) continue;
    starts.push_back(i);
    due = actions + batch_actions;
  }
  std::vector<Verdicts> batches(starts.size());
  starts.push_back(players.size());

  const std::vector<bool> sampled = SampleForVerdict(model.log());
  Progress progress(label, actions);
  OnEveryCore(batches.size(), [&](size_t batch) {
    uint64_t done = 0;
    for (size_t i = starts[batch]; i < starts[batch + 1]; ++i) {
      JudgePlayer(model, i, batches[batch], sampled[i]);
      done += players[i].actions.size();
    }
    progress.Add(done);
  });

  Verdicts all;
  for (Verdicts& batch : batches) {
    for (analysis::v1::Finding& finding : batch.alarms) all.alarms.Add(std::move(finding));
    all.favorites.insert(all.favorites.end(), batch.favorites.begin(), batch.favorites.end());
    all.styles.insert(all.styles.end(), batch.styles.begin(), batch.styles.end());
    all.sessions += batch.sessions;
    all.judged_players += batch.judged_players;
    all.changes.insert(all.changes.end(), batch.changes.begin(), batch.changes.end());

    all.watched_players += batch.watched_players;
    all.watched_actions += batch.watched_actions;
  }
  CountChanges(model.log(), model.types(), all.alarms);
  return all;
}

size_t PlayerOf(const ActionLog& log, const analysis::v1::Finding& alarm) {
  return std::ranges::lower_bound(log.players, alarm.player_id(), {}, &PlayerLog::id) -
         log.players.begin();
}

void KeepStrongest(Findings& findings, size_t most) {
  std::vector<int> order(findings.size());
  if (order.size() <= most) return;
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](int i) { return StrengthOf(findings[i]); });
  order.resize(most);
  std::ranges::sort(order);
  Findings kept;
  for (const int i : order) kept.Add(std::move(findings[i]));
  findings = std::move(kept);
}

}  // namespace playvane
