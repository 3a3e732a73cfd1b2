#include <algorithm>
#include <set>
#include <span>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "base/text/cell_values.h"
#include "base/text/csv_header.h"
#include "base/text/csv_parser.h"
#include "base/text/file_kind.h"
#include "base/text/name_match.h"
#include "base/text/quoting.h"
#include "base/text/text_encoding.h"
#include "base/try.h"
#include "server/games/catalogue/cells.h"
#include "server/games/catalogue/columns.h"
#include "server/games/catalogue/csv.h"
#include "server/games/ids.h"
#include "server/games/limits.h"

namespace playvane {
namespace {

// Enough to recognize a sheet's notes by.
constexpr int kIgnoredColumnsListed = 100;

absl::StatusOr<std::string> SheetText(const v1::ImportCatalogueRequest& request) {
  if (request.file().size() > kCatalogueBytes) return CatalogueTooLarge();
  if (const FileKind kind = KindOfFile(request.file());
      kind.handling != FileKind::Handling::kText) {
    const bool zip = kind.handling == FileKind::Handling::kZip;
    return absl::InvalidArgumentError(absl::StrCat("the file is not text, but ",
                                                   zip ? "a workbook or a zip" : kind.name,
                                                   "; save the sheet as CSV"));
  }
  ByteStream bytes([rest = request.file()]() mutable { return std::exchange(rest, {}); });
  PV_ASSIGN(const NextBytes next, DecodeText(bytes, request.encoding(), "`encoding`"));
  std::string text;
  while (true) {
    PV_ASSIGN(const std::string block, next());
    if (block.empty()) break;
    text += block;
  }
  if (text.starts_with(kByteOrderMark)) text.erase(0, kByteOrderMark.size());
  return text;
}

absl::Status CheckTyped(const v1::Distraction& item) {
  if (!item.type().empty()) return absl::OkStatus();
  return absl::InvalidArgumentError(Quoted(item.id()) + " needs an action type, under \"type\"");
}

absl::Status CheckTyped(const v1::Content& item) {
  for (const auto& [type, weight] : item.types()) {
    if (weight > 0) return absl::OkStatus();
  }
  return absl::InvalidArgumentError(
      Quoted(item.id()) + " needs a weight above zero for some action type, or one under \"type\"");
}

// Turns a sheet's rows into items, each of which starts as the game has it.
template <typename Item>
class SheetItems {
 public:
  using List = google::protobuf::RepeatedPtrField<Item>;

  // The first three must outlive it.
  SheetItems(const List& present, const std::vector<SheetColumn>& columns,
             const SheetDialect& dialect, size_t most)
      : present_(present),
        columns_(columns),
        dialect_(dialect),
        most_(most),
        id_column_(std::ranges::find(columns, SheetField::kId, &SheetColumn::field) -
                   columns.begin()) {
    for (const Item& item : present) present_by_id_[item.id()] = &item;
    for (size_t i = 0; i < columns.size(); ++i) {
      if (columns[i].field != SheetField::kIgnored) known_columns_.push_back(i);
    }
  }

  absl::Status AddRow(std::span<const std::string> cells, uint64_t line) {
    // Even if the last are empty, an unquoted "0,8" has moved the cells after it.
    if (cells.size() > columns_.size()) {
      return FaultAtLine(
          line, absl::StrCat("it has ", cells.size(), " cells, and the header has ",
                             columns_.size(), "; put a cell in quotes if it holds the separator"));
    }
    if (static_cast<size_t>(items_.size()) == most_) {
      return FaultAtLine(line, absl::StrCat("a catalogue has the limit of ", most_, " items"));
    }
    // Some programs leave out a row's last empty cells.
    const auto cell = [&](size_t i) { return i < cells.size() ? cells[i] : ""; };
    if (const std::string label = cell(id_column_);
        IsTotalsLabel(label) && !present_by_id_.contains(label)) {
      return FaultAtLine(line, absl::StrCat("it looks like a row of totals; remove it or, if it is "
                                            "an item, write its id as 'json:",
                                            Quoted(label)));
    }
    const absl::StatusOr<std::string> id = ReadSheetText(cell(id_column_));
    absl::Status status = id.ok() ? StartItem(*id, line) : id.status();
    if (!status.ok()) return FaultAtLine(line, status.message());
    Item& item = *items_.rbegin();
    for (const size_t i : known_columns_) {
      status = ReadSheetCell(columns_[i], cell(i), dialect_, item);
      if (status.ok()) continue;
      return FaultAtLine(
          line, absl::StrCat("under ", Quoted(columns_[i].heading), ", ", status.message()));
    }
    for (size_t i = 0; i < cells.size(); ++i) {
      if (columns_[i].heading.empty() && !cells[i].empty()) unheaded_in_use_.insert(i);
    }
    status = CheckTyped(item);
    return status.ok() ? status : FaultAtLine(line, status.message());
  }

  // Games match ids exactly, and spreadsheets capitalize as people type. Taking such an id as new
  // would break the game's references to the item.
  absl::Status CheckLetterCase() const {
    absl::flat_hash_map<std::string, std::string> unlisted;
    for (const Item& item : present_) {
      if (!Lists(item.id())) unlisted.emplace(NameKey(item.id()), item.id());
    }
    for (const Item& item : items_) {
      const auto alike = unlisted.find(NameKey(item.id()));
      if (alike == unlisted.end() || present_by_id_.contains(item.id())) continue;
      return FaultAtLine(
          lines_.at(item.id()),
          absl::StrCat("the id ", Quoted(item.id()), " differs from the game's ",
                       Quoted(alike->second), " only in letter case or form; spell it as the game ",
                       "does, or remove that item first"));
    }
    return absl::OkStatus();
  }

