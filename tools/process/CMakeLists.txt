playvane_library(process SOURCES child_process.cc child_server.cc temp_dir.cc)
