// Keeps recent rankings, so that a game has something to show in an outage. Not part of the public
// API.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "client/sdk/cpp/question.h"
#include "client/sdk/types.h"

namespace playvane::sdk {

// Two questions are alike if they have the same count, pool, candidates and location, so that the
// answer to one holds only items that the other allows. Not thread-safe.
class RankingCache {
 public:
  // Roughly the most memory that it holds. The oldest rankings go first.
  static constexpr size_t kMaxBytes = size_t{8} << 20;

  void Put(const Question& question, const std::vector<RankedItem>& items);
  // The latest answer to a like question of this player, or failing that of anyone, or nothing.
  std::vector<RankedItem> Find(const Question& question) const;

 private:
  using Items = std::shared_ptr<const std::vector<RankedItem>>;

  // Once half of kMaxBytes has been put into the newer, it replaces the older.
  std::unordered_map<std::string, Items> newer_;
  std::unordered_map<std::string, Items> older_;
  size_t newer_bytes_ = 0;
};

}  // namespace playvane::sdk
