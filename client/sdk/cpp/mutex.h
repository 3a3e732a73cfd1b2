// The standard library's locks, with the annotations that Clang's thread-safety analysis needs.
// base/mutex.h is the same for the server, but needs Abseil. Not part of the public API.
#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>

#ifdef __clang__
#define PV_LOCKING(annotation) __attribute__((annotation))
#else
#define PV_LOCKING(annotation)
#endif
#define PV_GUARDED_BY(mutex) PV_LOCKING(guarded_by(mutex))
#define PV_REQUIRES(mutex) PV_LOCKING(requires_capability(mutex))

namespace playvane::sdk {

class PV_LOCKING(capability("mutex")) Mutex {
 public:
  // For a function that lets go of its caller's lock for a while.
  void Unlock() PV_LOCKING(release_capability()) { mutex_.unlock(); }
  void Lock() PV_LOCKING(acquire_capability()) { mutex_.lock(); }
  // Tells the analysis that the lock is held, where it cannot see that, as in a lambda.
  void AssumeHeld() const PV_LOCKING(assert_capability(this)) {}

 private:
  friend class MutexLock;
  friend class CondVar;
  std::mutex mutex_;
};

// Holds a mutex until the end of its scope, except between Unlock and Lock.
class PV_LOCKING(scoped_lockable) MutexLock {
 public:
  explicit MutexLock(Mutex& mutex) PV_LOCKING(acquire_capability(mutex)) : lock_(mutex.mutex_) {}
  ~MutexLock() PV_LOCKING(release_capability()) {}

  void Unlock() PV_LOCKING(release_capability()) { lock_.unlock(); }
  void Lock() PV_LOCKING(acquire_capability()) { lock_.lock(); }

 private:
  std::unique_lock<std::mutex> lock_;
};

// A wait can end for no reason, so wait in a loop that checks the condition.
class CondVar {
 public:
  // False once the deadline has passed.
  bool WaitUntil(Mutex& mutex, std::chrono::steady_clock::time_point deadline) PV_REQUIRES(mutex) {
    std::unique_lock lock(mutex.mutex_, std::adopt_lock);
    bool in_time = true;
    // Some libraries overflow as they convert the last time point to the system's clock.
    if (deadline == std::chrono::steady_clock::time_point::max()) {
      condition_.wait(lock);
    } else {
      in_time = condition_.wait_until(lock, deadline) == std::cv_status::no_timeout;
    }
    lock.release();
    return in_time;
  }
  void Signal() { condition_.notify_one(); }
  void SignalAll() { condition_.notify_all(); }

 private:
  std::condition_variable condition_;
};

}  // namespace playvane::sdk
