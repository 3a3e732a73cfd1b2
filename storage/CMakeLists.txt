find_package(SQLite3 REQUIRED)

playvane_library(storage
  SOURCES sqlite_backup.cc sqlite_commit.cc sqlite_connection.cc sqlite_lists.cc sqlite_schema.cc sqlite_store.cc
  DEPS SQLite::SQLite3 absl::flat_hash_map absl::statusor absl::strings Threads::Threads)
set_target_properties(playvane_storage PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
