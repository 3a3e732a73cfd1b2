#include "tools/cli/edit_flags.h"

#include <algorithm>
#include <iostream>
#include <limits>
#include <utility>
#include <vector>

#include "base/text/quoting.h"
#include "tools/console/words.h"

namespace playvane {
namespace {

// Removing a thousand items has one risk, which is said once.
void PrintRisks(const v1::PutGameResponse& result) {
  const bool cut = int64_t{result.change_count()} > result.changes_size();
  std::vector<std::string> said;
  for (const v1::Change& change : result.changes()) {
    if (change.risk().empty() || std::ranges::count(said, change.risk()) > 0) continue;
    said.push_back(change.risk());
    const auto alike = std::ranges::count(result.changes(), change.risk(), &v1::Change::risk);
    std::cout << "! " << Printable(change.path());
    if (alike > 1) std::cout << (cut ? " and at least " : " and ") << alike - 1 << " more";
    std::cout << ": " << Printable(change.risk()) << "\n";
  }
}

}  // namespace

void AddEditFlags(CLI::App& command, EditFlags& flags) {
  command.add_flag("--dry-run", flags.dry_run, "Print the changes, and store nothing");
  // A number is required, as an unset shell variable must not turn the check off.
  command
      .add_option("--expect-revision", flags.expected_revision,
                  "Fail unless the game is at this revision, or 0 for a new game")
      ->check(CLI::Range(0U, std::numeric_limits<uint32_t>::max()).description(""));
}

void PrintEdit(const std::string& game, const v1::PutGameResponse& result, bool dry_run,
               bool with_profile) {
  if (result.revision() == 0) {
    std::cout << "Game " << Quoted(game) << " would be created. Nothing was stored.\n";
    return;
  }
  TextGrid grid = {{"PATH", "BEFORE", "AFTER"}};
  for (const v1::Change& change : result.changes()) {
    grid.push_back({change.path(), change.before(), change.after()});
  }
  if (dry_run || !result.changes().empty()) std::cout << TitledTable("Changes", std::move(grid));
  if (const int64_t more = int64_t{result.change_count()} - result.changes_size(); more > 0) {
    std::cout << "And " << Counted(more, "more change") << ".\n";
  }
  PrintRisks(result);
  std::cout << "Game " << Quoted(game) << " is at revision " << result.revision();
  if (with_profile && !dry_run) std::cout << ", with profile " << result.profile_version();
  std::cout << (dry_run ? ". Nothing was stored.\n" : ".\n");
  if (result.has_retention_shortens_time()) {
    std::cout << RetentionNotice(result.retention_shortens_time());
  }
}

}  // namespace playvane
