// libFuzzer's entry points. PLAYVANE_FUZZ names the target, and its seeds are first written to the
// directory PLAYVANE_FUZZ_SEEDS, if that is set.
#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <fstream>

#include "google/protobuf/stubs/logging.h"
#include "tests/fuzz/targets.h"

namespace {

playvane::fuzz::Target chosen_target;

}  // namespace

extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  const char* const name = std::getenv("PLAYVANE_FUZZ");
  const auto targets = playvane::fuzz::Targets();
  const auto* const found = std::find_if(targets.begin(), targets.end(), [&](const auto& target) {
    return name != nullptr && std::string(name) == target.name;
  });
  playvane::fuzz::Require(found != targets.end(), "PLAYVANE_FUZZ names a target");
  chosen_target = *found;
  // Protobuf logs each string that is not UTF-8.
  static const google::protobuf::LogSilencer silencer;

  if (const char* const directory = std::getenv("PLAYVANE_FUZZ_SEEDS")) {
    int number = 0;
    for (const std::string& seed : chosen_target.seeds()) {
      std::ofstream(std::filesystem::path(directory) / ("seed-" + std::to_string(++number)))
          << seed;
    }
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  chosen_target.run({reinterpret_cast<const char*>(data), size});
  return 0;
}
