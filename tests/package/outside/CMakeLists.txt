# A game's own project. It fetches Playvane if PLAYVANE_GIT_URL is set, and otherwise finds it.
cmake_minimum_required(VERSION 3.25)
project(town LANGUAGES C CXX)

if(PLAYVANE_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(playvane GIT_REPOSITORY ${PLAYVANE_GIT_URL} GIT_TAG main)
  FetchContent_MakeAvailable(playvane)
else()
  find_package(playvane 0.1 CONFIG REQUIRED)
  add_executable(town_c town.c)
  target_link_libraries(town_c PRIVATE playvane::c)
endif()

add_executable(town_cpp town.cc)
target_link_libraries(town_cpp PRIVATE playvane::sdk)
