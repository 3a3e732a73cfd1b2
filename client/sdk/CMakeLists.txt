# This is also built outside the project, on any platform, so it uses nothing from cmake/.
find_package(Threads REQUIRED)

# Gives playvane_NAME its public name, playvane::NAME, and what every part of the SDK needs.
function(playvane_sdk_part name)
  set_target_properties(playvane_${name} PROPERTIES EXPORT_NAME ${name} POSITION_INDEPENDENT_CODE ON)
  # Otherwise position-independent code would inline less.
  target_compile_options(playvane_${name} PRIVATE
    $<$<AND:$<CXX_COMPILER_ID:GNU>,$<PLATFORM_ID:Linux>>:-fno-semantic-interposition>)
  add_library(playvane::${name} ALIAS playvane_${name})
endfunction()

if(WIN32)
  set(system cpp/system/windows_directory.cc)
  # The macros of windows.h must not reach the other files.
  set_source_files_properties(${system} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
elseif(UNIX)
  set(system cpp/system/posix_directory.cc)
else()
  set(system cpp/system/no_directory.cc)
endif()

# The client and its HTTP transport. It needs only the standard library.
file(GLOB core_sources CONFIGURE_DEPENDS cpp/*.cc cpp/transports/*.cc)
list(FILTER core_sources EXCLUDE REGEX /grpc_transport\\.cc$)
add_library(playvane_sdk_core STATIC ${core_sources} ${system})
target_include_directories(playvane_sdk_core PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
target_link_libraries(playvane_sdk_core PUBLIC Threads::Threads)
target_compile_features(playvane_sdk_core PUBLIC cxx_std_20)
playvane_sdk_part(sdk_core)

if(PLAYVANE_GRPC)
  add_library(playvane_sdk STATIC cpp/transports/grpc_transport.cc)
  target_link_libraries(playvane_sdk PUBLIC playvane_sdk_core PRIVATE gRPC::grpc++)
  playvane_sdk_part(sdk)
endif()

add_subdirectory(c)
