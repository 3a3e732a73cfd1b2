// Carries parsed rows to a second thread, so that parsing and storing overlap.
#pragma once

#include <cstdint>
#include <functional>
#include <future>
#include <string>
#include <utility>
#include <vector>

#include "client/logs/exported_event.h"
#include "client/logs/log_columns.h"

namespace playvane {

// Lines count from 1 in the file.
struct RowBatch {
  struct Row {
    uint64_t line = 0;
    // Where the first cell starts in `text`. One separating byte follows each cell.
    size_t start = 0;
    ByRole<uint32_t> sizes;
  };

  LogRow Cells(const Row& row) const;

  std::string text;
  std::vector<Row> rows;
  // These take the place of rows in a file that `playvane export events` wrote.
  std::vector<ExportedEvent> exported;
  // Each row that cannot be used, with the cause.
  std::vector<std::pair<uint64_t, std::string>> bad;
};

using OnRowBatch = std::function<void(RowBatch& batch)>;

// Calls `on_batch` with one batch at a time, in order. The last has returned once Flush has.
class RowBatcher {
 public:
  explicit RowBatcher(OnRowBatch on_batch) : on_batch_(std::move(on_batch)) {}

  void Add(uint64_t line, const LogRow& cells);
  void AddExported(uint64_t line, absl::StatusOr<ExportedEvent> event);
  void AddBad(uint64_t line, std::string cause);
  void Flush();

 private:
  void SendIfFull();

  const OnRowBatch on_batch_;
  RowBatch filling_;
  RowBatch sent_;
  // Last, since its destructor waits for the thread that uses the others.
  std::future<void> sending_;
};

}  // namespace playvane
