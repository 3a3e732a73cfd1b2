playvane_test(restore_client SOURCES restore_client_test.cc DEPS playvane_harness playvane_replay)

foreach(script commands fixture)
  add_test(NAME Backup.${script}
    COMMAND /usr/bin/python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/${script}_test.py $<TARGET_FILE:playvane>)
  set_tests_properties(Backup.${script} PROPERTIES
    TIMEOUT 300 ENVIRONMENT PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/fixtures)
endforeach()
