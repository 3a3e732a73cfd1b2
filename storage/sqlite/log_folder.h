// Folds the write-ahead log into the file while commits go on.
#pragma once

#include <memory>

#include "absl/status/status.h"
#include "base/background_thread.h"
#include "base/mutex.h"
#include "storage/sqlite/connection.h"

namespace playvane {

// A thread of its own copies and syncs most of the log. The writer then folds the few pages that
// came meanwhile, which lets its next commit start the log anew.
//
// SQLite before 3.51.3 can corrupt a file if the log starts anew just as another connection begins
// to fold it. Only a log that is wholly folded starts anew, so the thread begins only when the
// writer has seen that it is not.
//
// Whoever holds the writer's connection may call it.
class LogFolder {
 public:
  // `db` is a second connection that can write.
  explicit LogFolder(std::unique_ptr<SqliteConnection> db);

  // Call after each commit.
  void Advance(SqliteConnection& writer);
  // Waits until the thread is at rest. Call it before the writer folds the log for any other cause.
  void Pause();
  // After an error the file may lack pages that SQLite takes for folded. The log must then be kept,
  // so nothing more may be committed.
  absl::Status status() const;

 private:
  void Fold();

  const std::unique_ptr<SqliteConnection> db_;
  mutable Mutex mutex_;
  CondVar rested_;
  bool folding_ ABSL_GUARDED_BY(mutex_) = false;
  int log_pages_ ABSL_GUARDED_BY(mutex_) = 0;
  int folded_pages_ ABSL_GUARDED_BY(mutex_) = 0;
  // Those of the thread, since the writer last folded, that made headway.
  int rounds_ ABSL_GUARDED_BY(mutex_) = 0;
  absl::Status status_ ABSL_GUARDED_BY(mutex_);
  BackgroundThread thread_;
};

}  // namespace playvane
