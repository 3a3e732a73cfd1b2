#include "tools/lab/plot.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cmath>
#include <fstream>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"

namespace playvane::lab {
namespace {

// In pixels. The legend is to the right of the frame.
constexpr double kPlotWidth = 800;
constexpr double kPlotHeight = 420;
constexpr double kFrameLeft = 70;
constexpr double kFrameRight = 600;
constexpr double kFrameTop = 50;
constexpr double kFrameBottom = 365;

// Okabe and Ito's palette, which colour-blind readers can tell apart.
constexpr std::array kLineColors = {"#0072b2", "#e69f00", "#009e73", "#d55e00",
                                    "#cc79a7", "#56b4e9", "#000000"};
constexpr std::array kLineDashes = {"none", "8 3", "2 3"};

// The smallest of 1, 2 or 5 times a power of ten that cuts `span` into eight parts at most.
double TickStep(double span) {
  const double least = span / 8;
  const double power = std::pow(10, std::floor(std::log10(least)));
  for (const double factor : {1, 2, 5}) {
    if (factor * power >= least) return factor * power;
  }
  return 10 * power;
}

std::string SvgText(double x, double y, const std::string& text, const char* attributes) {
  return absl::StrFormat("<text x='%.1f' y='%.1f' %s>%s</text>\n", x, y, attributes,
                         absl::StrReplaceAll(text, {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}}));
}

std::string SvgSegment(double x1, double y1, double x2, double y2, const std::string& stroke) {
  return absl::StrFormat("<line x1='%.1f' y1='%.1f' x2='%.1f' y2='%.1f' %s/>\n", x1, y1, x2, y2,
                         stroke);
}

// Maps values to pixels.
class PlotFrame {
 public:
  explicit PlotFrame(const Plot& plot) : first_x_(plot.first_x) {
    double highest = 0;
    for (const PlotLine& line : plot.lines) {
      x_span_ = std::max(x_span_, (static_cast<int>(line.values.size()) - 1) * plot.x_step);
      for (const double value : line.values) highest = std::max(highest, value);
    }
    y_step_ = TickStep(highest > 0 ? highest : 1);
    y_ticks_ = std::max(1, static_cast<int>(std::ceil(highest / y_step_)));
  }

  double X(int x) const {
    return kFrameLeft + (kFrameRight - kFrameLeft) * (x - first_x_) / x_span_;
  }
  double Y(double y) const {
    return kFrameBottom - (kFrameBottom - kFrameTop) * y / (y_step_ * y_ticks_);
  }

  std::string Axes() const {
    std::string svg;
    for (int tick = 0; tick <= y_ticks_; ++tick) {
      const double y = Y(tick * y_step_);
      svg +=
          SvgSegment(kFrameLeft, y, kFrameRight, y, tick == 0 ? "stroke='#444'" : "stroke='#ddd'");
      svg += SvgText(kFrameLeft - 8, y + 4, absl::StrFormat("%g", tick * y_step_),
                     "text-anchor='end'");
    }
    const int x_step = std::max(1, static_cast<int>(std::lround(TickStep(x_span_))));
    for (int x = first_x_; x <= first_x_ + x_span_; ++x) {
      if (x % x_step != 0) continue;
      svg += SvgSegment(X(x), kFrameBottom, X(x), kFrameBottom + 5, "stroke='#444'");
      svg += SvgText(X(x), kFrameBottom + 20, std::to_string(x), "text-anchor='middle'");
    }
    return svg;
  }

 private:
  int first_x_;
  int x_span_ = 1;
  double y_step_;
  int y_ticks_;
};

}  // namespace

std::string RenderSvg(const Plot& plot) {
  const PlotFrame frame(plot);
  std::string svg = absl::StrFormat(
      "<svg xmlns='http://www.w3.org/2000/svg' width='%1$g' height='%2$g' viewBox='0 0 %1$g %2$g' "
      "font-family='sans-serif' font-size='13'>\n<rect width='100%%' height='100%%' "
      "fill='#fff'/>\n",
      kPlotWidth, kPlotHeight);
  svg += SvgText(kFrameLeft, 28, plot.title, "font-size='16' font-weight='bold'");
  svg += SvgText((kFrameLeft + kFrameRight) / 2, kPlotHeight - 12, plot.x_label,
                 "text-anchor='middle'");
  svg += SvgText(-(kFrameTop + kFrameBottom) / 2, 20, plot.y_label,
                 "text-anchor='middle' transform='rotate(-90)'");
  svg += frame.Axes();

  size_t drawn = 0;
  for (const PlotLine& line : plot.lines) {
    const std::string stroke = absl::StrFormat(
        "fill='none' stroke='%s' stroke-width='2' stroke-dasharray='%s'",
        kLineColors[drawn % kLineColors.size()], kLineDashes[drawn % kLineDashes.size()]);
    absl::StrAppendFormat(&svg, "<polyline %s points='", stroke);
    int x = plot.first_x;
    for (const double value : line.values) {
      absl::StrAppendFormat(&svg, "%.1f,%.1f ", frame.X(x), frame.Y(value));
      x += plot.x_step;
    }
    svg += "'/>\n";
    const double y = kFrameTop + 22 * static_cast<double>(drawn++);
    svg += SvgSegment(kFrameRight + 15, y, kFrameRight + 45, y, stroke);
    svg += SvgText(kFrameRight + 52, y + 4, line.label, "");
  }
  return svg + "</svg>\n";
}

absl::Status MakePlotDirectory(const std::string& directory) {
  std::error_code error;
  std::filesystem::create_directories(directory, error);
  return absl::ErrnoToStatus(error.value(), "cannot create " + directory);
}

absl::Status WritePlot(const Plot& plot, const std::filesystem::path& directory,
                       const std::string& name) {
  const std::filesystem::path path =
      directory / (absl::StrReplaceAll(absl::AsciiStrToLower(name), {{" ", "-"}}) + ".svg");
  std::ofstream file(path);
  file << RenderSvg(plot);
  file.close();
  return file ? absl::OkStatus() : absl::ErrnoToStatus(errno, "cannot write " + path.string());
}

}  // namespace playvane::lab
