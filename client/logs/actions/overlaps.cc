#include "client/logs/actions/overlaps.h"

#include <algorithm>
#include <map>
#include <span>
#include <utility>

namespace playvane {
namespace {

// Shards of one export share a moment only by chance, and then mostly differ in it. So two files
// overlap if they agree on this many moments, and on nearly all that they share.
constexpr uint64_t kFewestAgreeing = 5;
constexpr uint64_t kAgreeingForEachOther = 9;

using FilePair = std::pair<size_t, size_t>;

bool IsSameDeed(const LoggedAction& a, const LoggedAction& b) {
  return a.session == b.session && a.type == b.type && a.location == b.location;
}

// Visits each file's rows at a moment of a player's that an earlier file has too.
template <typename Visit>
void ForEachSharedMoment(const ActionLog& log, std::span<LoggedAction> actions, Visit visit) {
  std::span<LoggedAction> earliest;
  for (size_t begin = 0, end = 0; begin < actions.size(); begin = end) {
    const LoggedAction& head = actions[begin];
    const auto file_of = [&](const LoggedAction& action) { return FileOfLine(log, action.line); };
    end = begin + 1;
    while (end < actions.size() && actions[end].time == head.time &&
           file_of(actions[end]) == file_of(head))
      ++end;
    const std::span<LoggedAction> rows = actions.subspan(begin, end - begin);
    if (earliest.empty() || earliest[0].time != head.time) {
      earliest = rows;
    } else {
      visit(FilePair(file_of(earliest[0]), file_of(head)), rows,
            std::ranges::equal(earliest, rows, IsSameDeed));
    }
  }
}

}  // namespace

void DropOverlaps(ActionLog& log) {
  if (log.files.size() < 2) return;
  struct Moments {
    uint64_t agreeing = 0;
    uint64_t others = 0;
  };
  std::map<FilePair, Moments> shared;
  for (PlayerLog& player : log.players) {
    ForEachSharedMoment(log, player.actions, [&](FilePair files, auto /*rows*/, bool agree) {
      ++(agree ? shared[files].agreeing : shared[files].others);
    });
  }
  std::erase_if(shared, [](const auto& entry) {
    return entry.second.agreeing <
           std::max(kFewestAgreeing, kAgreeingForEachOther * entry.second.others);
  });
  if (shared.empty()) return;
  for (PlayerLog& player : log.players) {
    ForEachSharedMoment(log, player.actions, [&](FilePair files, auto rows, bool agree) {
      if (!agree || !shared.contains(files)) return;
      for (LoggedAction& row : rows) row.time = LoggedAction::kNoTime;
    });
    log.repeated_rows += std::erase_if(player.actions, [](const LoggedAction& action) {
      return action.time == LoggedAction::kNoTime;
    });
  }
}

}  // namespace playvane
