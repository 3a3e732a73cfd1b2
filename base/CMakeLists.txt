playvane_library(base SOURCES background_thread.cc time_slice.cc worker_pool.cc
                      DEPS absl::statusor absl::strings Threads::Threads)
add_subdirectory(text)
