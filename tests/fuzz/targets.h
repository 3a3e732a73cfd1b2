// The fuzz targets. libFuzzer drives them in main.cc, and replay_test.cc gives them known inputs.
#pragma once

#include <array>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"

namespace playvane::fuzz {

using Seeds = std::vector<std::string>;

struct Target {
  const char* name;
  // Takes any bytes, and aborts on a bug. Returns whether the decoder accepted them.
  bool (*run)(absl::string_view input);
  // Inputs that `run` accepts.
  Seeds (*seeds)();
};

Target IngestTarget();
Target StateTarget();
Target DefinitionTarget();
Target StoredTarget();
Target EnvelopeTarget();
Target JsonTarget();
Target LogTarget();
Target CatalogueTarget();
Target ReplyTarget();

inline std::array<Target, 9> Targets() {
  return {IngestTarget(), StateTarget(),    DefinitionTarget(), StoredTarget(), JsonTarget(),
          LogTarget(),    EnvelopeTarget(), CatalogueTarget(),  ReplyTarget()};
}

// Unlike assert, it holds in every build.
inline void Require(bool condition, const std::string& claim) {
  if (condition) return;
  std::fprintf(stderr, "It is not so that %s\n", claim.c_str());
  std::abort();
}

// Removes the first byte, with which an input chooses among `count` cases.
inline size_t TakeChoice(absl::string_view& input, size_t count) {
  if (input.empty()) return 0;
  const size_t choice = static_cast<unsigned char>(input.front()) % count;
  input.remove_prefix(1);
  return choice;
}

inline std::string WithChoice(size_t choice, const std::string& rest) {
  return static_cast<char>(choice) + rest;
}

}  // namespace playvane::fuzz
