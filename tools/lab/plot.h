#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "absl/status/status.h"

namespace playvane::lab {

struct PlotLine {
  std::string label;
  // One finite value, zero or more, for each x_step from the plot's first_x on.
  std::vector<double> values;
};

// A line chart whose vertical axis starts at zero.
struct Plot {
  std::string title;
  std::string x_label;
  std::string y_label;
  int first_x = 0;
  int x_step = 1;
  std::vector<PlotLine> lines;
};

// A whole SVG document, with a legend. Lines differ in dashes as well as colour.
std::string RenderSvg(const Plot& plot);

absl::Status MakePlotDirectory(const std::string& directory);
// The file's name is `name` in lower case, with hyphens for spaces, and ".svg".
absl::Status WritePlot(const Plot& plot, const std::filesystem::path& directory,
                       const std::string& name);

}  // namespace playvane::lab
