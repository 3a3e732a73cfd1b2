// Stands between the engine and its store, to see its commits and to plant bugs.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <utility>

#include "absl/time/time.h"
#include "base/try.h"
#include "storage/store.h"
#include "tests/simulation/simulation.h"

namespace playvane {

class WatchedStore final : public Store {
 public:
  // Makes a commit in the real store.
  using CommitFunction = std::function<absl::Status(Store&, const Commit&)>;

  WatchedStore(std::unique_ptr<Store> store, CommitFunction commit, PlantedBug bug)
      : store_(std::move(store)), commit_(std::move(commit)), bug_(bug) {}

  absl::Status Write(const Commit& commit) override {
    if (const auto late = std::exchange(postponed_, std::nullopt)) PV_TRY(commit_(*store_, *late));
    // Only a commit that the engine does not read back, so that nothing but a crash shows the bug.
    if (bug_ == PlantedBug::kAcknowledgesEarly && !commit.journal.empty() &&
        commit.players.empty() && commit.tombstones.empty() && commit.editions.empty() &&
        commit.swept.empty()) {
      postponed_ = commit;
      return absl::OkStatus();
    }
    return commit_(*store_, commit);
  }

  absl::Status Scrub() override {
    return bug_ == PlantedBug::kSkipsScrub ? absl::OkStatus() : store_->Scrub();
  }

  const Layout& layout() const override { return store_->layout(); }
  absl::StatusOr<bool> Shrink() override { return store_->Shrink(); }
  absl::StatusOr<bool> PurgeGame(uint32_t game, int kept_kind) override {
    return store_->PurgeGame(game, kept_kind);
  }
  absl::Status ReadJournal(const Partitions& all, JournalVisitor visit) override {
    return store_->ReadJournal(all, visit);
  }
  absl::StatusOr<uint64_t> LastName(const Partitions& all) override {
    return store_->LastName(all);
  }
  Rows<GameMark> GameMarks(uint32_t game) override { return store_->GameMarks(game); }
  Rows<ShiftRow> ShiftsNumbered(Id player, int64_t first, int64_t last) override {
    return store_->ShiftsNumbered(player, first, last);
  }
  MaybeRow<ShiftRow> LastShift(Id player) override { return store_->LastShift(player); }
  MaybeRow<EditionRow> FindEdition(uint32_t game, uint32_t number) override {
    return store_->FindEdition(game, number);
  }
  Rows<SymbolRow> SymbolsAfter(uint32_t game, uint32_t number) override {
    return store_->SymbolsAfter(game, number);
  }
  Rows<SessionRow> LiveSessions(const Partitions& all) override {
    return store_->LiveSessions(all);
  }
  Rows<PlayerRow> SomePlayers(uint32_t game, const Partitions& all, int most) override {
    return store_->SomePlayers(game, all, most);
  }
  Rows<KeyRow> Keys() override { return store_->Keys(); }
  Rows<TombstoneRow> Tombstones() override { return store_->Tombstones(); }
  MaybeRow<PlayerRow> FindPlayer(const PlayerKey& key) override { return store_->FindPlayer(key); }
  MaybeRow<PlayerRow> FindPlayer(Id id) override { return store_->FindPlayer(id); }
  MaybeRow<SessionRow> FindSession(Id player, uint64_t key) override {
    return store_->FindSession(player, key);
  }
  MaybeRow<SessionRow> FindSession(Id id) override { return store_->FindSession(id); }

  Rows<ChunkRow> Chunks(Id session, uint64_t first_seq, uint64_t end_seq) override {
    return store_->Chunks(session, first_seq, end_seq);
  }
  absl::StatusOr<bool> IsTestPlayer(Id player) override { return store_->IsTestPlayer(player); }
  absl::StatusOr<uint64_t> FirstStoredSeq(Id session) override {
    return store_->FirstStoredSeq(session);
  }
  Rows<Listed<PlayerRow>> ListPlayers(const Page& page) override {
    return store_->ListPlayers(page);
  }
  Rows<Listed<SessionRow>> ListSessions(const Page& page) override {
    return store_->ListSessions(page);
  }
  Rows<Listed<ShiftRow>> ListShifts(const Page& page) override { return store_->ListShifts(page); }
  Rows<Listed<StoryRow>> ListStories(const Page& page) override {
    return store_->ListStories(page);
  }
  Rows<Listed<ShiftRow>> ShiftChanges(uint32_t game, int64_t after_version, int most) override {
    return store_->ShiftChanges(game, after_version, most);
  }
  absl::StatusOr<int64_t> LastCursor() override { return store_->LastCursor(); }
  std::shared_ptr<const std::vector<EraRow>> Eras() override { return store_->Eras(); }
  absl::StatusOr<uint64_t> LastDropped(uint32_t game, Feed feed) override {
    if (bug_ == PlantedBug::kHidesDrops) return 0;
    return store_->LastDropped(game, feed);
  }
  absl::StatusOr<int64_t> TrustedTime() override { return store_->TrustedTime(); }
  Rows<TallyRow> TalliesOf(uint32_t game, int kind, uint32_t a) override {
    return store_->TalliesOf(game, kind, a);
  }
  Rows<TallyRow> TopTallies(uint32_t game, int kind, int most) override {
    return store_->TopTallies(game, kind, most);
  }
  Rows<ManifestRow> OpenManifests(const Partitions& all) override {
    return store_->OpenManifests(all);
  }
  Rows<TallyRow> Tallies(const TallyQuery& query) override { return store_->Tallies(query); }
  Rows<TallyRow> TalliesByPeriod(const TallyQuery& query) override {
    return store_->TalliesByPeriod(query);
  }
  MaybeRow<ManifestRow> NextManifest(uint32_t game, uint64_t cursor) override {
    return store_->NextManifest(game, cursor);
  }
  MaybeRow<ManifestRow> DueManifest(uint32_t game, Retained what, int64_t time_ms,
                                    const Partitions& all) override {
    if (bug_ == PlantedBug::kDropsEarly) time_ms += absl::ToInt64Milliseconds(absl::Hours(24));
    return store_->DueManifest(game, what, time_ms, all);
  }
  MaybeRow<NameRow> FindName(Id id) override { return store_->FindName(id); }

 private:
  std::unique_ptr<Store> store_;
  CommitFunction commit_;
  PlantedBug bug_;
  std::optional<Commit> postponed_;
};

}  // namespace playvane
