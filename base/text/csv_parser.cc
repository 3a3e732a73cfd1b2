#include "base/text/csv_parser.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "base/text/cell_values.h"

namespace playvane {

CsvParser::CsvParser(char delimiter, uint64_t first_line, OnRecord on_record, bool exact)
    : delimiter_(delimiter), on_record_(std::move(on_record)), exact_(exact), line_(first_line) {
  for (const char c : {delimiter, '\r', '\n'}) ends_cell_[static_cast<unsigned char>(c)] = true;
}

absl::Status CsvParser::Feed(std::string_view text) {
  const auto fits = [&] { return cells_[cell_count_].size() <= kMaxCellBytes; };
  while (!text.empty() && fits()) {
    if (state_ == State::kBeforeCell) {
      StartCell(text);
    } else if (state_ == State::kPlain) {
      ReadPlain(text);
    } else if (state_ == State::kQuoted) {
      ReadQuoted(text);
    } else if (!ReadAfterQuote(text)) {
      return FaultAtLine(
          line_, "a quote is out of place; put the whole cell in quotes, and double any inside it");
    }
  }
  if (fits()) return absl::OkStatus();
  return FaultAtLine(line_, absl::StrCat("a cell is longer than ", kMaxCellBytes >> 20,
                                         " MiB, or a quote is never closed"));
}

absl::Status CsvParser::Finish() {
  if (state_ == State::kQuoted) return FaultAtLine(line_, "a quote is never closed");
  EndCell('\n');
  return absl::OkStatus();
}

void CsvParser::StartCell(std::string_view& text) {
  const char first = text.front();
  const bool ends_crlf = std::exchange(after_carriage_return_, false) && first == '\n';
  if (ends_crlf || first == ' ' || first == '"') {
    text.remove_prefix(1);
    if (first == '"') state_ = State::kQuoted;
    return;
  }
  state_ = State::kPlain;
  ReadPlain(text);
}

void CsvParser::ReadPlain(std::string_view& text) {
  size_t size = 0;
  while (size < text.size() && !EndsCell(text[size])) ++size;
  if (size > 0) cells_[cell_count_].append(text.data(), size);
  text.remove_prefix(size);
  if (text.empty() || cells_[cell_count_].size() > kMaxCellBytes) return;
  EndCell(text.front());
  text.remove_prefix(1);
}

void CsvParser::ReadQuoted(std::string_view& text) {
  size_t size = 0;
  for (; size < text.size() && text[size] != '"'; ++size) {
    if (text[size] == '\n') ++quoted_line_breaks_;
  }
  cells_[cell_count_].append(text.data(), size);
  text.remove_prefix(size);
  if (text.empty()) return;
  text.remove_prefix(1);
  state_ = State::kAfterQuote;
  spaces_after_quote_ = 0;
}

bool CsvParser::ReadAfterQuote(std::string_view& text) {
  const char next = text.front();
  std::string& cell = cells_[cell_count_];
  if (EndsCell(next)) {
    EndCell(next);
  } else if (next == ' ') {
    ++spaces_after_quote_;
  } else if (next == '"' && spaces_after_quote_ == 0) {
    cell.push_back('"');
    state_ = State::kQuoted;
  } else {
    // The cell only starts with a quotation, unless that spans cells, or its writer meant to
    // escape the quote, or put JSON in quotes as it was.
    if (std::ranges::any_of(cell, [&](char c) { return EndsCell(c); }) || cell.ends_with('\\') ||
        cell.ends_with('{') || cell.ends_with('[')) {
      return false;
    }
    cell = absl::StrCat("\"", absl::StrReplaceAll(cell, {{"\"", "\"\""}}), "\"",
                        std::string(spaces_after_quote_, ' '));
    state_ = State::kPlain;
    return true;
  }
  text.remove_prefix(1);
  return true;
}

void CsvParser::EndCell(char terminator) {
  std::string& cell = cells_[cell_count_];
  if (!cell.empty() && !(exact_ && state_ == State::kAfterQuote)) {
    const std::string_view trimmed = TrimCell(cell);
    if (trimmed.size() < cell.size()) cell = std::string(trimmed);
  }
  if (++cell_count_ == cells_.size()) cells_.emplace_back();
  if (terminator != delimiter_) EndRecord();
  cells_[cell_count_].clear();
  after_carriage_return_ = terminator == '\r';
  state_ = State::kBeforeCell;
}

void CsvParser::EndRecord() {
  const std::span<const std::string> cells(cells_.data(), std::exchange(cell_count_, 0));
  if (!std::ranges::all_of(cells, &std::string::empty)) on_record_(cells, line_);
  line_ += 1 + std::exchange(quoted_line_breaks_, 0);
}

absl::Status FaultAtLine(uint64_t line, absl::string_view cause) {
  return absl::InvalidArgumentError(absl::StrCat("line ", line, ": ", cause));
}

}  // namespace playvane
