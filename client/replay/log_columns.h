// Which column of a log means what.
#pragma once

#include <array>
#include <cstddef>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace playvane {

enum class ColumnRole { kPlayer, kSession, kAction, kOrder, kTime, kLocation };

inline constexpr std::array kColumnRoles = {ColumnRole::kPlayer, ColumnRole::kSession,
                                            ColumnRole::kAction, ColumnRole::kOrder,
                                            ColumnRole::kTime,   ColumnRole::kLocation};

// As written in `--column action=NAME`.
const char* RoleName(ColumnRole role);

// The user's choice of column for some roles. An empty name means that no column has the role.
using ColumnChoices = std::map<ColumnRole, std::string>;

// Parses values such as "action=event_name".
absl::StatusOr<ColumnChoices> ParseColumnChoices(const std::vector<std::string>& flags);

class LogColumns {
 public:
  // Gives each role its chosen column, or else the one with a usual name. Letter case, spaces and
  // punctuation do not count. NotFound if there is no action, neither a player nor a session, or no
  // column of a chosen name. InvalidArgument if two columns could be meant.
  static absl::StatusOr<LogColumns> Find(std::span<const std::string> header,
                                         const ColumnChoices& choices);

  const std::vector<std::string>& header() const { return header_; }
  std::optional<size_t> index(ColumnRole role) const { return indexes_[static_cast<size_t>(role)]; }
  // The role's name in the header. It must have a column.
  const std::string& name(ColumnRole role) const { return header_[index(role).value()]; }

  // Leaves a role without a column.
  void Forget(ColumnRole role) { indexes_[static_cast<size_t>(role)].reset(); }

 private:
  std::vector<std::string> header_;
  std::array<std::optional<size_t>, kColumnRoles.size()> indexes_;
};

}  // namespace playvane
