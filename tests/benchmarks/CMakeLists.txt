find_package(benchmark CONFIG REQUIRED)

add_executable(benchmarks commit_benchmark.cc model_benchmark.cc ops_benchmark.cc)
set_target_properties(benchmarks PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_link_libraries(benchmarks PRIVATE playvane_ops playvane_process benchmark::benchmark_main)
add_test(NAME BenchmarksRun 
  COMMAND benchmarks --benchmark_min_time=0.001 --benchmark_filter=-sessions:1000000)

add_executable(sdk_benchmark sdk_benchmark.cc)
target_link_libraries(sdk_benchmark PRIVATE playvane_harness playvane_replay GTest::gtest
                                            benchmark::benchmark_main)
