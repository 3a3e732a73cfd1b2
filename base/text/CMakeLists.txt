find_package(ICU REQUIRED COMPONENTS uc)
find_package(nlohmann_json CONFIG REQUIRED)
find_package(simdjson CONFIG REQUIRED)
find_package(utf8cpp CONFIG REQUIRED)

playvane_library(text DEPS absl::statusor absl::strings)
target_link_libraries(playvane_text PRIVATE ICU::uc nlohmann_json::nlohmann_json simdjson::simdjson
                                            utf8cpp)
