find_package(utf8cpp CONFIG REQUIRED)

playvane_library(sdk SOURCES client.cc grpc_transport.cc lane.cc question.cc report.cc sender.cc)
target_link_libraries(playvane_sdk PRIVATE playvane_messages gRPC::grpc++ absl::flat_hash_map
                                           absl::strings utf8cpp Threads::Threads)
