# Writes OUTPUT, which defines DashboardFiles() from the bundle in the directory SITE.
function(embed path name type)
  file(READ ${SITE}/${name} bytes HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${bytes}")
  string(APPEND entries "    {\"${path}\", \"${type}; charset=utf-8\", \"${bytes}\"sv},\n")
  set(entries "${entries}" PARENT_SCOPE)
endfunction()

embed(/ index.html text/html)
embed(/dashboard.js dashboard.js text/javascript)
embed(/dashboard.css dashboard.css text/css)
embed(/icon.svg icon.svg image/svg+xml)

file(WRITE ${OUTPUT} "#include \"server/dashboard/files.h\"

std::span<const playvane::DashboardFile> playvane::DashboardFiles() {
  using std::string_view_literals::operator\"\"sv;
  static constexpr DashboardFile kFiles[] = {
${entries}  };
  return kFiles;
}
")
