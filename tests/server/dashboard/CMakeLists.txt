find_program(NODE node REQUIRED)

add_test(NAME DashboardWorksInChromium COMMAND ${NODE} ${CMAKE_CURRENT_SOURCE_DIR}/pages_test.js)
add_test(NAME ReportWorksInChromium COMMAND ${NODE} ${CMAKE_CURRENT_SOURCE_DIR}/report_test.js)
add_test(NAME DashboardShowsStoriesInChromium
  COMMAND ${NODE} ${CMAKE_CURRENT_SOURCE_DIR}/story_test.js)
add_test(NAME DashboardAsksForAKey COMMAND ${NODE} ${CMAKE_CURRENT_SOURCE_DIR}/access_test.js)
add_test(NAME DashboardRunsPatchDay COMMAND ${NODE} ${CMAKE_CURRENT_SOURCE_DIR}/live_test.js)
add_test(NAME DashboardShowsExperiments
  COMMAND ${NODE} ${CMAKE_CURRENT_SOURCE_DIR}/experiments_test.js)
set_tests_properties(DashboardWorksInChromium DashboardShowsStoriesInChromium ReportWorksInChromium
  DashboardAsksForAKey DashboardRunsPatchDay DashboardShowsExperiments PROPERTIES TIMEOUT 300
  ENVIRONMENT "PLAYVANE=$<TARGET_FILE:playvane>;NODE_PATH=${PLAYVANE_NODE_PATH}")
