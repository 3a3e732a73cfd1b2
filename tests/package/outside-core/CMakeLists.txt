# A game's own project, which uses only the SDK's core. It takes the source package at
# PLAYVANE_ARCHIVE if that is set, and otherwise finds Playvane.
cmake_minimum_required(VERSION 3.25)
project(frames LANGUAGES CXX)

if(PLAYVANE_ARCHIVE)
  include(FetchContent)
  FetchContent_Declare(playvane URL ${PLAYVANE_ARCHIVE})
  FetchContent_MakeAvailable(playvane)
else()
  find_package(playvane 0.1 CONFIG REQUIRED COMPONENTS sdk_core)
endif()

add_executable(frames frames.cc)
target_link_libraries(frames PRIVATE playvane::sdk_core)
