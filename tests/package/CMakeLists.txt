add_subdirectory(${PROJECT_SOURCE_DIR}/client/sdk/examples examples)

add_executable(http_host http_host.cc)
target_link_libraries(http_host PRIVATE playvane::sdk_core)
# Otherwise the linker would hide a library that the core asks for and does not use.
target_link_options(http_host PRIVATE LINKER:--no-as-needed)
target_compile_options(http_host PRIVATE -O0)

playvane_test(embedding SOURCES c_api_test.cc http_transport_test.cc
  DEPS playvane::c playvane::sdk_core playvane_harness playvane_messages)

function(playvane_script_test name script)
  add_test(NAME Package.${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${script} ${ARGN})
  set_tests_properties(Package.${name} PROPERTIES TIMEOUT 300)
endfunction()

set(server $<TARGET_FILE:playvane>)
playvane_script_test(CppExample main-job ${server} grpc $<TARGET_FILE:town_cpp>)
playvane_script_test(CExample main-job ${server} grpc $<TARGET_FILE:town_c>)
playvane_script_test(PythonExample main-job ${server} grpc
                     ${CMAKE_CURRENT_SOURCE_DIR}/python-example)
playvane_script_test(HostsOwnHttpClient main-job ${server} http $<TARGET_FILE:http_host>)
playvane_script_test(Linking check-linking $<TARGET_FILE:playvane_c>
                     $<TARGET_FILE:playvane_c_core> $<TARGET_FILE:http_host>)
playvane_script_test(Deb use-deb ${PROJECT_BINARY_DIR})
playvane_script_test(FetchContent use-fetch-content ${server})
playvane_script_test(SourcePackage use-source-package ${server})
