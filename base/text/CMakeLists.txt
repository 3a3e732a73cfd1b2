find_package(ICU REQUIRED COMPONENTS uc)

playvane_library(text DEPS absl::statusor absl::strings)
target_link_libraries(playvane_text PRIVATE ICU::uc)
