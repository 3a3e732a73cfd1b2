# The target `notices` gathers the copyright notices of the libraries whose code is compiled or
# bundled into Playvane, from their installed packages, into the build's notices/PACKAGE/.

# One header of each library that is header-only, or has inline code beside its shared library.
set(embedded_headers
  CLI/CLI.hpp absl/base/config.h boost/version.hpp eigen3/Eigen/Core fmt/core.h
  google/protobuf/message.h grpc/grpc.h grpcpp/grpcpp.h nlohmann/json.hpp prometheus/registry.h
  protozero/version.hpp simdjson.h spdlog/spdlog.h unicode/normalizer2.h utf8cpp/utf8.h)
set(bundled_npm_packages @kurkle/color chart.js chartjs-plugin-annotation papaparse preact)

set(notices ${PROJECT_BINARY_DIR}/notices)
set(copy_notices)
foreach(header IN LISTS embedded_headers)
  # Prints "PACKAGE[:ARCHITECTURE]: PATH".
  execute_process(COMMAND dpkg-query --search /usr/include/${header} OUTPUT_VARIABLE owner ERROR_QUIET)
  string(REGEX MATCH "^[^:]+" package "${owner}")
  if(package AND EXISTS /usr/share/doc/${package}/copyright)
    list(APPEND copy_notices COMMAND install -D -m 644 -t ${notices}/${package}
                                     /usr/share/doc/${package}/copyright)
  else()
    message(WARNING "No Debian package has a notice for ${header}. Add one before you distribute this build.")
  endif()
endforeach()
foreach(package IN LISTS bundled_npm_packages)
  list(APPEND copy_notices COMMAND install -D -m 644 -t ${notices}/${package}
                                   ${PLAYVANE_NODE_PATH}/${package}/LICENSE*)
endforeach()

add_custom_target(notices ALL COMMAND ${CMAKE_COMMAND} -E rm -rf ${notices} ${copy_notices})
# That target installs the npm packages.
add_dependencies(notices playvane_dashboard)
install(DIRECTORY ${notices} TYPE DOC)
