#include "client/logs/formats/json_records.h"

#include <algorithm>
#include <map>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "base/text/cell_values.h"

namespace playvane {
namespace {

// Around the rows. No export comes near either.
constexpr size_t kMaxWrapperDepth = 64;
constexpr size_t kMaxWrapperKeyBytes = 256;

bool IsAnyRow(std::string_view /*text*/) { return true; }

// Whether the text starts with one object to a line, or with a line that breaks off and then those.
bool StartsWithJsonLines(std::string_view sample) {
  const size_t end = sample.find('\n');
  const std::string_view line = TrimCell(sample.substr(0, end));
  if (line.starts_with('[') || line.ends_with(',')) return false;
  size_t records = 0;
  JsonRecords splitter({.by_lines = false}, [&](std::string_view text, uint64_t /*line*/) {
    records += text.starts_with('{') ? 1 : 0;
  });
  if (splitter.Feed(line).ok() && splitter.Finish().ok()) return records == 1;
  return end != std::string_view::npos && !line.ends_with('[') && !line.ends_with(':') &&
         sample.substr(end + 1).starts_with('{');
}

struct WrappedArray {
  std::string key;
  bool has_rows = false;
  size_t bytes = 0;
};

// Of the arrays of objects that the sample's objects hold, the likeliest to be the rows.
std::optional<WrappedArray> LikeliestArray(std::string_view sample, const JsonLayout& layout) {
  // Only so many of an array's items are judged, as that is slow.
  constexpr size_t kJudgedBytes = 4'096;
  std::map<std::string, WrappedArray> arrays;
  JsonRecords splitter({.by_lines = false, .rows_key = "", .is_row = IsAnyRow},
                       [&](std::string_view text, uint64_t /*line*/) {
                         if (!text.starts_with('{')) return;
                         WrappedArray& array = arrays[splitter.key()];
                         array.key = splitter.key();
                         if (!array.has_rows && array.bytes < kJudgedBytes) {
                           array.has_rows = layout.is_row(text);
                         }
                         array.bytes += text.size();
                       });
  splitter.Feed(sample).IgnoreError();
  const auto best = std::ranges::max_element(arrays, {}, [](const auto& entry) {
    return std::pair(entry.second.has_rows, entry.second.bytes);
  });
  return best == arrays.end() ? std::nullopt : std::optional(best->second);
}

// The first few objects that are not inside another.
std::vector<std::string> OuterObjects(std::string_view sample) {
  constexpr size_t kObjectsJudged = 20;
  std::vector<std::string> objects;
  JsonRecords({.by_lines = false},
              [&](std::string_view text, uint64_t /*line*/) {
                if (objects.size() < kObjectsJudged && text.starts_with('{'))
                  objects.emplace_back(text);
              })
      .Feed(sample)
      .IgnoreError();
  return objects;
}

}  // namespace

bool StartsAsJson(std::string_view text) {
  text = TrimCell(text);
  if (!text.starts_with('[')) return text.starts_with('{');
  // A header may start with a name in brackets.
  const size_t next = text.find_first_not_of("[ \t\r\n");
  return next != std::string_view::npos && (text[next] == '{' || text[next] == ']');
}

JsonLayout JsonLayout::Of(std::string_view sample, std::function<bool(std::string_view)> is_row) {
  JsonLayout layout{.is_row = std::move(is_row)};
  if (!StartsAsJson(sample)) return layout;
  sample = TrimCell(sample);
  layout.by_lines = StartsWithJsonLines(sample);
  const std::vector<std::string> outer = OuterObjects(sample);
  const bool are_rows = std::ranges::any_of(outer, layout.is_row);
  // Rows may have lists of their own, and one object with no others is seldom a log.
  const bool is_alone = outer.size() <= 1 && sample.starts_with('{') &&
                        !(layout.by_lines && sample.find('\n') != std::string_view::npos);
  if (are_rows && !is_alone) return layout;
  const std::optional<WrappedArray> array = LikeliestArray(sample, layout);
  if (array && (array->has_rows || (is_alone && !are_rows))) {
    layout.by_lines = false;
    layout.rows_key = array->key;
  }
  return layout;
}

absl::Status JsonRecords::Feed(std::string_view text) {
  if (layout_.by_lines) {
    FeedLines(text);
  } else {
    while (!text.empty()) {
      if (!(in_record_ ? ReadRecord(text) : ReadBetweenRecords(text))) {
        return Fault("the JSON is broken: a quote or a bracket is out of place");
      }
    }
  }
  if (record_.size() <= kMaxRecordBytes) return absl::OkStatus();
  if (in_record_) line_ = record_line_;
  return Fault(absl::StrCat("it is longer than ", kMaxRecordBytes >> 20, " MiB"));
}

absl::Status JsonRecords::Finish() {
  if (layout_.by_lines) {
    EndLine("");
    return absl::OkStatus();
  }
  if (in_record_) line_ = record_line_;
  if (in_string_ || record_depth_ > 0 || !open_.empty()) {
    return Fault("the JSON is cut short, or a bracket is never closed");
  }
  if (in_record_) EndRecord();
  return absl::OkStatus();
}

void JsonRecords::FeedLines(std::string_view text) {
  for (size_t end = text.find('\n'); end != std::string_view::npos; end = text.find('\n')) {
    EndLine(text.substr(0, end));
    text.remove_prefix(end + 1);
  }
  record_.append(text);
}

void JsonRecords::EndLine(std::string_view rest) {
  std::string_view text = record_.empty() ? rest : record_.append(rest);
  // Files that were joined end to end keep their byte-order marks.
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  text = TrimCell(text);
  if (!text.empty()) on_record_(text, line_);
  record_.clear();
  ++line_;
}

bool JsonRecords::ReadBetweenRecords(std::string_view& text) {
  const char c = text.front();
  const bool among_members = open_.ends_with('{');
  const bool is_filler = absl::ascii_isspace(c) || c == ',' ||
                         (open_.empty() && kByteOrderMark.find(c) != std::string_view::npos);
  const bool opens = c == '{' ? among_members || (layout_.rows_key && !InWrapper())
                              : c == '[' && (among_members || !InWrapper());
  if (!among_members && !is_filler && !opens && c != ']' && c != '}') {
    in_record_ = true;
    record_line_ = line_;
    return true;
  }
  text.remove_prefix(1);
  if (in_string_) {
    if (!StepInString(c)) return false;
    if (in_string_ && key_.size() < kMaxWrapperKeyBytes) key_.push_back(c);
  } else if (c == '"') {
    in_string_ = true;
    key_.clear();
  } else if (c == '\n') {
    ++line_;
  } else if (opens) {
    return Open(c);
  } else if (c == ']' || c == '}') {
    return Close(c);
  }
  return true;
}

bool JsonRecords::Open(char bracket) {
  open_.push_back(bracket);
  takes_array_.reset();
  return open_.size() <= kMaxWrapperDepth;
}

bool JsonRecords::Close(char bracket) {
  if (!open_.ends_with(bracket == ']' ? '[' : '{')) return false;
  open_.pop_back();
  return true;
}

bool JsonRecords::StepInString(char c) {
  if (!std::exchange(escaped_, false)) {
    escaped_ = c == '\\';
    in_string_ = c != '"';
  }
  return c != '\n';
}

bool JsonRecords::ReadRecord(std::string_view& text) {
  size_t size = 0;
  bool ended = false;
  for (; size < text.size() && !ended; ++size) {
    const char c = text[size];
    if (in_string_) {
      if (!StepInString(c)) return false;
    } else if (c == '"') {
      in_string_ = true;
    } else if (c == '{' || c == '[') {
      ++record_depth_;
    } else if (record_depth_ == 0 && (c == ',' || c == '\n' || c == '}' || c == ']')) {
      // What is neither an object nor an array ends before these.
      ended = true;
      break;
    } else if (c == '}' || c == ']') {
      ended = --record_depth_ == 0;
    } else if (c == '\n') {
      ++line_;
    }
  }
  record_.append(text.substr(0, size));
  text.remove_prefix(size);
  if (ended) EndRecord();
  return true;
}

void JsonRecords::EndRecord() {
  if (!takes_array_) {
    takes_array_ = !InWrapper() || key_ == layout_.rows_key ||
                   (record_.starts_with('{') && layout_.is_row(record_));
  }
  if (*takes_array_ || !InWrapper()) on_record_(record_, record_line_);
  record_.clear();
  in_record_ = false;
}

absl::Status JsonRecords::Fault(absl::string_view cause) const {
  return absl::InvalidArgumentError(absl::StrCat("line ", line_, ": ", cause));
}

}  // namespace playvane
