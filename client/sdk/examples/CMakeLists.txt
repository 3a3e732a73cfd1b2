add_executable(town_cpp town.cc)
target_link_libraries(town_cpp PRIVATE playvane::sdk)

add_executable(town_c town.c)
target_link_libraries(town_c PRIVATE playvane::c)
set_target_properties(town_c PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)

add_executable(frames frames.cc)
target_link_libraries(frames PRIVATE playvane::sdk_core)
