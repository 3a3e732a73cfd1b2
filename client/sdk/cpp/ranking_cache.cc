#include "client/sdk/cpp/ranking_cache.h"

#include <array>
#include <utility>

namespace playvane::sdk {
namespace {

// What a map's node, its bucket and the allocator add to an entry.
constexpr size_t kCacheEntryBytes = 128;

// The player's key, and then everyone's. The wire format keeps the fields apart.
std::array<std::string, 2> CacheKeys(const Question& question) {
  Question like{.kind = Question::Kind::kRank,
                .location = question.location,
                .candidates = question.candidates,
                .pool = question.pool,
                .count = question.count};
  std::string shared = like.Encode();
  like.player_id = question.player_id;
  return {like.Encode(), std::move(shared)};
}

}  // namespace

void RankingCache::Put(const Question& question, const std::vector<RankedItem>& items) {
  if (newer_bytes_ >= kMaxBytes / 2) {
    older_ = std::exchange(newer_, {});
    newer_bytes_ = 0;
  }
  for (const RankedItem& item : items)
    newer_bytes_ += sizeof(item) + item.id.size() + item.data.size();
  const Items kept = std::make_shared<const std::vector<RankedItem>>(items);
  for (std::string& key : CacheKeys(question)) {
    newer_bytes_ += key.size() + kCacheEntryBytes;
    newer_[std::move(key)] = kept;
  }
}

std::vector<RankedItem> RankingCache::Find(const Question& question) const {
  for (const std::string& key : CacheKeys(question)) {
    for (const auto* entries : {&newer_, &older_}) {
      if (const auto found = entries->find(key); found != entries->end()) return *found->second;
    }
  }
  return {};
}

}  // namespace playvane::sdk
