// What a file is, by its first bytes.
#pragma once

#include <cstdint>

#include "absl/strings/string_view.h"

namespace playvane {

struct FileKind {
  enum class Handling : uint8_t {
    kText,
    kGzip,
    kCompressed,
    kTar,
    kZip,
    // No reader takes the rest.
    kParquet,
    kWorkbook,
    kOtherArchive,
    kOtherData,
  };

  Handling handling = Handling::kText;
  // For messages: "zstd" for what is read, and "a Parquet file" for what is not.
  const char* name = "text";
  // What a file that is refused usually ends with.
  const char* extension = "";
};

FileKind KindOfFile(absl::string_view start);

}  // namespace playvane
