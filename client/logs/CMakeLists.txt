find_package(nlohmann_json CONFIG REQUIRED)
find_package(simdjson CONFIG REQUIRED)
find_package(ZLIB REQUIRED)
find_package(LibArchive REQUIRED)

playvane_library(logs DEPS playvane_messages playvane_terminal playvane_text absl::flat_hash_set
                           absl::statusor)
target_link_libraries(playvane_logs PRIVATE absl::flat_hash_map absl::time nlohmann_json::nlohmann_json
                                            simdjson::simdjson ZLIB::ZLIB LibArchive::LibArchive)
