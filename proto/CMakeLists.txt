# Messages and gRPC stubs are separate targets, so that the engine and storage never link gRPC.
set(generated ${CMAKE_CURRENT_BINARY_DIR})

# `language` is cpp or grpc.
function(playvane_protoc output language)
  set(out --${language}_out=${generated})
  set(sources)
  foreach(name IN LISTS ARGN)
    if(language STREQUAL "grpc")
      set(stem ${generated}/${name}.grpc.pb)
      set(plugin --plugin=protoc-gen-grpc=$<TARGET_FILE:gRPC::grpc_cpp_plugin>)
    else()
      set(stem ${generated}/${name}.pb)
    endif()
    add_custom_command(
      OUTPUT ${stem}.cc ${stem}.h
      COMMAND protobuf::protoc -I ${CMAKE_CURRENT_SOURCE_DIR} ${out} ${plugin} ${name}.proto
      DEPENDS ${name}.proto)
    list(APPEND sources ${stem}.cc)
  endforeach()
  set(${output} ${sources} PARENT_SCOPE)
endfunction()

# What games call.
set(game_protos playvane/v1/story playvane/v1/event playvane/v1/game playvane/v1/game_service)
playvane_protoc(game_sources cpp ${game_protos})
playvane_library(game_messages SOURCES ${game_sources} DEPS protobuf::libprotobuf)
target_include_directories(playvane_game_messages SYSTEM PUBLIC $<BUILD_INTERFACE:${generated}>)

playvane_protoc(message_sources cpp playvane/v1/experiment playvane/v1/insight playvane/v1/profile
                playvane/v1/ops_service playvane/stored/v1/stored playvane/bots/v1/world
                playvane/v1/admin playvane/v1/story_insight playvane/analysis/v1/analysis
                playvane/v1/catalogue playvane/v1/segments)
playvane_protoc(stub_sources grpc playvane/v1/game_service playvane/v1/ops_service)
playvane_library(messages SOURCES ${message_sources} DEPS playvane_game_messages)
playvane_library(stubs SOURCES ${stub_sources} DEPS playvane_messages gRPC::grpc++)
playvane_protoc(peer_sources cpp playvane/peer/v1/peer)
playvane_protoc(peer_stub_sources grpc playvane/peer/v1/peer)
playvane_library(peer_messages SOURCES ${peer_sources} DEPS playvane_messages)
playvane_library(peer_stubs SOURCES ${peer_stub_sources} DEPS playvane_peer_messages gRPC::grpc++)

# Generated files define the same private names.
get_directory_property(targets BUILDSYSTEM_TARGETS)
set_target_properties(${targets} PROPERTIES UNITY_BUILD OFF)
