# The C libraries use exceptions inside themselves, whatever the game's own flags are.
set(exceptions $<IF:$<BOOL:${MSVC}>,/EHsc,-fexceptions>)
add_library(playvane_c_api OBJECT c_api.cc host.cc)
target_link_libraries(playvane_c_api PRIVATE playvane_sdk_core)
target_compile_options(playvane_c_api PRIVATE ${exceptions})
playvane_sdk_part(c_api)

configure_file(../playvane.h include/playvane.h COPYONLY)

# A DLL's exports have to be listed by name.
file(READ ../playvane.h header)
string(REGEX MATCHALL "playvane_[a-z_]+\\(" functions "${header}")
string(REPLACE "(" "" functions "${functions}")
list(JOIN functions "\n" functions)
file(CONFIGURE OUTPUT exports.def CONTENT "EXPORTS\n${functions}\n")

# playvane::NAME, a shared library that exports only the functions of playvane.h.
function(playvane_c_library name file_name source sdk)
  set(target playvane_${name})
  add_library(${target} SHARED ${source} $<TARGET_OBJECTS:playvane_c_api>)
  target_include_directories(${target} INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_BINARY_DIR}/include>)
  target_link_libraries(${target} PRIVATE ${sdk})
  target_compile_options(${target} PRIVATE ${exceptions})
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${file_name} VERSION ${PROJECT_VERSION}
    SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/client/sdk)
  if(WIN32)
    target_sources(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/exports.def)
    set_target_properties(${target} PROPERTIES PREFIX "")
    # So that the DLL needs none of MinGW's.
    target_link_options(${target} PRIVATE $<$<BOOL:${MINGW}>:-static>)
  elseif(APPLE)
    target_link_options(${target} PRIVATE LINKER:-exported_symbol,_playvane_*)
  else()
    set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
    # gRPC's threads can outlive a client, so dlclose must not unload the code that they run.
    target_link_options(${target} PRIVATE LINKER:--version-script=${exports},-z,defs,-z,nodelete)
    set_target_properties(${target} PROPERTIES LINK_DEPENDS ${exports})
  endif()
  playvane_sdk_part(${name})
endfunction()

playvane_c_library(c_core playvane_core without_grpc.cc playvane_sdk_core)
if(PLAYVANE_GRPC)
  playvane_c_library(c playvane with_grpc.cc playvane_sdk)
endif()
