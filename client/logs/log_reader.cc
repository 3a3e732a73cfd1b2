#include "client/logs/log_reader.h"

#include <algorithm>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "base/text/cell_values.h"
#include "base/text/csv_header.h"
#include "base/text/csv_parser.h"
#include "base/text/quoting.h"
#include "base/try.h"
#include "client/logs/formats/json_fields.h"
#include "client/logs/formats/json_records.h"

namespace playvane {
namespace {

// Finds the roles' cells in the records under a header.
class CsvFields {
 public:
  CsvFields(const std::vector<std::string>& header, LogColumns& columns)
      : header_(header), columns_(columns) {
    for (size_t i = 0; i < header.size(); ++i) {
      const std::optional<size_t> column = columns.Add(header[i]);
      if (!column) continue;
      plain_.emplace_back(i, *column);
      if (columns.Opens(*column)) {
        json_.push_back({i, *column, std::make_unique<JsonFields>(columns, header[i])});
      }
    }
  }

  // Whether the header has what a log needs, if its JSON cells hold the chosen paths.
  absl::Status CheckHeader() const {
    return columns_.CheckPresent(/*more_to_come=*/std::ranges::any_of(
        header_, [&](const std::string& name) { return columns_.StartsChosenPath(name); }));
  }

  // Returns why the record is bad, or nothing. Some programs leave out a row's last empty cells.
  std::string Read(std::span<const std::string> cells, LogRow& row) {
    if (cells.size() > header_.size() &&
        !std::ranges::all_of(cells.subspan(header_.size()), &std::string::empty)) {
      return absl::StrCat("it has ", cells.size(), " cells, and the header has ", header_.size());
    }
    columns_.StartRow();
    for (const auto& [i, column] : plain_) {
      if (i < cells.size() && !cells[i].empty()) columns_.Put(column, cells[i], row);
    }
    for (const auto& [i, column, fields] : json_) {
      if (i < cells.size() && !cells[i].empty() && cells[i] != "null" && columns_.Opens(column) &&
          !fields->Read(cells[i], row) && columns_.StartsChosenPath(header_[i])) {
        return absl::StrCat("the ", Quoted(header_[i]), " cell is not a JSON object");
      }
    }
    return "";
  }

