# Programs that need only the SDK's core and GoogleTest. tests/client/windows builds them too.
add_executable(portable_test c_host_test.cc client_test.cc main.cc spool_test.cc)
target_link_libraries(portable_test PRIVATE playvane::sdk_core playvane::c_core GTest::gmock)

add_executable(conformance_driver conformance_driver.cc)
target_link_libraries(conformance_driver PRIVATE playvane::sdk_core)

foreach(target IN ITEMS portable_test conformance_driver)
  target_compile_options(${target} PRIVATE -O0)
  target_link_libraries(${target} PRIVATE $<$<PLATFORM_ID:Windows>:ws2_32>)
endforeach()
