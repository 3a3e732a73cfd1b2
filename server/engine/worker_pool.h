#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace playvane {

// Threads for work that may block. Tasks start in the order posted. Thread-safe.
class WorkerPool {
 public:
  explicit WorkerPool(unsigned threads);
  // Runs every task already posted, then joins.
  ~WorkerPool();

  void Post(std::function<void()> task);

 private:
  void Work();

  std::mutex mutex_;
  std::condition_variable posted_;
  std::deque<std::function<void()>> tasks_;
  bool stopping_ = false;
  std::vector<std::thread> threads_;
};

}  // namespace playvane
