# What `cmake --install` installs, and the Debian package that `cpack` makes of it.
include(CMakePackageConfigHelpers)
include(cmake/notices.cmake)

install(TARGETS playvane)
install(FILES deploy/playvane.service DESTINATION lib/systemd/system)
install(DIRECTORY docs/ client/sdk/examples TYPE DOC)
install(DIRECTORY proto/playvane/v1 DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/playvane)
install(FILES client/sdk/playvane.h TYPE INCLUDE)
install(FILES client/sdk/client.h client/sdk/http_transport.h client/sdk/spool_directory.h
              client/sdk/transport.h client/sdk/types.h
        DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/playvane/client/sdk)

set(config_directory ${CMAKE_INSTALL_LIBDIR}/cmake/playvane)
install(TARGETS playvane_c playvane_c_core EXPORT playvane-c
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(TARGETS playvane_sdk_core EXPORT playvane-sdk-core
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/playvane)
install(TARGETS playvane_sdk EXPORT playvane-sdk)
foreach(part IN ITEMS c sdk-core sdk)
  install(EXPORT playvane-${part} NAMESPACE playvane:: DESTINATION ${config_directory})
endforeach()
write_basic_package_version_file(playvane-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/playvane-config.cmake ${PROJECT_BINARY_DIR}/playvane-config-version.cmake
        DESTINATION ${config_directory})

# Paths are relative to the .pc file, so that the tree works under any prefix.
function(playvane_pkg_config name description requires include_suffix libs)
  file(RELATIVE_PATH lib_to_include ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  configure_file(cmake/playvane.pc.in ${name}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()
playvane_pkg_config(playvane "Playvane's C library" "" "" -lplayvane)
playvane_pkg_config(playvane-core "Playvane's C library without gRPC" "" "" -lplayvane_core)
playvane_pkg_config(playvane-sdk-core "Playvane's C++ SDK without gRPC" "" /playvane
  "-lplayvane_sdk_core -pthread")
playvane_pkg_config(playvane-sdk "Playvane's C++ SDK" "playvane-sdk-core grpc++" /playvane
  -lplayvane_sdk)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "Playvane maintainers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Tells a game when a player's preferences have changed")
set(CPACK_PACKAGE_DESCRIPTION "The server, its command line, and the C and C++ libraries for games.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION net)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS
    "libabsl-dev, libgrpc++-dev, libprotobuf-dev, protobuf-compiler-grpc")
include(CPack)
