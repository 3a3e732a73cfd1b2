// What the lists of players, sessions and shifts share: their flags, and how they are printed.
#pragma once

#include <iostream>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/time/clock.h"
#include "base/try.h"
#include "google/protobuf/util/time_util.h"
#include "tools/cli/flags.h"
#include "tools/console/export_rows.h"
#include "tools/console/safe_output.h"
#include "tools/console/typed_names.h"
#include "tools/console/words.h"

namespace playvane {

struct ListFlags {
  ConsoleOptions options;
  TypedSpan span;
  // As in "build=1.2".
  std::string label;
  bool include_test = false;
  // As the API spells it.
  std::string order_by;
  bool descending = false;
  bool csv = false;
  // The most rows, or zero for all. By default kDefaultListLimit, and all for CSV.
  std::optional<int64_t> limit;
};

// The words that --sort takes, each with the API's name for it.
using SortKeys = std::map<std::string, std::string>;

// The heading, in the help, of the flags that choose and order rows.
inline constexpr char kListFlagGroup[] = "The list";

// All but the server and the game. `what` is as for AddSpanFlags. Flags that are added later go
// under kListFlagGroup.
void AddListFlags(CLI::App& command, const std::string& what, const SortKeys& keys,
                  ListFlags& flags);
// The value of the flag is a Word.
void AddPhaseFlag(CLI::App& command, std::string& phase);
void AddStyleFlag(CLI::App& command, const char* name, const std::string& help,
                  std::optional<uint32_t>& style);

// The id for --player. One that is unknown stays as it is, with a warning, since the player may yet
// arrive.
absl::StatusOr<std::string> PlayerFilter(Console& console, const std::string& typed);

// Fills in what every list's request has.
template <typename Request>
absl::Status Scope(const ListFlags& flags, Request& request) {
  PV_ASSIGN(const TimeSpan span, flags.span.Span(absl::Now()));
  using google::protobuf::util::TimeUtil;
  // An end that no timestamp can hold is open.
  if (span.since_ms / 1000 > TimeUtil::kTimestampMinSeconds) {
    *request.mutable_since() = TimeUtil::MillisecondsToTimestamp(span.since_ms);
  }
  if (span.until_ms / 1000 <= TimeUtil::kTimestampMaxSeconds) {
    *request.mutable_until() = TimeUtil::MillisecondsToTimestamp(span.until_ms);
  }
  request.set_include_test(flags.include_test);
  request.set_order_by(flags.order_by + (flags.descending ? " desc" : ""));
  return absl::OkStatus();
}

// Prints a list as CSV, as JSON, or as the table that `text` makes. `size` counts a page's rows.
template <typename Request, typename Response>
absl::Status PrintList(Console& console, const char* method, const ListFlags& flags,
                       Request request, int (Response::*size)() const,
                       std::string (*text)(const Response&)) {
  PV_TRY(Scope(flags, request));
  bool empty = true;
  uint64_t sorted_among = 0;
  const auto note = [&](const Response& page) {
    empty &= (page.*size)() == 0;
    sorted_among = page.sorted_among();
  };
  if (flags.csv) {
    SafeOutput out;
    PV_TRY(out.Open(""));
    bool first = true;
    const auto write = [&](const Response& page) -> absl::Status {
      note(page);
      for (const std::string& row : CsvRows(page, std::exchange(first, false))) {
        PV_TRY(out.WriteLine(row));
      }
      return absl::OkStatus();
    };
    PV_TRY(console.ForEachPage(method, request, flags.limit.value_or(0), size, write));
    PV_TRY(out.Commit());
  } else {
    request.set_count(true);
    PV_ASSIGN(const Response all,
              console.List(method, request, flags.limit.value_or(kDefaultListLimit), size));
    note(all);
    std::cout << (flags.options.json ? MessageJson(all) : text(all));
  }
  if (empty) std::cerr << LabelHint(console, flags.label);
  if (sorted_among > 0) {
    std::cerr << "Only the newest " << sorted_among
              << " were sorted. Add a filter, or leave out --sort to get them all.\n";
  }
  return absl::OkStatus();
}

}  // namespace playvane
