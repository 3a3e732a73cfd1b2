#pragma once

#include <cstdint>
#include <deque>
#include <vector>

#include "base/records.h"

namespace playvane {

// Works out which of a player's events each stored record covers. Today's fold cannot say, since it
// may open and close other records than the one that first saw those events did.
//
// A record names the event that opened it, but only the time and the count of actions at which it
// ended, which several events may share. Its count of distractions settles those. The same count
// finds the search for an unmet want that an alarm took over, of which nothing else is stored.
class RecordSpans {
 public:
  // An event, and what it did to the distractions that count as the player's own.
  struct Step {
    uint64_t order = 0;
    Id session = 0;
    uint64_t seq = 0;
    int64_t time_ms = 0;
    uint64_t actions_before = 0;
    bool action = false;
    bool reset = false;  // A tester's.
    uint32_t placed = 0;
    uint32_t gone = 0;
  };
  // From the event with `first_order` to that with `last_order`.
  struct Span {
    const ShiftRow* record = nullptr;
    uint64_t first_order = 0;
    uint64_t last_order = 0;
    // How many actions the player had made before each of those two.
    uint64_t first_action = 0;
    uint64_t last_action = 0;
  };

  // `records` are oldest first, and must outlive this. An open one has its distractions so far.
  explicit RecordSpans(const std::vector<ShiftRow>& records) : records_(records) {}

  // Call for each event in order, and then Finish.
  void Note(const Step& step);
  void Finish() { Close(); }

  // The record that is open after the latest event, or null.
  const ShiftRow* open() const { return open_ ? spans_.back().record : nullptr; }
  // Oldest first.
  const std::vector<Span>& spans() const { return spans_; }
  // The number of the record that covers an event, or zero.
  uint32_t NumberAt(uint64_t order) const;

 private:
  // Distractions that one event placed, less those that have gone.
  struct Spent {
    uint64_t order;
    uint64_t action;
    Id session;
    uint32_t count;
  };

  void Open(const Step& step);
  void Close();
  bool EndedBefore(const Step& step) const;
  void Count(const Step& step);

  const std::vector<ShiftRow>& records_;
  size_t next_ = 0;  // The first record that has not opened.
  bool open_ = false;
  std::vector<Span> spans_;
  std::deque<Spent> spent_;  // Since the last record ended.
  uint32_t counted_ = 0;     // The part of that in the open record's span.
};

}  // namespace playvane
