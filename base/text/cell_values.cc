#include "base/text/cell_values.h"

#include <simdjson.h>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "nlohmann/json.hpp"

namespace playvane {

std::string_view TrimCell(std::string_view cell) {
  constexpr absl::string_view kNoBreakSpace = "\u00a0";
  if (cell.empty() || (absl::ascii_isalnum(cell.front()) && absl::ascii_isalnum(cell.back()))) {
    return cell;
  }
  absl::string_view rest(cell.data(), cell.size());
  do {
    rest = absl::StripAsciiWhitespace(rest);
  } while (absl::ConsumePrefix(&rest, kNoBreakSpace) || absl::ConsumeSuffix(&rest, kNoBreakSpace));
  return {rest.data(), rest.size()};
}

bool IsRoundedId(std::string_view cell) {
  const absl::string_view id(cell.data(), cell.size());
  double number = 0;
  return id.size() > 2 && absl::ascii_isdigit(id[0]) && (id[1] == '.' || id[1] == ',') &&
         (absl::StrContains(id, "E+") || absl::StrContains(id, "e+")) &&
         absl::SimpleAtod(id.substr(2), &number);
}

std::optional<std::vector<std::string>> ParseNameList(std::string_view cell, bool exact) {
  std::vector<std::string> names;
  if (cell.starts_with('[')) {
    simdjson::dom::parser parser;
    simdjson::dom::array array;
    if (parser.parse(cell.data(), cell.size()).get(array) != simdjson::SUCCESS) return std::nullopt;
    for (const simdjson::dom::element item : array) {
      if (item.is_string()) {
        names.emplace_back(item.get_string().value_unsafe());
      } else if (item.is_int64()) {
        names.push_back(absl::StrCat(item.get_int64().value_unsafe()));
      } else {
        return std::nullopt;
      }
    }
    if (exact) return names;
  } else {
    names = absl::StrSplit(absl::string_view(cell.data(), cell.size()), absl::ByAnyChar(",;|\r\n"));
  }
  for (std::string& name : names) name = std::string(TrimCell(name));
  std::erase(names, "");
  return names;
}

std::string NameListText(const std::vector<std::string>& names) {
  std::string plain = absl::StrJoin(names, " | ");
  if (ParseNameList(plain, /*exact=*/true) == names) return plain;
  return nlohmann::json(names).dump(-1, ' ', /*ensure_ascii=*/false,
                                    nlohmann::json::error_handler_t::replace);
}

}  // namespace playvane
