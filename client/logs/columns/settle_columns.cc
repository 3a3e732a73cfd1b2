// The part of LogColumns that decides between columns, once it has a sample of their cells.
#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/text/quoting.h"
#include "client/logs/columns/advice.h"
#include "client/logs/columns/column_names.h"
#include "client/logs/log_columns.h"

namespace playvane {
namespace {

constexpr size_t kColumnsOffered = 5;

// `rows` is how many were sampled, and `players` may be null.
bool FitsRole(const ColumnSample& sample, ColumnRole role, uint64_t rows,
              const ColumnSample* players) {
  // Pulls that overlap repeat each id, but only a few times.
  if (role == ColumnRole::kId) return sample.Distinct() * 4 > sample.size();
  if (sample.size() * 2 < rows) return false;
  if (role == ColumnRole::kOrder) return sample.HasOrder();
  return sample.kind() != ColumnSample::Kind::kText &&
         (players == nullptr || !sample.IsFixedWithin(*players));
}

}  // namespace

void LogColumns::Settle() {
  settled_ = true;
  vendor_ = VendorByNames();
  if (vendor_ != nullptr) {
    notes_.push_back(absl::StrCat("The columns are those that ", vendor_->name, " exports."));
  }
  for (Column& column : columns_) Stake(column);
  for (const ColumnRole role : kColumnRoles) SettleRole(role);
  if (!choices_->contains(ColumnRole::kAction)) SettleActionByContents();
  if (!choices_->contains(ColumnRole::kTime)) SettleTimeByContents();
  TakeDayForTime();
  if (!choices_->contains(ColumnRole::kPlayer)) NoteUnusedPlayer();
}

void LogColumns::NoteUnusedPlayer() {
  if (taken_[ColumnRole::kPlayer] || Players() == nullptr || vendor_ != nullptr) return;
  for (const SpareColumn& column : Spare()) {
    if (!Hints(column.name, NameHint::kPlayer) || !column.sample.IsFixedWithin(*Players()))
      continue;
    notes_.push_back(absl::StrCat("Each ", taken_[ColumnRole::kDevice] ? "device" : "session",
                                  " is taken as a player. If ", Quoted(column.name),
                                  " names the players, give ",
                                  ColumnFlag(ColumnRole::kPlayer, column.name), "."));
    return;
  }
}

void LogColumns::SettleRole(ColumnRole role) {
  DropUnfitClaims(role);
  if (role == ColumnRole::kAction) PassOverConstants();
  // Each is a rank and a column.
  std::vector<std::pair<size_t, size_t>> filled;
  std::vector<std::pair<size_t, size_t>> marked;
  for (size_t i = 0; i < columns_.size(); ++i) {
    const Claim* claim = ClaimOf(i, role);
    if (claim == nullptr || claim->won || claim->basis == Claim::Basis::kConstant) continue;
    if (columns_[i].filled) filled.emplace_back(claim->rank, i);
    if (columns_[i].marked) marked.emplace_back(claim->rank, i);
  }
  std::ranges::sort(filled);
  // The sample may hold only guests.
  if (filled.empty() && !marked.empty() && role == ColumnRole::kPlayer) {
    filled = {std::ranges::min(marked)};
  }
  for (const auto& [rank, column] : filled) Contest(column, *ClaimOf(column, role));
}

// A usual name can hold something else: an `order` that is a command, or a `created_at` that is
// the player's.
void LogColumns::DropUnfitClaims(ColumnRole role) {
  using enum ColumnRole;
  const uint64_t rows = std::min(sampled_rows_, ColumnSample::kMostRows);
  if ((role != kOrder && role != kTime && role != kId) || rows < ColumnSample::kTellingCells)
    return;
  std::vector<size_t> fit;
  std::vector<size_t> unfit;
  for (size_t i = 0; i < columns_.size(); ++i) {
    const Claim* claim = ClaimOf(i, role);
    const ColumnSample& sample = columns_[i].sample;
    if (claim == nullptr || sample.size() == 0) continue;
    if (claim->basis != Claim::Basis::kUsual &&
        (claim->basis != Claim::Basis::kVendor || role != kId))
      continue;
    (FitsRole(sample, role, rows, Players()) ? fit : unfit).push_back(i);
  }
  // A lone time column that cannot be read gets an error that names the cell.
  if (role == ColumnRole::kTime && fit.empty()) return;
  for (const size_t column : unfit) {
    columns_[column].claims.clear();
    notes_.push_back(absl::StrCat("The column ", Quoted(columns_[column].name),
                                  " does not hold each action's ", RoleName(role),
                                  ", and is not used."));
  }
}

void LogColumns::PassOverConstants() {
  std::vector<Claim*> constant;

  std::optional<size_t> best_varied;
  for (size_t i = 0; i < columns_.size(); ++i) {
    Claim* claim = ClaimOf(i, ColumnRole::kAction);
    if (claim == nullptr || claim->basis != Claim::Basis::kUsual) continue;
    if (IsOneKindOfRow(columns_[i].sample)) {
      constant.push_back(claim);
    } else if (columns_[i].sample.Distinct() > 1) {
      best_varied = std::min(claim->rank, best_varied.value_or(claim->rank));
    }
  }
  // Only among equals. A nested column is weighed later, with those of other names.
  for (Claim* claim : constant) {
    if (claim->rank == best_varied) claim->basis = Claim::Basis::kConstant;
  }
}

void LogColumns::Contest(size_t column, Claim& claim) {
  std::optional<size_t>& taken = taken_[claim.role];
  if (!taken) {
    // Most rows would have no order.
    if (claim.role == ColumnRole::kOrder && claim.basis == Claim::Basis::kUsual &&
        columns_[column].sample.size() == 0 && sampled_rows_ >= ColumnSample::kTellingCells) {
      return;
    }
    taken = column;
    claim.won = true;
    return;
  }
  const Claim& holder = *ClaimOf(*taken, claim.role);
  // Any id of a device or an event will do.
  const bool may_share = claim.role == ColumnRole::kDevice || claim.role == ColumnRole::kId;
  if (claim.basis == Claim::Basis::kVendor || !columns_[*taken].filled ||
      (may_share && claim.basis == Claim::Basis::kUsual)) {
    claim.won = true;
    if (claim.rank < holder.rank || !columns_[*taken].filled) taken = column;
  } else if (claim.rank <= holder.rank) {
    // A vendor's export is read without flags, and its places are the game's own properties.
    if (vendor_ == nullptr || claim.role != ColumnRole::kLocation) {
      AskBetween(claim.role, *taken, column);
    }
  }
}

void LogColumns::SettleActionByContents() {
  constexpr ColumnRole kRole = ColumnRole::kAction;
  const ActionGuess guess = GuessAction(Spare(), Players());
  for (const auto* numbers : {&guess.likely, &guess.possible}) {
    for (const size_t column : *numbers) {
      if (other_actions_.size() < kColumnsOffered) other_actions_.push_back(columns_[column].name);
    }
  }
  const std::optional<size_t> named = taken_[kRole];
  if (!named || vendor_ != nullptr || guess.likely.empty()) return;
  // Under a name such as "action", one value is more likely a file that is sorted by it.
  if (!Hints(columns_[*named].name, NameHint::kEnvelope)) return;
  const Column& column = columns_[*named];
  if (IsOneKindOfRow(column.sample) && guess.likely.size() == 1) {
    notes_.push_back(absl::StrCat("The column ", Quoted(column.name), " is always ",
                                  Quoted(column.sample.first()), ", so the action is ",
                                  Quoted(columns_[guess.likely[0]].name), "."));
    Replace(kRole, guess.likely[0]);
  } else if (LooksLikeEnvelope(column.sample)) {
    std::vector<size_t> offered = guess.likely;
    offered.push_back(*named);
    Ask(absl::StrCat("the column ", Quoted(column.name), " seems to hold the kind of row, and ",
                     Quoted(columns_[offered[0]].name), " could be the action"),
        kRole, offered);
  }
}

void LogColumns::SettleTimeByContents() {
  constexpr ColumnRole kRole = ColumnRole::kTime;
  const std::optional<size_t> named = taken_[kRole];
  if (!named) return TakeTimeByContents(GuessClock(Spare(), Players()));

  // A column called `time` may be a duration, and one called `created_at` the player's.
  const Column& column = columns_[*named];
  const ColumnSample::Kind kind = column.sample.kind();
  const ColumnSample::Trend trend = column.sample.TrendWithin(Players());
  const bool is_suspect = kind <= ColumnSample::Kind::kNumber ||
                          (kind != ColumnSample::Kind::kTimeOfDay && trend.moves() == 0);
  if (vendor_ != nullptr || taken_[ColumnRole::kOrder] || !is_suspect) return;
  std::vector<size_t> offered = GuessClock(Spare(), Players()).likely;
  std::erase_if(offered, [&](size_t other) {
    const ColumnSample& sample = columns_[other].sample;
    return sample.kind() < ColumnSample::Kind::kUnixTime ||
           sample.TrendWithin(Players()).moves() * 2 <= trend.steps();
  });
  if (!offered.empty()) AskBetween(kRole, offered[0], *named);
}

void LogColumns::TakeTimeByContents(const ClockGuess& guess) {
  constexpr ColumnRole kRole = ColumnRole::kTime;
  if (guess.likely.size() == 1) {
    notes_.push_back(absl::StrCat("The column ", Quoted(columns_[guess.likely[0]].name),
                                  " holds times, and is taken as the time of each action."));
    return Replace(kRole, guess.likely[0]);
  }
  const std::vector<size_t>& offered = guess.likely.empty() ? guess.doubtful : guess.likely;
  if (offered.empty()) return;
  const std::string name = Quoted(columns_[offered[0]].name);
  if (!taken_[ColumnRole::kOrder]) {
    Ask(absl::StrCat("no column has a usual name for the time, but ", name,
                     " could be it, and the file may not be in the order of play"),
        kRole, offered, /*or_none=*/true);
  } else if (!guess.likely.empty()) {
    notes_.push_back(absl::StrCat("Several columns hold times, and none is used. Choose as in ",
                                  ColumnFlag(kRole, columns_[offered[0]].name), "."));
  }
}

void LogColumns::TakeDayForTime() {
  const std::optional<size_t> time = taken_[ColumnRole::kTime];
  if (!time || columns_[*time].sample.kind() != ColumnSample::Kind::kTimeOfDay) return;
  const std::vector<size_t> days = GuessDays(Spare());
  if (days.empty()) return;
  const auto named = std::ranges::find_if(
      days, [&](size_t day) { return Hints(columns_[day].name, NameHint::kDay); });
  day_column_ = named == days.end() ? days[0] : *named;
  columns_[*day_column_].claims = {
      {ColumnRole::kTime, Claim::Basis::kDay, /*rank=*/0, /*won=*/true}};
}

// A column that loses the role here had one value in the sample.
void LogColumns::Replace(ColumnRole role, size_t column) {
  // A column with a usual name that turns up later contests it.
  constexpr size_t kGuessedRank = 1'000;
  if (const std::optional<size_t> loser = taken_[role]) {
    *ClaimOf(*loser, role) = {role, Claim::Basis::kConstant};
  }
  taken_[role] = column;
  columns_[column].claims = {{role, Claim::Basis::kUsual, kGuessedRank, /*won=*/true}};
}

LogColumns::Claim* LogColumns::ClaimOf(size_t column, ColumnRole role) {
  std::vector<Claim>& claims = columns_[column].claims;
  const auto claim = std::ranges::find(claims, role, &Claim::role);
  return claim == claims.end() ? nullptr : &*claim;
}

std::vector<SpareColumn> LogColumns::Spare() const {
  std::vector<SpareColumn> spare;
  const uint64_t rows = std::min(sampled_rows_, ColumnSample::kMostRows);
  for (size_t i = 0; i < columns_.size(); ++i) {
    const Column& column = columns_[i];
    if (std::ranges::none_of(column.claims, &Claim::won) && column.sample.size() * 2 > rows) {
      spare.push_back({i, column.name, column.sample});
    }
  }
  return spare;
}

const ColumnSample* LogColumns::Players() const {
  for (const ColumnRole role : {ColumnRole::kPlayer, ColumnRole::kDevice, ColumnRole::kSession}) {
    if (const std::optional<size_t>& column = taken_[role]) return &columns_[*column].sample;
  }
  return nullptr;
}

void LogColumns::Ask(const std::string& doubt, ColumnRole role, const std::vector<size_t>& columns,
                     bool or_none) {
  if (!status_.ok()) return;
  std::vector<std::string> flags;
  for (const size_t column : columns) {
    if (flags.size() < kColumnsOffered) flags.push_back(ColumnFlag(role, columns_[column].name));
  }
  if (or_none) flags.push_back(ColumnFlag(role, ""));
  status_ = absl::InvalidArgumentError(
      absl::StrCat(doubt, "; choose with ", Alternatives(command_, flags)));
}

void LogColumns::AskBetween(ColumnRole role, size_t first, size_t second) {
  if (!status_.ok()) return;
  const std::string doubt =
      absl::StrCat("columns ", Quoted(columns_[first].name), " and ", Quoted(columns_[second].name),
                   " could both be the ", RoleName(role));
  if (columns_[first].name == columns_[second].name) {
    status_ = absl::InvalidArgumentError(doubt + "; rename one");
  }
  Ask(doubt, role, {first, second});
}

}  // namespace playvane
