// Files and archives' entries that are not logs, and what to do with them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "base/text/file_kind.h"

namespace playvane {

// Workbooks are zips. Nothing if a zip with these entries is only a zip.
std::optional<FileKind> KindOfZip(const std::vector<std::string>& entries);
// Whether an archive's entry is what an operating system or a job leaves beside the files.
bool IsLitter(absl::string_view path);
// Whether an archive's entry is, by its name, something that comes with a log: a README, a picture.
bool IsCompanion(absl::string_view path);

// Names the kind and, where one is known, a command that converts the file at `path`. That is empty
// for standard input and for an archive's entry.
absl::Status RefuseFile(const FileKind& kind, const std::string& path);

}  // namespace playvane
