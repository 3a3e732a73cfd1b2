// Keeps unacknowledged events on disk, for the next client. Not part of the public API.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "client/sdk/client.h"
#include "client/sdk/cpp/queued_event.h"
#include "client/sdk/cpp/report.h"
#include "client/sdk/spool_directory.h"

namespace playvane::sdk {

// A directory of numbered files, whose records are IngestRequests. A file is only appended to, and
// is deleted once all its events are settled. Failures go to the report and cost no event. A spool
// that did not open keeps nothing. Not thread-safe.
class Spool {
 public:
  // Opens options.spool_directory, if any. Both arguments must outlive the spool.
  Spool(const ClientOptions& options, Report& report);

  // The events and links that earlier clients left, oldest first, at kRestoredPosition.
  std::vector<QueuedEvent> TakeRestored();
  // Writes events, which come in order of position, and marks those that it kept as spooled. They
  // now survive the process, and after Sync the machine.
  void Append(std::span<QueuedEvent> events);
  void Sync();
  // Frees the space of events before `settled_position`.
  void Release(uint64_t settled_position);
  // Every event before this position is synced or released.
  uint64_t synced_position() const;

 private:
  struct Segment {
    std::string name;
    size_t bytes = 0;
    // Its events are before this position.
    uint64_t end = 0;
    bool synced = false;
  };
  // Positions that the disk cannot be trusted to have.
  struct Gap {
    uint64_t begin;
    uint64_t end;
  };

  // Returns the cause of its failure, or nothing.
  std::string Open();
  // False if the record was not kept. `end` is the position after its last event.
  bool Write(const std::string& record, uint64_t end, size_t events);
  void Remove(const Segment& segment);
  void AddGap(uint64_t begin, uint64_t end);
  void ReportFailure(const std::string& cause, uint64_t events = 0);

  const ClientOptions& options_;
  Report& report_;
  // Set, and locked, while the spool is in use.
  std::unique_ptr<SpoolDirectory> directory_;
  std::vector<QueuedEvent> restored_;
  // Oldest first.
  std::deque<Segment> segments_;
  // Whether the last of them takes more records.
  bool appendable_ = false;
  uint64_t last_number_ = 0;
  size_t bytes_ = 0;
  std::deque<Gap> gaps_;
  uint64_t appended_position_ = kFirstPosition;
  uint64_t synced_position_ = kRestoredPosition;
};

}  // namespace playvane::sdk
