// Which rows a list holds, and in what order.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "base/try.h"
#include "server/ops/scan.h"

namespace playvane {

// What a row is sorted by. The number is never negative.
struct SortKey {
  static SortKey Of(uint64_t count) { return {static_cast<int64_t>(count)}; }

  int64_t number = 0;
  std::string text;
};

// Where a row stands in a sorted list.
struct Position {
  bool operator<(const Position& other) const {
    return std::tie(key.number, key.text, place.time_ms, place.id) <
           std::tie(other.key.number, other.key.text, other.place.time_ms, other.place.id);
  }

  SortKey key;
  Place place;
};

template <typename Row>
using KeyOfRow = std::function<SortKey(const Listed<Row>&)>;
// The fields that a list can be sorted by. The time that its indexes go by has no function.
template <typename Row>
using OrderKeys = std::vector<std::pair<std::string, KeyOfRow<Row>>>;

struct ParsedOrder {
  size_t field = 0;
  bool descending = false;
};
// Reads an `order_by` such as "last_time desc" or "lastTime". InvalidArgument names the choices.
absl::StatusOr<ParsedOrder> ParseOrder(const std::string& text,
                                       const std::vector<std::string>& fields);

template <typename Row>
struct Selection {
  // Empty text leaves the order as it is.
  absl::Status OrderBy(const std::string& text, const OrderKeys<Row>& keys) {
    if (text.empty()) return absl::OkStatus();
    std::vector<std::string> fields;
    for (const auto& each : keys) fields.push_back(each.first);
    PV_ASSIGN(const ParsedOrder order, ParseOrder(text, fields));
    descending = order.descending;
    key = keys[order.field].second;
    if (key) key_name = fields[order.field];
    return absl::OkStatus();
  }
  absl::StatusOr<bool> Wants(const Listed<Row>& row) const { return wanted ? wanted(row) : true; }

  ListMethod<Row> list;
  // The index ranges that hold them. Only their filters count.
  std::vector<Page> ranges;
  bool descending = true;
  // If set, those of the ranges' rows that are in the list.
  std::function<absl::StatusOr<bool>(const Listed<Row>&)> wanted;
  // If set, the order is by this and then by time.
  KeyOfRow<Row> key;
  std::string key_name;
};

}  // namespace playvane
