find_program(NODE node REQUIRED)

set(here ${CMAKE_CURRENT_SOURCE_DIR})
set(installed ${CMAKE_CURRENT_BINARY_DIR}/installed)

add_test(NAME TypeScriptPacks COMMAND ${NODE} ${here}/pack.js ${installed})
set_tests_properties(TypeScriptPacks PROPERTIES FIXTURES_SETUP typescript_package
  ENVIRONMENT "NODE_PATH=${PLAYVANE_NODE_PATH}")

add_test(NAME TypeScriptConforms COMMAND ${NODE} ${PROJECT_SOURCE_DIR}/tests/conformance/run.js
  TypeScript -- ${NODE} ${here}/driver.js)
add_test(NAME TypeScriptClientWorks COMMAND ${NODE} ${here}/client_test.js)
add_test(NAME TypeScriptPackageWorksOutside COMMAND ${NODE} ${here}/package_test.js)
add_test(NAME TypeScriptWorksInChromium COMMAND ${NODE} ${here}/browser_test.js)
add_test(NAME TypeScriptBenchmarkRuns COMMAND ${NODE} ${here}/benchmark.js 100)
set_tests_properties(TypeScriptConforms TypeScriptClientWorks TypeScriptPackageWorksOutside
  TypeScriptWorksInChromium TypeScriptBenchmarkRuns PROPERTIES
  TIMEOUT 600 FIXTURES_REQUIRED typescript_package
  ENVIRONMENT "PLAYVANE=$<TARGET_FILE:playvane>;NODE_PATH=${installed}/node_modules:${PLAYVANE_NODE_PATH}")
