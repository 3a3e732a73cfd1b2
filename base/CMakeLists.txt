playvane_library(base SOURCES background_thread.cc worker_pool.cc
                      DEPS absl::statusor absl::strings Threads::Threads)
add_subdirectory(text)
