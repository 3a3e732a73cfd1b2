// Exports follow the manifests, which list what each checkpoint added, in the order of commit. A
// cursor is a manifest's own, an entry in it, and a sequence number in that entry.
#include <algorithm>
#include <deque>
#include <protozero/pbf_writer.hpp>

#include "absl/container/flat_hash_map.h"
#include "base/try.h"
#include "server/engine/stored/manifest.h"
#include "server/ops/cursors.h"
#include "server/ops/game_view.h"
#include "server/ops/messages.h"
#include "server/ops/queries.h"
#include "server/ops/stored_events.h"

namespace playvane {
namespace {

// A page ends when it is this large, well below gRPC's default limit, or has looked at this many
// entries.
constexpr size_t kExportBytes = size_t{1} << 20;
constexpr int kExportEntries = 2'000;
// The most events in one run, and about as many as are read ahead. A model counts as several.
constexpr int kRunEvents = 2'000;
constexpr int kEventsPerModel = 8;

class Exporter {
 public:
  Exporter(const GameView& view, v1::ExportKind kind, const FeedPlace& start)
      : view_(view), kind_(kind), manifest_(start.next), entry_(start.entry), seq_(start.seq) {}

  // Adds all but the runs of events.
  absl::Status Fill(v1::ExportResponse& response) {
    while (true) {
      PV_ASSIGN(const auto manifest, view_.store.NextManifest(view_.game.number(), manifest_));
      if (!manifest) return absl::OkStatus();
      // The manifest that the cursor was in may have been dropped.
      if (std::exchange(manifest_, manifest->cursor) != manifest->cursor) entry_ = seq_ = 0;
      PV_TRY(view_.CatchUp());
      PV_ASSIGN(const std::vector<ManifestEntry> entries, ReadManifest(*manifest));
      while (entry_ < entries.size()) {
        if (bytes_ >= kExportBytes || ++visited_ > kExportEntries) {
          response.set_more(true);
          return absl::OkStatus();
        }
        if (ahead_.empty()) PV_TRY(ReadAhead(entries));
        Ahead next = std::move(ahead_.front());
        ahead_.pop_front();
        if (!next.rows.test && kind_ == v1::EXPORT_KIND_EVENTS) {
          PV_TRY(AddEvents(next));
          if (seq_ < entries[entry_].end_seq) {
            ahead_.clear();
            continue;
          }
        } else if (!next.rows.test &&
                   (entry_ == 0 || entries[entry_ - 1].player != next.name.player)) {
          PV_TRY(AddModel(next, manifest->position, response));
        }
        ++entry_;
        seq_ = 0;
      }
      ++manifest_;
      entry_ = 0;
    }
  }

  // Those, as a serialized ExportResponse.
  std::string TakeRuns() { return std::move(runs_); }

  FeedPlace place() const {
    return {static_cast<int64_t>(manifest_), static_cast<int64_t>(entry_),
            static_cast<int64_t>(seq_)};
  }

 private:
  struct Ahead {
    RunName name;
    RunRows rows;
  };

  // Reads at once what the next entries need, since the store may be a network away.
  absl::Status ReadAhead(const std::vector<ManifestEntry>& entries) {
    std::vector<RunName> names;
    std::vector<Id> players;
    uint64_t events = 0;
    for (size_t i = entry_; i < entries.size() && events < kRunEvents; ++i) {
      RunName& name = names.emplace_back(RunName{entries[i].player, entries[i].session});
      // Only their row tells the group of an account that has its guest's.
      if (kind_ == v1::EXPORT_KIND_MODELS || view_.edition->experiment().holdout() > 0)
        players.push_back(name.player);
      if (kind_ == v1::EXPORT_KIND_MODELS) {
        events += kEventsPerModel;
        continue;
      }
      name.first_seq = std::max(i == entry_ ? seq_ : 0, entries[i].first_seq);
      name.end_seq = std::clamp(entries[i].end_seq, name.first_seq, name.first_seq + kRunEvents);
      events += 1 + name.end_seq - name.first_seq;
    }
    PV_ASSIGN(std::vector<RunRows> rows, view_.store.FindRuns(names));
    for (size_t i = 0; i < names.size(); ++i) ahead_.push_back({names[i], std::move(rows[i])});
    PV_ASSIGN(std::vector<PlayerRow> found, view_.store.FindPlayers(players));
    players_.clear();
    for (PlayerRow& row : found) players_[row.id] = std::move(row);
    return absl::OkStatus();
  }

