find_package(nlohmann_json CONFIG REQUIRED)

playvane_test(lab
  SOURCES lab_test.cc recovery_test.cc
  DEPS playvane_harness playvane_lab nlohmann_json::nlohmann_json)
