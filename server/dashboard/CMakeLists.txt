find_program(NODE node REQUIRED)
find_program(NPM npm REQUIRED)

# The packages go in the build directory, so that a build leaves the sources as they are.
set(generated ${CMAKE_CURRENT_BINARY_DIR})
set(manifests ${PROJECT_SOURCE_DIR}/package.json ${PROJECT_SOURCE_DIR}/package-lock.json
              ${PROJECT_SOURCE_DIR}/.npmrc)
set(installed ${generated}/node_modules/.package-lock.json)
set(PLAYVANE_NODE_PATH ${generated}/node_modules PARENT_SCOPE)
add_custom_command(OUTPUT ${installed} DEPENDS ${manifests}
  COMMAND ${CMAKE_COMMAND} -E copy ${manifests} .
  COMMAND ${NPM} ci --$<IF:$<BOOL:${PLAYVANE_TESTS}>,include,omit>=dev --ignore-scripts
          --prefer-offline --no-audit --no-fund --loglevel=error
  COMMENT "Installing the dashboard's packages" VERBATIM)

set(src ${CMAKE_CURRENT_SOURCE_DIR}/src)
file(GLOB_RECURSE web_sources CONFIGURE_DEPENDS ${src}/*)
add_custom_command(OUTPUT ${generated}/files.cc
  DEPENDS ${installed} ${web_sources} tsconfig.json embed.cmake inline.js
  COMMAND ${CMAKE_COMMAND} -E env NODE_PATH=${generated}/node_modules
          node_modules/.bin/esbuild dashboard=${src}/main.tsx index=${src}/index.html
          report=${src}/report/main.tsx icon=${src}/icon.svg --loader:.html=copy --loader:.svg=copy
          --bundle --minify --target=es2022 --outdir=site --log-level=warning
  COMMAND ${NODE} ${CMAKE_CURRENT_SOURCE_DIR}/inline.js ${src}/report/index.html site
  COMMAND ${CMAKE_COMMAND} -DSITE=${generated}/site -DOUTPUT=${generated}/files.cc
          -P ${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake
  COMMENT "Bundling the dashboard" VERBATIM)

playvane_library(dashboard SOURCES ${generated}/files.cc report_page.cc DEPS absl::strings)
set_target_properties(playvane_dashboard PROPERTIES UNITY_BUILD OFF)
