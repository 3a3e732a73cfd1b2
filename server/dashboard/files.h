// The dashboard, as bundled into the program.
#pragma once

#include <span>
#include <string_view>

namespace playvane {

struct DashboardFile {
  // The path of its URL.
  const char* path;
  const char* content_type;
  std::string_view body;
};

// Every file that the page loads. They live as long as the program.
std::span<const DashboardFile> DashboardFiles();

// The page's Content-Security-Policy: only its own files, no inline code, and no framing.
inline constexpr char kDashboardPolicy[] =
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'";

}  // namespace playvane
