find_package(CURL REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)

playvane_library(replay DEPS playvane_bots playvane_logs playvane_sdk)
target_link_libraries(playvane_replay PRIVATE absl::flat_hash_map absl::time CURL::libcurl
                                              nlohmann_json::nlohmann_json)
