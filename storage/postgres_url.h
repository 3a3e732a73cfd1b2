#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace playvane {

// Whether --db names PostgreSQL rather than a file.
bool IsPostgresUrl(absl::string_view database);

// InvalidArgument for what is more likely a mistyped URL, or libpq's keywords, than a file's name.
// Each server would otherwise quietly make a file of its own.
absl::Status CheckNotAUrl(absl::string_view path);

// The URL without its password or parameters, for logs. InvalidArgument, which does not quote it,
// if it is malformed.
absl::StatusOr<std::string> DescribePostgresUrl(const std::string& url);

}  // namespace playvane
