find_package(benchmark CONFIG REQUIRED)

add_executable(benchmarks commit_benchmark.cc model_benchmark.cc)
target_link_libraries(benchmarks PRIVATE playvane_engine benchmark::benchmark_main)
add_test(NAME BenchmarksRun COMMAND benchmarks --benchmark_min_time=0.001)
