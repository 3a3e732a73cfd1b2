set(targets catalogue_target.cc engine_targets.cc envelope_target.cc json_target.cc log_target.cc
            reply_target.cc sample_game.cc stored_target.cc)

if(NOT PLAYVANE_SANITIZE STREQUAL "fuzzer")
  playvane_test(fuzz SOURCES ${targets} replay_test.cc
    DEPS playvane_api playvane_replay playvane_sdk_core playvane_process)
  target_compile_definitions(fuzz_test PRIVATE FUZZ_INPUTS="${CMAKE_CURRENT_SOURCE_DIR}/inputs")
  set_target_properties(fuzz_test PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  return()
endif()

find_package(nlohmann_json CONFIG REQUIRED)
find_package(simdjson CONFIG REQUIRED)
find_package(utf8cpp CONFIG REQUIRED)

# These decoders' own libraries also hold gRPC and HTTP, which would take most of the build.
set(api server/api/http/json_reader.cc server/api/http/json_writer.cc server/api/play_envelope.cc
        server/api/text_field.cc server/ops/tokens.cc)

set(sdk protobuf question report spool spool_file spool_record step_reply system/posix_directory text
        verdict wire_event)
list(TRANSFORM sdk REPLACE .+ client/sdk/cpp/\\0.cc)
foreach(part api sdk)
  list(TRANSFORM ${part} PREPEND ${PROJECT_SOURCE_DIR}/)
  playvane_library(fuzz_${part} SOURCES ${${part}}
    DEPS playvane_messages absl::flat_hash_map absl::statusor absl::str_format absl::time
         nlohmann_json::nlohmann_json simdjson::simdjson utf8cpp)
endforeach()

add_executable(fuzz ${targets} main.cc)
target_link_libraries(fuzz PRIVATE playvane_fuzz_api playvane_logs playvane_fuzz_sdk
                                   playvane_engine playvane_process)
# The targets' own branches are no guide to the decoders'.
target_compile_options(fuzz PRIVATE -O0 -fno-sanitize=fuzzer-no-link)
target_link_options(fuzz PRIVATE -fsanitize=fuzzer)
