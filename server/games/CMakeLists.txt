find_package(simdjson CONFIG REQUIRED)
pkg_check_modules(sodium REQUIRED IMPORTED_TARGET libsodium)

playvane_library(games DEPS playvane_messages playvane_model playvane_story_model playvane_text
                            absl::flat_hash_set absl::statusor absl::time)
target_link_libraries(playvane_games PRIVATE PkgConfig::sodium simdjson::simdjson)
