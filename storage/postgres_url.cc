#include "storage/postgres_url.h"

#include <libpq-fe.h>

#include <map>
#include <memory>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"

namespace playvane {

bool IsPostgresUrl(absl::string_view database) {
  return absl::StartsWith(database, "postgres://") || absl::StartsWith(database, "postgresql://");
}

absl::Status CheckNotAUrl(absl::string_view path) {
  if (!absl::StrContains(path, "://") && !absl::StartsWithIgnoreCase(path, "postgres:") &&
      !absl::StartsWithIgnoreCase(path, "postgresql:") && !absl::StartsWith(path, "host=") &&
      !absl::StartsWith(path, "dbname=")) {
    return absl::OkStatus();
  }
  return absl::InvalidArgumentError(
      "the database must be a file, or a URL that begins with postgres:// or postgresql://");
}

absl::StatusOr<std::string> DescribePostgresUrl(const std::string& url) {
  // libpq's own message would quote the password.
  const std::unique_ptr<PQconninfoOption, decltype(&PQconninfoFree)> options(
      PQconninfoParse(url.c_str(), nullptr), PQconninfoFree);
  std::map<std::string, std::string> parts;
  for (const PQconninfoOption* it = options.get(); it != nullptr && it->keyword != nullptr; ++it) {
    if (it->val != nullptr) parts[it->keyword] = it->val;
  }
  const std::string place = absl::StrCat(parts["host"], parts["port"].empty() ? "" : ":",
                                         parts["port"], "/", parts["dbname"]);
  // A password with a bare @ or / spills into these parts.
  if (options == nullptr || place.find('@', 1) != std::string::npos) {
    return absl::InvalidArgumentError(
        "the database's URL is not of the form postgres://USER:PASSWORD@HOST:PORT/NAME?KEY=VALUE, "
        "with libpq's keys, and with %40 for @, %2F for / and %25 for % in the password");
  }
  return absl::StrCat("postgres://", parts["user"], parts["user"].empty() ? "" : "@", place);
}

}  // namespace playvane
