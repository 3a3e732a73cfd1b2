#include "base/text/text_encoding.h"

#include <iconv.h>
#include <simdjson.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdint>
#include <memory>
#include <string_view>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "base/text/quoting.h"
#include "base/try.h"

namespace playvane {
namespace {

using Converter = std::shared_ptr<void>;

constexpr const char* kUtf8 = "UTF-8";

// UTF-32LE's mark starts as UTF-16LE's does, so it comes first.
constexpr std::array<std::pair<std::string_view, const char*>, 5> kEncodingMarks = {{
    {"\xef\xbb\xbf", kUtf8},
    {{"\xff\xfe\0\0", 4}, "UTF-32LE"},
    {{"\0\0\xfe\xff", 4}, "UTF-32BE"},
    {"\xff\xfe", "UTF-16LE"},
    {"\xfe\xff", "UTF-16BE"},
}};

absl::StatusOr<Converter> OpenConverter(const std::string& encoding, const char* option) {
  // A suffix such as //IGNORE would let iconv drop text.
  if (!absl::StrContains(encoding, '/')) {
    iconv_t converter = iconv_open(kUtf8, encoding.c_str());
    if (reinterpret_cast<intptr_t>(converter) != -1) return Converter(converter, iconv_close);
  }
  return absl::InvalidArgumentError(
      absl::StrCat(option, " ", Quoted(encoding),
                   " is not known; use a name such as windows-1252, shift_jis or utf-16le, from "
                   "those that `iconv --list` prints"));
}

class TextDecoder {
 public:
  TextDecoder(ByteStream& bytes, std::string encoding, const char* option, bool marked,
              Converter converter)
      : bytes_(bytes),
        encoding_(std::move(encoding)),
        option_(option),
        marked_(marked),
        converter_(std::move(converter)) {}

  absl::StatusOr<std::string> Next() {
    std::string text;
    while (text.empty()) {
      PV_ASSIGN(std::string block, bytes_.Read());
      if (block.empty()) return unfinished_.empty() ? absl::StatusOr<std::string>(text) : Fault();
      block.insert(0, std::exchange(unfinished_, {}));
      bool fits = true;
      if (encoding_ == kUtf8 && simdjson::validate_utf8(block.data(), block.size())) {
        text = std::move(block);
      } else {
        fits = Convert(block, text);
      }
      CountLines(text);
      if (!fits) return Fault();
    }
    return text;
  }

 private:
  // Converts as far as it can, and keeps back a character that the block ends inside.
  bool Convert(std::string& block, std::string& text) {
    // No byte gives more than a few characters of three bytes each.
    text.resize(4 * block.size() + 16);
    char* from = block.data();
    char* to = text.data();
    size_t left = block.size();
    size_t room = text.size();
    const bool stopped =
        iconv(converter_.get(), &from, &left, &to, &room) == static_cast<size_t>(-1);
    const bool fits = !stopped || errno != EILSEQ;
    text.resize(text.size() - room);
    unfinished_.assign(from, left);
    // iconv lets through code points past U+10FFFF.
    return fits && simdjson::validate_utf8(text.data(), text.size());
  }

  void CountLines(std::string_view text) {
    for (size_t at = text.find('\n'); at != std::string_view::npos; at = text.find('\n', at + 1)) {
      ++line_;
    }
  }

  absl::Status Fault() const {
    return absl::InvalidArgumentError(absl::StrCat(
        "line ", line_, ": the text is not ", Printable(encoding_),
        marked_
            ? absl::StrCat(", as the file's byte-order mark says, and which ", option_,
                           " does not override; the file may be damaged or cut short")
            : absl::StrCat(
                  "; name the file's encoding with ", option_, ", such as ", option_,
                  " windows-1252 for a spreadsheet's CSV from Western Europe or the Americas")));
  }

  ByteStream& bytes_;
  const std::string encoding_;
  const char* const option_;
  const bool marked_;
  const Converter converter_;
  std::string unfinished_;
  uint64_t line_ = 1;
};

}  // namespace

absl::Status CheckEncoding(const std::string& encoding) {
  return encoding.empty() ? absl::OkStatus() : OpenConverter(encoding, kEncodingFlag).status();
}

absl::StatusOr<NextBytes> DecodeText(ByteStream& bytes, const std::string& encoding,
                                     const char* option) {
  PV_ASSIGN(const absl::string_view start, bytes.Peek());
  const auto mark = std::ranges::find_if(kEncodingMarks, [&](const auto& candidate) {
    return absl::StartsWith(start, {candidate.first.data(), candidate.first.size()});
  });
  const bool marked = mark != kEncodingMarks.end();
  // Zeros are valid UTF-8, but no text starts with them.
  if (!marked && encoding.empty() && start.find('\0') < 64) {
    return absl::InvalidArgumentError(absl::StrCat(
        "it has zero bytes, so it is not UTF-8 text; if it is UTF-16 with no byte-order mark, add ",
        option, " utf-16le or ", option, " utf-16be"));
  }
  const std::string name = marked ? mark->second : encoding.empty() ? kUtf8 : encoding;
  PV_ASSIGN(Converter converter, OpenConverter(name, option));
  const auto decoder =
      std::make_shared<TextDecoder>(bytes, name, option, marked, std::move(converter));
  return NextBytes([decoder] { return decoder->Next(); });
}

}  // namespace playvane
