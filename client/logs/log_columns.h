// Which column of a log means what.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "client/logs/columns/column_guesses.h"
#include "client/logs/columns/column_role.h"
#include "client/logs/columns/column_sample.h"
#include "client/logs/columns/missing_markers.h"
#include "client/logs/columns/vendors.h"

namespace playvane {

// The user's choice of column for some roles. An empty name means that no column has the role.
using ColumnChoices = std::map<ColumnRole, std::string>;

// Parses values such as "action=event_name".
absl::StatusOr<ColumnChoices> ParseColumnChoices(const std::vector<std::string>& flags);

// Gives each role of one file a column: the chosen one, or else the one that the file's vendor
// uses, or else one with a usual name and fitting contents. Letter case, spaces and punctuation in
// a name do not count. Columns may turn up at any time, as they do in JSON, and one that is never
// filled does not count. A sample of the rows goes through Put before Settle, and then all of them.
class LogColumns {
 public:
  // `choices` must outlive it. Errors offer `command` with the flags that would mend them.
  explicit LogColumns(const ColumnChoices& choices, MissingMarkers markers = {},
                      std::string command = "");

  // Notes a column or a dotted path, and returns its number if its cells may be wanted. With
  // `only_if_chosen`, a usual name is not enough for a role.
  std::optional<size_t> Add(const std::string& name, bool only_if_chosen = false);
  // Whether `name` starts a chosen path, as "data" does "data.verb".
  bool StartsChosenPath(const std::string& name) const;

  // Whether Put has any use for the column's cells.
  bool Wants(size_t column) const { return !settled_ || !columns_[column].claims.empty(); }
  // Whether JSON inside the column's cells should be read.
  bool Opens(size_t column) const { return columns_[column].opens; }
  // Whether a JSON array can be one of the column's cells.
  bool TakesList(size_t column) const;

  // Call it before the cells of each row.
  void StartRow();
  // Puts a cell that is not empty in its places in `row`. A marker of a missing value is left out,
  // except as the player, so that the caller can tell it from an empty cell.
  void Put(size_t column, std::string_view cell, LogRow& row);
  void Settle();
  // InvalidArgument once it is in doubt which column has a role.
  const absl::Status& status() const { return status_; }

  // NotFound if there is no action, or nothing to tell players by. Also if a chosen column has not
  // turned up, unless it is a dotted path and there are `more_to_come`.
  absl::Status CheckPresent(bool more_to_come = false) const;
  // The role's column, and an unfilled one that could have had the role. Empty if there is none.
  std::string Taken(ColumnRole role) const;
  std::string Unfilled(ColumnRole role) const;

  // These do not change after Settle. The vendor is null for a file of no known product.
  const Vendor* vendor() const { return vendor_; }
  // What was concluded from the columns' contents.
  const std::vector<std::string>& notes() const { return notes_; }
  // Columns without a role that could hold actions, likeliest first.
  const std::vector<std::string>& other_actions() const { return other_actions_; }

 private:
  struct Claim {
    enum class Basis : uint8_t {
      kChosen,
      // Several of a vendor's columns share a role, and each row goes by the best that it fills.
      kVendor,
      // One of Vendor::kind.
      kKind,
      kUsual,
      // The date that goes with a time of day.
      kDay,
      // It was passed over for having one value in the sample, and must keep to that.
      kConstant,
    };

    ColumnRole role = ColumnRole::kPlayer;
    Basis basis = Basis::kUsual;
    // The lowest wins.
    size_t rank = 0;
    // Whether the column's cells go into rows.
    bool won = false;
  };
  struct Column {
    std::string name;
    bool only_if_chosen = false;
    bool opens = false;
    // Whether any cell has had a value, and whether any has had a marker in its place.
    bool filled = false;
    bool marked = false;
    std::vector<Claim> claims;
    ColumnSample sample;
  };

  const Vendor* VendorByNames() const;
  void Stake(Column& column) const;
  void StakeForVendor(Column& column) const;
  void StakeAsUsual(Column& column) const;
  void Fill(const Claim& claim, std::string_view cell, LogRow& row);
  void JoinDayAndTime(LogRow& row);

  void SettleRole(ColumnRole role);
  void DropUnfitClaims(ColumnRole role);
  void PassOverConstants();
  void Contest(size_t column, Claim& claim);
  void SettleActionByContents();
  void SettleTimeByContents();
  void TakeTimeByContents(const ClockGuess& guess);
  void TakeDayForTime();
  void NoteUnusedPlayer();
  void Replace(ColumnRole role, size_t column);

  // Null if the column has no claim to the role.
  Claim* ClaimOf(size_t column, ColumnRole role);
  const Column* FirstClaimant(ColumnRole role) const;
  std::vector<SpareColumn> Spare() const;
  const ColumnSample* Players() const;
  // Fails, offering each of the columns for the role, and with `or_none` also no column.
  void Ask(const std::string& doubt, ColumnRole role, const std::vector<size_t>& columns,
           bool or_none = false);
  void AskBetween(ColumnRole role, size_t first, size_t second);

  const ColumnChoices* choices_;
  MissingMarkers markers_;
  std::string command_;
  std::vector<Column> columns_;
  // The first few of all the names, for messages.
  std::vector<std::string> names_;
  const Vendor* vendor_ = nullptr;
  // Each role's column, or the best of a vendor's.
  ByRole<std::optional<size_t>> taken_;
  std::optional<size_t> day_column_;
  bool settled_ = false;
  uint64_t sampled_rows_ = 0;
  std::vector<std::string> notes_;
  std::vector<std::string> other_actions_;
  absl::Status status_;

  // For the current row: the rank of the claim that filled each role, and the parts of its time.
  ByRole<size_t> row_ranks_;
  std::string_view row_day_;
  std::string_view row_clock_;
  std::string row_time_;
};

}  // namespace playvane
