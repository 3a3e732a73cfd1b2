find_package(Boost CONFIG REQUIRED)
find_package(simdjson CONFIG REQUIRED)
find_package(SQLite3 REQUIRED)

playvane_library(speed
  SOURCES bench.cc cluster_workloads.cc crowd.cc drive.cc findings.cc grpc_link.cc http_link.cc
          overload.cc probe.cc redis.cc script.cc slow_sync.cc speed.cc usage.cc
  DEPS playvane_lab playvane_process absl::statusor)
target_link_libraries(playvane_speed PRIVATE playvane_messages absl::strings Boost::headers
                                             gRPC::grpc++ simdjson::simdjson SQLite::SQLite3)
