#include "client/replay/log_reader.h"

#include <algorithm>
#include <optional>
#include <span>
#include <sstream>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "client/replay/csv_parser.h"
#include "client/replay/printable.h"
#include "utf8cpp/utf8/core.h"

namespace playvane {
namespace {

// The header must lie in the first block, and in the first lines.
constexpr size_t kLogBlockBytes = size_t{64} << 10;
constexpr uint64_t kHeaderLines = 50;

constexpr std::string_view kByteOrderMark = "\ufeff";
constexpr const char* kNotUtf8 = "the text is not UTF-8; save the file as CSV in UTF-8";

struct LogHeader {
  LogColumns columns;
  char delimiter;
  uint64_t line;
  // The block, from the start of the header.
  std::string_view text;
  // If the file is an export, its header, and `columns` is empty.
  std::vector<std::string> exported;
};

std::string ReadBlock(std::istream& input) {
  std::string block(kLogBlockBytes, '\0');
  input.read(block.data(), static_cast<std::streamsize>(block.size()));
  block.resize(input.gcount());
  return block;
}

// The cells of the record that starts `text`. None if it is blank or its quoting is broken.
std::vector<std::string> FirstRecord(std::string_view text, char delimiter) {
  std::vector<std::string> record;
  CsvParser parser(delimiter, 1, [&](std::span<const std::string> cells, uint64_t line) {
    if (line == 1) record.assign(cells.begin(), cells.end());
  });
  if (parser.Feed(text).ok()) parser.Finish().IgnoreError();
  return record;
}

std::string_view SkipLine(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_of("\r\n"), text.size()));
  return text.substr(text.starts_with("\r\n") ? 2 : std::min<size_t>(1, text.size()));
}

absl::StatusOr<LogHeader> FindHeader(std::string_view text, const ColumnChoices& choices) {
  // UTF-16, workbooks and archives all have zero bytes near the start.
  if (text.substr(0, 64).find('\0') != std::string_view::npos) {
    return absl::InvalidArgumentError(
        "it has zero bytes, as UTF-16 and workbooks do; save it as CSV in UTF-8");
  }

  // If no line will do, the first of the fullest ones is the likeliest header to complain about.
  std::string complaint = "the file has no header and no rows";
  size_t most_cells = 0;
  for (uint64_t line = 1; line <= kHeaderLines && !text.empty(); ++line, text = SkipLine(text)) {
    for (const char delimiter : {',', ';', '\t', '|'}) {
      std::vector<std::string> cells = FirstRecord(text, delimiter);
      if (IsExportHeader(cells)) return LogHeader{{}, delimiter, line, text, std::move(cells)};
      absl::StatusOr<LogColumns> columns = LogColumns::Find(cells, choices);
      if (columns.ok()) return LogHeader{*std::move(columns), delimiter, line, text};
      const std::string cause = absl::StrCat("line ", line, ": ", columns.status().message());
      if (!absl::IsNotFound(columns.status())) return absl::InvalidArgumentError(cause);
      std::erase(cells, "");
      if (cells.size() > most_cells) {
        most_cells = cells.size();
        complaint = absl::StrCat(cause, ". The line has ",
                                 absl::StrJoin(cells, ", ", [](std::string* out, const auto& cell) {
                                   out->append(Quoted(cell));
                                 }));
      }
    }
  }
  return absl::InvalidArgumentError(complaint);
}

bool RepeatsHeader(std::span<const std::string> cells, const std::vector<std::string>& header) {
  // Files that were joined end to end keep their byte-order marks.
  return cells.size() == header.size() &&
         std::equal(cells.begin() + 1, cells.end(), header.begin() + 1) &&
         cells.front().ends_with(header.front());
}

void DeliverRow(const LogColumns& columns, std::span<const std::string> cells, uint64_t line,
                LogRowSink& sink) {
  const std::vector<std::string>& header = columns.header();
  if (RepeatsHeader(cells, header)) return;
  if (cells.size() > header.size() &&
      !std::ranges::all_of(cells.subspan(header.size()), &std::string::empty)) {
    sink.OnBadRow(
        line, absl::StrCat("it has ", cells.size(), " cells, and the header has ", header.size()));
    return;
  }

  // Some programs leave out the empty cells at the end of a row.
  const std::string absent;
  const auto cell = [&](ColumnRole role) -> const std::string& {
    const std::optional<size_t> index = columns.index(role);
    return index && *index < cells.size() ? cells[*index] : absent;
  };
  for (const ColumnRole role : kColumnRoles) {
    if (!utf8::is_valid(cell(role).begin(), cell(role).end())) {
      sink.OnBadRow(line, kNotUtf8);
      return;
    }
  }
  sink.OnRow({line, cell(ColumnRole::kPlayer), cell(ColumnRole::kSession),
              cell(ColumnRole::kAction), cell(ColumnRole::kOrder), cell(ColumnRole::kTime),
              cell(ColumnRole::kLocation)});
}

void DeliverExported(absl::StatusOr<ExportedEvent> event, uint64_t line, LogRowSink& sink) {
  if (event.ok()) {
    sink.OnExported(line, *std::move(event));
  } else {
    sink.OnBadRow(line, std::string(event.status().message()));
  }
}

// `pending` is what has already been taken from `input`.
void ReadExportLines(std::string pending, std::istream& input, LogRowSink& sink) {
  std::string text;
  std::getline(input, text);
  std::istringstream start(pending.append(text).append("\n"));
  uint64_t line = 0;
  for (std::istream* part : {static_cast<std::istream*>(&start), &input}) {
    while (std::getline(*part, text)) {
      ++line;
      if (absl::StripAsciiWhitespace(text).empty()) continue;
      DeliverExported(ParseExportLine(text), line, sink);
    }
  }
}

}  // namespace

absl::Status ReadLogRows(std::istream& input, const ColumnChoices& choices, LogRowSink& sink) {
  absl::Status unreadable = absl::DataLossError("the file could not be read");
  std::string first_block = ReadBlock(input);
  if (input.bad()) return unreadable;
  if (first_block.starts_with(kByteOrderMark)) first_block.erase(0, kByteOrderMark.size());
  if (StartsExportLines(first_block)) {
    ReadExportLines(std::move(first_block), input, sink);
    return input.bad() ? unreadable : absl::OkStatus();
  }
  const absl::StatusOr<LogHeader> header = FindHeader(first_block, choices);
  if (!header.ok()) return header.status();
  const std::vector<std::string>& exported = header->exported;
  if (exported.empty()) sink.OnColumns(header->columns);

  CsvParser parser(
      header->delimiter, header->line,
      [&](std::span<const std::string> cells, uint64_t line) {
        if (line == header->line) return;
        if (exported.empty()) {
          DeliverRow(header->columns, cells, line, sink);
        } else if (!RepeatsHeader(cells, exported)) {
          DeliverExported(ParseExportCells(exported, cells), line, sink);
        }
      },
      /*exact=*/!exported.empty());
  absl::Status status = parser.Feed(header->text);
  while (status.ok() && input) status = parser.Feed(ReadBlock(input));
  if (input.bad()) return unreadable;
  return status.ok() ? parser.Finish() : status;
}

}  // namespace playvane
