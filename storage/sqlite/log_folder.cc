#include "storage/sqlite/log_folder.h"

#include <chrono>
#include <utility>

#include "absl/strings/str_cat.h"

namespace playvane {
namespace {

// A longer log is folded. With less, the pages that every commit changes are copied more often.
// With more, commits wait longer behind the file's sync.
constexpr int kLogPages = 2'048;
// The writer folds this many in about the time of a commit.
constexpr int kLastPages = 64;
// If the thread has not caught up by then, commits are outrunning it, and have to wait.
constexpr int kMostRounds = 6;

}  // namespace

LogFolder::LogFolder(std::unique_ptr<SqliteConnection> db)
    : db_(std::move(db)), thread_([this] {
        Fold();
        return std::chrono::hours(1);
      }) {}

void LogFolder::Advance(SqliteConnection& writer) {
  const MutexLock lock(mutex_);
  const int pages = writer.log_pages();
  if (folding_) return;
  if (pages <= std::exchange(log_pages_, pages)) folded_pages_ = rounds_ = 0;
  if (pages < kLogPages || !status_.ok()) return;
  if (pages - folded_pages_ > kLastPages && rounds_ < kMostRounds) {
    folding_ = true;
    thread_.Wake();
    return;
  }
  // After a failure, or if a reader is in the way, a later commit tries again.
  folded_pages_ = writer.FoldLog().value_or(folded_pages_);
  rounds_ = 0;
}

void LogFolder::Pause() {
  const MutexLock lock(mutex_);
  while (folding_) rested_.Wait(mutex_);
}

absl::Status LogFolder::status() const {
  const MutexLock lock(mutex_);
  return status_;
}

void LogFolder::Fold() {
  MutexLock lock(mutex_);
  if (!folding_) return;
  const int before = folded_pages_;
  lock.Unlock();
  const int folded = db_->FoldLog().value_or(before);
  // SQLite syncs the file only once it has the whole log, which would leave that to the writer.
  const absl::Status synced = folded != before ? db_->SyncFile() : absl::OkStatus();
  lock.Lock();
  folded_pages_ = folded;
  rounds_ += folded != before ? 1 : 0;
  if (!synced.ok()) {
    status_ = absl::UnavailableError(
        absl::StrCat("the file could not be synced, so restart the server: ", synced.message()));
  }
  folding_ = false;
  rested_.SignalAll();
}

}  // namespace playvane
