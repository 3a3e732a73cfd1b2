#include "client/sdk/cpp/spool.h"

#include <fcntl.h>

#include <algorithm>
#include <map>
#include <stdexcept>
#include <system_error>
#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "client/sdk/cpp/spool_record.h"

namespace playvane::sdk {
namespace {

constexpr const char* kSpoolExtension = ".spool";
// Space comes back a file at a time, so a full spool is this many files.
constexpr size_t kSegmentsWhenFull = 16;
// One record holds events that take about this much of the queue's memory. That bounds what one
// torn write loses.
constexpr size_t kRecordBytes = size_t{64} << 10;

// The spool's files by number. Anything else in the directory is left alone.
std::map<uint64_t, std::filesystem::path> ListSegments(const std::filesystem::path& directory) {
  std::map<uint64_t, std::filesystem::path> paths;
  for (const auto& file : std::filesystem::directory_iterator(directory)) {
    uint64_t number = 0;
    if (file.is_regular_file() && file.path().extension() == kSpoolExtension &&
        absl::SimpleAtoi(file.path().stem().string(), &number)) {
      paths[number] = file.path();
    }
  }
  return paths;
}

}  // namespace

Spool::Spool(const ClientOptions& options, Report& report) : options_(options), report_(report) {
  if (options.spool_directory.empty()) return;
  try {
    Open();
  } catch (const std::runtime_error& error) {
    ReportFailure(absl::StrCat("is not in use: ", error.what()));
    directory_.reset();
    restored_.clear();
    segments_.clear();
  }
}

void Spool::Open() {
  const std::filesystem::path path = std::filesystem::absolute(options_.spool_directory);
  if (std::filesystem::create_directories(path)) {
    std::filesystem::permissions(path, std::filesystem::perms::owner_all);
    SpoolFile(path / "..", O_RDONLY | O_DIRECTORY).Sync();
  }
  directory_.emplace(path, O_RDONLY | O_DIRECTORY);
  if (!directory_->TryLock()) throw std::runtime_error("another client has it");
  path_ = path;

  RestoredSessions sessions;
  for (const auto& [number, file] : ListSegments(path)) {
    const std::string contents = SpoolFile(file, O_RDONLY).ReadToEnd();
    std::string_view rest = contents;
    for (const std::string_view bytes : TakeRecords(rest)) {
      if (!RestoreRecord(bytes, options_.game, sessions, restored_)) {
        throw std::runtime_error(
            absl::StrCat("it holds another game's events, those of \"", RecordGame(bytes), "\""));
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
  try {
    if (!tail_ || segments_.back().bytes > options_.max_spool_bytes / kSegmentsWhenFull) {
      std::filesystem::path path = path_ / absl::StrCat(++last_number_, kSpoolExtension);
      tail_.emplace(path, O_WRONLY | O_CREAT | O_EXCL);
      segments_.push_back({std::move(path)});
    }
    // Counted first, as a write that fails may still leave part of the record.
    Segment& segment = segments_.back();
    segment.bytes += record.size();
    segment.synced = false;
    bytes_ += record.size();
    tail_->Write(record);
    segment.end = end;
    return true;
  } catch (const std::system_error& error) {
    // Nothing may follow a torn record.
    tail_.reset();
    ReportFailure(absl::StrCat("cannot be written: ", error.what()), events);
    return false;
  }
}

void Spool::Sync() {
  if (!directory_ || synced_position_ == appended_position_) return;
  try {
    for (Segment& segment : segments_) {
      if (!std::exchange(segment.synced, true)) SpoolFile(segment.path, O_RDONLY).Sync();
    }
    directory_->Sync();
  } catch (const std::system_error& error) {
    // A second fsync can succeed without the data, so these events are never taken as synced.
    tail_.reset();
    AddGap(synced_position_, appended_position_);
    ReportFailure(absl::StrCat("cannot be synced: ", error.what()));
  }
  synced_position_ = appended_position_;
}

void Spool::Release(uint64_t settled_position) {
  // A file whose first write failed has no events, and need not wait for those before it.
  if (!segments_.empty() && segments_.back().end == 0) {
    Remove(segments_.back());
    segments_.pop_back();
  }
  for (; !segments_.empty() && segments_.front().end <= settled_position; segments_.pop_front()) {
    if (segments_.size() == 1) tail_.reset();
    Remove(segments_.front());
  }
  while (!gaps_.empty() && gaps_.front().end <= settled_position) gaps_.pop_front();
}

uint64_t Spool::synced_position() const {
  return gaps_.empty() ? synced_position_ : std::min(synced_position_, gaps_.front().begin);
}

void Spool::Remove(const Segment& segment) {
  std::error_code error;
  std::filesystem::remove(segment.path, error);
  if (error) {
    ReportFailure(absl::StrCat("cannot be cleared: ", error.message()));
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
               .message = absl::StrCat("the spool in ", options_.spool_directory, " ", cause),
               .events = events});
}

}  // namespace playvane::sdk
