# Builds the SDK's source package, unpacked at PLAYVANE_SDK, and its tests for Windows.
cmake_minimum_required(VERSION 3.25)
project(windows_tests LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
add_link_options(-static)

add_subdirectory(${PLAYVANE_SDK} sdk)
foreach(target IN ITEMS playvane_sdk_core playvane_c_api)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Werror -Wno-missing-field-initializers)
endforeach()
target_compile_options(playvane_sdk_core PRIVATE -fno-exceptions -fno-rtti)

# Debian's source of GoogleTest.
add_subdirectory(/usr/src/googletest googletest EXCLUDE_FROM_ALL)
add_subdirectory(../sdk/portable portable)
# On Linux this is in a program that needs the server's libraries.
target_sources(portable_test PRIVATE ../../package/http_transport_test.cc)
target_compile_definitions(portable_test PRIVATE WIN32_LEAN_AND_MEAN)
