playvane_library(game
  SOURCES demo.cc sample_game.cc story.cc
  DEPS playvane_bots playvane_replay playvane_sdk absl::str_format)
