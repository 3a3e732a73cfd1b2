playvane_library(model
  SOURCES detector.cc player_model.cc policy.cc shift_score.cc window_detector.cc
  DEPS absl::inlined_vector absl::strings)
