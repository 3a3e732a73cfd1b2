// Finds the rows in JSON text as it arrives, however it is laid out. It tracks only strings and
// brackets, so that a file of any size takes the memory of one row, and leaves rows to be parsed.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/status.h"

namespace playvane {

// Whether text starts as an object, or as an array of them.
bool StartsAsJson(std::string_view text);

struct JsonLayout {
  // Judges from `sample`, the start of the text. `is_row` says whether an object has the columns
  // that a log needs.
  static JsonLayout Of(std::string_view sample, std::function<bool(std::string_view)> is_row);

  // Whether each line is a row. Only then does reading go on after a row that breaks off.
  // Otherwise the text is any run of objects, and of arrays of them.
  bool by_lines = true;
  // If set, those objects only wrap the rows, as {"events": [...]} does. The rows are in each
  // array under this key, and in any other whose first item `is_row`.
  std::optional<std::string> rows_key;
  std::function<bool(std::string_view)> is_row;
};

class JsonRecords {
 public:
  static constexpr size_t kMaxRecordBytes = size_t{16} << 20;

  // `text` is valid during the call, and may be anything that stands in the place of a row.
  using OnRecord = std::function<void(std::string_view text, uint64_t line)>;

  JsonRecords(JsonLayout layout, OnRecord on_record)
      : layout_(std::move(layout)), on_record_(std::move(on_record)) {}

  // Both give InvalidArgument, with the line, if it cannot be told where later rows start.
  absl::Status Feed(std::string_view text);
  absl::Status Finish();

  // The key of the array that holds the current record, in a wrapper.
  const std::string& key() const { return key_; }

 private:
  void FeedLines(std::string_view text);
  void EndLine(std::string_view rest);

  // These take from the front of `text`, and return false if the JSON is broken.
  bool ReadBetweenRecords(std::string_view& text);
  bool ReadRecord(std::string_view& text);
  bool Open(char bracket);
  bool Close(char bracket);
  // Follows one character of a string. False for a line break, which no string can hold.
  bool StepInString(char c);
  void EndRecord();
  bool InWrapper() const { return open_.find('{') != std::string::npos; }
  absl::Status Fault(absl::string_view cause) const;

  const JsonLayout layout_;
  const OnRecord on_record_;
  uint64_t line_ = 1;
  // The brackets that are open around the records.
  std::string open_;
  // The last string in a wrapper, and whether the array after it holds rows, once that is known.
  std::string key_;
  std::optional<bool> takes_array_;
  bool in_string_ = false;
  bool escaped_ = false;

  // The record so far.
  bool in_record_ = false;
  std::string record_;
  uint64_t record_line_ = 1;
  size_t record_depth_ = 0;
};

}  // namespace playvane
