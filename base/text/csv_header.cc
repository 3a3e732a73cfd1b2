#include "base/text/csv_header.h"

#include <algorithm>
#include <utility>

#include "base/text/csv_parser.h"

namespace playvane {
namespace {

// The header must lie in the first lines, and be no longer than this.
constexpr uint64_t kHeaderLines = 50;
constexpr size_t kHeaderBytes = size_t{64} << 10;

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

}  // namespace

absl::StatusOr<CsvHeader> FindCsvHeader(std::string_view text,
                                        absl::FunctionRef<bool(const CsvHeader&)> fits) {
  // The first of the fullest lines.
  CsvHeader likeliest;
  size_t most_cells = 0;
  for (uint64_t line = 1; line <= kHeaderLines && !text.empty(); ++line, text = SkipLine(text)) {
    for (const char delimiter : {',', ';', '\t', '|'}) {
      CsvHeader header{FirstRecord(text.substr(0, kHeaderBytes), delimiter), delimiter, line, text};
      header.fits = fits(header);
      if (header.fits) return header;
      const size_t filled = header.cells.size() - std::ranges::count(header.cells, "");
      if (filled > most_cells) {
        most_cells = filled;
        likeliest = std::move(header);
      }
    }
  }
  if (most_cells == 0) return absl::InvalidArgumentError("the file has no header and no rows");
  return likeliest;
}

bool RepeatsHeader(std::span<const std::string> cells, const std::vector<std::string>& header) {
  // Files that were joined end to end keep their byte-order marks.
  return cells.size() == header.size() &&
         std::equal(cells.begin() + 1, cells.end(), header.begin() + 1) &&
         cells.front().ends_with(header.front());
}

}  // namespace playvane
