find_package(nlohmann_json CONFIG REQUIRED)

# The story worlds are compiled in, so that the program needs no files beside it.
foreach(world story_ferry story_orchard story_lighthouse)
  file(READ story/${world}.txtpb text)
  file(CONFIGURE OUTPUT tools/lab/${world}.inc CONTENT "R\"story(@text@)story\"\n" @ONLY)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS story/${world}.txtpb)
endforeach()

playvane_library(lab
  DEPS playvane_analyze playvane_bots playvane_fitting playvane_ops playvane_process playvane_replay
       Threads::Threads)
target_link_libraries(playvane_lab PRIVATE absl::str_format nlohmann_json::nlohmann_json)
target_include_directories(playvane_lab SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
