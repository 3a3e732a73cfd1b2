find_package(nlohmann_json CONFIG REQUIRED)

playvane_library(console
  DEPS playvane_games playvane_replay)
target_link_libraries(playvane_console PRIVATE playvane_api absl::str_format absl::time
                                               nlohmann_json::nlohmann_json)
