#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"

namespace playvane {

// InvalidArgument, as "line 7: `cause`".
absl::Status FaultAtLine(uint64_t line, absl::string_view cause);

// Splits delimited text into records as it arrives, and knows the line on which each starts.
//
// Quotes are RFC 4180's, except that they are plain text in a cell that is not quoted as a whole:
// `12" blade`, `{"a": 1}` and `"Big" sword`. libcsv either refuses those, or lets the last of them
// swallow the rows that follow.
class CsvParser {
 public:
  // Bounds the memory that a quote with no end can take.
  static constexpr size_t kMaxCellBytes = size_t{16} << 20;

  // The cells have no surrounding white space, and are valid during the call. A record of nothing
  // but empty cells is skipped.
  using OnRecord = std::function<void(std::span<const std::string> cells, uint64_t line)>;

  // The text that is fed starts on `first_line`. With `exact`, white space inside quotes is kept.
  CsvParser(char delimiter, uint64_t first_line, OnRecord on_record, bool exact = false);

  // Both give InvalidArgument, with the line, for quotes that leave in doubt where a cell ends.
  // That is final, because where later records start is then unknown.
  absl::Status Feed(std::string_view text);
  absl::Status Finish();

 private:
  enum class State : uint8_t { kBeforeCell, kPlain, kQuoted, kAfterQuote };

  // Each takes from the front of `text`, which is not empty.
  void StartCell(std::string_view& text);
  void ReadPlain(std::string_view& text);
  void ReadQuoted(std::string_view& text);
  // False if the quote was out of place.
  bool ReadAfterQuote(std::string_view& text);

  bool EndsCell(char c) const { return ends_cell_[static_cast<unsigned char>(c)]; }
  void EndCell(char terminator);
  void EndRecord();

  const char delimiter_;
  const OnRecord on_record_;
  const bool exact_;
  std::array<bool, 256> ends_cell_{};
  State state_ = State::kBeforeCell;
  // The current record is the first cell_count_, and the next is being read. The strings are kept
  // for their memory.
  std::vector<std::string> cells_ = {""};
  size_t cell_count_ = 0;
  size_t spaces_after_quote_ = 0;
  uint64_t line_;
  uint64_t quoted_line_breaks_ = 0;
  bool after_carriage_return_ = false;
};

}  // namespace playvane
