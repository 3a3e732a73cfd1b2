find_program(NODE node REQUIRED)

# browser_test(NAME FILE [CLUSTER]) runs FILE against a server on SQLite. CLUSTER adds NAMEOnACluster,
# which runs it against two servers on PostgreSQL.
function(browser_test name file)
  set(run ${NODE} ${CMAKE_CURRENT_SOURCE_DIR}/${file})
  add_test(NAME ${name} COMMAND ${run})
  if("CLUSTER" IN_LIST ARGN)
    add_test(NAME ${name}OnACluster COMMAND with_postgres ${run})
    list(APPEND name ${name}OnACluster)
  endif()
  set_tests_properties(${name} PROPERTIES TIMEOUT 300
    ENVIRONMENT "PLAYVANE=$<TARGET_FILE:playvane>;NODE_PATH=${PLAYVANE_NODE_PATH}")
endfunction()

browser_test(DashboardWorksInChromium pages_test.js)

browser_test(DashboardChartsAWeek overview_test.js CLUSTER)

browser_test(ReportWorksInChromium report_test.js)

browser_test(DashboardShowsStoriesInChromium story_test.js)

browser_test(DashboardAsksForAKey access_test.js)

browser_test(DashboardEditsGames editing_test.js CLUSTER)

browser_test(DashboardRunsPatchDay live_test.js)

browser_test(DashboardTellsEachShift shift_test.js CLUSTER)

browser_test(DashboardShowsExperiments experiments_test.js)

browser_test(DashboardListsStylesAndSegments lists_test.js CLUSTER)
