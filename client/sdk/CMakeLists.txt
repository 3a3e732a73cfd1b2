find_package(utf8cpp CONFIG REQUIRED)

file(GLOB core_sources CONFIGURE_DEPENDS cpp/*.cc)
list(APPEND core_sources cpp/transports/address_list.cc cpp/transports/bearer.cc
                         cpp/transports/connect_error.cc cpp/transports/failover.cc
                         cpp/transports/ip_address.cc)
set(abseil flat_hash_map strings)
set(PLAYVANE_SDK_ABSEIL ${abseil} PARENT_SCOPE)
list(TRANSFORM abseil PREPEND absl::)
set(core_libraries ${abseil} $<BUILD_INTERFACE:utf8cpp> Threads::Threads)

# The client, with no gRPC or OpenSSL.
playvane_library(sdk_core SOURCES ${core_sources} cpp/transports/http_transport.cc)
target_link_libraries(playvane_sdk_core PRIVATE playvane_game_messages ${core_libraries})
target_compile_features(playvane_sdk_core PUBLIC cxx_std_20)
set_target_properties(playvane_sdk_core PROPERTIES EXPORT_NAME sdk_core)
add_library(playvane::sdk_core ALIAS playvane_sdk_core)

if(NOT PLAYVANE_GRPC)
  return()
endif()

# The core and its gRPC transport.
playvane_library(sdk SOURCES cpp/transports/grpc_transport.cc DEPS playvane_sdk_core)
target_link_libraries(playvane_sdk PRIVATE gRPC::grpc++)
set_target_properties(playvane_sdk PROPERTIES EXPORT_NAME sdk)
add_library(playvane::sdk ALIAS playvane_sdk)

# libplayvane.so. It compiles the core again, against the lite messages.
add_library(playvane_c SHARED ${core_sources} cpp/transports/grpc_transport.cc c/c_api.cc)
configure_file(playvane.h include/playvane.h COPYONLY)
target_include_directories(playvane_c PRIVATE ${PROJECT_SOURCE_DIR}
                           INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_BINARY_DIR}/include>)
target_link_libraries(playvane_c PRIVATE playvane_lite_messages gRPC::grpc++ ${core_libraries})
set(exports ${PROJECT_SOURCE_DIR}/cmake/exports.map)
# gRPC's threads can outlive a client, so dlclose must not unload the code that they run.
target_link_options(playvane_c PRIVATE LINKER:--version-script=${exports},-z,defs,-z,nodelete)
set_target_properties(playvane_c PROPERTIES
  OUTPUT_NAME playvane EXPORT_NAME c LINK_DEPENDS ${exports} VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
add_library(playvane::c ALIAS playvane_c)
