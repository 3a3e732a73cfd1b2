// Exports follow the manifests, which list what each checkpoint added, in the order of commit. A
// cursor is a manifest's own, an entry in it, and a sequence number in that entry.
#include "server/engine/manifest.h"
#include "server/ops/game_view.h"
#include "server/ops/messages.h"
#include "server/ops/queries.h"
#include "server/ops/tokens.h"
#include "storage/try.h"

namespace playvane {
namespace {

// A page ends when it is this large, well below gRPC's default limit, or has looked at this many
// entries.
constexpr size_t kExportBytes = size_t{1} << 20;
constexpr int kExportEntries = 2'000;

class Exporter {
 public:
  Exporter(const GameView& view, v1::ExportKind kind, const Tokens::Numbers& cursor)
      : view_(view), kind_(kind), manifest_(cursor[0]), entry_(cursor[1]), seq_(cursor[2]) {}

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
        const ManifestEntry& entry = entries[entry_];
        PV_ASSIGN(const bool test, view_.store.IsTestPlayer(entry.player));
        if (!test && kind_ == v1::EXPORT_KIND_EVENTS) {
          PV_TRY(AddEvents(entry, response));
          if (seq_ < entry.end_seq) continue;
        } else if (!test && (entry_ == 0 || entries[entry_ - 1].player != entry.player)) {
          PV_TRY(AddModel(entry.player, manifest->position, response));
        }
        ++entry_;
        seq_ = 0;
      }
      ++manifest_;
      entry_ = 0;
    }
  }

  Tokens::Numbers cursor() const {
    return {static_cast<int64_t>(manifest_), static_cast<int64_t>(entry_),
            static_cast<int64_t>(seq_)};
  }

 private:
  absl::Status AddEvents(const ManifestEntry& entry, v1::ExportResponse& response) {
    constexpr int kRunEvents = 2'000;
    seq_ = std::max(seq_, entry.first_seq);
    if (seq_ >= entry.end_seq) return absl::OkStatus();
    v1::ExportedRun& run = *response.add_runs();
    PV_ASSIGN(*run.mutable_player_id(), view_.RawId(entry.player));
    PV_ASSIGN(*run.mutable_session_id(), view_.RawId(entry.session));
    run.set_group(view_.GroupOf(run.player_id()));
    PV_ASSIGN(seq_, ReadEvents(view_.store, History{entry.session}, seq_, entry.end_seq, kRunEvents,
                               view_.game.vocabulary(), *run.mutable_events()));
    bytes_ += run.ByteSizeLong();
    if (run.events().empty() || run.player_id().empty()) response.mutable_runs()->RemoveLast();
    return absl::OkStatus();
  }

  absl::Status AddModel(Id player, uint64_t position, v1::ExportResponse& response) {
    PV_ASSIGN(const std::optional<PlayerRow> row, view_.store.FindPlayer(player));
    // A player who has changed again is in a later manifest too.
    if (!row || row->journal_position != position) return absl::OkStatus();
    PV_ASSIGN(const std::string id, view_.RawId(player));
    PV_ASSIGN(*response.add_players(), view_.Describe(Listed<PlayerRow>{{}, id, "", *row}));
    bytes_ += response.players().rbegin()->ByteSizeLong();
    return absl::OkStatus();
  }

  const GameView& view_;
  const v1::ExportKind kind_;
  uint64_t manifest_;
  size_t entry_;
  uint64_t seq_;
  size_t bytes_ = 0;
  int visited_ = 0;
};

}  // namespace

absl::StatusOr<v1::ExportResponse> Queries::Export(const v1::ExportRequest& request) {
  v1::ExportResponse response;
  if (request.kind() == v1::EXPORT_KIND_SHIFTS) {
    v1::WatchShiftsRequest watch;
    watch.set_game(request.game());
    watch.set_cursor(request.cursor());
    watch.set_include_unmet(true);
    PV_ASSIGN(v1::WatchShiftsResponse changes, PollShifts(watch));
    response.set_cursor(changes.cursor());
    response.set_more(!changes.shifts().empty());
    response.mutable_shifts()->Swap(changes.mutable_shifts());
    return response;
  }
  if (request.kind() != v1::EXPORT_KIND_EVENTS && request.kind() != v1::EXPORT_KIND_MODELS) {
    return absl::InvalidArgumentError("kind must say what to export: events, shifts or models");
  }
  PV_ASSIGN(const GameView view, GameView::Of(engine_, store_, request.game()));
  const Tokens tokens(v1::ExportKind_Name(request.kind()), view.game.number(), "cursor");
  PV_ASSIGN(const Tokens::Numbers cursor, tokens.Read(request.cursor()));
  engine_.Freshen();
  Exporter exporter(view, request.kind(), cursor);
  PV_TRY(exporter.Fill(response));
  response.set_cursor(tokens.Make(exporter.cursor()));
  return response;
}

}  // namespace playvane
