#include "client/sdk/cpp/report.h"

#include <algorithm>
#include <iterator>
#include <utility>
#include <vector>

namespace playvane::sdk {
namespace {

// Keeps memory bounded in a game that never polls.
constexpr size_t kMaxProblems = 100;
constexpr size_t kMaxNotices = 10'000;

void ListProblem(Problem problem, std::vector<Problem>& problems) {
  const auto same = std::find_if(problems.begin(), problems.end(), [&](const Problem& listed) {
    return listed.kind == problem.kind && listed.message == problem.message;
  });
  if (same != problems.end()) {
    same->events += problem.events;
  } else if (problems.size() < kMaxProblems) {
    problems.push_back(std::move(problem));
  }
}

template <typename Item>
void MoveAll(std::vector<Item>& from, std::vector<Item>& to) {
  std::move(from.begin(), from.end(), std::back_inserter(to));
}

}  // namespace

void Report::Add(Problem problem) {
  const Problem::Kind kind = problem.kind;
  const uint64_t events = problem.events;
  // First, so that nothing is counted if memory runs out.
  ListProblem(std::move(problem), updates.problems);
  switch (kind) {
    case Problem::Kind::kRetrying:
      ++stats.retries;
      break;
    case Problem::Kind::kDropped:
      stats.dropped += events;
      break;
    case Problem::Kind::kRejected:
      stats.rejected += events;
      break;
    case Problem::Kind::kLost:
      stats.lost += events;
      break;
    case Problem::Kind::kSpool:
    case Problem::Kind::kUnknownDistraction:
      break;
  }
}

void Report::Merge(Report later) {
  stats.accepted += later.stats.accepted;
  stats.duplicates += later.stats.duplicates;
  stats.rejected += later.stats.rejected;
  stats.dropped += later.stats.dropped;
  stats.lost += later.stats.lost;
  stats.retries += later.stats.retries;
  stats.restored += later.stats.restored;
  stats.torn_records += later.stats.torn_records;
  freed_bytes += later.freed_bytes;
  MoveAll(later.updates.decisions, updates.decisions);
  MoveAll(later.updates.players, updates.players);
  MoveAll(later.updates.story_decisions, updates.story_decisions);
  MoveAll(later.updates.withdrawals, updates.withdrawals);
  MoveAll(later.updates.rankings, updates.rankings);
  MoveAll(later.updates.links, updates.links);
  for (ShiftNotice& notice : later.updates.notices) {
    if (updates.notices.size() < kMaxNotices) updates.notices.push_back(std::move(notice));
  }
  updates.receipts.insert(updates.receipts.end(), later.updates.receipts.begin(),
                          later.updates.receipts.end());
  for (Problem& problem : later.updates.problems) ListProblem(std::move(problem), updates.problems);
}

}  // namespace playvane::sdk
