# PLAYVANE_SANITIZE instruments everything that is built. tests/sanitize and tests/fuzz/run set it.
set(PLAYVANE_SANITIZE "" CACHE STRING "address (with UBSan), thread, or fuzzer (needs Clang)")
if(NOT PLAYVANE_SANITIZE)
  return()
endif()

if(PLAYVANE_SANITIZE STREQUAL "address")
  set(sanitizers address,undefined,float-cast-overflow)
elseif(PLAYVANE_SANITIZE STREQUAL "thread")
  set(sanitizers thread)
  # Protobuf's headers would give maps another layout than Debian's library has.
  add_compile_options(-U__SANITIZE_THREAD__)
elseif(PLAYVANE_SANITIZE STREQUAL "fuzzer")
  set(sanitizers address,undefined,fuzzer-no-link)
else()
  message(FATAL_ERROR "PLAYVANE_SANITIZE must be address, thread or fuzzer")
endif()

# ASan cannot see an index that stays inside a container's spare room, and assertions can. Unlike
# _GLIBCXX_DEBUG, these keep the layouts that Debian's libraries were built with.
add_compile_definitions(_GLIBCXX_ASSERTIONS)
add_compile_options(-g1 -fno-omit-frame-pointer -fsanitize=${sanitizers} -fno-sanitize-recover=all)
# This check opens a pipe, and so reports a fault in the test that uses up every descriptor.
add_compile_options(-fno-sanitize=vptr)
add_link_options(-fsanitize=${sanitizers})

# Generated code is slow to compile, and is not ours. Only TSan has to see what it does.
function(playvane_spare_generated_code)
  get_directory_property(targets DIRECTORY proto BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    target_compile_options(${target} PRIVATE -O0 -g0)
    if(NOT PLAYVANE_SANITIZE STREQUAL "thread")
      target_compile_options(${target} PRIVATE -fno-sanitize=all)
    endif()
  endforeach()
endfunction()
cmake_language(DEFER CALL playvane_spare_generated_code)
