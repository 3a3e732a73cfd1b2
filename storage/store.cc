#include "storage/store.h"

#include "absl/strings/str_cat.h"

namespace playvane {

absl::Status CheckPartitionCount(uint32_t partitions) {
  // An id's partition has 15 bits, and the writer visits every partition for each commit.
  constexpr uint32_t kMaxPartitions = 4096;
  if (partitions >= 1 && partitions <= kMaxPartitions) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat("the number of partitions must be from 1 to ", kMaxPartitions));
}

absl::Status LaterFormat(int64_t found, int64_t latest) {
  return absl::FailedPreconditionError(absl::StrCat("it has format version ", found,
                                                    ", and this program reads up to version ",
                                                    latest, ": use a later Playvane"));
}

absl::Status CannotOpen(absl::string_view database, const absl::Status& cause) {
  return {cause.code(), absl::StrCat("cannot open ", database, ": ", cause.message())};
}

}  // namespace playvane