  // Whether the rows are all of `other`, the game's other catalogue, and would replace this one.
  template <typename OtherList>
  bool AreRowsOf(const OtherList& other) const {
    const auto listed = [&](const auto& item) { return Lists(item.id()); };
    return !items_.empty() && !present_.empty() && std::ranges::none_of(present_, listed) &&
           std::ranges::count_if(other, listed) == items_.size();
  }

  v1::ImportCatalogueResponse Report() const {
    v1::ImportCatalogueResponse report;
    report.set_item_count(items_.size());
    for (size_t i = 0; i < columns_.size(); ++i) {
      if (report.ignored_columns_size() == kIgnoredColumnsListed) break;
      if (unheaded_in_use_.contains(i)) {
        report.add_ignored_columns(absl::StrCat("column ", i + 1));
      } else if (columns_[i].field == SheetField::kIgnored && !columns_[i].heading.empty()) {
        report.add_ignored_columns(columns_[i].heading);
      }
    }
    return report;
  }

  // In the file's order or, with `keep_others`, in the game's, with the new ones last.
  List Take(bool keep_others) {
    if (!keep_others) return std::move(items_);
    List all = present_;
    absl::flat_hash_map<std::string, Item*> places;
    for (Item& item : all) places[item.id()] = &item;
    for (Item& item : items_) {
      const auto place = places.find(item.id());
      *(place != places.end() ? place->second : all.Add()) = std::move(item);
    }
    return all;
  }

 private:
  bool Lists(const std::string& id) const { return lines_.contains(id); }

  absl::Status StartItem(const std::string& id, uint64_t line) {
    PV_TRY(CheckName("the id", id));
    if (const auto [first, added] = lines_.emplace(id, line); !added) {
      return absl::InvalidArgumentError(
          absl::StrCat("the id ", Quoted(id), " is on line ", first->second, " too"));
    }
    Item& item = *items_.Add();
    if (const auto held = present_by_id_.find(id); held != present_by_id_.end()) {
      item = *held->second;
    }
    item.set_id(id);
    return absl::OkStatus();
  }

  const List& present_;
  const std::vector<SheetColumn>& columns_;
  const SheetDialect& dialect_;
  const size_t most_;
  const size_t id_column_;
  std::vector<size_t> known_columns_;
  absl::flat_hash_map<std::string, const Item*> present_by_id_;
  List items_;
  absl::flat_hash_map<std::string, uint64_t> lines_;
  std::set<size_t> unheaded_in_use_;
};

template <typename Item, typename OtherList>
absl::StatusOr<v1::ImportCatalogueResponse> ReadSheetInto(
    const v1::ImportCatalogueRequest& request, const TypeFinder& types, size_t most,
    const OtherList& other, google::protobuf::RepeatedPtrField<Item>& list) {
  PV_ASSIGN(const std::string text, SheetText(request));
  PV_ASSIGN(const CsvHeader header, FindCsvHeader(text, [&](const CsvHeader& candidate) {
              return IsSheetHeader(candidate.cells, request.kind(), types);
            }));
  const auto columns = ReadSheetHeader(header.cells, request.kind(), types);
  if (!columns.ok()) return FaultAtLine(header.line, columns.status().message());

  // Spreadsheets separate by semicolons where the decimal mark is a comma.
  const SheetDialect dialect{types, header.delimiter == ';' ? ',' : '.'};
  SheetItems<Item> items(list, *columns, dialect, most);
  absl::Status status;
  CsvParser parser(header.delimiter, header.line,
                   [&](std::span<const std::string> cells, uint64_t line) {
                     if (status.ok() && line != header.line && !RepeatsHeader(cells, header.cells))
                       status = items.AddRow(cells, line);
                   });
  absl::Status parsed = parser.Feed(header.text);
  if (parsed.ok()) parsed = parser.Finish();
  PV_TRY(status);
  PV_TRY(parsed);
  PV_TRY(items.CheckLetterCase());
  if (!request.keep_others() && items.AreRowsOf(other)) {
    return absl::InvalidArgumentError(
        request.kind() == v1::CATALOGUE_KIND_CONTENT
            ? "the file lists the game's distractions, and would replace all of its content"
            : "the file lists the game's content, and would replace all of its distractions");
  }
  v1::ImportCatalogueResponse report = items.Report();
  list = items.Take(request.keep_others());
  return report;
}

}  // namespace

absl::StatusOr<v1::ImportCatalogueResponse> ReadCatalogue(const v1::ImportCatalogueRequest& request,
                                                          v1::Game& game) {
  PV_TRY(CheckCatalogueKind(request.kind()));
  const TypeFinder types(game);
  return request.kind() == v1::CATALOGUE_KIND_CONTENT
             ? ReadSheetInto(request, types, limits::kContent, game.distractions(),
                             *game.mutable_content())
             : ReadSheetInto(request, types, limits::kDistractions, game.content(),
                             *game.mutable_distractions());
}

absl::Status CatalogueTooLarge() {
  return absl::InvalidArgumentError(
      absl::StrCat("the file is larger than the limit of ", kCatalogueBytes / 1'000'000, " MB"));
}

}  // namespace playvane
