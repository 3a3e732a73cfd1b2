#include "client/logs/log_columns.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "base/text/quoting.h"
#include "client/logs/columns/advice.h"
#include "client/logs/columns/column_names.h"

namespace playvane {
namespace {

constexpr size_t kNamesRemembered = 200;
// Beyond these, a column is judged only by its name.
constexpr size_t kColumnsSampled = 2'000;
constexpr size_t kNoRank = std::numeric_limits<size_t>::max();
constexpr size_t kMarkerRank = kNoRank - 1;

// The exact spelling comes first, which tells apart names that fold to the same.
std::optional<size_t> RankAsChosen(const std::string& name, const std::string& chosen) {
  if (chosen.empty()) return std::nullopt;
  if (name == chosen) return 0;
  return FoldColumnName(name) == FoldColumnName(chosen) ? std::optional<size_t>(1) : std::nullopt;
}

std::optional<size_t> PlaceAmong(const Vendor::Names& names, const std::string& folded) {
  for (size_t i = 0; i < names.size(); ++i) {
    if (FoldColumnName(names[i]) == folded) return i;
  }
  return std::nullopt;
}

}  // namespace

absl::StatusOr<ColumnChoices> ParseColumnChoices(const std::vector<std::string>& flags) {
  ColumnChoices choices;
  for (const std::string& flag : flags) {
    const auto role = std::ranges::find_if(kColumnRoles, [&](ColumnRole candidate) {
      return absl::StartsWith(flag, absl::StrCat(RoleName(candidate), "="));
    });
    if (role == kColumnRoles.end()) {
      return absl::InvalidArgumentError(absl::StrCat(
          "--column ", Quoted(flag),
          " is not ROLE=NAME, where ROLE is player, session, action, order, time, location, "
          "available, device or id"));
    }
    choices[*role] = flag.substr(flag.find('=') + 1);
  }
  // Whoever asks for no player wants each session to be one.
  if (choices.contains(ColumnRole::kPlayer) && choices[ColumnRole::kPlayer].empty()) {
    choices.try_emplace(ColumnRole::kDevice);
  }
  return choices;
}

LogColumns::LogColumns(const ColumnChoices& choices, MissingMarkers markers, std::string command)
    : choices_(&choices), markers_(std::move(markers)), command_(std::move(command)) {}

std::optional<size_t> LogColumns::Add(const std::string& name, bool only_if_chosen) {
  if (name.empty()) return std::nullopt;
  if (names_.size() < kNamesRemembered) names_.push_back(name);
  Column column{.name = name, .only_if_chosen = only_if_chosen};
  Stake(column);
  const bool is_sampled = !settled_ && columns_.size() < kColumnsSampled;
  if (column.claims.empty() && !column.opens && !is_sampled) return std::nullopt;
  columns_.push_back(std::move(column));
  return columns_.size() - 1;
}

void LogColumns::Stake(Column& column) const {
  column.opens = StartsChosenPath(column.name) ||
                 (vendor_ != nullptr ? vendor_->LooksInside(column.name)
                                     : !settled_ && AnyVendorLooksInside(column.name));
  column.claims.clear();
  for (const auto& [role, chosen] : *choices_) {
    if (const std::optional<size_t> rank = RankAsChosen(column.name, chosen)) {
      column.claims.push_back({role, Claim::Basis::kChosen, *rank + 1});
    }
  }
  if (column.claims.empty() && vendor_ != nullptr) StakeForVendor(column);
  if (column.claims.empty() && !column.only_if_chosen) StakeAsUsual(column);
}

void LogColumns::StakeForVendor(Column& column) const {
  const std::string folded = FoldColumnName(column.name);
  if (PlaceAmong(vendor_->kind, folded)) {
    column.claims.push_back({ColumnRole::kAction, Claim::Basis::kKind, /*rank=*/0, /*won=*/true});
  }
  for (const ColumnRole role : kColumnRoles) {
    const std::optional<size_t> place = PlaceAmong(vendor_->Columns(role), folded);
    if (place && !choices_->contains(role)) {
      column.claims.push_back({role, Claim::Basis::kVendor, *place + 1});
    }
  }
}

void LogColumns::StakeAsUsual(Column& column) const {
  using enum ColumnRole;
  // Any of a vendor's own columns comes first.
  constexpr size_t kFirstUsualRank = 100;
  for (const ColumnRole role : kColumnRoles) {
    const std::optional<size_t> rank = RankAsUsual(column.name, role);
    if (!rank || choices_->contains(role)) continue;
    // What is nested in a vendor's row is the game's own, such as the id of an opponent.
    const bool may_nest = role == kSession || role == kLocation || role == kAvailable;
    if (vendor_ != nullptr && *rank > 0 && !may_nest) continue;
    // "event.time" is a time and nothing else.
    if (!column.claims.empty() && column.claims.front().rank <= kFirstUsualRank + *rank) continue;
    column.claims = {{role, Claim::Basis::kUsual, kFirstUsualRank + *rank}};
  }
}

bool LogColumns::StartsChosenPath(const std::string& name) const {
  return std::ranges::any_of(*choices_,
                             [&](const auto& choice) { return StartsPath(name, choice.second); });
}

bool LogColumns::TakesList(size_t column) const {
  return std::ranges::count(columns_[column].claims, ColumnRole::kAvailable, &Claim::role) > 0;
}

void LogColumns::StartRow() {
  if (!settled_) ++sampled_rows_;
  row_ranks_.values.fill(kNoRank);
  row_day_ = row_clock_ = {};
}

void LogColumns::Put(size_t column, std::string_view cell, LogRow& row) {
  if (!Wants(column)) return;
  Column& source = columns_[column];
  const ColumnRole role = source.claims.empty() ? ColumnRole::kAction : source.claims[0].role;
  if (markers_.Marks(cell, role)) {
    source.marked = true;
    if (role == ColumnRole::kPlayer && row_ranks_[role] == kNoRank && source.claims[0].won) {
      row[role] = cell;
      row_ranks_[role] = kMarkerRank;
    }
    return;
  }
  const bool is_first = !std::exchange(source.filled, true);
  if (!settled_) return source.sample.Add(sampled_rows_, cell);
  for (Claim& claim : source.claims) {
    if (is_first && !claim.won) Contest(column, claim);
    if (claim.won) {
      Fill(claim, cell, row);
    } else if (claim.basis == Claim::Basis::kConstant && cell != source.sample.first()) {
      AskBetween(claim.role, column, taken_[claim.role].value_or(column));
    }
  }
}

void LogColumns::Fill(const Claim& claim, std::string_view cell, LogRow& row) {
  if (claim.role == ColumnRole::kTime && day_column_) {
    (claim.basis == Claim::Basis::kDay ? row_day_ : row_clock_) = cell;
    return JoinDayAndTime(row);
  }
  if (claim.rank >= row_ranks_[claim.role]) return;
  if (claim.basis == Claim::Basis::kKind && !vendor_->IsAutomatic(cell)) return;
  if (claim.role == ColumnRole::kAction && claim.basis == Claim::Basis::kVendor &&
      vendor_->actions_are_iris) {
    cell.remove_prefix(cell.substr(0, cell.size() - 1).find_last_of("/#") + 1);
  }
  row_ranks_[claim.role] = claim.rank;
  row[claim.role] = cell;
}

void LogColumns::JoinDayAndTime(LogRow& row) {
  if (row_day_.empty() || row_clock_.empty()) return;
  row[ColumnRole::kTime] = row_time_.assign(row_day_).append(" ").append(row_clock_);
}

const Vendor* LogColumns::VendorByNames() const {
  absl::flat_hash_set<std::string> names;
  for (const Column& column : columns_) names.insert(FoldColumnName(column.name));
  return FindVendor(names);
}

const LogColumns::Column* LogColumns::FirstClaimant(ColumnRole role) const {
  for (const Column& column : columns_) {
    if (std::ranges::count(column.claims, role, &Claim::role) > 0) return &column;
  }
  return nullptr;
}

absl::Status LogColumns::CheckPresent(bool more_to_come) const {
  using enum ColumnRole;
  const auto lacks = [&](ColumnRole role) {
    const auto chosen = choices_->find(role);
    if (chosen == choices_->end()) return FirstClaimant(role) == nullptr;
    if (more_to_come && absl::StrContains(chosen->second, '.')) return false;
    return std::ranges::none_of(columns_, [&](const Column& column) {
      return RankAsChosen(column.name, chosen->second).has_value();
    });
  };
  const std::string listed = absl::StrCat(". It has ", QuotedList(names_));
  for (const auto& [role, name] : *choices_) {
    if (!name.empty() && lacks(role)) {
      return absl::NotFoundError(absl::StrCat("no column is named ", Quoted(name), listed));
    }
  }
  if (VendorByNames() != nullptr) return absl::OkStatus();
  const auto fault = [&](const char* cause, ColumnRole role, std::vector<std::string> flags) {
    if (flags.empty()) flags = {"NAME"};
    for (std::string& flag : flags) flag = ColumnFlag(role, flag);
    return absl::NotFoundError(absl::StrCat("no column has a usual name for ", cause, listed,
                                            ". Name it with ", Alternatives(command_, flags)));
  };
  if (lacks(kAction)) {
    return fault("the action, such as action or event_name", kAction, other_actions_);
  }
  if (lacks(kPlayer) && lacks(kDevice) && lacks(kSession)) {
    std::vector<std::string> names;
    for (const SpareColumn& column : Spare()) {
      if (Hints(column.name, NameHint::kPlayer)) names.push_back(column.name);
    }
    return fault("the player or the session, such as player_id or session_id", kPlayer, names);
  }
  return absl::OkStatus();
}

std::string LogColumns::Taken(ColumnRole role) const {
  const std::optional<size_t>& taken = taken_[role];
  if (!taken || !columns_[*taken].filled) return "";
  const bool has_day = role == ColumnRole::kTime && day_column_;
  return (has_day ? columns_[*day_column_].name + " + " : "") + columns_[*taken].name;
}

std::string LogColumns::Unfilled(ColumnRole role) const {
  const Column* column = Taken(role).empty() ? FirstClaimant(role) : nullptr;
  return column == nullptr || column->filled ? "" : column->name;
}

}  // namespace playvane
