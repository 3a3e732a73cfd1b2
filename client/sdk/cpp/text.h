// Reads text, in ways that ignore the game's locale. Not part of the public API.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace playvane::sdk {

// The size of the character at the front of `text`, which is not ASCII. 0 if it is not UTF-8.
size_t WideCharacterSize(std::string_view text);

inline bool IsUtf8(std::string_view text) {
  for (size_t i = 0; i < text.size();) {
    // Most names are ASCII, which is far cheaper to pass over than to decode.
    const size_t size =
        static_cast<unsigned char>(text[i]) < 0x80 ? 1 : WideCharacterSize(text.substr(i));
    if (size == 0) return false;
    i += size;
  }
  return true;
}

// Whether it is all printable ASCII, with no space.
bool IsGraphic(std::string_view text);
// Changes only ASCII letters.
std::string Lowercase(std::string_view text);
// Without the white space at its ends.
std::string_view Trimmed(std::string_view text);
// Keeps empty parts, so there is always at least one.
std::vector<std::string_view> SplitAt(std::string_view text, char separator);
// Nothing unless all of `text` is one number that fits.
std::optional<uint16_t> ParseUint16(std::string_view text, int base);

}  // namespace playvane::sdk
