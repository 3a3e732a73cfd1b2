#include "server/ops/game_view.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/try.h"
#include "server/ops/messages.h"
#include "server/ops/shift_styles.h"
#include "server/players/answers.h"

namespace playvane {

absl::StatusOr<GameView> GameView::Of(Engine& engine, Store& store, absl::string_view id) {
  PV_ASSIGN(const std::shared_ptr<Game> game, engine.FindGame(id));
  return GameView{engine, store, game, *game, game->edition()};
}

absl::StatusOr<PlayerSnapshot> GameView::ReadSession(const std::string& player_id,
                                                     const std::string& session_id) const {
  PV_ASSIGN(std::optional<PlayerSnapshot> player, engine.ReadPlayer(game, player_id, session_id));
  return std::move(player).value();
}

std::string GameView::Text(uint32_t symbol) const {
  return std::string(game.vocabulary().Text({.symbol = symbol}));
}

absl::StatusOr<google::protobuf::RepeatedPtrField<v1::NameCount>> GameView::Commonest(
    const TallyReader& from, Tally kind, int most, const Filter& filter) const {
  PV_ASSIGN(auto rows, from.Largest(kind, most + static_cast<int>(filter.most_unwanted)));
  if (filter.wanted)
    std::erase_if(rows, [&](const TallyRow& row) { return !filter.wanted(row.a); });
  // As in the store, the newest of equal counts stay, so junk cannot hide a real name for ever.
  while (std::ssize(rows) > most)
    rows.erase(std::ranges::find(rows, rows.back().value, &TallyRow::value));
  google::protobuf::RepeatedPtrField<v1::NameCount> names;
  for (const TallyRow& row : rows) {
    PV_TRY(CatchUpWith(row.a));
    v1::NameCount& name = *names.Add();
    name.set_name(Text(row.a));
    name.set_count(std::llround(row.value));
  }
  return names;
}

v1::Group GameView::GroupOf(absl::string_view player_id, uint64_t seed) const {
  return edition->GroupOf(seed != 0 ? seed : PlayerSeed(edition->record().game().id(), player_id));
}

absl::StatusOr<uint32_t> GameView::Label(const std::string& text) const {
  constexpr uint32_t kNoSymbol = (1 << 23) - 1;
  if (text.empty()) return 0;
  PV_TRY(CatchUp());
  const uint32_t symbol = game.vocabulary().Find(NameKind::kLabel, text);
  if (symbol != 0) return symbol;
  if (game.vocabulary().HasRoom(NameKind::kLabel, text)) return kNoSymbol;
  return absl::FailedPreconditionError(
      "the label is not indexed, because the game has sent too many others like it: see the "
      "summary's fullNameGroups");
}

v1::Session GameView::Describe(const Listed<SessionRow>& listed) const {
  v1::Session message = ToMessage(listed);
  const HeldSession session = SessionOfRow(listed.row).value_or(HeldSession());
  for (const uint32_t symbol : session.labels) {
    const std::string label = Text(symbol);
    const size_t equals = label.find('=');
    (*message.mutable_labels())[label.substr(0, equals)] = label.substr(equals + 1);
  }
  return message;
}

v1::Shift GameView::Describe(const Listed<ShiftRow>& listed) const {
  v1::Shift shift = ToMessage(listed);
  shift.set_number(listed.row.number);
  shift.set_location(Text(listed.row.location));
  shift.set_group(GroupOf(listed.player_id, listed.row.seed));
  shift.set_from_type(edition->PresentName(shift.from_type()));
  shift.set_to_type(edition->PresentName(shift.to_type()));
  for (v1::ShareChange& change : *shift.mutable_changes())
    change.set_type(edition->PresentName(change.type()));
  SetStyles(*edition, shift);
  return shift;
}

absl::StatusOr<v1::PlayerEntry> GameView::Describe(const Listed<PlayerRow>& listed) const {
  PV_ASSIGN(const std::unique_ptr<HeldPlayer> held, HeldPlayer::Load(listed.row));
  v1::PlayerEntry entry = Describe(*held, listed.player_id);
  // The list's filter went by the row.
  if (held->player().outdated() && listed.row.phase != 0)
    entry.mutable_model()->set_phase(static_cast<v1::Phase>(listed.row.phase));
  return entry;
}

v1::PlayerEntry GameView::Describe(HeldPlayer& held, const std::string& player_id) const {
  v1::PlayerEntry entry;
  entry.set_player_id(player_id);
  entry.set_session_count(held.tallies().sessions());
  *entry.mutable_first_time() = ToTimestamp(held.first_ms());
  *entry.mutable_last_time() = ToTimestamp(LastSeenMs(held));
  entry.set_losing_interest(held.tallies().LosingInterest(DayOf(engine.NowMs())));
  entry.set_shifted(held.tallies().attendance().last(Attendance::kShifted) != 0);
  // The row may have been written under a later edition than the query began with.
  *entry.mutable_model() = DescribePlayer(*game.edition(), held.player());
  return entry;
}

int64_t LastSeenMs(const HeldPlayer& held) {
  const PlayerTallies& tallies = held.tallies();
  if (tallies.last_ms() != 0) return tallies.last_ms();
  return std::max(held.first_ms(), tallies.attendance().last(Attendance::kPlayed) * kDayMs);
}

uint32_t LagAfterCheapCheckpointMs(Engine& engine) {
  return absl::ToInt64Milliseconds(absl::Ceil(engine.CheckpointIfCheap(), absl::Milliseconds(1)));
}

}  // namespace playvane
