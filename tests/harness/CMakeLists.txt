playvane_library(harness
  SOURCES child_process.cc server_process.cc temp_dir.cc test_server.cc
  DEPS playvane_api)
target_compile_definitions(playvane_harness PRIVATE PLAYVANE_PROGRAM="$<TARGET_FILE:playvane>")
add_dependencies(playvane_harness playvane)