 private:
  const std::vector<std::string>& header_;
  LogColumns& columns_;
  // Each starts with a place in the record.
  std::vector<std::pair<size_t, size_t>> plain_;
  std::vector<std::tuple<size_t, size_t, std::unique_ptr<JsonFields>>> json_;
};

// Says what `header` lacks, and from the rows under it which columns could be meant.
absl::Status ComplainOfHeader(const CsvHeader& header, LogColumns columns) {
  CsvFields fields(header.cells, columns);
  CsvParser parser(header.delimiter, 1, [&](std::span<const std::string> cells, uint64_t line) {
    if (LogRow row; line > 1) fields.Read(cells, row);
  });
  parser.Feed(header.text).IgnoreError();
  const absl::Status lack = fields.CheckHeader();
  columns.Settle();
  const absl::Status informed = fields.CheckHeader();
  return FaultAtLine(header.line, (informed.ok() ? lack : informed).message());
}

// Sets `is_written`, if it is not null, to false for a log whose first row implies its header.
absl::StatusOr<CsvHeader> FindHeader(std::string_view text, const LogColumns& no_columns,
                                     bool* is_written = nullptr) {
  PV_ASSIGN(CsvHeader header, FindCsvHeader(text, [&](const CsvHeader& candidate) {
              if (candidate.line == 1 && ImpliedHeader(candidate.cells)) return true;
              LogColumns columns = no_columns;
              return CsvFields(candidate.cells, columns).CheckHeader().ok() ||
                     IsExportHeader(candidate.cells);
            }));
  if (!header.fits) return ComplainOfHeader(header, no_columns);
  if (auto implied = header.line == 1 ? ImpliedHeader(header.cells) : std::nullopt) {
    header.cells = *std::move(implied);
    if (is_written != nullptr) *is_written = false;
  }
  return header;
}

// Gives `feed` the block `first` and then the rest, until it fails.
template <typename Feed>
absl::Status FeedBlocks(std::string_view first, const LogInput& input, Feed feed) {
  PV_TRY(feed(first));
  while (true) {
    PV_ASSIGN(const std::string block, input());
    if (block.empty()) return absl::OkStatus();
    PV_TRY(feed(block));
  }
}

absl::Status ReadCsv(std::string_view first, const LogInput& input, LogColumns& columns,
                     RowBatcher& rows) {
  bool header_is_written = true;
  PV_ASSIGN(const CsvHeader header, FindHeader(first, columns, &header_is_written));
  const bool is_export = IsExportHeader(header.cells);
  CsvFields fields(header.cells, columns);
  bool sampling = !is_export;
  // Exports that were joined end to end can come from versions with different columns.
  ExportColumns export_columns(header.cells);
  const auto on_record = [&](std::span<const std::string> cells, uint64_t line) {
    if ((line == header.line && header_is_written) || RepeatsHeader(cells, header.cells)) {
      if (is_export) export_columns = ExportColumns(header.cells);
      return;
    }
    if (is_export) {
      if (IsExportHeader(cells)) {
        export_columns = ExportColumns(cells);
      } else {
        rows.AddExported(line, export_columns.Parse(cells));
      }
      return;
    }
    LogRow row;
    std::string cause = fields.Read(cells, row);
    if (sampling) return;
    cause.empty() ? rows.Add(line, row) : rows.AddBad(line, std::move(cause));
  };
  if (sampling) {
    // A fault in the sample comes up again below.
    CsvParser(header.delimiter, header.line, on_record).Feed(header.text).IgnoreError();
    columns.Settle();
    sampling = false;
  }

  CsvParser parser(header.delimiter, header.line, on_record, /*exact=*/is_export);
  absl::Status status = FeedBlocks(header.text, input, [&](std::string_view block) {
    return columns.status().ok() ? parser.Feed(block) : columns.status();
  });
  if (status.ok()) status = parser.Finish();
  if (!columns.status().ok()) return FaultAtLine(header.line, columns.status().message());
  return status.ok() && !is_export ? columns.CheckPresent() : status;
}

bool HasLogColumns(std::string_view object, LogColumns columns) {
  LogRow row;
  return JsonFields(columns, "").Read(object, row) && columns.CheckPresent().ok();
}

// Settles the columns by the rows in `sample`, unless they are an export's. Returns whether so.
bool SampleJson(std::string_view sample, const JsonLayout& layout, JsonFields& fields,
                LogColumns& columns) {
  std::optional<bool> is_export;
  JsonRecords records(layout, [&](std::string_view text, uint64_t /*line*/) {
    if (!is_export) is_export = IsExportObject(text);
    if (LogRow row; !*is_export) fields.Read(text, row);
  });
  // A fault in the sample comes up again when the file is read.
  if (records.Feed(sample).ok()) records.Finish().IgnoreError();
  if (is_export != true) columns.Settle();
  return is_export == true;
}

absl::Status ReadJson(std::string_view first, const LogInput& input, LogColumns& columns,
                      RowBatcher& rows) {
  const JsonLayout layout = JsonLayout::Of(first, [no_columns = columns](std::string_view object) {
    return HasLogColumns(object, no_columns);
  });
  JsonFields fields(columns, "");
  const bool is_export = SampleJson(first, layout, fields, columns);
  uint64_t line = 0;
  bool any_object = false;
  JsonRecords records(layout, [&](std::string_view text, uint64_t start) {
    // Rows keep the file's order by their lines, so those that share one are counted on from it.
    line = std::max(line + 1, start);
    if (is_export) {
      rows.AddExported(line, ParseExportLine(text));
    } else if (LogRow row; fields.Read(text, row)) {
      any_object = true;
      rows.Add(line, row);
    } else {
      rows.AddBad(line, "it is not a JSON object");
    }
  });
  PV_TRY(FeedBlocks(first, input, [&](std::string_view block) {
    return columns.status().ok() ? records.Feed(block) : columns.status();
  }));
  PV_TRY(records.Finish());
  return columns.status().ok() && any_object ? columns.CheckPresent() : columns.status();
}

}  // namespace

absl::Status ReadLogRows(const LogInput& input, LogColumns& columns, const OnRowBatch& on_batch) {
  PV_ASSIGN(std::string first, input());
  if (first.starts_with(kByteOrderMark)) first.erase(0, kByteOrderMark.size());

  RowBatcher rows(on_batch);
  const bool is_json = StartsAsJson(first) || (first.find("\n{\"") != std::string::npos &&
                                               !FindHeader(first, columns).ok());
  absl::Status status = (is_json ? ReadJson : ReadCsv)(first, input, columns, rows);
  if (status.ok()) rows.Flush();
  return status;
}

}  // namespace playvane
