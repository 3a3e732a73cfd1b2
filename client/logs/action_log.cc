#include "client/logs/action_log.h"

#include <algorithm>
#include <functional>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/text/quoting.h"
#include "base/try.h"
#include "client/logs/formats/log_input.h"
#include "client/logs/log_builder.h"

namespace playvane {
namespace {

// `source` is what ReadLogTexts takes. With `names_file`, an error starts with the log's only file.
template <typename Source>
absl::StatusOr<ActionLog> BuildLog(Source& source, const LogOptions& options, bool names_file) {
  LogBuilder builder(options);
  std::vector<std::string> names;
  const OnLogText read = [&](const std::string& name, const LogInput& input) {
    names.push_back(name);
    return builder.Read(name, input);
  };
  PV_ASSIGN(const std::vector<std::string> notes, ReadLogTexts(source, options.encoding, read));
  absl::StatusOr<ActionLog> log = std::move(builder).Finish();
  if (log.ok()) log->notes.insert(log->notes.begin(), notes.begin(), notes.end());
  // With several files, each line that a message names comes with its file.
  if (log.ok() || !names_file || names.size() != 1) return log;
  return absl::Status(log.status().code(),
                      absl::StrCat(Printable(names[0]), ": ", log.status().message()));
}

}  // namespace

absl::StatusOr<ActionLog> ReadActionLogFiles(const std::vector<std::string>& paths,
                                             const LogOptions& options) {
  return BuildLog(paths, options, /*names_file=*/true);
}

absl::StatusOr<ActionLog> ReadActionLog(std::istream& input, const LogOptions& options) {
  return BuildLog(input, options, /*names_file=*/false);
}

size_t FileOfLine(const ActionLog& log, uint64_t line) {
  return std::ranges::lower_bound(log.lines_before, line) - log.lines_before.begin() - 1;
}

std::string PlaceOfLine(const ActionLog& log, uint64_t line) {
  const size_t file = FileOfLine(log, line);
  return absl::StrCat("line ", line - log.lines_before[file],
                      log.files.size() > 1 ? " of " + Printable(log.files[file]) : "");
}

std::vector<std::string> TypesByUse(const ActionLog& log) {
  std::vector<int64_t> uses(log.types.size());
  for (const PlayerLog& player : log.players) {
    for (const LoggedAction& action : player.actions) ++uses[action.type];
  }
  std::vector<std::pair<int64_t, std::string>> ranked;
  for (size_t i = 0; i < uses.size(); ++i) {
    if (uses[i] > 0) ranked.emplace_back(uses[i], log.types[i]);
  }
  std::ranges::sort(ranked, std::greater());
  std::vector<std::string> types;
  types.reserve(ranked.size());
  for (auto& [rank, type] : ranked) types.push_back(std::move(type));
  return types;
}

}  // namespace playvane
