// Reads a list's rows in order, for the filters, orders and counts that no index serves.
#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

#include "base/try.h"
#include "server/games/limits.h"
#include "server/ops/game_view.h"

namespace playvane {

template <typename Row>
using ListMethod = Store::Rows<Listed<Row>> (Store::*)(const Page&);

// Merges some pages of the view's game, which all run the same way, and reads on past their ends. A
// page's `size` is only how many rows to fetch at first.
template <typename Row>
class Scan {
 public:
  Scan(const GameView& view, ListMethod<Row> list, std::vector<Page> ranges)
      : view_(view), list_(list) {
    for (Page& page : ranges) {
      page.game = view.game.number();
      if (page.size == 0) page.size = limits::kPageSize;
      ranges_.push_back({std::move(page)});
    }
  }

  // Null at the end, or after limits::kScannedRows. The row lasts until the next call.
  absl::StatusOr<const Listed<Row>*> Next() {
    Range* first = nullptr;
    for (Range& range : ranges_) {
      // A row may be in several ranges.
      if (!range.rows.empty() && read_ > 0 && range.rows.back().place == row_.place)
        range.rows.pop_back();
      if (range.rows.empty() && range.more) PV_TRY(Fetch(range));
      if (!range.rows.empty() && (first == nullptr || range.Leads(*first))) first = &range;
    }
    cut_ = first != nullptr && read_ == limits::kScannedRows;
    if (first == nullptr || cut_) return nullptr;
    row_ = std::move(first->rows.back());
    first->rows.pop_back();
    ++read_;
    return &row_;
  }

  // Calls `visit`, which returns a status, with each row that is left.
  template <typename Visit>
  absl::Status ForEach(Visit visit) {
    while (true) {
      PV_ASSIGN(const Listed<Row>* row, Next());
      if (row == nullptr) return absl::OkStatus();
      PV_TRY(visit(*row));
    }
  }

  // Whether it stopped at the limit, with rows left.
  bool cut() const { return cut_; }
  size_t read() const { return read_; }
  // Of the latest row.
  Place place() const { return row_.place; }

 private:
  struct Range {
    bool Leads(const Range& other) const {
      return (rows.back().place < other.rows.back().place) != page.newest_first;
    }

    Page page;
    std::vector<Listed<Row>> rows;  // The next is the last.
    bool more = true;
  };

  absl::Status Fetch(Range& range) {
    Page& page = range.page;
    PV_ASSIGN(range.rows, (view_.store.*list_)(page));
    range.more = std::ssize(range.rows) >= page.size;
    if (range.rows.empty()) return absl::OkStatus();
    (page.newest_first ? page.high : page.low) = range.rows.back().place;
    page.size = std::min(2 * page.size, limits::kPageSize);
    std::reverse(range.rows.begin(), range.rows.end());
    return view_.CatchUp();
  }

  const GameView& view_;
  ListMethod<Row> list_;
  std::vector<Range> ranges_;
  Listed<Row> row_;
  size_t read_ = 0;
  bool cut_ = false;
};

}  // namespace playvane
