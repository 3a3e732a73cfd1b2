playvane_test(detector SOURCES novelty_detector_test.cc pace_test.cc shift_score_test.cc
                       style_filter_test.cc
              DEPS playvane_model)

add_executable(score_windows score_windows.cc)
target_link_libraries(score_windows PRIVATE playvane_model)
# Debian's python3-sklearn is installed for Debian's interpreter only.
add_test(NAME NoveltyDetectorsAgreeWithScikitLearn
  COMMAND /usr/bin/python3 ${CMAKE_CURRENT_SOURCE_DIR}/sklearn_test.py $<TARGET_FILE:score_windows>)
set_tests_properties(NoveltyDetectorsAgreeWithScikitLearn PROPERTIES TIMEOUT 300)

add_executable(detector_cost detector_cost.cc)
target_link_libraries(detector_cost PRIVATE playvane_model)

add_subdirectory(content)
add_subdirectory(policies)
add_subdirectory(story)
