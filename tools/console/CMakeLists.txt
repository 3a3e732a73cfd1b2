find_package(nlohmann_json CONFIG REQUIRED)

playvane_library(console
  SOURCES console.cc export.cc export_rows.cc game_file.cc games.cc keys.cc lists.cc
          privacy.cc revisions.cc safe_output.cc testers.cc words.cc
  DEPS playvane_replay)
target_link_libraries(playvane_console PRIVATE playvane_api absl::str_format absl::time
                                               nlohmann_json::nlohmann_json)
