// What --ignore, --merge and --keep do to a log's types. Names are compared by NameKey, and `*` in
// one stands for any text.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace playvane {

class TypeEdits {
 public:
  // `merges` are like "fight=hit,kick". InvalidArgument if one is not, or a type is merged into two
  // others, or into one that is itself merged.
  static absl::StatusOr<TypeEdits> Parse(const std::vector<std::string>& ignored,
                                         const std::vector<std::string>& merges,
                                         const std::vector<std::string>& kept = {});

  // What `type` is read as. Nothing if it is ignored, or is merged into a type that is. A name in
  // full beats a wildcard, and a longer wildcard a shorter.
  std::optional<std::string> Apply(const std::string& type) const;
  // Whether `type` stays even if the log's vendor records it by itself.
  bool Keeps(const std::string& type) const;
  bool empty() const { return named_.empty(); }
  // Fails with UnknownType if a flag names a type that is not among the log's unedited `types`.
  absl::Status Check(const std::vector<std::string>& types) const;

 private:
  absl::Status AddMerge(const std::string& merge);
  // Null if it is not merged.
  const std::string* MergedInto(const std::string& key) const;

  // All by NameKey.
  std::vector<std::string> ignored_;
  std::vector<std::string> kept_;
  std::map<std::string, std::string> merged_into_;
  // Each type that --ignore or --merge names, and the flag.
  std::map<std::string, const char*> named_;
};

// InvalidArgument for a `flag` that names a `type` that is not one of `types`, which it lists.
absl::Status UnknownType(const char* flag, const std::string& type,
                         const std::vector<std::string>& types);

}  // namespace playvane
