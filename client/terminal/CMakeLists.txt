find_package(utf8cpp CONFIG REQUIRED)

playvane_library(terminal DEPS playvane_text absl::str_format absl::strings utf8cpp Threads::Threads)
