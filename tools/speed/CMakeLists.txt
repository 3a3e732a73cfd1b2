find_package(Boost CONFIG REQUIRED)
find_package(simdjson CONFIG REQUIRED)
find_package(SQLite3 REQUIRED)

playvane_library(speed
  DEPS playvane_cluster playvane_sdk playvane_lab playvane_messages playvane_process absl::statusor absl::strings)
target_link_libraries(playvane_speed PRIVATE Boost::headers gRPC::grpc++ simdjson::simdjson
                                             SQLite::SQLite3)
