find_program(NODE node REQUIRED)

# browser_test(NAME FILE [CLUSTER] [FIREFOX]) runs FILE in Chromium, against a server on SQLite. CLUSTER adds
# NAMEOnACluster, which runs it against two servers on PostgreSQL, and FIREFOX adds NAMEInFirefox.
function(browser_test name file)
  set(run ${NODE} ${CMAKE_CURRENT_SOURCE_DIR}/${file})
  set(names ${name})
  add_test(NAME ${name} COMMAND ${run})
  if("CLUSTER" IN_LIST ARGN)
    add_test(NAME ${name}OnACluster COMMAND with_postgres ${run})
    list(APPEND names ${name}OnACluster)
  endif()
  if("FIREFOX" IN_LIST ARGN)
    add_test(NAME ${name}InFirefox COMMAND ${CMAKE_COMMAND} -E env TEST_BROWSER=firefox-esr ${run})
    list(APPEND names ${name}InFirefox)
  endif()
  set_tests_properties(${names} PROPERTIES TIMEOUT 300
    ENVIRONMENT "PLAYVANE=$<TARGET_FILE:playvane>;NODE_PATH=${PLAYVANE_NODE_PATH}")
endfunction()

browser_test(DashboardWorks pages_test.js FIREFOX)

browser_test(DashboardChartsAWeek overview_test.js CLUSTER)

browser_test(ReportWorksInChromium report_test.js)

browser_test(DashboardShowsStoriesInChromium story_test.js)

browser_test(DashboardAsksForAKey access_test.js)

browser_test(DashboardEditsGames editing_test.js CLUSTER)

browser_test(DashboardRunsPatchDay live_test.js)

browser_test(DashboardTellsEachShift shift_test.js CLUSTER FIREFOX)

browser_test(DashboardShowsExperiments experiments_test.js)

browser_test(DashboardListsStylesAndSegments lists_test.js CLUSTER)
