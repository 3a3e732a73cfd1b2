#include "client/sdk/cpp/spool.h"

#include <algorithm>
#include <charconv>
#include <map>
#include <utility>

#include "client/sdk/cpp/spool_file.h"
#include "client/sdk/cpp/spool_record.h"

namespace playvane::sdk {
namespace {

constexpr char kSpoolExtension[] = ".spool";
// Space comes back a file at a time, so a full spool is this many files.
constexpr size_t kSegmentsWhenFull = 16;
// One record holds events that take about this much of the queue's memory. That bounds what one
// torn write loses.
constexpr size_t kRecordBytes = size_t{64} << 10;

// The spool's files by number. Anything else in the directory is left alone.
std::map<uint64_t, std::string> NumberSegments(const std::vector<std::string>& names) {
  std::map<uint64_t, std::string> segments;
  for (const std::string& name : names) {
    uint64_t number = 0;
    const auto parsed = std::from_chars(name.data(), name.data() + name.size(), number);
    if (parsed.ec == std::errc() && std::string_view(parsed.ptr) == kSpoolExtension) {
      segments[number] = name;
    }
  }
  return segments;
}

}  // namespace

Spool::Spool(const ClientOptions& options, Report& report) : options_(options), report_(report) {
  if (options.spool_directory.empty()) return;
  const std::string error = Open();
  if (error.empty()) return;
  ReportFailure("is not in use: " + error);
  directory_.reset();
  restored_.clear();
  segments_.clear();
}

std::string Spool::Open() {
  std::string error;
  const std::string& path = options_.spool_directory;
  directory_ = options_.open_spool_directory ? options_.open_spool_directory(path, error)
                                             : OpenSystemDirectory(path, error);
  if (!directory_) return error.empty() ? "it cannot be opened" : error;
  std::vector<std::string> names;
  if (error = directory_->List(names); !error.empty()) return error;

  RestoredSessions sessions;
  for (const auto& [number, file] : NumberSegments(names)) {
    std::string contents;
    if (error = directory_->Read(file, contents); !error.empty()) return error;
    std::string_view rest = contents;
    for (const std::string_view bytes : TakeRecords(rest)) {
      if (!RestoreRecord(bytes, options_.game, sessions, restored_)) {
        return "it holds another game's events, those of \"" + RecordGame(bytes) + "\"";
      }
    }
    if (!rest.empty()) {
      ++report_.stats.torn_records;
      ReportFailure("has a torn or damaged record, which is ignored with the rest of its file");
    }
    segments_.push_back({file, contents.size(), kFirstPosition});
    bytes_ += contents.size();
    last_number_ = number;
  }
  return {};
}

std::vector<QueuedEvent> Spool::TakeRestored() { return std::exchange(restored_, {}); }

void Spool::Append(std::span<QueuedEvent> events) {
  while (directory_ && !events.empty()) {
    size_t count = 0;
    for (size_t bytes = 0; count < events.size() && bytes < kRecordBytes; ++count) {
      bytes += events[count].bytes;
    }
    const std::span<QueuedEvent> part = events.first(count);
    events = events.subspan(count);
    appended_position_ = part.back().position + 1;
    if (Write(FrameRecord(EncodeRecord(options_.game, part)), appended_position_, count)) {
      for (QueuedEvent& event : part) event.spooled = true;
    } else {
      AddGap(part.front().position, appended_position_);
    }
  }
}

bool Spool::Write(const std::string& record, uint64_t end, size_t events) {
  if (bytes_ + record.size() > options_.max_spool_bytes) {
    ReportFailure("has reached max_spool_bytes", events);
    return false;
  }
  if (!appendable_ || segments_.back().bytes > options_.max_spool_bytes / kSegmentsWhenFull) {
    segments_.push_back({std::to_string(++last_number_) + kSpoolExtension});
  }
  // Counted first, as a write that fails may still leave part of the record.
  Segment& segment = segments_.back();
  segment.bytes += record.size();
  segment.synced = false;
  bytes_ += record.size();
  const std::string error = directory_->Append(segment.name, record);
  // Nothing may follow a torn record.
  appendable_ = error.empty();
  if (error.empty()) {
    segment.end = end;
    return true;
  }
  ReportFailure("cannot be written: " + error, events);
  // A file whose first write failed has no events.
  if (segment.end == 0) {
    Remove(segment);
    segments_.pop_back();
  }
  return false;
}

void Spool::Sync() {
  if (!directory_ || synced_position_ == appended_position_) return;
  for (Segment& segment : segments_) {
    if (std::exchange(segment.synced, true)) continue;
    const std::string error = directory_->Sync(segment.name);
    if (error.empty()) continue;
    // A second fsync can succeed without the data, so these events are never taken as synced.
    appendable_ = false;
    AddGap(synced_position_, appended_position_);
    ReportFailure("cannot be synced: " + error);
  }
  synced_position_ = appended_position_;
}

void Spool::Release(uint64_t settled_position) {
  for (; !segments_.empty() && segments_.front().end <= settled_position; segments_.pop_front()) {
    if (segments_.size() == 1) appendable_ = false;
    Remove(segments_.front());
  }
  while (!gaps_.empty() && gaps_.front().end <= settled_position) gaps_.pop_front();
}

uint64_t Spool::synced_position() const {
  return gaps_.empty() ? synced_position_ : std::min(synced_position_, gaps_.front().begin);
}

void Spool::Remove(const Segment& segment) {
  if (const std::string error = directory_->Remove(segment.name); !error.empty()) {
    ReportFailure("cannot be cleared: " + error);
  } else {
    bytes_ -= segment.bytes;
  }
}

void Spool::AddGap(uint64_t begin, uint64_t end) {
  for (; !gaps_.empty() && gaps_.back().end >= begin; gaps_.pop_back()) {
    begin = std::min(begin, gaps_.back().begin);
  }
  gaps_.push_back({begin, end});
}

void Spool::ReportFailure(const std::string& cause, uint64_t events) {
  report_.Add({.kind = Problem::Kind::kSpool,
               .message = "the spool in " + options_.spool_directory + " " + cause,
               .events = events});
}

}  // namespace playvane::sdk
