find_package(LibArchive REQUIRED)
find_package(ZLIB REQUIRED)

playvane_test(log DEPS playvane_logs playvane_process LibArchive::LibArchive ZLIB::ZLIB)
