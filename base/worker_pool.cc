#include "base/worker_pool.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/time_slice.h"

namespace playvane {

WorkerPool::WorkerPool(unsigned threads, size_t most_waiting, unsigned spare_threads)
    : shared_threads_(threads), most_waiting_(most_waiting) {
  for (unsigned i = 0; i < threads + spare_threads; ++i) threads_.emplace_back([this] { Work(); });
}

WorkerPool::~WorkerPool() {
  {
    const MutexLock lock(mutex_);
    stopping_ = true;
  }
  posted_.SignalAll();
  for (std::thread& thread : threads_) thread.join();
}

void WorkerPool::Post(std::function<void()> task) {
  Add(0, std::numeric_limits<size_t>::max(), {std::move(task)}).IgnoreError();
}

absl::Status WorkerPool::Offer(uint64_t queue, std::function<void()> task) {
  return Add(queue, most_waiting_, {std::move(task), CallerScope::Current()});
}

absl::Status WorkerPool::Add(uint64_t queue, size_t most, Task task) {
  {
    const MutexLock lock(mutex_);
    auto& tasks = queues_[queue];
    if (tasks.size() >= most) {
      return absl::ResourceExhaustedError(
          absl::StrCat("overloaded: the limit of ", most, " calls are waiting for a thread"));
    }
    tasks.push_back(std::move(task));
  }
  posted_.Signal();
  return absl::OkStatus();
}

WorkerPool::Queues::iterator WorkerPool::NextQueue() {
  auto queue = queues_.upper_bound(last_queue_);
  for (size_t left = queues_.size(); left > 0; --left, ++queue) {
    if (queue == queues_.end()) queue = queues_.begin();
    if (running_.size() < shared_threads_ || std::ranges::count(running_, queue->first) == 0) {
      return queue;
    }
  }
  return queues_.end();
}

void WorkerPool::Work() {
  SetTimeSlice(TimeSlice::kBackground);
  MutexLock lock(mutex_);
  while (true) {
    const auto next = NextQueue();
    if (next == queues_.end()) {
      // Tasks that still wait fall to the threads that are running their queues.
      if (stopping_) return;
      posted_.Wait(mutex_);
      continue;
    }
    const uint64_t queue = last_queue_ = next->first;
    Task task = std::move(next->second.front());
    next->second.pop_front();
    if (next->second.empty()) queues_.erase(next);
    running_.push_back(queue);
    // The end of one task can let two start: one on a shared thread, and one on a spare.
    if (NextQueue() != queues_.end()) posted_.Signal();
    lock.Unlock();
    {
      const CallerScope scope(std::move(task.caller));
      task.run();
    }
    task.run = nullptr;
    lock.Lock();
    running_.erase(std::ranges::find(running_, queue));
  }
}

}  // namespace playvane
