playvane_library(analyze
  SOURCES analysis.cc analysis_text.cc findings.cc log_model.cc
  DEPS playvane_console playvane_ops playvane_replay absl::str_format)
