playvane_library(api_callers SOURCES api_client.cc curl.cc shifting_crowd.cc
  DEPS playvane_harness playvane_stubs GTest::gmock)
target_compile_options(playvane_api_callers PRIVATE -O0)

playvane_test(api
  SOURCES abandoned_call_test.cc cli_test.cc crash_test.cc grpc_test.cc http_test.cc json_test.cc
          operations_test.cc play_test.cc port_limits_test.cc tls_test.cc transport_test.cc watch_test.cc
  DEPS playvane_api_callers)
set_target_properties(api_test PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_compile_definitions(api_test PRIVATE PLAYVANE_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                                            PLAYVANE_NODE_PATH="${PLAYVANE_NODE_PATH}")

playvane_test(access SOURCES access_test.cc DEPS playvane_api_callers)

find_package(nlohmann_json CONFIG REQUIRED)
playvane_test(step SOURCES step_test.cc DEPS playvane_api_callers nlohmann_json::nlohmann_json)
