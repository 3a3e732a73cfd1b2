// SQLite's write-ahead log, while commits and its folding overlap.
#include <filesystem>
#include <string>
#include <thread>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "storage/sqlite/store.h"
#include "tests/server/engine/rig.h"
#include "tools/process/temp_dir.h"

namespace playvane {
namespace {

constexpr size_t kRowBytes = 100'000;

// It keeps the journal to ten rows.
Commit BulkyCommit(uint64_t position) {
  return {.position = position,
          .journal = std::string(kRowBytes, static_cast<char>('a' + position % 26)),
          .trim_before = position > 9 ? position - 9 : 0};
}

TEST(LogFolder, TheLogStartsAnewAndACopyOfTheFilesIsSound) {
  SQLITE_ONLY();
  constexpr uint64_t kCommits = 1'500;
  const TempDir directory;
  const std::string path = directory.Path("playvane.db");
  const std::unique_ptr<Store> store = OpenSqliteStore(path).value();
  {
    const std::jthread reader([&](const std::stop_token& stop) {
      for (; !stop.stop_requested(); std::this_thread::sleep_for(std::chrono::milliseconds(1)))
        EXPECT_TRUE(store->LastCursor().ok());
    });
    for (uint64_t position = 1; position <= kCommits; ++position)
      ASSERT_EQ(store->Write(BulkyCommit(position)), absl::OkStatus());
  }
  EXPECT_LT(std::filesystem::file_size(path + "-wal"), kCommits * kRowBytes / 2);

  // As a crash would leave them.
  const std::string copy = directory.Path("copy.db");
  for (const char* suffix : {"", "-wal"}) std::filesystem::copy_file(path + suffix, copy + suffix);
  const std::unique_ptr<Store> recovered = OpenSqliteStore(copy).value();
  uint64_t next = kCommits - 9;
  const auto check = [&](uint64_t position, absl::string_view row) {
    EXPECT_EQ(position, next++);
    EXPECT_TRUE(row == BulkyCommit(position).journal);
    return absl::OkStatus();
  };
  EXPECT_EQ(recovered->ReadJournal({}, check), absl::OkStatus());
  EXPECT_EQ(next, kCommits + 1);
}

}  // namespace
}  // namespace playvane
