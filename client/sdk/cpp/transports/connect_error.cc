#include "client/sdk/cpp/transports/connect_error.h"

#include <array>
#include <cstdint>
#include <string>
#include <utility>

#include "client/sdk/cpp/text.h"

namespace playvane::sdk {
namespace {

// Far above any error of the server's. It keeps a proxy's pages out of the game's problems.
constexpr size_t kMaxErrorBytes = size_t{16} << 10;

// In the order of Code, from kCancelled.
constexpr std::array<std::string_view, 16> kConnectCodes = {
    "canceled",       "unknown",           "invalid_argument",   "deadline_exceeded",   "not_found",
    "already_exists", "permission_denied", "resource_exhausted", "failed_precondition", "aborted",
    "out_of_range",   "unimplemented",     "internal",           "unavailable",         "data_loss",
    "unauthenticated"};

// Each Take function removes what it reads from the front of `json`.

bool TakeToken(std::string_view& json, std::string_view token) {
  json = Trimmed(json);
  if (!json.starts_with(token)) return false;
  json.remove_prefix(token.size());
  return true;
}

// Reads \uXXXX.
std::optional<uint16_t> TakeCodeUnit(std::string_view& json) {
  if (json.size() < 6 || !json.starts_with("\\u")) return std::nullopt;
  const std::string_view digits = json.substr(2, 4);
  json.remove_prefix(6);
  return ParseUint16(digits, 16);
}

void AppendUtf8(uint32_t point, std::string& text) {
  constexpr std::array<uint32_t, 4> kLeads = {0, 0xC0, 0xE0, 0xF0};
  size_t more = 0;
  for (const uint32_t least : {0x80U, 0x800U, 0x10000U}) more += point >= least ? 1 : 0;
  text += static_cast<char>(kLeads[more] | point >> (6 * more));
  while (more-- > 0) text += static_cast<char>(0x80 | (point >> (6 * more) & 0x3F));
}

bool TakeEscape(std::string_view& json, std::string& text) {
  if (json.size() < 2) return false;
  if (const size_t i = std::string_view("\"\\/bfnrt").find(json[1]); i != std::string_view::npos) {
    text += "\"\\/\b\f\n\r\t"[i];
    json.remove_prefix(2);
    return true;
  }
  const std::optional<uint16_t> unit = TakeCodeUnit(json);
  if (!unit) return false;
  uint32_t point = *unit;
  if (point >> 10 == 0xD800 >> 10) {
    const uint32_t low = TakeCodeUnit(json).value_or(0);
    if (low >> 10 != 0xDC00 >> 10) return false;
    point = 0x10000 + ((point & 0x3FF) << 10 | (low & 0x3FF));
  }
  AppendUtf8(point, text);
  return true;
}

std::optional<std::string> TakeString(std::string_view& json) {
  if (!TakeToken(json, "\"")) return std::nullopt;
  std::string text;
  while (!json.empty() && json.front() != '"') {
    if (json.front() != '\\') {
      text += json.front();
      json.remove_prefix(1);
    } else if (!TakeEscape(json, text)) {
      return std::nullopt;
    }
  }
  if (!TakeToken(json, "\"") || !IsUtf8(text)) return std::nullopt;
  return text;
}

// Gives a string's text. Any other value, such as `details`, is passed over with no more check than
// that its brackets close, and gives empty text.
std::optional<std::string> TakeValue(std::string_view& json) {
  if (Trimmed(json).starts_with('"')) return TakeString(json);
  for (int depth = 0; !json.empty();) {
    const char c = json.front();
    if (depth == 0 && (c == ',' || c == '}')) return "";
    if (c == '"') {
      if (!TakeString(json)) break;
      continue;
    }
    if (c == '{' || c == '[') ++depth;
    if (c == '}' || c == ']') --depth;
    json.remove_prefix(1);
  }
  return std::nullopt;
}

}  // namespace

std::optional<Reply> ReadConnectError(std::string_view json) {
  if (json.size() > kMaxErrorBytes || !TakeToken(json, "{")) return std::nullopt;
  std::string code;
  std::string message;
  do {
    const std::optional<std::string> name = TakeString(json);
    if (!name || !TakeToken(json, ":")) return std::nullopt;
    std::optional<std::string> value = TakeValue(json);
    if (!value) return std::nullopt;
    if (*name == "code") {
      code = *std::move(value);
    } else if (*name == "message") {
      message = *std::move(value);
    }
  } while (TakeToken(json, ","));
  if (Trimmed(json) != "}") return std::nullopt;
  for (size_t i = 0; i < kConnectCodes.size(); ++i) {
    if (kConnectCodes[i] == code) return Reply{static_cast<Code>(i + 1), std::move(message)};
  }
  return std::nullopt;
}

}  // namespace playvane::sdk
