// Where a log's text comes from.
#pragma once

#include <cstdint>
#include <functional>
#include <istream>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "base/text/byte_stream.h"

namespace playvane {

// Gives the next kStreamBlockBytes or more of one file's text, fewer at its end, and then none. The
// text is valid UTF-8. Data that is damaged or cut short gives DataLoss.
using LogInput = NextBytes;

// `name` is the file's, or "logs.zip/monday.csv" for an entry of an archive.
using OnLogText = std::function<absl::Status(const std::string& name, const LogInput& input)>;

// Unpacks and decodes each file, and calls `on_text` for it or for each log in it. The path "-" is
// standard input. `encoding` is as for DecodeText. An error starts with the name of the file that
// has it, and a long read shows its Progress. Returns notes on the entries that were left out.
absl::StatusOr<std::vector<std::string>> ReadLogTexts(const std::vector<std::string>& paths,
                                                      const std::string& encoding,
                                                      const OnLogText& on_text);
// The same for one file's bytes. Errors name only the entries of an archive.
absl::StatusOr<std::vector<std::string>> ReadLogTexts(std::istream& bytes,
                                                      const std::string& encoding,
                                                      const OnLogText& on_text);

}  // namespace playvane
