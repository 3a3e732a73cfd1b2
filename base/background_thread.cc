#include "base/background_thread.h"

#include <utility>

#include "base/time_slice.h"

namespace playvane {

BackgroundThread::BackgroundThread(std::function<Rest()> step)
    : thread_(&BackgroundThread::Run, this, std::move(step)) {}

void BackgroundThread::Wake() {
  const MutexLock lock(mutex_);
  woken_ = true;
  changed_.Signal();
}

void BackgroundThread::Stop() {
  MutexLock lock(mutex_);
  if (std::exchange(stopping_, true)) return;
  changed_.Signal();
  lock.Unlock();
  thread_.join();
}

void BackgroundThread::Run(const std::function<Rest()>& step) {
  SetTimeSlice(TimeSlice::kBackground);
  while (true) {
    const Rest rest = step();
    const auto until = std::chrono::steady_clock::now() + rest;
    const MutexLock lock(mutex_);
    while (!woken_ && !stopping_ && changed_.WaitUntil(mutex_, until)) {
    }
    if (stopping_) return;
    woken_ = false;
  }
}

}  // namespace playvane