  absl::Status AddEvents(Ahead& next) {
    seq_ = next.name.first_seq;
    if (seq_ >= next.name.end_seq) return absl::OkStatus();
    v1::ExportedRun run;
    run.set_player_id(next.rows.player_id);
    run.set_session_id(next.rows.session_id);
    const auto row = players_.find(next.name.player);
    run.set_group(
        view_.GroupOf(run.player_id(), row != players_.end() ? SeedOfRow(row->second) : 0));
    run.SerializeToString(&run_);
    const size_t head = run_.size();
    PV_ASSIGN(seq_,
              WriteEvents(view_.store, History{next.name.session, std::move(next.rows.chunks)},
                          seq_, next.name.end_seq, kRunEvents, view_.game.vocabulary(),
                          v1::ExportedRun::kEventsFieldNumber, run_));
    bytes_ += run_.size();
    if (run_.size() > head && !run.player_id().empty())
      protozero::pbf_writer(runs_).add_message(v1::ExportResponse::kRunsFieldNumber, run_);
    return absl::OkStatus();
  }

  absl::Status AddModel(const Ahead& next, uint64_t position, v1::ExportResponse& response) {
    const auto row = players_.find(next.name.player);
    // A player who has changed again is in a later manifest too.
    if (row == players_.end() || row->second.journal_position > position) return absl::OkStatus();
    PV_ASSIGN(*response.add_players(),
              view_.Describe(Listed<PlayerRow>{{}, next.rows.player_id, "", row->second}));
    bytes_ += response.players().rbegin()->ByteSizeLong();
    return absl::OkStatus();
  }

  const GameView& view_;
  const v1::ExportKind kind_;
  uint64_t manifest_;
  size_t entry_;
  uint64_t seq_;
  std::string runs_;
  std::string run_;  // Kept for its memory.
  size_t bytes_ = 0;
  int visited_ = 0;
  std::deque<Ahead> ahead_;  // From `entry_` on.
  absl::flat_hash_map<Id, PlayerRow> players_;
};

}  // namespace

absl::StatusOr<std::string> Queries::Export(const v1::ExportRequest& request) {
  v1::ExportResponse response;
  if (request.kind() == v1::EXPORT_KIND_SHIFTS) {
    v1::WatchShiftsRequest watch;
    watch.set_game(request.game());
    watch.set_cursor(request.cursor());
    watch.set_include_unmet(true);
    watch.set_resume_anyway(request.resume_anyway());
    PV_ASSIGN(v1::WatchShiftsResponse changes, PollShifts(watch));
    response.set_cursor(changes.cursor());
    response.set_more(!changes.shifts().empty());
    response.mutable_shifts()->Swap(changes.mutable_shifts());
    return response.SerializeAsString();
  }
  if (request.kind() != v1::EXPORT_KIND_EVENTS && request.kind() != v1::EXPORT_KIND_MODELS) {
    return absl::InvalidArgumentError("kind must say what to export: events, shifts or models");
  }
  PV_ASSIGN(const GameView view, GameView::Of(engine_, store_, request.game()));
  Cursor cursor(store_, view.game.number(), static_cast<Feed>(request.kind()),
                request.resume_anyway());
  PV_ASSIGN(const FeedPlace start, cursor.Resume(request.cursor()));
  engine_.CheckpointIfCheap(/*for_export=*/true);
  Exporter exporter(view, request.kind(), start);
  PV_TRY(exporter.Fill(response));
  PV_ASSIGN(*response.mutable_cursor(), cursor.Finish(exporter.place(), response.more()));
  return exporter.TakeRuns() + response.SerializeAsString();
}

}  // namespace playvane
