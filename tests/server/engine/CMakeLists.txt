# SQLite has no failover, so only the run on PostgreSQL, below, includes that test.
playvane_test(engine EXCEPT Storage.MemoryThatWasRebuiltBeforeAFailoverIsThrownAwayToo
  DEPS playvane_cluster playvane_ops playvane_process)
set_target_properties(engine_test PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

# The same tests again, in a few processes, since each has to start a PostgreSQL.
foreach(shard RANGE 2)
  add_test(NAME EngineOnPostgres.${shard} COMMAND engine_test --gtest_brief=1)
  set_tests_properties(EngineOnPostgres.${shard} PROPERTIES
    ENVIRONMENT "PLAYVANE_TEST_POSTGRES=1;GTEST_TOTAL_SHARDS=3;GTEST_SHARD_INDEX=${shard}"
    TIMEOUT ${PLAYVANE_TEST_TIMEOUT} LABELS engine_test)
endforeach()
