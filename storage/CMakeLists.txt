find_package(SQLite3 REQUIRED)

playvane_library(storage
  SOURCES sqlite_connection.cc sqlite_schema.cc sqlite_store.cc
  DEPS SQLite::SQLite3 absl::flat_hash_map absl::statusor absl::strings Threads::Threads)
