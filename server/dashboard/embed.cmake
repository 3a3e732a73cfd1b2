# Writes OUTPUT, which defines DashboardFiles() and ReportTemplate() from the bundles in SITE.
function(read_escaped name)
  file(READ ${SITE}/${name} bytes HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${bytes}")
  set(bytes "${bytes}" PARENT_SCOPE)
endfunction()

function(embed path name type)
  read_escaped(${name})
  string(APPEND entries "    {\"${path}\", \"${type}; charset=utf-8\", \"${bytes}\"sv},\n")
  set(entries "${entries}" PARENT_SCOPE)
endfunction()

embed(/ index.html text/html)
embed(/dashboard.js dashboard.js text/javascript)
embed(/dashboard.css dashboard.css text/css)
embed(/icon.svg icon.svg image/svg+xml)
read_escaped(report.html)

file(WRITE ${OUTPUT} "#include \"server/dashboard/files.h\"
#include \"server/dashboard/report_template.h\"

using std::string_view_literals::operator\"\"sv;

std::string_view playvane::ReportTemplate() { return \"${bytes}\"sv; }

std::span<const playvane::DashboardFile> playvane::DashboardFiles() {
  static constexpr DashboardFile kFiles[] = {
${entries}  };
  return kFiles;
}
")
