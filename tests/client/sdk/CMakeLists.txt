playvane_test(sdk SOURCES fields_test.cc lane_test.cc lossy_proxy.cc sdk_rank_test.cc
  sdk_story_test.cc sdk_test.cc spool_test.cc DEPS playvane_harness playvane_replay gRPC::grpc++)
target_compile_definitions(sdk_test PRIVATE FIELDS_HEADER="${PROJECT_SOURCE_DIR}/client/sdk/cpp/fields.h")
playvane_test(failover SOURCES failover_test.cc DEPS playvane_harness playvane_replay)
playvane_test(proxy SOURCES proxy_test.cc DEPS playvane_harness playvane_replay absl::str_format)
target_compile_definitions(proxy_test
  PRIVATE DEPLOYMENT_PAGE="${PROJECT_SOURCE_DIR}/docs/operate/deployment.md")

playvane_test(sdk_memory SOURCES sdk_memory_test.cc DEPS playvane_sdk)
add_executable(spooling_game spooling_game.cc)
target_link_libraries(spooling_game PRIVATE playvane_sdk)
add_dependencies(sdk_test spooling_game)
target_compile_definitions(sdk_test PRIVATE SPOOLING_GAME="$<TARGET_FILE:spooling_game>")

playvane_test(party SOURCES party_test.cc sdk_experiment_test.cc sdk_live_test.cc
  DEPS playvane_harness playvane_replay)
add_executable(party_game party_game.cc)
target_link_libraries(party_game PRIVATE playvane_sdk)
target_compile_options(party_game PRIVATE -O0)
add_dependencies(party_test party_game)
target_compile_definitions(party_test PRIVATE PARTY_GAME="$<TARGET_FILE:party_game>")

add_subdirectory(portable)
add_test(NAME Sdk.Portable COMMAND ${PROJECT_SOURCE_DIR}/tests/package/main-job
         $<TARGET_FILE:playvane> http $<TARGET_FILE:portable_test>)
set_tests_properties(Sdk.Portable PROPERTIES TIMEOUT ${PLAYVANE_TEST_TIMEOUT} ENVIRONMENT "OUTPUT=*PASSED*")
add_test(NAME Sdk.Conformance COMMAND node ${PROJECT_SOURCE_DIR}/tests/conformance/run.js C++ --
         $<TARGET_FILE:conformance_driver>)
set_tests_properties(Sdk.Conformance PROPERTIES TIMEOUT ${PLAYVANE_TEST_TIMEOUT}
                     ENVIRONMENT PLAYVANE=$<TARGET_FILE:playvane>)
