#include "server/engine/worker_pool.h"

#include <limits>
#include <utility>

#include "absl/strings/str_cat.h"

namespace playvane {

WorkerPool::WorkerPool(unsigned threads, size_t most_waiting) : most_waiting_(most_waiting) {
  for (unsigned i = 0; i < threads; ++i) threads_.emplace_back([this] { Work(); });
}

WorkerPool::~WorkerPool() {
  {
    std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  posted_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

void WorkerPool::Post(std::function<void()> task) {
  Add(0, std::numeric_limits<size_t>::max(), std::move(task)).IgnoreError();
}

absl::Status WorkerPool::Offer(uint64_t lane, std::function<void()> task) {
  return Add(lane, most_waiting_, std::move(task));
}

absl::Status WorkerPool::Add(uint64_t lane, size_t most, std::function<void()> task) {
  {
    std::lock_guard lock(mutex_);
    auto& tasks = lanes_[lane];
    if (tasks.size() >= most) {
      return absl::ResourceExhaustedError(
          absl::StrCat("overloaded: the limit of ", most, " calls are waiting for a thread"));
    }
    tasks.push_back(std::move(task));
  }
  posted_.notify_one();
  return absl::OkStatus();
}

void WorkerPool::Work() {
  while (true) {
    std::unique_lock lock(mutex_);
    posted_.wait(lock, [this] { return stopping_ || !lanes_.empty(); });
    if (lanes_.empty()) return;
    auto lane = lanes_.upper_bound(last_lane_);
    if (lane == lanes_.end()) lane = lanes_.begin();
    last_lane_ = lane->first;
    const std::function<void()> task = std::move(lane->second.front());
    lane->second.pop_front();
    if (lane->second.empty()) lanes_.erase(lane);
    lock.unlock();
    task();
  }
}

}  // namespace playvane
