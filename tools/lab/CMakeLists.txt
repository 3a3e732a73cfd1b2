find_package(nlohmann_json CONFIG REQUIRED)

playvane_library(lab
  SOURCES default_detection.cc log_game.cc race.cc swap.cc swap_stretches.cc
          detection.cc driver.cc plot.cc recovery.cc recovery_run.cc report.cc resample.cc trials.cc
          loop.cc loop_session.cc loop_story.cc
  DEPS playvane_bots playvane_engine playvane_replay Threads::Threads)
target_link_libraries(playvane_lab PRIVATE absl::str_format nlohmann_json::nlohmann_json)
