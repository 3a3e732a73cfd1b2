#pragma once

#include <string>
#include <vector>

namespace playvane::lab {

struct PlotLine {
  std::string label;
  // One finite value, zero or more, for each whole x from the plot's first_x on.
  std::vector<double> values;
};

// A line chart whose vertical axis starts at zero.
struct Plot {
  std::string title;
  std::string x_label;
  std::string y_label;
  int first_x = 0;
  std::vector<PlotLine> lines;
};

// A whole SVG document, with a legend. Lines differ in dashes as well as colour.
std::string RenderSvg(const Plot& plot);

}  // namespace playvane::lab
