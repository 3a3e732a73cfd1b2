find_package(GTest CONFIG REQUIRED)
include(GoogleTest)

add_subdirectory(harness)
add_subdirectory(model)
add_subdirectory(engine)
add_subdirectory(api)
add_subdirectory(client)
add_subdirectory(bots)
