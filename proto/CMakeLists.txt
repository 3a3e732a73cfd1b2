# Messages and gRPC stubs are separate targets, so that the engine and storage never link gRPC.
set(generated ${CMAKE_CURRENT_BINARY_DIR})

function(playvane_protoc output language)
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
      COMMAND protobuf::protoc -I ${CMAKE_CURRENT_SOURCE_DIR} --${language}_out=${generated}
              ${plugin} ${name}.proto
      DEPENDS ${name}.proto)
    list(APPEND sources ${stem}.cc)
  endforeach()
  set(${output} ${sources} PARENT_SCOPE)
endfunction()

set(services playvane/v1/game_service playvane/v1/ops_service)
playvane_protoc(message_sources cpp playvane/v1/event playvane/v1/insight
                playvane/v1/game playvane/v1/profile
                ${services} playvane/stored/v1/stored playvane/bots/v1/world)
playvane_protoc(stub_sources grpc ${services})

playvane_library(messages SOURCES ${message_sources} DEPS protobuf::libprotobuf)
target_include_directories(playvane_messages SYSTEM PUBLIC ${generated})
playvane_library(stubs SOURCES ${stub_sources} DEPS playvane_messages gRPC::grpc++)
# Generated files define the same private names.
set_target_properties(playvane_messages playvane_stubs PROPERTIES UNITY_BUILD OFF)
