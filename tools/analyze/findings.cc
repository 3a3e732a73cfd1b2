#include "tools/analyze/findings.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <functional>
#include <numeric>
#include <thread>

#include "absl/time/time.h"
#include "client/terminal/progress.h"
#include "server/ops/messages.h"
#include "server/ops/timeline_builder.h"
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

// Returns the player's records. `sampled` says whether they are in the verdict's sample.
std::vector<ShiftRow> JudgePlayer(const LogModel& model, size_t index, Verdicts& verdicts,
                                  bool sampled = false) {
  const Edition& edition = model.edition();
  ScratchPlayer player = model.NewPlayer(index);
  std::vector<Choice> choices;
  if (sampled) player.effects().choices = &choices;
  Phase phase = Phase::kLearning;
  model.ForEachEvent(index, [&](Id session, const Event& event) {
    verdicts.watched_actions += phase == Phase::kWatching && event.kind == Event::Kind::kAction;
    phase = player.Apply(session, event, edition).phase;
  });
  std::vector<ShiftRow> records = Merged(player.effects().shifts);
  for (const ShiftRow& row : records) {
    if (row.kind != v1::SHIFT_KIND_SHIFT) continue;
    analysis::v1::Finding& finding = *verdicts.alarms.Add() =
        FindingOf(model.log(), model.log().players[index], row);
    finding.set_location(std::string(model.vocabulary().Text({.symbol = row.location})));
  }
  verdicts.favorites.push_back(
      phase == Phase::kLearning ? kNeutral : player.player().model().Favorite(edition.rules()));
  verdicts.sessions += player.session_count();
  if (sampled ? choices.size() >= kChoicesToJudge
              : player.player().model().choice_count() >= kChoicesToJudge) {
    ++verdicts.judged_players;
    if (sampled) verdicts.changes.push_back(WeighChange(*edition.rules().profile, choices));
  }
  verdicts.watched_players += phase != Phase::kLearning;
  return records;
}

// Keeps what a chart can show, which makes a page several times smaller.
void Coarsen(v1::TimelinePoint& point) {
  const auto rounded = [](double value) { return std::round(value * 100) / 100; };
  point.set_evidence(rounded(point.evidence()));
  point.set_threshold(rounded(point.threshold()));
  google::protobuf::Map<std::string, double> shares;
  for (const auto& [type, share] : point.preferences()) {
    if (rounded(share) > 0) shares[type] = rounded(share);
  }
  point.mutable_preferences()->swap(shares);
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
  std::atomic<size_t> next = 0;
  const auto work = [&] {
    for (size_t batch = next++; batch < batches.size(); batch = next++) {
      uint64_t done = 0;
      for (size_t i = starts[batch]; i < starts[batch + 1]; ++i) {
        JudgePlayer(model, i, batches[batch], sampled[i]);
        done += players[i].actions.size();
      }
      progress.Add(done);
    }
  };
  {
    std::vector<std::jthread> threads;
    for (unsigned i = 1; i < std::thread::hardware_concurrency(); ++i) threads.emplace_back(work);
    work();
  }

  Verdicts all;
  for (Verdicts& batch : batches) {
    for (analysis::v1::Finding& finding : batch.alarms) all.alarms.Add(std::move(finding));
    all.favorites.insert(all.favorites.end(), batch.favorites.begin(), batch.favorites.end());
    all.sessions += batch.sessions;
    all.judged_players += batch.judged_players;
    all.changes.insert(all.changes.end(), batch.changes.begin(), batch.changes.end());

    all.watched_players += batch.watched_players;
    all.watched_actions += batch.watched_actions;
  }
  return all;
}

analysis::v1::PlayerTimeline TimelineOf(const LogModel& model, size_t index) {
  const ActionLog& log = model.log();
  const PlayerLog& rows = log.players[index];
  Verdicts ignored;
  ScratchPlayer player = model.NewPlayer(index);
  TimelineBuilder builder(model.vocabulary(), player, rows.actions.size(),
                          JudgePlayer(model, index, ignored));
  model.ForEachEvent(index, [&](Id session, const Event& event) {
    builder.Show(session, event, model.edition(), /*time_ms=*/0);
  });

  analysis::v1::PlayerTimeline result;
  result.set_player_id(rows.id);
  v1::GetTimelineResponse& timeline = *result.mutable_timeline() = builder.Finish();
  for (const ShiftRow& row : builder.Shifts()) {
    const std::string& session = log.sessions[rows.actions.at(row.action_index).session];
    v1::Shift& shift = *timeline.add_shifts() =
        ToMessage(Listed<ShiftRow>{{}, rows.id, session, row});
    shift.set_number(row.number);
    shift.set_location(std::string(model.vocabulary().Text({.symbol = row.location})));
  }
  for (v1::TimelinePoint& point : *timeline.mutable_points()) {
    Coarsen(point);
    point.clear_time();
    const int64_t micros = rows.actions.at(point.action_index()).time;
    if (log.has_dates && micros != LoggedAction::kNoTime)
      *point.mutable_time() = ToTimestamp(micros / 1000);
  }
  for (v1::Shift& shift : *timeline.mutable_shifts()) {
    shift.clear_alarm_time();
    shift.clear_end_time();
  }
  return result;
}

Strength StrengthOf(const analysis::v1::Finding& finding) {
  const v1::Outcome outcome = finding.outcome();
  return {outcome == v1::OUTCOME_CONFIRMED ? 2 : outcome != v1::OUTCOME_DISMISSED,
          finding.evidence()};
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
