#include "server/api/http/json_scalars.h"

#include <simdjson.h>

#include <algorithm>

#include "absl/strings/str_cat.h"

namespace playvane {
namespace {

constexpr std::string_view kJsonSpace = " \t\r\n";
constexpr std::string_view kBetweenScalars = " \t\r\n{}[]:,";

// Where the string or bare word that starts at `start` ends.
size_t EndOfScalar(std::string_view json, size_t start) {
  if (json[start] != '"') return std::min(json.find_first_of(kBetweenScalars, start), json.size());
  size_t at = start + 1;
  while (at < json.size() && json[at] != '"') at += json[at] == '\\' ? 2 : 1;
  return std::min(at + 1, json.size());
}

}  // namespace

std::string MarkBadScalars(std::string_view json) {
  simdjson::dom::parser parser;
  const std::string key = absl::StrCat("\"", std::string(kBadScalarKey), "\"");
  std::string marked;
  size_t copied = 0;
  for (size_t start = 0, end = 0;
       (start = json.find_first_not_of(kBetweenScalars, end)) != json.npos;) {
    end = EndOfScalar(json, start);
    if (parser.parse(json.data() + start, end - start).error() == simdjson::SUCCESS) continue;
    const bool is_text = json[start] == '"';
    const size_t next = json.find_first_not_of(kJsonSpace, end);
    const bool is_key = next != json.npos && json[next] == ':';
    // A key without quotes, or a value at the very end, is no JSON at all.
    if (next == json.npos || (is_key && !is_text)) continue;
    marked += json.substr(copied, start - copied);
    marked += is_key ? key : absl::StrCat("{", key, is_text ? ":true}" : ":false}");
    copied = end;
  }
  return marked += json.substr(copied);
}

}  // namespace playvane
