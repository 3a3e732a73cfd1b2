#include "server/ops/record_spans.h"

#include <algorithm>
#include <utility>

namespace playvane {
namespace {

// Far more scenes than one search has, which bounds the memory for a game that places at will.
constexpr size_t kMostSpentScenes = 10'000;

bool OpenedBefore(const ShiftRow& record, const RecordSpans::Step& step) {
  if (record.session == step.session) return record.seq < step.seq;
  return std::pair(record.alarm_ms, record.action_index + 1) <
         std::pair(step.time_ms, step.actions_before);
}

}  // namespace

void RecordSpans::Note(const Step& step) {
  // These opened before the first event, or in one that is missing.
  while (next_ < records_.size() && OpenedBefore(records_[next_], step)) {
    Open(step);
    if (!EndedBefore(step)) continue;
    open_ = false;
    spans_.pop_back();
  }
  if (open_ && EndedBefore(step)) Close();
  Count(step);
  if (open_) {
    Span& span = spans_.back();
    span.last_order = step.order;
    span.last_action = step.actions_before;
    const bool last_action =
        step.action && span.record->end_index != 0 && step.actions_before == span.record->end_index;
    if (step.reset || last_action) Close();
  }
  if (next_ == records_.size() || records_[next_].session != step.session ||
      records_[next_].seq != step.seq)
    return;
  Open(step);
  // One action can raise an alarm and settle it.
  const ShiftRow& record = *open();
  if (step.action && record.end_index != 0 && record.end_index == step.actions_before) Close();
}

uint32_t RecordSpans::NumberAt(uint64_t order) const {
  const auto span = std::ranges::lower_bound(spans_, order, {}, &Span::last_order);
  return span != spans_.end() && span->first_order <= order ? span->record->number : 0;
}

void RecordSpans::Open(const Step& step) {
  Close();
  open_ = true;
  counted_ = 0;
  spans_.push_back(
      {&records_[next_++], step.order, step.order, step.actions_before, step.actions_before});
}

void RecordSpans::Close() {
  if (!std::exchange(open_, false)) return;
  Span& span = spans_.back();
  for (auto it = spent_.rbegin(); it != spent_.rend(); ++it) {
    if (it->order >= span.first_order) continue;
    if (counted_ >= span.record->distractions) break;
    counted_ += it->count;
    span.first_order = it->order;
    span.first_action = it->action;
  }
  spent_.clear();
}

bool RecordSpans::EndedBefore(const Step& step) const {
  const ShiftRow& record = *open();
  if (record.outcome == 0) return false;
  const bool spent = counted_ >= record.distractions;
  // Up to 0.1.2, a record has only the time.
  if (record.end_index == 0) {
    const bool plays_on = step.action || step.placed > 0;
    return step.time_ms > record.end_ms || (step.time_ms == record.end_ms && spent && plays_on);
  }
  if (step.actions_before != record.end_index) return step.actions_before > record.end_index;
  return step.time_ms > record.end_ms || (spent && step.placed > 0);
}

void RecordSpans::Count(const Step& step) {
  uint32_t gone = step.gone;
  for (auto it = spent_.rbegin(); gone > 0 && it != spent_.rend(); ++it) {
    if (it->session != step.session) continue;
    const uint32_t returned = std::min(gone, it->count);
    gone -= returned;
    it->count -= returned;
    if (open_ && it->order >= spans_.back().first_order) counted_ -= returned;
  }
  if (step.placed == 0) return;
  counted_ += step.placed;
  spent_.push_back({step.order, step.actions_before, step.session, step.placed});
  if (spent_.size() > kMostSpentScenes) spent_.pop_front();
}

}  // namespace playvane
